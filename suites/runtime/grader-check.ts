// What the checks of text graders and of tool graders share.
import { core, ecp } from "../../src/core/check.js";
import { type JsonObject } from "../../src/protocol/json.js";
import { giving, stdio } from "../../src/runtime/case/builders.js";
import { type Grader, type Plan, type StepPlan } from "../../src/runtime/case/plan.js";
import { checkWith, partCheck } from "./define.js";
import { anyStep } from "./judging.js";
import { allScores, findsNoText, scoresOf } from "./scores.js";

export const TEXT = "Order A100 is eligible for a refund.";

/**
 * A scenario with a step for each grader, whose result has TEXT and these members. Give it only
 * graders that pass, or only ones that fail, so that two wrong scores cannot cancel in a total.
 */
export function stepPerGrader(members: JsonObject, graders: Grader[]): Plan {
  return stdio(graders.map((grader) => giving({ public_output: TEXT, ...members }, grader)));
}

interface GraderRule {
  id: string;
  text: string;
  fix: string;
  /** Takes the steps that the rule is about. */
  concerns: (step: StepPlan) => boolean;
  /** Whether it is about steps whose grader finds no text. The other rules leave those out. */
  isAboutNoText?: boolean;
  cases: Plan[];
}

/**
 * The check that fails in place of grader/scores, if the steps that it concerns are scored wrongly
 * every time.
 */
export function graderCheck({ id, text, fix, concerns, isAboutNoText = false, cases }: GraderRule) {
  return partCheck({
    id,
    rule: core(ecp("5"), text),
    fix,
    trigger: anyStep(concerns),
    explains: "grader/scores",
    judgeWhole: allScores,
    judgePart: scoresOf((step) => concerns(step) && findsNoText(step) === isAboutNoText),
    cases,
  });
}

export const scoreCheck = checkWith({ cause: "wrong-score", alone: "by-totals" });
