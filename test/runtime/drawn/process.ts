import { spawn } from "node:child_process";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../../../examples/runtime/failure.js";

const LINE_FEED = 10;

function spawnAgent({ design, manifest: { target, path } }) {
  const { PATH, HOME } = process.env;
  const options = {
    cwd: design.folder === "manifest" ? dirname(path) : undefined,
    env: design.environment === "short-list" ? { PATH, HOME } : process.env,
    detached: design.signals === "group",
    stdio: ["pipe", "pipe", design.stderr],
  };
  if (design.start === "shell") return spawn(target, { ...options, shell: true });
  if (design.start === "exec") return spawn(`exec ${target}`, { ...options, shell: true });
  const words = target.match(/(?:'[^']*'|"[^"]*"|\\.|\S)+/g).map(unquoted);
  return spawn(words[0], words.slice(1), options);
}

const unquoted = (word) => word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, "$1$2$3");

/** A transport: `send` gives the messages that come after a request, as bytes. */
export function startProcess(run) {
  const { design } = run;
  const child = spawnAgent(run);
  const exited = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
  child.on("error", (error) => child.stdout.destroy(error));
  child.stdin.on("error", () => undefined);
  child.stdout.on("error", () => undefined);
  child.stderr?.resume();
  const lines = linesOf(child.stdout, design);

  const signal = (name) => {
    try {
      process.kill(design.signals === "group" ? -child.pid : child.pid, name);
    } catch {
      // It has ended already.
    }
  };
  const kill = () => signal("SIGKILL");
  process.setMaxListeners(0).on("exit", kill);

  async function end() {
    child.stdin.end();
    if (design.ending !== "kill") {
      await Promise.race([exited, sleep(design.graceMs)]);
      signal("SIGTERM");
      await Promise.race([exited, sleep(design.graceMs)]);
    }
    kill();
    process.off("exit", kill);
    for (const pipe of child.stdio) pipe?.destroy();
  }

  return {
    send(request) {
      if (design.splitsLineEnd) child.stdin.write(request);
      child.stdin.write(design.splitsLineEnd ? design.lineEnd : request + design.lineEnd);
      return lines;
    },
    async close() {
      const ended = end();
      if (design.ending !== "in-background") await ended;
    },
  };
}

async function* linesOf(stdout, { mostBytes, lastLine }) {
  let rest = Buffer.alloc(0);
  for await (const chunk of stdout) {
    rest = Buffer.concat([rest, chunk]);
    while (rest.includes(LINE_FEED)) {
      const line = rest.subarray(0, rest.indexOf(LINE_FEED));
      rest = rest.subarray(line.length + 1);
      yield line;
    }
    if (rest.length > mostBytes) throw new Failure("protocol_error", "a line is too long");
  }
  if (rest.length > 0 && lastLine === "taken") yield rest;
}
