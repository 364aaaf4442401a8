// Usage: false-alarms [PATTERN] [--time SECONDS] [--seed N]
// Fuzzes each implementation that keeps every MUST, for a minute by default. The runtimes whose design is drawn from a
// seed (runtime/drawn-1 to runtime/drawn-40) get the whole suite instead. Several at once make for a busy machine.
import { randomInt } from "node:crypto";
import { join } from "node:path";
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { oddities } from "../fault-agents/catalogue/agent-oddities.js";
import { flagOf } from "../src/core/option-schema.js";
import { sum, times } from "../src/protocol/lists.js";
import { freeAgents, legalAgents, legalRuntimes } from "../test/fresh-eyes/index.js";
import { drawnRuntime } from "../test/runtime/drawn/index.js";
import { exampleAgent, exampleRuntime, faultAgent } from "../test/support/agents.js";
import { installReference } from "../test/support/reference.js";
import { brokenMusts, withStatus } from "../test/support/reports.js";
import { measure } from "./measure.js";
import { soundAgents, soundRuntimes } from "./subjects/index.js";

const AT_ONCE = 4;
const FREE_AGENT_SEEDS = 3;
const DRAWN_RUNTIMES = 40;
const { values, positionals } = parseArgs({
  options: {
    time: { type: "string", default: "60" },
    seed: { type: "string", default: String(randomInt(1e9)) },
  },
  allowPositionals: true,
});
const python = join(installReference("0.10.0"), "python");
const agents = [
  { name: "example", target: exampleAgent },
  { name: "example-http", start: `${exampleAgent} --http` },
  ...Array.from({ length: FREE_AGENT_SEEDS }, (_, index) =>
    freeAgents(Number(values.seed) + index),
  ).flat(),
  ...soundAgents,
  ...legalAgents(python),
  ...oddities.map(({ name, transport }) => ({ name, ...faultAgent(name, transport) })),
];
const runtimes = [
  { name: "example", target: exampleRuntime },
  ...soundRuntimes,
  ...legalRuntimes(python),
  ...times(DRAWN_RUNTIMES, (index) => ({
    name: `drawn-${index + 1}`,
    mode: "suite",
    ...drawnRuntime(index + 1),
  })),
];
const subjects: { name: string; role: string; grade?: string; mode?: string }[] = [
  ...agents.map((subject) => ({ ...subject, role: "agent" })),
  ...runtimes.map((subject) => ({ ...subject, role: "runtime" })),
].filter(({ role, name }) => new RegExp(positionals[0] ?? "").test(`${role}/${name}`));

const results = await pLimit(AT_ONCE).map(subjects, async ({ name, grade, mode, ...options }) => {
  const command = mode === "suite" ? [] : ["fuzz", "--stubbed", "--time", values.time];
  const words = Object.entries(options).flatMap(([option, value]) => [flagOf(option), value]);
  const { report } = await measure([...command, "--seed", values.seed, ...words]);
  // Of an agent that keeps the hardened rules too, any failure is a false alarm.
  const alarms = grade === "hardened" ? withStatus(report, "fail") : brokenMusts(report);
  // A suite that leaves a MUST unjudged withholds the grade, which a legal design must get.
  const lacksGrade = mode === "suite" && report.exit_code !== 0;
  const unjudged = lacksGrade ? withStatus(report, "blocked", "error") : [];
  const problem = [...alarms, ...unjudged].join(", ") || report.incomplete;
  console.log(
    `${options.role}/${name}: ${problem ?? "no alarm"} (${report.cost.messages} messages)`,
  );
  return { isClean: problem === null, messages: report.cost.messages };
});
const clean = results.filter(({ isClean }) => isClean).length;
const messages = sum(results.map(({ messages }) => messages));
console.log(
  `${clean} of ${results.length} clean, with ${messages} messages (--time ${values.time} --seed ${values.seed})`,
);
if (clean < results.length || clean === 0) process.exitCode = 1;
