import pLimit from "p-limit";
import t from "tap";
import { run } from "../../src/index.js";
import { runtimeChecks } from "../../suites/runtime/index.js";
import { scratch } from "../support/paths.js";
import { withStatus } from "../support/reports.js";
import { DESIGN_FAULTS } from "./drawn/faults.js";
import { plantedRuntimes } from "./planted/build.js";
import { QUICK, SLOW } from "./planted/index.js";

const runtimeThat = await plantedRuntimes(scratch(t));
const limit = pLimit(3);

/**
 * In seconds. On a busy machine a short one can expire by chance, so only faults that wait it out
 * get it.
 */
const TIMEOUT = { short: 1, safe: 3 };

async function check(t, { name, caughtBy }, runtimeTimeout) {
  const options = {
    role: "runtime",
    target: runtimeThat(name),
    only: caughtBy,
    runtimeTimeout,
    llmJudge: true,
  };
  // Once all its checks have failed, the other cases can change nothing that is asserted here.
  const report = await run({ ...options, require: "hardened", maxFailures: caughtBy.length });
  const missed = report.checks
    .filter(({ status }) => status !== "fail")
    .map(({ id, message }) => `${id}: ${message}`);
  t.same(withStatus(report, "fail").sort(), caughtBy.toSorted(), `a runtime that ${name}`, {
    missed,
  });
}

const covered = new Set([...SLOW, ...QUICK, ...DESIGN_FAULTS].flatMap(({ caughtBy }) => caughtBy));
t.same(
  runtimeChecks.map(({ id }) => id).filter((id) => !covered.has(id)),
  [],
  "every check has a faulty runtime",
);

t.test("each faulty runtime is caught by its checks", async (t) => {
  await Promise.all([
    ...SLOW.map((each) => check(t, each, TIMEOUT.short)),
    ...QUICK.map((each) => limit(check, t, each, TIMEOUT.safe)),
  ]);
});
