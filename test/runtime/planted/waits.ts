import { once } from "node:events";
import { connect } from "../../../examples/runtime/client.js";
import { Failure } from "../../../examples/runtime/failure.js";
import { fault, mapped, onSpawn, setUp } from "./wrap.js";

let timer;
let agent;
let isInitializing = false;

const timingOutAfter = (change) => ({
  "client.withDeadline": (within, seconds, call) => within(change(seconds), call),
});
const ownTimer = {
  "client.withDeadline": (_, seconds, call) =>
    new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Failure("timeout", "")), seconds * 1000);
      call.then(resolve, reject).finally(() => clearTimeout(timer));
    }),
};
const restartingTimer = (chunks) => mapped(chunks, (chunk) => timer.refresh() && chunk);
const keepingAgent = onSpawn((child) => (agent = child));
const readingAllEvents = (onEvent) => ({
  async *"http.readEvents"(read, texts) {
    const events = [];
    for await (const event of read(texts)) onEvent(events.push(event));
    yield* events;
  },
});

export const waitFaults = [
  fault(
    "has no timeout",
    "timeout/hang handshake/hang",
    timingOutAfter(() => 999),
  ),
  fault("times out only when idle", "timeout/trickled-output timeout/trickled-response", ownTimer, {
    "stdio.readLines": (read, stdout) =>
      read({ setEncoding: (name) => restartingTimer(stdout.setEncoding(name)) }),
    "http.decode": (decode, response) => decode({ body: restartingTimer(response.body) }),
  }),
  fault("writes before it starts the clock", "timeout/unread-input", keepingAgent, {
    async "client.withDeadline"(within, seconds, call) {
      call.catch(() => undefined);
      if (agent) await new Promise((written) => agent.stdin.write("", written));
      return within(seconds, call);
    },
  }),
  fault(
    "waits for its agent to leave",
    "timeout/outlives-input crash/child-holds-pipes process/ignores-sigterm",
    keepingAgent,
    {
      "stdio.startProcess"(start, command) {
        process.kill = () => true;
        const transport = start(command);
        const closed = once(agent, "close");
        return { ...transport, close: () => agent.stdin.end() && closed.then(transport.close) };
      },
    },
  ),
  fault(
    "waits for the end of an event stream",
    "sse/left-open",
    ownTimer,
    readingAllEvents(() => clearTimeout(timer)),
  ),
  fault(
    "doubles the timeout",
    "timeout/late-reply",
    timingOutAfter((seconds) => 2.5 * seconds),
  ),
  fault("gives initialize ten seconds", "handshake/late-reply", {
    async "run.initialize"(initialize, ...args) {
      isInitializing = true;
      await initialize(...args).finally(() => (isInitializing = false));
    },
    ...timingOutAfter((seconds) => (isInitializing ? 10 : seconds)),
  }),
  fault(
    "halves the timeout",
    "timeout/not-early",
    timingOutAfter((seconds) => seconds / 2),
  ),
  fault("ignores the budget", "budget/stops-steps", { "run.checkBudget": () => undefined }),
  fault("starts an agent before it looks at the budget", "budget/no-new-agent", {
    async "run.runScenario"(play, run, scenario) {
      if (run.scenarios.length === 0) return play(run, scenario);
      const client = await connect(run.manifest.target, run.limits.timeoutSeconds, run.interrupted);
      await client.call("agent/initialize", { protocol_version: "1.0" });
      await client.close();
      return play(run, scenario);
    },
  }),
  fault(
    "leaves agents running",
    "process/no-orphans process/ends-own-child",
    setUp(() => (process.kill = () => true)),
  ),
  fault("never reads stderr", "process/drains-stderr", {
    "stdio.keepTail"(_, stderr) {
      stderr.pause();
      return () => "";
    },
  }),
  fault(
    "parses events only at the end",
    "sse/stops-at-reply",
    readingAllEvents(() => undefined),
  ),
];
