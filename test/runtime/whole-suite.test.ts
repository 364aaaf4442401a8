// planted.test.ts runs only the checks that should fail, so it cannot see an innocent one fail too.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { run } from "../../src/index.js";
import { scratch } from "../support/paths.js";
import { checkIn, withStatus } from "../support/reports.js";
import { hashOf } from "./drawn/design.js";
import { plantedRuntimes } from "./planted/build.js";
import { QUICK } from "./planted/index.js";

const SEED = 2;
const SAMPLE_SIZE = 5;

/** The further rules that a fault of the sample truly breaks. */
const ALSO_BREAKS = {
  "adds no check for a failed step": [
    "degrade/skipped-check",
    "capabilities/required",
    "interrupt/not-a-pass",
  ],
  "takes any status": ["result/types", "result/values", "result/name-case"],
  "reads answers back as missing values": ["report/output"],
};

const runtimeThat = await plantedRuntimes(scratch(t));

t.jobs = 2;

// The faults share one runtime, since a whole run is costly.
t.test("a sample of planted faults fails their own checks, and no other", async (t) => {
  const drawOf = ({ name }) => hashOf(SEED, name);
  const sample = QUICK.toSorted((a, b) => drawOf(a) - drawOf(b)).slice(0, SAMPLE_SIZE);
  const names = sample.map(({ name }) => name);
  const report = await run({ role: "runtime", target: runtimeThat(...names), runs: 0 });
  const own = new Set(
    sample.flatMap(({ name, caughtBy }) => caughtBy.concat(ALSO_BREAKS[name] ?? [])),
  );
  t.same(withStatus(report, "fail").sort(), [...own].sort(), names.join("; "));
});

t.test("a failure in a long case is saved with only the steps that it needs", async (t) => {
  const out = scratch(t);
  const target = runtimeThat("stops at the hundredth step");
  const report = await run({ role: "runtime", target, only: ["run/long"], out });
  const saved = JSON.parse(readFileSync(join(out, checkIn(report, "run/long").case), "utf8"));
  t.same(
    saved.case.scenarios.map(({ steps }) => steps.length),
    [101],
  );
});
