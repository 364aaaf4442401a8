import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { execa } from "execa";
import type { Exit } from "./exit.js";
import { Tail } from "./tail.js";
import { within } from "./wait.js";

/** Time between SIGTERM and SIGKILL: enough for a wrapper such as `docker run` to pass the signal on. */
const TERMINATION_GRACE_MS = 500;

const living = new Set<ProcessTree>();
process.on("exit", () => living.forEach((tree) => tree.kill("SIGKILL")));

/** A shell line and all its descendants. The caller must read or resume stdout; stderr is always drained. */
export class ProcessTree {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  readonly stderrTail = new Tail();
  /** Settles when the shell ends, even if a descendant still holds the pipes. */
  readonly exited: Promise<Exit>;
  /** Settles when the shell has ended and all output is read. */
  readonly closed: Promise<unknown>;
  /** Set if the shell ended before `stop` was called. */
  exit: Exit | undefined;

  // Inherited by descendants, so that those which leave the process group can still be found.
  private readonly variable = `ECP_CONFORMANCE_${randomUUID().replaceAll("-", "")}`;
  private readonly pid: number | undefined;
  private stopping: Promise<void> | undefined;

  constructor(command: string, { cwd, env }: { cwd?: string | undefined; env?: NodeJS.ProcessEnv }) {
    const options = { shell: true, detached: true, buffer: false, reject: false } as const;
    const child = execa(command, { ...options, cwd, env: { ...env, [this.variable]: "1" } });
    ({ stdin: this.stdin, stdout: this.stdout, stderr: this.stderr, pid: this.pid } = child);
    this.stderr.on("data", (chunk: Buffer) => this.stderrTail.add(chunk));
    this.closed = child.then(() => undefined);
    this.exited = new Promise<Exit>((resolve) => {
      child.once("exit", (code, signal) => resolve({ code, signal }));
      void child.then(({ exitCode, signal }) => resolve({ code: exitCode ?? 127, signal: signal ?? null }));
    }).then((exit) => {
      if (!this.stopping) this.exit = exit;
      return exit;
    });
    living.add(this);
  }

  /** Ends the whole tree. Safe to call again. */
  stop(): Promise<void> {
    return (this.stopping ??= this.terminate());
  }

  kill(signal: NodeJS.Signals): void {
    if (this.pid === undefined) return;
    for (const pid of [-this.pid, ...(signal === "SIGKILL" ? processesWith(this.variable) : [])]) {
      try {
        process.kill(pid, signal);
      } catch {
        // It has ended already.
      }
    }
  }

  private async terminate(): Promise<void> {
    this.kill("SIGTERM");
    await within(TERMINATION_GRACE_MS, this.closed);
    this.kill("SIGKILL");
    await this.exited;
    for (const pipe of [this.stdin, this.stdout, this.stderr]) pipe.destroy();
    living.delete(this);
  }
}

/** The live processes whose environment has this variable. Only Linux can tell. */
function processesWith(variable: string): number[] {
  if (process.platform !== "linux") return [];
  const hasVariable = (pid: number) => {
    try {
      return readFileSync(`/proc/${pid}/environ`).includes(variable);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").map(Number).filter(Number.isInteger).filter(hasVariable);
}
