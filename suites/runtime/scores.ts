// Whether each step has the checks that its graders, or its failure, call for.
import { type JsonObject, membersOf, preview } from "../../src/protocol/json.js";
import { hasNoText } from "../../src/runtime/case/graders.js";
import { type Grader, resultOf, type StepPlan } from "../../src/runtime/case/plan.js";
import { type Step, stepsOf } from "../../src/runtime/record/record.js";
import {
  admits,
  describeTally,
  loosely,
  sumOf,
  type Tally,
  tallyOwed,
} from "../../src/runtime/record/tally.js";
import { hasForeignNames } from "./result-names.js";
import type { DraftVerdict, Judge } from "./define.js";
import { demand, eachStep } from "./judging.js";

type StepTest = (step: StepPlan) => boolean;
export type GraderTest = (grader: Grader, result: JsonObject) => boolean;

export const anyGrader = (test: GraderTest) => (step: StepPlan) =>
  step.graders?.some((grader) => test(grader, membersOf(resultOf(step)))) ?? false;

/**
 * Judges the checks of each step that `concerns` takes. If the report has no counts for a step, the
 * run's totals are judged in their place, provided that all its steps are of concern.
 */
export function scoresOf(concerns: StepTest, owedBy = (step: Step) => loosely(tallyOwed(step))) {
  const isOfConcern = (step: Step) => step.graded !== undefined && concerns(step.spec);
  return eachStep(isOfConcern, (step, { run }) => {
    const checks = step.outcome?.checks;
    if (checks) {
      return hasCounts(step, checks, owedBy(step), {
        what: `${preview(step.spec.graders ?? [], 300)} on ${preview(step.graded, 300)}`,
        subject: soleConditionOf(step) ?? "the step",
      });
    }
    if (!run?.report || !stepsOf(run).every(isOfConcern)) return undefined;
    const owed = sumOf(stepsOf(run).map(owedBy));
    return hasCounts(step, run.report, owed, { what: "the run", subject: "the step" });
  });
}

/**
 * `what` names the thing counted for the reader, and `subject` names it in the violation's detail.
 */
function hasCounts(
  step: Step,
  counts: { passed?: unknown; failed?: unknown },
  owed: Tally,
  { what, subject }: { what: string; subject: string },
): DraftVerdict {
  const [leastFailed] = owed.failed;
  return demand(admits(owed, counts), step, {
    expected: `${what} gives ${describeTally(owed)}`,
    actual: `${preview(counts.passed)} passed and ${preview(counts.failed)} failed`,
    detail: `${subject} ${Number(counts.failed) < leastFailed ? "passed" : "failed"} wrongly`,
  });
}

/** If the step has just one grader: its condition, or else its type. */
function soleConditionOf({ spec }: Step): string | undefined {
  const [grader, ...others] = spec.graders ?? [];
  if (!grader || others.length > 0) return undefined;
  return grader.condition ?? grader.type;
}

/**
 * Whether its one grader finds no text. Text under another library's name is for
 * accept/foreign-names.
 */
export const findsNoText: StepTest = (step) =>
  step.graders?.length === 1 &&
  anyGrader((grader, result) => hasNoText(grader, result) && !hasForeignNames(result))(step);

const plainScores = scoresOf((step) => !findsNoText(step));
const noTextScores = scoresOf(findsNoText);

/**
 * A missing text is a trigger of stricter checks too, but a wrong score for it stays a core
 * failure.
 */
export const allScores: Judge = (record) => [
  ...plainScores(record),
  ...noTextScores(record).map((verdict) => ({ ...verdict, ignoresTriggers: true })),
];

/** The rules about a step's checks. What a runtime derives from its scores rests on them. */
export const SCORES = ["grader/scores", "degrade/failed-check"];

/**
 * For a count that a check finds wrong in its own case. If that was chance, the plain rule fails.
 */
export const WRONG_SCORE = { cause: "wrong-score", basicRule: "grader/scores" } as const;
