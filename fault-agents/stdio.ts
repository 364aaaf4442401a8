import { closeSync, write } from "node:fs";
import { holdMs } from "./acts.js";
import type { Director, Incoming } from "./director.js";
import { type Channel, type Gesture, perform } from "./perform.js";

const NEWLINE = 0x0a;
/** After the end of input, a write to stderr that takes this long is taken to be blocked. */
const BLOCKED_STDERR_MS = 300;
const LONGEST_LINE_BYTES = 64 * 1024 * 1024;

/** Serves on this process's stdin and stdout. It ends with its input, or after `idleMs` without any. */
export function serveStdio(director: Director, idleMs?: number): void {
  const gone = new AbortController();
  let queue = Promise.resolve();
  let outlivesInput = false;
  let writingStderr = false;

  // A blocked write to stderr would keep an ordinary exit waiting for ever.
  const leave = (code = 0) => (writingStderr ? process.kill(process.pid, "SIGKILL") : process.exit(code));
  const idle = setTimeout(leave, idleMs ?? 2 ** 31 - 1);

  const gesture = (act: Gesture) => {
    if (act.do === "exit") leave(act.code);
    else if (act.do === "hang-up" || act.do === "reset") leave();
    else if (act.do === "kill") process.kill(process.pid, act.signal);
    else if (act.do === "close") {
      if (act.pipe === "stdin") process.stdin.destroy();
      closeSync(act.pipe === "stdin" ? 0 : 1);
    } else if (act.do === "ignore") {
      if (act.what === "input") process.stdin.pause();
      else if (act.what === "SIGTERM") process.on("SIGTERM", () => undefined);
      else outlivesInput = true;
    }
  };

  const channel: Channel = {
    gone: gone.signal,
    frame: () => ["", "\n"],
    write: (bytes) => new Promise((resolve) => process.stdout.write(bytes, () => resolve())),
    async stderr(bytes) {
      writingStderr = true;
      await writeStderr(bytes);
      writingStderr = false;
    },
    async gesture(act) {
      if (act.do === "leave-child") await leaveChild(holdMs(director.timeoutMs));
      else gesture(act);
    },
  };

  const receive = (incoming: Incoming) => {
    const performance = director.direct(incoming);
    if (performance) queue = queue.then(() => perform(performance, channel));
    return performance !== undefined;
  };

  let pieces: Buffer[] = [];
  let pending = 0;
  let playedEarly = false;
  process.stdin.on("data", (chunk: Buffer) => {
    idle.refresh();
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      if (!playedEarly) receive({ bytes: Buffer.concat([...pieces, chunk.subarray(0, end)]) });
      [chunk, pieces, pending, playedEarly] = [chunk.subarray(end + 1), [], 0, false];
    }
    if (chunk.length === 0) return;
    pieces.push(chunk);
    if ((pending += chunk.length) > LONGEST_LINE_BYTES) leave(1);
    if (pieces.length <= 2) playedEarly ||= receive({ bytes: Buffer.concat(pieces), partial: true });
  });

  const finish = () => {
    if (outlivesInput) return void setTimeout(leave, holdMs(director.timeoutMs));
    setInterval(() => writingStderr && leave(), BLOCKED_STDERR_MS).unref();
    gone.abort();
    void queue.then(() => outlivesInput || leave());
  };
  process.stdin.on("end", finish).on("error", finish);
  process.stdout.on("error", () => outlivesInput || leave());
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
