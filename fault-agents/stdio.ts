import { closeSync, write } from "node:fs";
import { holdMs } from "./actions.js";
import { serveLines } from "./lines.js";
import type { Responder } from "./responder.js";
import { type Channel, type TransportAction, writeTo } from "./run-actions.js";

/** After the end of input, a write to stderr that takes this long is taken to be blocked. */
const BLOCKED_STDERR_MS = 300;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Serves on this process's stdin and stdout. It ends with its input, or after `idleMs` without any.
 */
export function serveStdio(responder: Responder, idleMs?: number): void {
  const gone = new AbortController();
  let outlivesInput = false;
  let writingStderr = false;

  // A blocked write to stderr would keep an ordinary exit waiting for ever.
  const leave = (code = 0) => {
    if (writingStderr) process.kill(process.pid, "SIGKILL");
    else process.exit(code);
  };
  const leaveUnlessStaying = () => {
    if (!outlivesInput) leave();
  };
  const idle = setTimeout(leave, idleMs ?? LONGEST_TIMER_MS);

  const apply = async (action: TransportAction) => {
    if (action.do === "leave-child") await leaveChild(holdMs(responder.timeoutMs));
    else if (action.do === "exit") leave(action.code);
    else if (action.do === "hang-up" || action.do === "reset") leave();
    else if (action.do === "kill") process.kill(process.pid, action.signal);
    else if (action.do === "close") {
      if (action.pipe === "stdin") process.stdin.destroy();
      closeSync(action.pipe === "stdin" ? 0 : 1);
    } else if (action.do === "ignore") {
      if (action.what === "input") process.stdin.pause();
      else if (action.what === "SIGTERM") process.on("SIGTERM", () => undefined);
      else outlivesInput = true;
    }
  };

  const channel: Channel = {
    gone: gone.signal,
    write: (bytes) => writeTo(process.stdout, bytes),
    async stderr(bytes) {
      writingStderr = true;
      await writeStderr(bytes);
      writingStderr = false;
    },
    apply,
  };

  const reactions = serveLines(responder, process.stdin, channel, () => leave(1));
  process.stdin.on("data", () => idle.refresh());

  const finish = () => {
    if (outlivesInput) {
      setTimeout(leave, holdMs(responder.timeoutMs));
      return;
    }
    setInterval(() => {
      if (writingStderr) leave();
    }, BLOCKED_STDERR_MS).unref();
    gone.abort();
    void reactions().then(leaveUnlessStaying);
  };
  process.stdin.on("end", finish).on("error", finish);
  process.stdout.on("error", leaveUnlessStaying);
}

async function leaveChild(ms: number): Promise<void> {
  const { spawn } = await import("node:child_process");
  spawn("sleep", [String(Math.ceil(ms / 1000))], { stdio: "inherit" });
}

/** `process.stderr` would make the descriptor non-blocking, and the runtime may share it. */
async function writeStderr(bytes: Buffer): Promise<void> {
  while (bytes.length > 0) {
    const written = await new Promise<number>((resolve) => {
      write(2, bytes, (error, count) => {
        if (error?.code === "EAGAIN") setTimeout(resolve, 1, 0);
        else resolve(error ? bytes.length : count);
      });
    });
    bytes = bytes.subarray(written);
  }
}
