import t from "tap";
import { fuzz, run } from "../../src/index.js";
import { TEXT_KINDS } from "../../src/text/kinds.js";
import { brokenMusts, checkIn, withStatus } from "../support/reports.js";
import { TEXT_FAULTS, textAgent } from "./planted/text.js";

t.jobs = 3;

for (const [name, { breaks, kinds }] of Object.entries(TEXT_FAULTS)) {
  if (!breaks) continue;
  t.test(`${name} fails ${breaks}, with advice for its kind of text`, async (t) => {
    const report = await run({ ...textAgent(name), runs: 0 });
    t.same(withStatus(report, "fail", "blocked", "error"), [breaks]);
    const { fix } = checkIn(report, breaks);
    t.ok(
      kinds.some((kind) => fix.endsWith(TEXT_KINDS[kind].advice)),
      fix,
    );
  });
}

t.test("the fuzzer sends a stubbed agent a word from its own reply", async (t) => {
  const options = { ...textAgent("breaks-on-own-command"), seed: 1, runs: 60, maxFailures: 1 };
  t.not(brokenMusts(await fuzz({ ...options, stubbed: true })).length, 0);
  t.same(brokenMusts(await fuzz(options)), []);
});

t.test(
  "an error that follows odd text fails a check if everyday text alone draws it",
  async (t) => {
    const options = { ...textAgent("input-as-argument"), stubbed: true, seed: 1, runs: 40 };
    const report = await fuzz({ ...options, require: "hardened", maxFailures: 1 });
    t.same(withStatus(report, "fail"), ["step/everyday-result"]);
    const failure = checkIn(report, "step/everyday-result");
    t.match(report.error_replies, [{ outcome: "steady", check: failure.id, case: failure.case }]);
  },
);
