// Each rule of docs/architecture.md, "How a verdict is reached", on one target.
import t from "tap";
import { inventedRun } from "./invented-target.js";

const wordsOf = (run) => run.plays.map(({ words }) => words);
const recordOf = (...steps) => steps.map(([word, answer = "ok"]) => ({ word, answer }));

t.test("a proof with no trigger beside it fails its rule, with no play", async (t) => {
  const run = inventedRun({ faults: [{ answer: "garbled" }] });
  await run.examine(["plain"]);
  t.same([run.failed(), run.plays], [["garbled"], []]);
});

t.test(
  "a trigger is blamed after the case and its control, in the order C K K C C K",
  async (t) => {
    const run = inventedRun({ faults: [{ answer: "garbled", trigger: "odd" }] });
    await run.examine(["odd"]);
    t.same(run.failed(), ["odd"]);
    t.same(wordsOf(run), ["odd", "plain", "plain", "odd", "odd", "plain"]);
    await run.examine(["plain", "odd"]);
    t.equal(run.plays.length, 6, "what is known needs no experiment");
  },
);

t.test("the experiment stops at the first play that disagrees", async (t) => {
  const once = inventedRun({});
  await once.examine(["odd"], { record: recordOf(["odd", "garbled"]) });
  t.same([once.failed(), wordsOf(once)], [["garbled"], ["odd"]]);
  t.match(once.outcomeOf("garbled").findings, [{ shown: "once", seen: { times: 1 } }]);
  t.equal(once.outcomeOf("odd").status, "pass");

  const always = inventedRun({ faults: [{ answer: "garbled" }] });
  await always.examine(["odd"]);
  t.same([always.failed(), wordsOf(always)], [["garbled"], ["odd", "plain"]]);
});

t.test("another rule, or another place, is no recurrence", async (t) => {
  const otherRule = inventedRun({ faults: [{ answer: "wrong-id" }] });
  await otherRule.examine(["odd"], { record: recordOf(["odd", "garbled"]) });
  t.same(otherRule.failed(), ["garbled", "wrong-id"]);

  const otherPlace = inventedRun({ faults: [{ answer: "garbled", trigger: "plain" }] });
  await otherPlace.examine(["odd", "plain"], { record: recordOf(["odd", "garbled"], ["plain"]) });
  t.same(otherPlace.failed(), ["garbled"]);
});

t.test("several triggers are taken out a tier at a time, the highest first", async (t) => {
  const run = inventedRun({ faults: [{ answer: "garbled", trigger: "rare" }] });
  await run.examine(["exotic", "odd", "rare"]);
  t.same(run.failed(), ["rare"]);
  t.same(wordsOf(run).slice(0, 4), [
    "exotic odd rare",
    "plain odd rare",
    "plain odd rare",
    "plain plain plain",
  ]);
});

t.test("a violation that keeps leading to a known finding is settled only so often", async (t) => {
  const words = ["odd", ...Array(20).fill("last")];
  const run = inventedRun({ faults: [{ answer: "garbled", trigger: "last", after: "odd" }] });
  const { settled } = await run.examine(words, {
    fresh: false,
    isolate: ({ at }) => ({ case: [words[at]], offset: at }),
    // The record does not show the trigger, so no finding is known to explain it.
    record: recordOf(["plain"], ...Array(20).fill(["last", "garbled"])),
  });
  t.same(run.failed(), ["odd"]);
  const tried = settled.filter(({ settlement }) => settlement.kind !== "known");
  t.equal(tried.length, 4, "once for the finding, and three times with no news");
});

t.test("a proof that needs earlier traffic is shrunk to that, but an error is not", async (t) => {
  const words = ["exotic", "odd", "plain", "last"];
  const trial = { fresh: false, isolate: ({ at }) => ({ case: [words[at]], offset: at }) };
  const proof = inventedRun({ faults: [{ answer: "garbled", trigger: "last", after: "odd" }] });
  await proof.examine(words, trial);
  t.same(proof.failed(), ["odd"]);
  t.match(proof.outcomeOf("odd").findings, [{ shown: "in-company", case: ["odd", "last"] }]);

  const error = inventedRun({ faults: [{ answer: "error", trigger: "last", after: "odd" }] });
  await error.examine(words, trial);
  t.same([error.failed(), wordsOf(error)], [[], ["last"]]);
});

t.test("a doubt is played with long waits, and set aside if the rule then holds", async (t) => {
  const slow = inventedRun({});
  await slow.examine(["plain"], { record: recordOf(["plain", "late"]) });
  t.same([slow.failed(), slow.extras.set_aside, slow.plays[0].wait], [[], 1, "long"]);

  const silent = inventedRun({ faults: [{ answer: "late", trigger: "odd" }] });
  await silent.examine(["odd"]);
  t.same(silent.failed(), ["odd"]);
  const waits = silent.plays.filter(({ words }) => words === "odd").map(({ wait }) => wait);
  t.same(waits, ["long", "short", "short"], "silence is waited out in full once");
});

t.test("with no room, only a proof that no trigger could make less grave fails", async (t) => {
  const statusAfter = async (word, answer, trial = {}) => {
    const run = inventedRun({ maxSteps: 0 });
    await run.examine(["plain", word], { record: recordOf(["plain"], [word, answer]), ...trial });
    return run.outcomeOf(answer).status;
  };
  t.equal(await statusAfter("usual", "garbled"), "fail");
  t.equal(await statusAfter("odd", "garbled"), "blocked");
  t.equal(await statusAfter("plain", "late"), "blocked");
  t.equal(await statusAfter("plain", "error"), "blocked");
  t.equal(await statusAfter("plain", "error", { origin: "recorded" }), "pass");
});

t.test("a steady error fails, after a pause before the last play of its case", async (t) => {
  const run = inventedRun({ faults: [{ answer: "error", trigger: "second" }] });
  await run.examine(["plain", "second", "plain"]);
  t.same(run.failed(), ["error"]);
  const testCase = "plain second";
  const control = "plain";
  t.same(wordsOf(run), [testCase, control, control, testCase, testCase, control]);
  t.ok(run.plays[4].at - run.plays[3].at >= 4000);
});

t.test("a provider that stays down makes the run incomplete, after 15 s of pauses", async (t) => {
  const run = inventedRun({ provider: ["quota", 1] });
  await run.examine(["plain"]);
  const { incomplete } = await run.examine(["odd"]);
  t.match(incomplete, /It answered: error\n.*--rate-limit/);
  t.same([run.failed(), run.plays.length], [[], 10]);
  t.ok(run.times.at(-1) >= 15_000);

  const neverWorks = inventedRun({ provider: ["quota", 0] });
  t.notOk((await neverWorks.examine(["plain"])).incomplete);
  t.same(neverWorks.failed(), ["error"]);
});

t.test("a failure that the baseline has needs no experiment", async (t) => {
  const run = inventedRun({ faults: [{ answer: "garbled", trigger: "odd" }], baseline: ["odd"] });
  await run.examine(["odd"]);
  t.same([run.failed(), run.plays], [["odd"], []]);
});
