// Whether verdicts stay the same on a busy machine, and with a slow agent.
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { noisy, REFUND_MANIFEST, shop } from "../test/agent/planted/shop.js";
import { exampleAgent, exampleRuntime } from "../test/support/agents.js";
import { nodeCommand } from "../test/support/paths.js";
import { measure, wanted } from "./measure.js";

const RUNS = Number(process.argv[3] ?? 20);
const RUNS_AT_ONCE = 4;
const LOOPS_PER_CORE = 2;

const SUITES = [
  ["agent-stdio", RUNS, ["--target", exampleAgent]],
  ["agent-http", RUNS, ["--start", `${exampleAgent} --http`]],
  ...noisy.map((traits) => [`agent-varying (${traits})`, RUNS, ["--target", shop(traits).target]]),
  [
    "agent-guessing-at-yes",
    RUNS,
    ["--target", shop("guesses-at-yes asks-what").target, "--manifest", REFUND_MANIFEST],
  ],
  // This one is at fault, and should fail state/reset-clears in nearly every run.
  [
    "agent-reset-fails-at-times",
    RUNS,
    ["--target", shop("reset-fails-at-times recalls-when-asked no-usage").target],
  ],
  ["runtime", RUNS, ["--role", "runtime", "--target", exampleRuntime]],
  [
    "agent-slow",
    1,
    ["--target", `sleep 5; ${nodeCommand("bench/subjects/slow-steps", exampleAgent)}`],
  ],
];

// Threads end with this process, however it ends.
for (let loop = 0; loop < LOOPS_PER_CORE * availableParallelism(); loop++) {
  new Worker("for (;;);", { eval: true }).unref();
}

for (const [name, runs, words] of SUITES.filter(([name]) => wanted(name))) {
  const verdicts = new Map();
  for (const { report } of await pLimit(RUNS_AT_ONCE).map(Array(runs).fill(words), measure)) {
    const { grade, checks } = report;
    const others = checks.filter(({ status }) => status !== "pass" && status !== "skip");
    const verdict = [
      grade,
      `${checks.filter(({ passed }) => passed).length} passed`,
      ...others.map(({ id, message }) => `${id}: ${message}`),
    ].join(", ");
    verdicts.set(verdict, (verdicts.get(verdict) ?? 0) + 1);
  }
  for (const [verdict, count] of verdicts) {
    console.log(`${name}: ${count} of ${runs} runs: ${verdict}`);
  }
}
process.exit();
