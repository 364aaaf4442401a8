import t from "tap";
import { suspectsOf } from "../../src/core/judge.js";
import { StepBudget } from "../../src/core/step-budget.js";
import { core, held, skip } from "../../src/core/check.js";
import { ResultStore } from "../../src/core/result-store.js";
import { dropItems } from "../../src/core/shrink.js";
import { Triage } from "../../src/core/triage.js";

// A case is a list of words, and a record is the words with the target's answer to each.
const check = (id, tier, parts) => ({ id, tier, rule: core("", id), fix: "", ...parts });
const sending = (wanted) => (record) =>
  record.flatMap(({ word }, at) => (word === wanted ? [{ at, settled: true }] : []));
const answers = check("answers", "core", {
  judge: (record) =>
    record.map(({ answer }, at) =>
      answer === "ok"
        ? held
        : { kind: "violated", cause: "no-reply", at, provisional: answer === "late" },
    ),
});
const odd = check("odd", "strict", { trigger: sending("odd") });
const rare = check("rare", "strict", { trigger: sending("rare") });
const exotic = check("exotic", "hardened", { trigger: sending("exotic") });
const optional = check("optional", "core", { judge: () => [skip("never seen")] });
const CHECKS = [answers, odd, rare, exotic, optional];

const recordOf = (words, answer = () => "ok") =>
  words.map((word, at) => ({ word, answer: answer(word, words.slice(0, at)) }));

t.test(
  "the trigger on the spot is the likeliest suspect, and then the one that the case was written for",
  async (t) => {
    const suspects = (words, violation, owners) =>
      suspectsOf(
        CHECKS,
        { rule: answers, violation, record: recordOf(words) },
        "scripted",
        owners,
      ).map(({ id }) => id);
    t.same(suspects(["plain"], { at: 0 }), []);
    t.same(suspects(["odd", "rare"], { at: 1 }, [odd]), ["rare", "odd"]);
    t.same(suspects(["odd", "rare", "plain"], { at: 2 }, [rare]), ["rare", "odd"]);
    t.same(suspects(["exotic"], { at: 0, isRulesOwn: true }), []);
  },
);

/** Examines one record, with reruns on a target that answers as `again` does. Returns each check's outcome. */
async function examined(words, first, { again = first, ...trial } = {}) {
  const results = new ResultStore(new Set(CHECKS.map(({ id }) => id)));
  const player = {
    playAlone: async (words) => (again ? recordOf(words, again) : undefined),
    shrink: ({ best, attempt }) => dropItems(best, attempt),
    without: (words, triggers) =>
      words.map((word) => (triggers.some(({ id }) => id === word) ? "plain" : word)),
    stepsOf: () => (again ? 0 : 1),
    repeatsFor: () => 1,
  };
  const reproducer = { checks: CHECKS, view: () => ({}), player };
  const [signal, budget, extras] = [new AbortController().signal, new StepBudget(0), {}];
  const context = { results, settings: { mode: "suite" }, signal, budget, extras, emit() {} };
  const isolate = ({ at }) => ({ case: [words[at]] });
  await new Triage(reproducer, context).examine({
    record: recordOf(words, first),
    case: words,
    origin: "scripted",
    fresh: false,
    isolate,
    ...trial,
  });
  return {
    ...extras,
    ...Object.fromEntries(CHECKS.map((each) => [each.id, results.outcome(each)])),
  };
}

const refusing =
  (wrong, answer = "no") =>
  (word) =>
    word === wrong ? answer : "ok";

t.test("a check passes only on evidence", async (t) => {
  t.match(await examined(["odd"], () => "ok"), {
    answers: { status: "pass" },
    odd: { status: "pass" },
    exotic: { status: "blocked" },
    optional: { status: "skip", why: "never seen" },
  });
});

t.test("a violation is played again alone, and blamed on what is left", async (t) => {
  const outcomes = await examined(["exotic", "odd"], refusing("odd"));
  t.match(outcomes, {
    odd: { status: "fail", findings: [{ shown: "alone", case: ["odd"] }] },
    exotic: { status: "pass" },
  });
});

t.test("one that needs earlier traffic is shrunk to that traffic", async (t) => {
  const afterOdd = (word, before) => (word === "last" && before.includes("odd") ? "no" : "ok");
  const [finding] = (await examined(["exotic", "odd", "plain", "last"], afterOdd)).odd.findings;
  t.same([finding.shown, finding.case], ["in-company", ["odd", "last"]]);
});

t.test(
  "what does not come again is kept if it is firm, and counted if it was only late",
  async (t) => {
    const again = () => "ok";
    t.match((await examined(["a"], refusing("a"), { again })).answers.findings, [
      { shown: "once", seen: { times: 1, of: 3 } },
    ]);
    t.match((await examined(["a"], refusing("a"), { again: null })).answers.findings, [
      { shown: "unconfirmed" },
    ]);
    t.match(await examined(["a"], refusing("a", "late"), { again }), {
      answers: { status: "pass" },
      set_aside: 1,
    });
  },
);

t.test(
  "beside a trigger, a violation stays with its rule unless the experiment moves it",
  async (t) => {
    const statuses = ({ answers, exotic }) => [answers.status, exotic.status];
    t.same(statuses(await examined(["exotic"], refusing("exotic"))), ["pass", "fail"]);
    t.same(statuses(await examined(["exotic"], () => "no")), ["fail", "pass"]);
    t.same(statuses(await examined(["exotic"], () => "no", { again: () => "ok" })), [
      "fail",
      "pass",
    ]);
    t.same(statuses(await examined(["exotic"], () => "no", { again: null })), ["blocked", "pass"]);
  },
);

t.test("a violation in the healthy run is the rule's own", async (t) => {
  t.equal(
    (await examined(["odd"], refusing("odd"), { origin: "healthy", fresh: true })).answers.status,
    "fail",
  );
});
