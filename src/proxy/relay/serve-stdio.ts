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
/**
 * An exit closes stdout and gives a status at once, but the two reach the proxy one after the
 * other.
 */
const EXIT_LAG_MS = 50;
/**
 * How long the pipe of an agent that has exited is still read, if a process beyond reach holds it
 * open.
 */
const LAST_OUTPUT_MS = 500;

type Stdio = Pick<NodeJS.Process, "stdin" | "stdout" | "stderr">;

/** An agent as the runtime's stdio is relayed to it. It records its own traffic. */
export type StdioAgent = Pick<ProcessTree, "stdin" | "stdout" | "exited" | "kill">;

/**
 * The agent gets the proxy's own stderr and kind of stdin, so that they fill and block as they
 * would without it.
 */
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

/**
 * Relays between this process's stdio and the agent. Returns how the process must end, once its
 * output is out.
 */
export function serveStdio(
  agent: StdioAgent,
  own: Stdio,
  recorder: Recorder,
  injector?: Injector,
): Promise<Exit> {
  return new StdioRelay(agent, own, recorder).serve(injector);
}

class StdioRelay {
  /** Aborts once the runtime wants nothing more. */
  private readonly gone = new AbortController();
  private readonly untilGone = once(this.gone.signal, "abort");
  /** The signals that were passed on to the agent. */
  private readonly signals = new Set<NodeJS.Signals>();
  /** What an injected fault has the proxy ignore. */
  private readonly ignored = new Set<string>();
  private readonly closedPipes = new Set<"stdin" | "stdout">();

  constructor(
    private readonly agent: StdioAgent,
    private readonly own: Stdio,
    private readonly recorder: Recorder,
  ) {}

  serve(injector: Injector | undefined): Promise<Exit> {
    const { stdin, stdout } = this.own;
    this.relayInput();
    this.relaySignals();
    whenWrapperEnds(() => this.noteLeaving("stopped its target"));
    return new Promise((end) => {
      const output =
        injector?.outputFor(stdin, this.channelForFaults(end), this.recorder) ??
        new Writable({ write: (chunk: Buffer, _, done) => stdout.write(chunk, () => done()) });
      void this.relayOutput(output).then(end);
    });
  }

  private relayInput(): void {
    const { agent, own } = this;
    const endInput = () => {
      this.noteLeaving("closed the agent's input");
      if (this.ignored.has("end-of-input")) return;
      agent.stdin.end();
      this.gone.abort();
    };
    own.stdin.on("end", endInput).on("error", endInput).pipe(agent.stdin, { end: false });
    agent.stdin.on("error", () => this.closePipe("stdin"));
  }

  private relaySignals(): void {
    for (const name of PASSED_SIGNALS) {
      const stops = STOP_SIGNALS.includes(name);
      process.on(name, () => {
        if (stops) this.recorder.note({ event: "signal", name });
        if (this.ignored.has(name)) return;
        this.signals.add(name);
        this.agent.kill(name);
        if (stops) this.gone.abort();
      });
    }
  }

  /** Resolves with the agent's exit, once its output has been passed on. */
  private async relayOutput(output: Writable): Promise<Exit> {
    const { agent, own, signals } = this;
    agent.stdout.on("error", () => undefined).pipe(output);
    own.stdout.on("error", () => {
      this.noteLeaving("stopped reading");
      agent.stdout.destroy();
      output.destroy();
    });
    const outputEnded = new Promise((resolve) => output.once("close", resolve));
    void outputEnded
      .then(() => within(EXIT_LAG_MS, agent.exited))
      .then(() => this.closePipe("stdout"));

    const exit = await agent.exited;
    // A child of the agent may hold its stdout, and the runtime would wait for that too.
    await Promise.race([outputEnded, this.untilGone]);
    agent.kill("SIGKILL");
    const isBeingRead = () =>
      output.writableLength > 0 && !STOP_SIGNALS.some((name) => signals.has(name));
    let hasEnded;
    do {
      hasEnded = await within(LAST_OUTPUT_MS, outputEnded);
    } while (!hasEnded && isBeingRead());
    // The agent's shell turns a death by signal into a status.
    const signal = [...signals].find((name) => exit.code === 128 + constants.signals[name]);
    return signal ? { code: null, signal } : exit;
  }

  /** What an injected fault acts on. With `end`, it ends the proxy in the agent's place. */
  private channelForFaults(end: (exit: Exit) => void): Channel {
    const { stdout, stderr } = this.own;
    // It never resolves, so that no later action of the fault is played.
    const endNow = (exit: Exit) => new Promise<void>(() => end(exit));
    return {
      gone: this.gone.signal,
      write: (bytes) => writeTo(this.closedPipes.has("stdout") ? undefined : stdout, bytes),
      stderr: (bytes) => writeTo(stderr, bytes),
      apply: async (action) => {
        if (action.do === "exit") await endNow({ code: action.code, signal: null });
        else if (action.do === "kill") await endNow({ code: null, signal: action.signal });
        else if (action.do === "hang-up") await endNow({ code: 0, signal: null });
        else if (action.do === "close") this.closePipe(action.pipe);
        else if (action.do === "ignore") this.ignored.add(action.what);
        // With no child to outlive it, the proxy holds the pipes itself.
        else if (action.do === "leave-child") await this.untilGone;
      },
    };
  }

  /** Node never closes these two descriptors by itself. */
  private closePipe(pipe: "stdin" | "stdout"): void {
    if (this.closedPipes.has(pipe)) return;
    this.closedPipes.add(pipe);
    if (pipe === "stdin") this.own.stdin.destroy();
    closeSync(pipe === "stdin" ? 0 : 1);
  }

  private noteLeaving(how: string): void {
    this.recorder.note({ event: "runtime-left", how });
  }
}
