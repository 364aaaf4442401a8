import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "./failure.js";
import { MAX_MESSAGE_LENGTH, type Transport } from "./transport.js";

const EXIT_GRACE_MS = 200;
const STDERR_TAIL_LENGTH = 500;

export function startProcess(command: string): Transport {
  // `detached` gives the shell and all that it starts a process group of their own.
  const child = spawn(command, { shell: true, detached: true });
  const killGroup = (): void => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
    } catch {
      // The group is already empty.
    }
  };
  process.on("exit", killGroup);
  // A descendant that outlived the agent would hold the pipes open.
  child.on("exit", killGroup);
  child.on("error", (error) => child.stdout.destroy(error));
  const exited = new Promise((resolve) => child.on("exit", resolve));
  const stderrClosed = new Promise((resolve) => child.stderr.on("close", resolve));

  // An agent blocks once the pipe is full, so stderr is always read.
  let stderrTail = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderrTail = (stderrTail + text).slice(-STDERR_TAIL_LENGTH);
  });
  // A failed write shows as the end of stdout or as a timeout.
  child.stdin.on("error", () => undefined);
  const lines = readLines(child.stdout);

  return {
    send(request) {
      child.stdin.write(`${request}\n`);
    },
    async receive() {
      const line = await lines.next();
      if (!line.done) return line.value;
      await briefly(stderrClosed);
      throw new Failure(
        "transport_error",
        `the agent exited or closed stdout; stderr: ${JSON.stringify(stderrTail)}`,
      );
    },
    async close() {
      child.stdin.end();
      await briefly(exited);
      killGroup();
      await briefly(exited);
      process.off("exit", killGroup);
      for (const pipe of child.stdio) pipe?.destroy();
      child.unref();
    },
  };
}

function briefly(event: Promise<unknown>): Promise<unknown> {
  return Promise.race([event, sleep(EXIT_GRACE_MS, undefined, { ref: false })]);
}

async function* readLines(stdout: Readable): AsyncGenerator<string, void> {
  let line = "";
  for await (const text of stdout.setEncoding("utf8") as AsyncIterable<string>) {
    // Blank lines go in one stroke, or a flood of them would hold up the deadline's timer.
    for (const [index, piece] of text.split(/\n\s*/).entries()) {
      if (index > 0) {
        yield line;
        line = "";
      }
      line += piece;
      if (line.length > MAX_MESSAGE_LENGTH)
        throw new Failure("protocol_error", "a line on stdout is too long");
    }
  }
}
