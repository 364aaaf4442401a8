import t from "tap";
import { run } from "../../src/index.js";
import { TEXT_KINDS } from "../../src/text/kinds.js";
import { scratch } from "../support/paths.js";
import { checkIn } from "../support/reports.js";
import { plantedRuntimes } from "./planted/build.js";
import { textFaults } from "./planted/text.js";

const runtimeThat = await plantedRuntimes(scratch(t));

t.jobs = 2;

for (const { name, caughtBy, kind } of textFaults) {
  t.test(`a runtime that ${name} gets the advice for ${kind}`, async (t) => {
    const options = {
      role: "runtime",
      target: runtimeThat(name),
      runtimeTimeout: 3,
      llmJudge: true,
    };
    const report = await run({ ...options, only: caughtBy, runs: 0, maxFailures: 1 });
    t.match(checkIn(report, caughtBy[0]), { status: "fail", fix: TEXT_KINDS[kind].advice });
  });
}
