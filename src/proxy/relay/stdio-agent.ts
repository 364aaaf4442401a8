import { spawn } from "node:child_process";
import { closeSync, fstatSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { LineSplitter } from "../../protocol/lines.js";
import { Incomplete } from "../../system/errors.js";
import type { Exit } from "../../system/exit.js";
import { openPipes } from "../../system/pipes.js";
import { type Recorder, TOO_LARGE } from "./recorder.js";

export const STOP_SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"] as const;
export const PASSED_SIGNALS = [...STOP_SIGNALS, "SIGUSR1", "SIGUSR2"] as const;
const TRAPPED = PASSED_SIGNALS.map((name) => name.slice("SIG".length)).join(" ");

/**
 * Becomes the shell that runs $1. That shell outwaits a signal, so the exit status is the agent's. First it leaves a
 * watcher, which kills the group, and all that inherited the variable $2, once descriptor 3 closes: even after SIGKILL.
 */
const LAUNCHER = `
( trap '' ${TRAPPED}; {
  read -r _ <&3
  kill -KILL $(grep -l "$2=" /proc/[0-9]*/environ | cut -d/ -f3) 0
} >/dev/null 2>&1 & )
export "$2=1"
exec /bin/sh -c "trap exit ${TRAPPED}; $1" 3<&-`;

/** An agent as the runtime's stdio is relayed to it. It records its own traffic. */
export interface StdioAgent {
  stdin: Writable;
  stdout: Readable;
  exited: Promise<Exit>;
  signal(name: NodeJS.Signals): void;
  /** Kills all that is left of it. The end of this process does so too. */
  kill(): void;
}

/** The agent writes to the proxy's own stderr, so it fills and blocks exactly as it would without the proxy. */
export function startAgent(command: string, input: Readable, recorder: Recorder): StdioAgent {
  // A runtime that gives sockets gets the same for its agent.
  const pipes = process.platform === "linux" && !fstatSync(0).isSocket() ? openPipes() : undefined;
  const [theirInput = "pipe", theirOutput = "pipe"] = pipes?.theirs ?? [];
  const variable = `ECP_CONFORMANCE_PROXY_${process.pid}_${Date.now()}`;
  const child = spawn("/bin/sh", ["-c", LAUNCHER, "sh", command, variable], {
    stdio: [theirInput, theirOutput, "inherit", "pipe"],
    detached: true,
  }).on("error", () => undefined);
  pipes?.theirs.forEach(closeSync);
  pipes?.ours.stderr.destroy();
  const { pid } = child;
  const { stdin, stdout } = pipes?.ours ?? child;
  if (pid === undefined || !stdin || !stdout) throw new Incomplete("The proxy could not start a process.");

  recordLines(input, "sent", recorder);
  recordLines(stdout, "received", recorder);
  stdout.on("end", () => recorder.note({ event: "stdout-closed" }));
  const exited = new Promise<Exit>((resolve) => {
    child.once("exit", (code, signal) => {
      recorder.note({ event: "exit", code, signal });
      resolve({ code, signal });
    });
  });
  return {
    stdin,
    stdout,
    exited,
    signal(name) {
      try {
        process.kill(-pid, name);
      } catch {
        // It has ended already.
      }
    },
    kill: () => child.stdio[3]?.destroy(),
  };
}

function recordLines(stream: Readable, event: "sent" | "received", recorder: Recorder): void {
  const splitter = new LineSplitter();
  const record = (chunk: Buffer) => {
    for (const line of splitter.push(chunk)) recorder.noteMessage({ event }, line);
    if (!splitter.overflowed) return;
    splitter.takeRest();
    stream.off("data", record);
    recorder.note({ event: "gap", why: TOO_LARGE });
  };
  stream.on("data", record).on("end", () => {
    const rest = splitter.takeRest();
    if (rest.length > 0) recorder.noteMessage({ event, partial: true }, rest);
  });
}
