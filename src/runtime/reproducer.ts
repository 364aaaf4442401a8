import { violationsOf } from "../core/judge.js";
import type { Player } from "../core/trial.js";
import { times } from "../protocol/lists.js";
import { passing, stdio } from "./case/builders.js";
import { stepsIn } from "./case/model.js";
import type { Plan } from "./case/plan.js";
import { withoutTriggers } from "./case/without.js";
import type { RuntimeCheck } from "./check.js";
import { shrinkPlan } from "./fuzz/shrink.js";
import type { RuntimeRecord } from "./record/record.js";

/** Enough to meet, all but surely, a fault that loses one reply in a hundred. */
const HEALTHY_STEPS = stdio(times(600, () => passing));
/** A busy machine can raise doubt after doubt, and those steps are not played for each. */
const MOST_HEALTHY_PLAYS = 3;

export function runtimePlayer(
  playAlone: Player<Plan, RuntimeRecord>["playAlone"],
): Player<Plan, RuntimeRecord> {
  let healthyPlays = 0;
  return {
    playAlone: async (plan, ...rest) =>
      plan === HEALTHY_STEPS && ++healthyPlays > MOST_HEALTHY_PLAYS
        ? undefined
        : playAlone(plan, ...rest),
    shrink: shrinkPlan,
    without: (plan, checks, { violation }) =>
      withoutTriggers(plan, checks as RuntimeCheck[], violation),
    stepsOf: stepsIn,
    // Chance does not hit most steps of a case at once, so such a record is as good as two.
    repeatsFor: (plan, { rule, record }) =>
      violationsOf(rule, record).length >= Math.max(2, stepsIn(plan) / 2) ? 1 : 2,
    isSamePlace({ offending: before = "" }, { offending: now = "" }, wasIsolated) {
      const [, step] = before.split(".");
      return step === undefined || (wasIsolated ? now.endsWith(`.${step}`) : now === before);
    },
    healthyCase: HEALTHY_STEPS,
  };
}
