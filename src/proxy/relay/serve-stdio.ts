import { once } from "node:events";
import { closeSync, fstatSync } from "node:fs";
import { constants } from "node:os";
import { Writable } from "node:stream";
import { type Channel, writeTo } from "../../../fault-agents/run-actions.js";
import { watchLines } from "../../agent/record/framing.js";
import type { Exit } from "../../system/exit.js";
import { ProcessTree } from "../../system/process-tree.js";
import { within } from "../../system/wait.js";
import type { Injector } from "./injector.js";
import type { Recorder } from "./recorder.js";
import { whenWrapperEnds } from "./wrapper.js";

export const STOP_SIGNALS: NodeJS.Signals[] = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];
const PASSED_SIGNALS: NodeJS.Signals[] = [...STOP_SIGNALS, "SIGUSR1", "SIGUSR2"];
/** An exit closes stdout and gives a status at once, but the two reach the proxy one after the other. */
const EXIT_LAG_MS = 50;
/** How long the pipe of an agent that has exited is still read, if a process beyond reach holds it open. */
const LAST_OUTPUT_MS = 500;

type Stdio = Pick<NodeJS.Process, "stdin" | "stdout" | "stderr">;

/** An agent as the runtime's stdio is relayed to it. It records its own traffic. */
export type StdioAgent = Pick<ProcessTree, "stdin" | "stdout" | "exited" | "kill">;

/** The agent gets the proxy's own stderr and kind of stdin, so that they fill and block as they would without it. */
export function startAgent(command: string, { note }: Recorder): StdioAgent {
  // With the trap, the shell waits for the agent after a signal, so the exit status is the agent's.
  const trap = `trap exit ${PASSED_SIGNALS.join(" ").replaceAll("SIG", "")}`;
  const tree = new ProcessTree(`${trap}; ${command}`, {
    inheritStderr: true,
    sockets: fstatSync(0).isSocket(),
  });
  watchLines(process.stdin, "sent", note);
  watchLines(tree.stdout, "received", note);
  tree.stdout.on("end", () => note({ event: "stdout-closed" }));
  void tree.exited.then((exit) => note({ event: "exit", ...exit }));
  return tree;
}

/** Relays between this process's stdio and the agent. Returns how the process must end, once its output is out. */
export function serveStdio(
  agent: StdioAgent,
  own: Stdio,
  recorder: Recorder,
  injector?: Injector,
): Promise<Exit> {
  const { stdin, stdout, stderr } = own;
  /** Aborts once the runtime wants nothing more. */
  const gone = new AbortController();
  const untilGone = once(gone.signal, "abort");
  const signals = new Set<NodeJS.Signals>();
  /** What an injected fault has the proxy ignore. */
  const ignored = new Set<string>();
  const closedPipes = new Set<number>();
  const noteLeaving = (how: string) => recorder.note({ event: "runtime-left", how });

  // Node never closes these two descriptors by itself.
  const closePipe = (fd: 0 | 1) => {
    if (fd === 0) stdin.destroy();
    if (!closedPipes.has(fd)) closeSync(fd);
    closedPipes.add(fd);
  };
  const endInput = () => {
    noteLeaving("closed the agent's input");
    if (ignored.has("end-of-input")) return;
    agent.stdin.end();
    gone.abort();
  };
  stdin.on("end", endInput).on("error", endInput).pipe(agent.stdin, { end: false });
  agent.stdin.on("error", () => closePipe(0));
  whenWrapperEnds(() => noteLeaving("stopped its target"));
  for (const name of PASSED_SIGNALS) {
    process.on(name, () => {
      if (STOP_SIGNALS.includes(name)) recorder.note({ event: "signal", name });
      if (ignored.has(name)) return;
      signals.add(name);
      agent.kill(name);
      if (STOP_SIGNALS.includes(name)) gone.abort();
    });
  }

  return new Promise((end) => {
    /** It never resolves, so that no later action of the fault is played. */
    const endNow = (code: number | null, signal: string | null) =>
      new Promise<void>(() => end({ code, signal }));
    const channel: Channel = {
      gone: gone.signal,
      write: (bytes) => writeTo(closedPipes.has(1) ? undefined : stdout, bytes),
      stderr: (bytes) => writeTo(stderr, bytes),
      async apply(action) {
        if (action.do === "exit") await endNow(action.code, null);
        else if (action.do === "kill") await endNow(null, action.signal);
        else if (action.do === "hang-up") await endNow(0, null);
        else if (action.do === "close") closePipe(action.pipe === "stdin" ? 0 : 1);
        else if (action.do === "ignore") ignored.add(action.what);
        // With no child to outlive it, the proxy holds the pipes itself.
        else if (action.do === "leave-child") await untilGone;
      },
    };
    const output =
      injector?.outputFor(stdin, channel, recorder) ??
      new Writable({ write: (chunk: Buffer, _, done) => stdout.write(chunk, () => done()) });
    agent.stdout.on("error", () => undefined).pipe(output);
    stdout.on("error", () => {
      noteLeaving("stopped reading");
      agent.stdout.destroy();
      output.destroy();
    });
    const outputEnded = new Promise((resolve) => output.once("close", resolve));
    void outputEnded.then(() => within(EXIT_LAG_MS, agent.exited)).then(() => closePipe(1));
    void agent.exited.then(async (exit) => {
      // A child of the agent may hold its stdout, and the runtime would wait for that too.
      await Promise.race([outputEnded, untilGone]);
      agent.kill("SIGKILL");
      const isBeingRead = () =>
        output.writableLength > 0 && !STOP_SIGNALS.some((name) => signals.has(name));
      let hasEnded;
      do {
        hasEnded = await within(LAST_OUTPUT_MS, outputEnded);
      } while (!hasEnded && isBeingRead());
      // The agent's shell turns a death by signal into a status.
      const signal = [...signals].find((name) => exit.code === 128 + constants.signals[name]);
      end(signal ? { code: null, signal } : exit);
    });
  });
}
