import { once } from "node:events";
import { closeSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import t from "tap";
import { startFaultAgents } from "../../src/runtime/launch/fault-agents.js";
import { readJournal } from "../../src/runtime/launch/written.js";
import { scratch } from "../support/paths.js";

t.test("a reply that falls due after its launch has ended writes to nothing else", async (t) => {
  const folder = scratch(t);
  const agents = await startFaultAgents(
    { transport: "http", scenarios: [{ steps: [{ fault: "late-reply" }] }] },
    folder,
    300,
  );
  const body = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "agent/step",
    params: { input: "1.1 late-reply" },
  });
  const call = fetch(agents.target, { method: "POST", body }).catch(() => undefined);
  while (!readFileSync(join(folder, "journal.jsonl"), { flag: "a+" }).includes("received"))
    await setTimeout(5);
  await agents.close();
  await call;

  // These take over the descriptors that the agent has freed.
  const others = Array.from({ length: 20 }, () => openSync(join(folder, "other"), "a"));
  await setTimeout(700);
  others.forEach((other) => closeSync(other));
  t.equal(readFileSync(join(folder, "other"), "utf8"), "");
});

const request = (id, method, params) =>
  `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;

/** The stdio agents of a plan whose scenarios have one step each. */
async function stdioAgents(t, ...steps) {
  const folder = join(scratch(t), "it's a folder");
  mkdirSync(folder);
  const plan = { transport: "stdio", scenarios: steps.map((step) => ({ steps: [step] })) };
  const agents = await startFaultAgents(plan, folder, 1000);
  t.teardown(() => agents.close());
  return {
    start: (options) => execa(`exec ${agents.target}`, { shell: true, reject: false, ...options }),
    folder,
  };
}

t.test(
  "agents in this process write the same bytes as real ones, side by side, and end with their input",
  async (t) => {
    const steps = [
      { fault: "invalid-utf8" },
      { outputPadding: 300_000, cuts: [7] },
      { fault: "hang" },
    ];
    const outputs = [];
    // One fault about the process gives every agent of the launch a real one.
    for (const plan of [steps, [...steps, { fault: "crash" }]]) {
      const { start, folder } = await stdioAgents(t, ...plan);
      const agents = steps.map((_, at) => {
        const step = request(2, "agent/step", { input: `${at + 1}.1 ${"x".repeat(200_000)}` });
        return start({
          input: request(1, "agent/initialize", {}) + step,
          encoding: "latin1",
          env: { PATH: "/nowhere" },
        });
      });
      outputs.push(
        (await Promise.all(agents)).map(({ stdout, stderr, exitCode }) => ({
          stdout,
          stderr,
          exitCode,
        })),
      );
      t.same(
        new Set(readJournal(folder).map(({ agent }) => agent)),
        new Set(agents.map(({ pid }) => pid)),
      );
    }
    t.strictSame(outputs[0], outputs[1]);
    t.same(
      outputs[0].map(({ stdout }) => stdout.split("\n").length),
      [2, 2, 1],
    );
  },
);

t.test(
  "an agent in this process that is killed closes its stdout and stderr, though its stdin stays open",
  async (t) => {
    const agent = (await stdioAgents(t, {}, {})).start();
    agent.stdin.write(request(1, "agent/initialize", {}));
    await once(agent.stdout, "data");
    const ends = [once(agent.stdout, "close"), once(agent.stderr, "close")];
    agent.kill("SIGTERM");
    await Promise.all(ends);
    t.equal((await agent).signal, "SIGTERM");
  },
);
