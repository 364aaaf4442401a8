import { join } from "node:path";
import t from "tap";
import { run } from "../../src/index.js";
import { runtimeChecks } from "../../suites/runtime/index.js";
import { legalRuntimes } from "../fresh-eyes/index.js";
import { inRoot, scratch } from "../support/paths.js";
import { referenceBin } from "../support/python.js";
import { checkIn, withStatus } from "../support/reports.js";
import { plantedRuntimes } from "./planted/build.js";

t.jobs = 2;

const troubleIn = ({ checks }) =>
  checks
    .filter(({ status }) => status !== "pass" && status !== "skip")
    .map(({ id, shown, message, record }) => ({
      id,
      shown,
      message,
      record: JSON.stringify(record),
    }));

t.test(
  "the example runtime is hardened, and every check that applies is put to the test",
  async (t) => {
    const target = (await plantedRuntimes(scratch(t)))();
    const report = await run({ role: "runtime", target, require: "hardened", llmJudge: true });
    t.same(withStatus(report, "fail", "blocked", "error"), []);
    t.same(withStatus(report, "skip"), ["reset/bounded", "reset/heeded"], "it never sends a reset");
    t.match(report, {
      grade: "hardened",
      exit_code: 0,
      protocol_version: "1.0",
      label: "example-runtime 1.0.0",
    });
    t.same(
      report.faults.filter(({ allowed, recorded }) => !allowed.includes(recorded)),
      [],
    );
    t.match(
      report.faults.find(({ fault }) => fault === "crash"),
      { at: "step", recorded: "transport_error" },
    );
    t.ok(Object.keys(report.coverage.cases).length > 0, "the property phase ran");
  },
);

const bin = referenceBin(t, "0.10.0");
const skip = runtimeChecks.filter(({ tier }) => tier === "hardened").map(({ id }) => id);

for (const { name, target } of bin ? legalRuntimes(join(bin, "python")) : []) {
  t.test(`the legal runtime "${name}" passes strict`, async (t) => {
    const report = await run({ role: "runtime", target, skip, runs: 0 });
    t.same(troubleIn(report), []);
    t.equal(report.exit_code, 0);
  });
}

if (bin) {
  // With the reference's flags, no variables, and a help text that names none.
  const inStyle = (styles) =>
    `f() { [ "$1" = --help ] || env -u ECP_RPC_TIMEOUT '${join(bin, "python")}' '${inRoot("test/fresh-eyes/runtime.py")}' --suite "$2" --out "$4" --style ${styles}; }; f`;

  t.test(
    "a runtime may reset over HTTP, abort at another major version, and grade in its own way",
    async (t) => {
      const only = [
        "run/fresh-agent",
        "request/initialize-first",
        "negotiation/other-major",
        "report/totals",
      ];
      only.push("grader/all-run", "grader/equals", "grader/regex", "grader/any-text");
      const report = await run({
        role: "runtime",
        target: inStyle("reset-only aborts folds lenient"),
        only,
      });
      t.same(withStatus(report, "pass").sort(), only.sort());
    },
  );

  t.test(
    "a runtime whose outcomes cannot be read fails nothing, and is told what to write",
    async (t) => {
      const only = [
        "report/totals",
        "budget/stops-steps",
        "budget/steps-recorded",
        "crash/exit",
        "accept/paused",
      ];
      const target = legalRuntimes(join(bin, "python"))[0].target.replace(
        /--style .*? --suite/,
        "--style own-shape no-audit cut --suite",
      );
      const report = await run({ role: "runtime", target, only });
      t.same([report.exit_code, withStatus(report, "fail")], [3, []]);
      for (const id of ["crash/exit", "accept/paused"])
        t.match(checkIn(report, id), { status: "blocked", message: /Write an audit record/ });
    },
  );

  t.test("what only the reference runtime has is skipped for one that lacks it", async (t) => {
    const only = ["dataset/bom", "capabilities/*", "timeout/variable"];
    const report = await run({ role: "runtime", target: inStyle(""), only, runtimeTimeout: 1 });
    t.same(withStatus(report, "pass", "fail", "blocked", "error"), []);
  });
}
