// A role with no process. A case is a list of words, each of which is a step, and a record has the
// answer to each. Time passes only on a simulated clock.
import { core, held } from "../../../src/core/check.js";
import { ResultStore } from "../../../src/core/result-store.js";
import { dropItems } from "../../../src/core/shrink.js";
import { StepBudget } from "../../../src/core/step-budget.js";
import { Engine } from "../../../src/core/verdict/engine.js";
import { Incomplete } from "../../../src/system/errors.js";
import { isDrawn, OCCASIONS } from "../../agent/planted/occasions.js";

const LAUNCH_MS = 100;
const STEP_MS = 20;

const check = (id, tier, parts) => ({ id, tier, rule: core("", id), fix: "", ...parts });

/** A rule that this answer breaks. An error hides the other answers. */
const ruleAgainst = (wrong, violation) =>
  check(wrong, "core", {
    judge: (record) =>
      record.flatMap(({ answer }, at) => {
        if (answer === wrong)
          return { kind: "violated", at, expected: "ok", actual: wrong, ...violation };
        return answer === "error" ? [] : held;
      }),
  });

const triggerCheck = (word, tier) =>
  check(word, tier, {
    trigger: (record) =>
      record.flatMap((step, at) =>
        step.word === word ? { at, countsAsPass: step.answer === "ok" } : [],
      ),
  });

export const RULES = ["garbled", "wrong-id", "error"];
export const TRIGGERS = { usual: "core", odd: "strict", rare: "strict", exotic: "hardened" };
export const CHECKS = [
  ruleAgainst("garbled", { cause: "invalid-json" }),
  ruleAgainst("wrong-id", { cause: "wrong-id" }),
  ruleAgainst("error", { cause: "error-reply", errorPattern: "-32000" }),
  ruleAgainst("late", { cause: "no-reply", provisional: true }),
  ...Object.entries(TRIGGERS).map(([word, tier]) => triggerCheck(word, tier)),
];

/**
 * Each of `faults` is the `answer` that a step gets, with a `chance`, if its word is the `trigger`
 * or follows the word `after`. `provider` is the name and the numbers of an occasion for an error.
 */
export function inventedRun({
  faults = [],
  provider,
  seed = 1,
  maxSteps = Infinity,
  baseline = [],
}) {
  const times = [];
  const plays = [];
  let now = 0;
  let hasHadResult = false;

  function answerTo(word, earlier) {
    now += STEP_MS;
    times.push(now);
    if (provider && OCCASIONS[provider[0]]({ times }, ...provider.slice(1))) return "error";
    const due = faults.find(({ trigger = word, after, chance = 1 }, index) => {
      const applies = trigger === word && (after === undefined || earlier.includes(after));
      return applies && isDrawn(chance, seed, "fault", index, times.length);
    });
    return due?.answer ?? "ok";
  }

  function recordOf(words) {
    now += LAUNCH_MS;
    return noted(words.map((word, at) => ({ word, answer: answerTo(word, words.slice(0, at)) })));
  }

  function noted(record) {
    hasHadResult ||= record.some(({ answer }) => answer !== "error");
    return record;
  }

  const budget = new StepBudget(maxSteps);
  const player = {
    async play(words, wait) {
      if (!budget.take(words.length)) return "no-room";
      plays.push({ words: words.join(" "), wait, at: now });
      return recordOf(words);
    },
    stepsOf: (words) => words.length,
    whyVoid: (record) =>
      record.some(({ answer }) => answer === "error") ? "cut-short" : undefined,
    placeOf: (_, { at }) => ({ at }),
    without: (shown, triggers) =>
      shown.case.map((word) => (triggers.some(({ id }) => id === word) ? "plain" : word)),
    contrast: (words, { at }) => ({ case: words.slice(0, at + 1), control: ["plain"] }),
    hasHadResult: () => hasHadResult,
    shrink: ({ best, attempt }) =>
      dropItems(best, async (rest) => rest.length > 0 && attempt(rest)),
    pause: async (ms) => void (now += ms),
  };
  const results = new ResultStore(new Set(CHECKS.map(({ id }) => id)));
  const context = {
    results,
    budget,
    settings: { mode: "suite" },
    signal: new AbortController().signal,
    extras: {},
    emit() {},
    isInBaseline: (id) => baseline.includes(id),
  };
  const engine = new Engine({ checks: CHECKS, view: () => ({}), player }, context);
  const withStatus = (status) =>
    CHECKS.filter((each) => results.outcome(each).status === status).map(({ id }) => id);

  return {
    plays,
    times,
    extras: context.extras,
    failed: () => withStatus("fail"),
    outcomeOf: (id) => results.outcome(CHECKS.find((each) => each.id === id)),
    /** Plays the case, unless `trial` has its record, and examines it. Gives why the run ends, if it does. */
    async examine(words, trial = {}) {
      if (!trial.record && !budget.take(words.length)) return { record: [] };
      const record = noted(trial.record ?? recordOf(words));
      try {
        const whole = { record, case: words, origin: "scripted", fresh: true, ...trial };
        return { record, settled: await engine.examine(whole) };
      } catch (error) {
        if (!(error instanceof Incomplete)) throw error;
        return { record, incomplete: error.message };
      }
    },
  };
}
