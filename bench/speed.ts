// Each piece of work beside its yardstick, taken in turns so that both meet the same machine.
import { deepStrictEqual } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { messages } from "../src/agent/case/messages.js";
import { shellWord } from "../src/system/shell-word.js";
import { cli } from "../test/support/paths.js";
import { installReference, referenceRuntime, sdkAgent } from "../test/support/reference.js";
import { installWheel } from "../test/support/wheel.js";
import { measure, wanted } from "./measure.js";
import { soundAgents } from "./subjects/index.js";

const LOOP_SECONDS = 3;
const FUZZ_SECONDS = 15;
const LAUNCHER_ROUNDS = 21;

const bin = installReference("0.10.0");
const ecp = join(bin, "ecp");
const { target: echoAgent } = sdkAgent(bin, "stdio");
const [{ target: fastAgent }] = soundAgents;
const cwd = mkdtempSync(join(tmpdir(), "ecp-bench-"));
const scenarios = [{ name: "one", steps: [{ input: "hello" }] }];
writeFileSync(
  join(cwd, "one.yaml"),
  JSON.stringify({ manifest_version: "v1", name: "one", target: echoAgent, scenarios }),
);

/** The exit code shows that the work was really done. */
const seconds =
  (expectedCode, program, ...words) =>
  async () => {
    const startedAt = performance.now();
    const [code] = await once(spawn(program, words, { cwd, stdio: "ignore" }), "exit");
    if (code !== expectedCode) throw new Error(`${program} ${words.join(" ")} exited with ${code}`);
    return (performance.now() - startedAt) / 1000;
  };

async function bareLoopRate() {
  const agent = spawn(fastAgent, { shell: true, stdio: ["pipe", "pipe", "inherit"] });
  const send = (id) =>
    agent.stdin.write(
      `${JSON.stringify({ jsonrpc: "2.0", id, method: "agent/step", params: { input: "hello" } })}\n`,
    );
  let [replies, deadline] = [0, undefined];
  const lines = createInterface(agent.stdout).on("line", (line) => {
    deadline ??= performance.now() + LOOP_SECONDS * 1000;
    replies = JSON.parse(line).id;
    if (performance.now() < deadline) send(replies + 1);
    else agent.stdin.end();
  });
  send(0);
  await once(lines, "close");
  return replies / LOOP_SECONDS;
}

async function fuzzRate() {
  const { report } = await measure([
    "fuzz",
    "--stubbed",
    "--target",
    fastAgent,
    "--time",
    String(FUZZ_SECONDS),
  ]);
  return report.cost.messages / (report.duration_ms / 1000);
}

/** The launches that each round of a suite took. They do not vary with the machine. */
let launches = [];
const suite =
  (...words) =>
  async () => {
    const time = await seconds(1, process.execPath, cli, ...words, "--out", "out")();
    launches.push(JSON.parse(readFileSync(join(cwd, "out/report.json"), "utf8")).cost.launches);
    return time;
  };

/** The time from a command's start to its answer to one step, which is an echo. */
async function secondsToEcho(command, input) {
  const startedAt = performance.now();
  const child = spawn(command, { cwd, shell: true, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  child.stdin.end(input);
  let time;
  for await (const line of createInterface(child.stdout))
    if (line.includes("You said: hello")) time ??= (performance.now() - startedAt) / 1000;
  await closed;
  if (time === undefined) throw new Error(`${command} gave no echo`);
  return time;
}

function callOnce() {
  const words = [process.execPath, cli, "call", "-t", echoAgent, "hello"];
  return secondsToEcho(words.map(shellWord).join(" "), "");
}

async function agentAlonePlusNode() {
  const send = messages(1, "hello");
  const input = [send.initialize(), send.step()].map((move) => `${move.send}\n`).join("");
  const nodeStart = await seconds(0, process.execPath, "-e", "0")();
  return nodeStart + (await secondsToEcho(echoAgent, input));
}

/** The statuses of the first suite run that --verbose is compared with. */
let firstVerdict;
const suiteWithSameVerdict =
  (...words) =>
  async () => {
    const time = await seconds(
      1,
      process.execPath,
      cli,
      "-t",
      echoAgent,
      ...words,
      "--out",
      "out",
    )();
    const { checks } = JSON.parse(readFileSync(join(cwd, "out/report.json"), "utf8"));
    const verdict = checks.map(({ id, status }) => `${id} ${status}`);
    firstVerdict ??= verdict;
    deepStrictEqual(verdict, firstVerdict);
    return time;
  };

type Measure = () => Promise<number>;

const ROWS: [name: string, goal: string, rounds: number, work: Measure, yardstick: Measure][] = [
  [
    "agent",
    "at most 3.5, and 9 launches",
    9,
    suite("-t", echoAgent),
    seconds(0, ecp, "conformance", "-t", echoAgent),
  ],
  [
    "runtime",
    "at most 40, and 50 launches",
    3,
    suite("--role", "runtime", "-t", referenceRuntime(bin).target),
    seconds(0, ecp, "run", "--manifest", "one.yaml"),
  ],
  ["fuzz", "at least 0.4", 3, fuzzRate, bareLoopRate],
  ["call", "at most 2", 21, callOnce, agentAlonePlusNode],
  ["verbose", "the same verdicts", 5, suiteWithSameVerdict("--verbose"), suiteWithSameVerdict()],
];

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
for (const [name, goal, rounds, work, yardstick] of ROWS.filter(([name]) => wanted(name))) {
  const pairs = [];
  launches = [];
  while (pairs.length < rounds) pairs.push([await work(), await yardstick()]);
  const [ours, theirs] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  const show = (value) =>
    name === "fuzz" ? `${Math.round(value)} messages/s` : `${value.toFixed(3)} s`;
  const figures = `ratio ${(ours / theirs).toFixed(2)}${launches.length > 0 ? `, ${median(launches)} launches` : ""}`;
  console.log(`${name}: ${show(ours)} against ${show(theirs)}, ${figures} (goal: ${goal})`);
}

if (wanted("launcher")) {
  const wheel = await installWheel(cwd);
  const fromWheel = seconds(0, join(wheel.bin, "ecp-conformance"), "--version");
  const fromNpm = seconds(0, process.execPath, cli, "--version");
  const added = [];
  while (added.length < LAUNCHER_ROUNDS) added.push((await fromWheel()) - (await fromNpm()));
  console.log(
    `launcher: the wheel's command adds ${median(added).toFixed(3)} s (goal: at most 0.1)`,
  );
}
rmSync(cwd, { recursive: true });
