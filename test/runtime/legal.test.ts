import { join } from "node:path";
import t from "tap";
import { run } from "../../src/index.js";
import { runtimeChecks } from "../../suites/runtime/index.js";
import { legalRuntimes } from "../fresh-eyes/index.js";
import { scratch } from "../support/paths.js";
import { referenceBin } from "../support/python.js";
import { withStatus } from "../support/reports.js";
import { plantedRuntimes } from "./planted/build.js";

const timeout = 280_000;
t.setTimeout(timeout);
t.jobs = 2;

const troubleIn = ({ checks }) =>
  checks
    .filter(({ status }) => status !== "pass" && status !== "skip")
    .map(({ id, shown, message, record }) => ({ id, shown, message, record: JSON.stringify(record) }));

t.test("the example runtime is hardened, and every check is put to the test", { timeout }, async (t) => {
  const target = (await plantedRuntimes(scratch(t)))();
  const report = await run({ role: "runtime", target, require: "hardened", llmJudge: true });
  t.same(withStatus(report, "fail", "blocked", "error", "skip"), []);
  t.match(report, { grade: "hardened", exit_code: 0, protocol_version: "1.0", label: "example-runtime 1.0.0" });
  t.same(
    report.faults.filter(({ allowed, recorded }) => !allowed.includes(recorded)),
    [],
  );
  t.match(
    report.faults.find(({ fault }) => fault === "crash"),
    { at: "step", recorded: "transport_error" },
  );
  t.ok(Object.keys(report.coverage.cases).length > 0, "the property phase ran");
});

const bin = referenceBin(t, "0.10.0");
const skip = runtimeChecks.filter(({ tier }) => tier === "hardened").map(({ id }) => id);

for (const { name, target } of bin ? legalRuntimes(join(bin, "python")) : []) {
  t.test(`the legal runtime "${name}" passes strict`, { timeout }, async (t) => {
    const report = await run({ role: "runtime", target, skip, runs: 0 });
    t.same(troubleIn(report), []);
    t.equal(report.exit_code, 0);
  });
}
