import pLimit from "p-limit";
import t from "tap";
import { run } from "../../src/index.js";
import { runtimeChecks } from "../../suites/runtime/index.js";
import { scratch } from "../support/paths.js";
import { quickMutants, slowMutants } from "./mutants.js";
import { withStatus } from "../support/reports.js";
import { mutatedRuntime } from "./mutate.js";

t.setTimeout(280_000);
const folder = scratch(t);
const limit = pLimit(3);

async function check(t, { name, caughtBy, edits }) {
  const target = await mutatedRuntime(folder, name, edits);
  const report = await run({ role: "runtime", target, only: caughtBy, runtimeTimeout: 1 });
  const missed = report.checks.filter(({ status }) => status !== "fail").map(({ id, message }) => `${id}: ${message}`);
  t.same(withStatus(report, "fail").sort(), caughtBy.toSorted(), `a runtime that ${name}`, { missed });
}

const covered = new Set([...slowMutants, ...quickMutants].flatMap(({ caughtBy }) => caughtBy));
t.same(
  runtimeChecks.map(({ id }) => id).filter((id) => !covered.has(id)),
  [],
  "every check has a faulty runtime",
);

t.test("each faulty runtime is caught by its checks", { timeout: 280_000 }, async (t) => {
  await Promise.all([
    ...slowMutants.map((each) => check(t, each)),
    ...quickMutants.map((each) => limit(check, t, each)),
  ]);
});
