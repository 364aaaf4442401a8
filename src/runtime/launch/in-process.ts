// Node takes some 40 ms to start, and the suite has a runtime start hundreds of agents. So where
// nothing depends on the agent's own process, the runtime starts two `cat`s in its place, which
// carry its pipes through FIFOs to a fault agent in this process. That saves a fifth of the time.
import { execFile } from "node:child_process";
import { constants, openSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import type { Action } from "../../../fault-agents/actions.js";
import { serveLines } from "../../../fault-agents/lines.js";
import { faultOf } from "../../../fault-agents/reply-spec.js";
import type { Responder } from "../../../fault-agents/responder.js";
import { type Channel, writeTo } from "../../../fault-agents/run-actions.js";
import { shellWord } from "../../system/shell-word.js";
import { allSpecsOf, type Plan } from "../case/plan.js";

/** The actions that only decide what is written to stdout, and when. */
const ONLY_OUTPUT: Action["do"][] = [
  "send",
  "write",
  "rewrite",
  "split",
  "wait",
  "hold",
  "trickle",
  "hang-up",
];

/** The members of a plan that only say what is answered. */
const ONLY_REPLIES = ["transport", "scenarios", "resets"];

/**
 * Whether the plan has a fault or a setting that may concern the agent's process: its exit, signals
 * or stderr, say.
 */
export function needsProcess(plan: Plan): boolean {
  if (plan.transport !== "stdio") return false;
  const actions = allSpecsOf(plan).flatMap((spec) => faultOf(spec)?.actions ?? []);
  const hasSetting = Object.keys(plan).some((name) => !ONLY_REPLIES.includes(name));
  return hasSetting || actions.some((action) => !ONLY_OUTPUT.includes(action.do));
}

/**
 * A lone scenario saves too little. POSIX leaves it undefined to open a FIFO for both reading and
 * writing; Linux does not.
 */
export function runsInProcess(plan: Plan): boolean {
  return process.platform === "linux" && plan.scenarios.length > 1 && !needsProcess(plan);
}

/** Serves each process that runs `script`, with the responder for its process id. */
export async function serveInProcess(folder: string, responderFor: (pid: number) => Responder) {
  const arrivals = join(folder, "arrivals.fifo");
  await promisify(execFile)("mkfifo", [arrivals]);
  const sockets = new Set<Socket>();
  const open = (path: string, access: number, readable: boolean) => {
    const socket = new Socket({
      fd: openSync(path, access | constants.O_NONBLOCK),
      readable,
      writable: !readable,
    });
    sockets.add(socket);
    return socket.on("error", () => socket.destroy()).on("close", () => sockets.delete(socket));
  };

  createInterface(open(arrivals, constants.O_RDWR, true)).on("line", (pid) => {
    const input = open(join(folder, `${pid}.in.fifo`), constants.O_RDONLY, true);
    const output = open(join(folder, `${pid}.out.fifo`), constants.O_RDWR, false);
    serveOne(responderFor(Number(pid)), input, output);
  });

  // The process that the runtime started is the one that holds stdout, so that ending it ends the
  // agent.
  const script = `PATH=$PATH:/usr/bin:/bin
cd ${shellWord(folder)} || exit
[ -p $$.in.fifo ] || mkfifo $$.in.fifo $$.out.fifo || exit
echo $$ >arrivals.fifo
exec 3<&0 <$$.out.fifo 4>$$.in.fifo
cat -u <&3 >&4 2>/dev/null &
exec cat -u 3<&- 4>&-
`;
  return { script, close: () => sockets.forEach((socket) => socket.destroy()) };
}

function serveOne(responder: Responder, input: Socket, output: Socket): void {
  const gone = new AbortController();
  const leave = () => [input, output].forEach((socket) => socket.destroy());
  const write = (bytes: Buffer) => writeTo(output, bytes);
  const channel: Channel = {
    gone: gone.signal,
    write,
    stderr: () => Promise.resolve(),
    apply: leave,
  };
  const reactions = serveLines(responder, input, channel, leave);
  input.on("close", () => {
    gone.abort();
    void reactions().then(leave);
  });
}
