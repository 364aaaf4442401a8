// Whether each step has the checks that its graders, or its failure, call for.
import { held } from "../../src/core/check.js";
import { type JsonObject, membersOf, preview } from "../../src/protocol/json.js";
import { hasNoText } from "../../src/runtime/case/graders.js";
import { type Grader, resultOf, type StepPlan } from "../../src/runtime/case/plan.js";
import { type Step, stepsOf } from "../../src/runtime/record/record.js";
import {
  admits,
  describeTally,
  loosely,
  sumOf,
  tallyOwed,
} from "../../src/runtime/record/tally.js";
import { hasForeignNames } from "./accept.js";
import type { Judge } from "./define.js";
import { eachStep, violated } from "./judging.js";

type StepTest = (step: StepPlan) => boolean;
export type GraderTest = (grader: Grader, result: JsonObject) => boolean;

export const anyGrader = (test: GraderTest) => (step: StepPlan) =>
  step.graders?.some((grader) => test(grader, membersOf(resultOf(step)))) ?? false;

/** Judges the steps that `concerns` takes: by the step's own counts, else by the totals of a run of such steps. */
export function scoresOf(concerns: StepTest, owedBy = (step: Step) => loosely(tallyOwed(step))) {
  const isOfConcern = (step: Step) => step.graded !== undefined && concerns(step.spec);
  return eachStep(isOfConcern, (step, { run }) => {
    const whole = !step.outcome?.checks && run && stepsOf(run).every(isOfConcern) ? run : undefined;
    const counts = whole?.report ?? step.outcome?.checks;
    if (!counts) return undefined;
    const owed = whole ? sumOf(stepsOf(whole).map(owedBy)) : owedBy(step);
    if (admits(owed, counts)) return held;
    const what = whole
      ? "the run"
      : `${preview(step.spec.graders ?? [], 300)} on ${preview(step.graded, 300)}`;
    const actual = `${preview(counts.passed)} passed and ${preview(counts.failed)} failed`;
    const [grader, other] = step.spec.graders ?? [];
    const subject = grader && !other && !whole ? (grader.condition ?? grader.type) : "the step";
    const detail = `${subject} ${Number(counts.failed) < owed.failed[0] ? "passed" : "failed"} wrongly`;
    return violated(step, `${what} gives ${describeTally(owed)}`, actual, detail);
  });
}

/** If text stands under another name, a pass belongs to the check about that name. */
export const findsNoText: StepTest = (step) =>
  step.graders?.length === 1 &&
  anyGrader((grader, result) => hasNoText(grader, result) && !hasForeignNames(result))(step);

const plainScores = scoresOf((step) => !findsNoText(step));
const noTextScores = scoresOf(findsNoText);
/** A missing text is the trigger of stricter checks too, but its score is owed at core. */
export const allScores: Judge = (record) =>
  plainScores(record).concat(noTextScores(record).map((it) => ({ ...it, isRulesOwn: true })));

/** The rules about a step's checks. What a runtime derives from its scores rests on them. */
export const SCORES = ["grader/scores", "degrade/failed-check"];

/** For a count that a check finds wrong in its own case. If that was chance, the plain rule fails. */
export const WRONG_SCORE = { cause: "wrong-score", basicRule: "grader/scores" } as const;
