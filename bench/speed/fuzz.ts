// The fuzzer's rate, beside a bare loop of requests and replies.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { soundAgents } from "../subjects/index.js";
import { cwd, type Figure, type Row, timed } from "./timing.js";

const LOOP_SECONDS = 3;
const FUZZ_SECONDS = 15;

const [{ target: fastAgent }] = soundAgents;

async function bareLoopRate(): Promise<Figure> {
  const agent = spawn(fastAgent, { shell: true, stdio: ["pipe", "pipe", "inherit"] });
  const send = (id: number) => {
    const request = { jsonrpc: "2.0", id, method: "agent/step", params: { input: "hello" } };
    agent.stdin.write(`${JSON.stringify(request)}\n`);
  };
  let replies = 0;
  let deadline: number | undefined;
  const lines = createInterface(agent.stdout).on("line", (line) => {
    deadline ??= performance.now() + LOOP_SECONDS * 1000;
    replies = JSON.parse(line).id;
    if (performance.now() < deadline) send(replies + 1);
    else agent.stdin.end();
  });
  send(0);
  await once(lines, "close");
  return { value: replies / LOOP_SECONDS };
}

async function fuzzRate(cli: string): Promise<Figure> {
  const words = ["fuzz", "--stubbed", "-t", fastAgent, "--time", String(FUZZ_SECONDS)];
  await timed(0, process.execPath, cli, ...words, "--seed", "1", "--out", "out");
  const report = JSON.parse(readFileSync(join(cwd, "out/report.json"), "utf8"));
  return { value: report.cost.messages / (report.duration_ms / 1000) };
}

export const fuzzRow: Row = {
  name: "fuzz",
  rounds: 3,
  unit: "messages/s",
  work: fuzzRate,
  yardstick: bareLoopRate,
};
