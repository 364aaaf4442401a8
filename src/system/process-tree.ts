import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, readdirSync, readFileSync } from "node:fs";
import { Readable, type Writable } from "node:stream";
import { unlessThrown } from "../protocol/json.js";
import { Incomplete, messageOf } from "./errors.js";
import type { Exit } from "./exit.js";
import { openPipes } from "./pipes.js";
import { within } from "./wait.js";

/**
 * Time between SIGTERM and SIGKILL: enough for a wrapper such as `docker run` to pass the signal
 * on.
 */
const TERMINATION_GRACE_MS = 500;

/**
 * Becomes the shell that runs $1, with the variable $2 set. First it leaves a watcher in the group,
 * which ends the tree as `stop` does once descriptor 3 closes. That happens however this process
 * ends, so no signal needs a handler here.
 */
const LAUNCHER = `
( trap '' HUP INT QUIT TERM USR1 USR2; {
  read -r _ <&3
  kill -TERM 0
  sleep ${TERMINATION_GRACE_MS / 1000}
  kill -KILL $(grep -l "$2" /proc/[0-9]*/environ | cut -d/ -f3) 0
} >/dev/null 2>&1 & )
export "$2=1"
exec /bin/sh -c "$1" 3<&-`;

const TAIL_BYTES = 4096;

export const OUT_OF_RESOURCES =
  "Look at the limits on open files, processes and memory (ulimit -a), or lower --jobs.";

interface Options {
  cwd?: string | undefined;
  /** Added to this process's own. */
  env?: NodeJS.ProcessEnv;
  /** The command writes to this process's stderr, and `stderr` stays empty. */
  inheritStderr?: boolean;
  /** Gives the command sockets in place of pipes, as Node does. */
  sockets?: boolean;
}

/**
 * A shell line and all its descendants. The caller must read or resume stdout; stderr is always
 * drained.
 */
export class ProcessTree {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Settles when the shell ends, even if a descendant still holds the pipes. */
  readonly exited: Promise<Exit>;
  /** Settles when the shell has ended and all output is read. */
  readonly closed: Promise<unknown>;
  /** Set if the shell ended before `stop` was called. */
  exit: Exit | undefined;

  // Inherited by descendants, so that those which leave the process group can still be found.
  private readonly variable = `ECP_CONFORMANCE_${randomUUID().replaceAll("-", "")}`;
  // None of these can be a descendant, so their environments need not be read.
  private readonly older = new Set(processIds());
  private readonly pid: number;
  private stopping: Promise<void> | undefined;
  private tail = Buffer.alloc(0);

  /**
   * Throws `Incomplete` if the system gives us no process, which says nothing about the command.
   */
  constructor(command: string, options: Options) {
    const { child, pid, stdin, stdout, stderr } = launch(command, this.variable, options);
    this.pid = pid;
    this.stdin = stdin;
    this.stdout = stdout;
    this.stderr = stderr;
    // A command need not read its input.
    stdin.on("error", () => undefined);
    stderr.on("data", (chunk: Buffer) => {
      // One byte more than is shown tells that there was more.
      this.tail = Buffer.concat([this.tail, chunk]).subarray(-TAIL_BYTES - 1);
    });
    this.exited = new Promise<Exit>((resolve) => {
      child.once("exit", (code, signal) => {
        if (!this.stopping) this.exit = { code, signal };
        resolve({ code, signal });
      });
    });
    const outputsClosed = [stdout, stderr].map(
      (output) => new Promise((resolve) => output.once("close", resolve)),
    );
    this.closed = Promise.all([this.exited, ...outputsClosed]);
  }

  /** The last few kilobytes of its stderr, however much it writes. */
  get stderrTail(): string {
    const text = this.tail.subarray(-TAIL_BYTES).toString();
    return this.tail.length > TAIL_BYTES ? `…${text}` : text;
  }

  /** Ends the whole tree. Safe to call again. */
  stop(): Promise<void> {
    this.stopping ??= this.terminate();
    return this.stopping;
  }

  /** Signals the process group. SIGKILL also reaches the descendants that have left it. */
  kill(signal: NodeJS.Signals): void {
    const group = -this.pid;
    const descendants = signal === "SIGKILL" ? this.descendants() : [];
    // Any of them may have ended already.
    for (const pid of [group, ...descendants]) unlessThrown(() => process.kill(pid, signal));
  }

  private descendants(): number[] {
    const newer = processIds().filter((pid) => !this.older.has(pid));
    return newer.filter((pid) => environmentOf(pid)?.includes(this.variable));
  }

  private async terminate(): Promise<void> {
    this.kill("SIGTERM");
    await within(TERMINATION_GRACE_MS, this.closed);
    this.kill("SIGKILL");
    await this.exited;
    for (const pipe of [this.stdin, this.stdout, this.stderr]) pipe.destroy();
  }
}

function launch(command: string, variable: string, { cwd, env, inheritStderr, sockets }: Options) {
  let pipes;
  try {
    // Elsewhere, /dev/stdin and its like work on Node's own sockets.
    pipes = process.platform === "linux" && !sockets ? openPipes() : undefined;
    const [input = "pipe", output = "pipe", errors = "pipe"] = pipes?.theirs ?? [];
    const child = spawn("/bin/sh", ["-c", LAUNCHER, "sh", command, variable], {
      stdio: [input, output, inheritStderr ? "inherit" : errors, "pipe"],
      detached: true,
      cwd,
      env: { ...process.env, ...env },
    });
    // A failure shows below, as a child with no pid.
    child.on("error", () => undefined);
    const { stdin, stdout, stderr } = pipes?.ours ?? child;
    if (!child.pid || !stdin || !stdout) {
      throw new Error(`no shell could be started in ${cwd ?? process.cwd()}`);
    }
    return { child, pid: child.pid, stdin, stdout, stderr: stderr ?? Readable.from([]) };
  } catch (error) {
    for (const pipe of Object.values(pipes?.ours ?? {})) pipe.destroy();
    const cause = messageOf(error).trim().split("\n").at(-1) ?? "";
    throw new Incomplete(`This tool could not start a process (${cause}). ${OUT_OF_RESOURCES}`);
  } finally {
    pipes?.theirs.forEach(closeSync);
  }
}

/** Only Linux can list them, and only with a descriptor to spare. */
function processIds(): number[] {
  const names = unlessThrown(() => readdirSync("/proc")) ?? [];
  return names.map(Number).filter(Number.isInteger);
}

function environmentOf(pid: number): Buffer | undefined {
  return unlessThrown(() => readFileSync(`/proc/${pid}/environ`));
}
