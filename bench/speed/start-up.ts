// How soon `call` and the wheel's command get to their work.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { messages } from "../../src/agent/case/messages.js";
import { shellWord } from "../../src/system/shell-word.js";
import { cli as ownCli } from "../../test/support/paths.js";
import { installWheel } from "../../test/support/wheel.js";
import { echoAgent } from "./suites.js";
import { cwd, type Figure, type Row, timed } from "./timing.js";

/** The time from a command's start to its answer to one step, which is an echo. */
async function secondsToEcho(command: string, input: string): Promise<number> {
  const startedAt = performance.now();
  const child = spawn(command, { cwd, shell: true, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  child.stdin.end(input);
  let seconds: number | undefined;
  for await (const line of createInterface(child.stdout)) {
    if (line.includes("You said: hello")) seconds ??= (performance.now() - startedAt) / 1000;
  }
  await closed;
  if (seconds === undefined) throw new Error(`${command} gave no echo`);
  return seconds;
}

async function callOnce(cli: string): Promise<Figure> {
  const words = [process.execPath, cli, "call", "-t", echoAgent, "hello"];
  return { value: await secondsToEcho(words.map(shellWord).join(" "), "") };
}

async function agentAlonePlusNode(): Promise<Figure> {
  const send = messages(1, "hello");
  const input = [send.initialize(), send.step()].map((move) => `${move.send}\n`).join("");
  const nodeStart = await timed(0, process.execPath, "-e", "0");
  return { value: nodeStart.value + (await secondsToEcho(echoAgent, input)) };
}

let wheel: ReturnType<typeof installWheel> | undefined;

async function versionFromWheel(): Promise<Figure> {
  wheel ??= installWheel(cwd);
  return timed(0, join((await wheel).bin, "ecp-conformance"), "--version");
}

export const startUpRows: Row[] = [
  { name: "call", rounds: 21, work: callOnce, yardstick: agentAlonePlusNode },
  {
    name: "launcher",
    rounds: 21,
    work: versionFromWheel,
    yardstick: () => timed(0, process.execPath, ownCli, "--version"),
  },
];
