import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { Failure } from "./failure.js";
import { MAX_MESSAGE_LENGTH, type Transport } from "./transport.js";

const EXIT_GRACE_MS = 200;
const STDERR_TAIL_LENGTH = 500;

export function startProcess(command: string): Transport {
  const agent = execa(command, {
    shell: true,
    // The shell and all that it starts get a process group of their own. execa itself ends only the
    // shell.
    detached: true,
    // An agent may write without end.
    buffer: false,
    // The promise then says only that the agent has ended, and its pipes with it.
    reject: false,
  });
  const killGroup = (): void => {
    try {
      if (agent.pid !== undefined) process.kill(-agent.pid, "SIGKILL");
    } catch {
      // The group is already empty.
    }
  };
  process.on("exit", killGroup);
  // A descendant that outlived the agent would hold the pipes open.
  void agent.on("exit", killGroup);
  const exited = new Promise((resolve) => void agent.on("exit", resolve));

  const stderrTail = keepTail(agent.stderr);
  // execa discards output that is neither read nor paused.
  const lines = readLines(agent.stdout.pause());

  return {
    send(request) {
      agent.stdin.write(`${request}\n`);
    },
    async receive() {
      const line = await lines.next();
      if (!line.done) return line.value;
      await briefly(agent);
      throw new Failure(
        "transport_error",
        `the agent exited or closed stdout; stderr: ${JSON.stringify(stderrTail())}`,
      );
    },
    async close() {
      agent.stdin.end();
      await briefly(exited);
      killGroup();
      await briefly(exited);
      process.off("exit", killGroup);
      for (const pipe of agent.stdio) pipe.destroy();
      agent.unref();
    },
  };
}

/** An agent blocks once the pipe is full, so stderr is always read. */
function keepTail(stderr: Readable): () => string {
  let tail = "";
  stderr.setEncoding("utf8").on("data", (text: string) => {
    tail = (tail + text).slice(-STDERR_TAIL_LENGTH);
  });
  return () => tail;
}

function briefly(event: Promise<unknown>): Promise<unknown> {
  return Promise.race([event, sleep(EXIT_GRACE_MS, undefined, { ref: false })]);
}

/** execa can split lines too, but puts no limit on the length of one. */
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
      if (line.length > MAX_MESSAGE_LENGTH) {
        throw new Failure("protocol_error", "a line on stdout is too long");
      }
    }
  }
}
