import { closeSync } from "node:fs";
import { constants } from "node:os";
import { type Readable, Writable } from "node:stream";
import type { Channel } from "../../../fault-agents/run-actions.js";
import { LineSplitter } from "../../protocol/lines.js";
import type { Exit } from "../../system/exit.js";
import { within } from "../../system/wait.js";
import type { Injection, Injector } from "./injector.js";
import type { Recorder } from "./recorder.js";
import { PASSED_SIGNALS, type StdioAgent, STOP_SIGNALS } from "./stdio-agent.js";
import { whenWrapperEnds } from "./wrapper.js";

/** An exit closes stdout and gives a status at once, but the two reach the proxy one after the other. */
const EXIT_LAG_MS = 50;
/** How long the pipe of an agent that has exited is still read, if a process beyond reach holds it open. */
const LAST_OUTPUT_MS = 500;

/** This process's own streams. */
export interface Stdio {
  stdin: Readable;
  stdout: Writable;
  stderr: Writable;
}

/** Relays between this process's stdio and the agent. Returns how the process must end, once its output is out. */
export function serveStdio(agent: StdioAgent, own: Stdio, recorder: Recorder, injector?: Injector): Promise<Exit> {
  return new StdioRelay(agent, own, recorder).run(injector);
}

class StdioRelay {
  /** Aborts once the runtime wants nothing more. */
  private readonly gone = new AbortController();
  private readonly closedPipes = new Set<number>();
  private readonly signals = new Set<NodeJS.Signals>();
  /** What an injected fault has the proxy ignore. */
  private readonly ignored = new Set<string>();
  private end: (exit: Exit) => void = () => undefined;

  constructor(
    private readonly agent: StdioAgent,
    private readonly own: Stdio,
    private readonly recorder: Recorder,
  ) {}

  run(injector: Injector | undefined): Promise<Exit> {
    const { agent, own } = this;
    this.watchRuntime();
    const output = injector ? this.injectingOutput(injector) : this.plainOutput();
    own.stdin.pipe(agent.stdin, { end: false });
    agent.stdin.on("error", () => this.closePipe(0));
    agent.stdout.on("error", () => undefined).pipe(output);
    own.stdout.on("error", () => {
      this.recorder.note({ event: "runtime-left", how: "stopped reading" });
      agent.stdout.destroy();
      output.destroy();
    });
    const outputEnded = new Promise((resolve) => output.once("close", resolve));
    void outputEnded.then(() => within(EXIT_LAG_MS, agent.exited)).then(() => this.closePipe(1));
    return new Promise((resolve) => {
      this.end = resolve;
      void agent.exited.then(async (exit) => {
        // A child of the agent may hold its stdout, and the runtime would wait for that too.
        await Promise.race([outputEnded, this.untilGone()]);
        agent.kill();
        const isBeingRead = () => output.writableLength > 0 && !STOP_SIGNALS.some((name) => this.signals.has(name));
        while (!(await within(LAST_OUTPUT_MS, outputEnded)) && isBeingRead());
        resolve(this.asAgentEnded(exit));
      });
    });
  }

  private watchRuntime(): void {
    const { agent, own, recorder, ignored } = this;
    const endInput = () => {
      recorder.note({ event: "runtime-left", how: "closed the agent's input" });
      if (ignored.has("end-of-input")) return;
      agent.stdin.end();
      this.gone.abort();
    };
    own.stdin.on("end", endInput).on("error", endInput);
    for (const name of PASSED_SIGNALS) {
      process.on(name, () => {
        const isStop = STOP_SIGNALS.some((stop) => stop === name);
        if (isStop) recorder.note({ event: "signal", name });
        if (ignored.has(name)) return;
        this.signals.add(name);
        agent.signal(name);
        if (isStop) this.gone.abort();
      });
    }
    whenWrapperEnds(() => recorder.note({ event: "runtime-left", how: "stopped its target" }));
  }

  private plainOutput(): Writable {
    return new Writable({ write: (chunk: Buffer, _, done) => this.own.stdout.write(chunk, () => done()) });
  }

  /** While a fault is due, output goes on line by line, until the reply. */
  private injectingOutput(injector: Injector): Writable {
    const [requests, replies] = [new LineSplitter(), new LineSplitter()];
    const due: Injection[] = [];
    this.own.stdin.on("data", (chunk: Buffer) => {
      due.push(...requests.push(chunk).flatMap((line) => injector.injectionFor(line) ?? []));
    });
    const relay = async (chunk: Buffer) => {
      if (due.length === 0) return this.write(chunk);
      for (const line of replies.push(chunk)) {
        const index = due.findIndex((injection) => injection.replaces(line));
        const [injection] = index < 0 ? [] : due.splice(index, 1);
        if (injection) await injection.play(line, this.channel(), this.recorder);
        else await this.write(Buffer.concat([line, Buffer.from("\n")]));
      }
      if (due.length === 0) await this.write(replies.takeRest());
    };
    return new Writable({
      write: (chunk: Buffer, _, done) => void relay(chunk).then(() => done(), done),
      final: (done) => void this.write(replies.takeRest()).then(() => done()),
    });
  }

  private channel(): Channel {
    const end = (exit: Exit) => new Promise<void>(() => this.end(exit));
    return {
      gone: this.gone.signal,
      frame: () => ["", "\n"],
      write: (bytes) => this.write(bytes),
      stderr: (bytes) => new Promise((resolve) => this.own.stderr.write(bytes, () => resolve())),
      apply: async (action) => {
        if (action.do === "exit") await end({ code: action.code, signal: null });
        else if (action.do === "kill") await end({ code: null, signal: action.signal });
        else if (action.do === "hang-up") await end({ code: 0, signal: null });
        else if (action.do === "close") this.closePipe(action.pipe === "stdin" ? 0 : 1);
        else if (action.do === "ignore") this.ignored.add(action.what);
        // With no child to outlive it, the proxy holds the pipes itself.
        else if (action.do === "leave-child") await this.untilGone();
      },
    };
  }

  private async write(bytes: Buffer): Promise<void> {
    if (!this.closedPipes.has(1)) await new Promise((resolve) => this.own.stdout.write(bytes, resolve));
  }

  /** Node never closes these two descriptors by itself. */
  private closePipe(fd: 0 | 1): void {
    if (this.closedPipes.has(fd)) return;
    this.closedPipes.add(fd);
    if (fd === 0) this.own.stdin.destroy();
    closeSync(fd);
  }

  private untilGone(): Promise<unknown> {
    const { signal } = this.gone;
    return new Promise((resolve) => (signal.aborted ? resolve(true) : signal.addEventListener("abort", resolve)));
  }

  /** The agent's shell turns a death by signal into a status. */
  private asAgentEnded(exit: Exit): Exit {
    const signal = [...this.signals].find((name) => exit.code === 128 + constants.signals[name]);
    return signal ? { code: null, signal } : exit;
  }
}
