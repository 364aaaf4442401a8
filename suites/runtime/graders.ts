// How graders add up to a step's checks, whatever their type.
import { core, ecp, hardened, REFERENCE } from "../../src/core/check.js";
import { failing, passing, saying, stdio, ungraded } from "../../src/runtime/case/builders.js";
import { contains, equals, lacks } from "../../src/runtime/case/graders.js";
import { GRADED_RUN } from "../../src/runtime/case/runs.js";
import { type Step } from "../../src/runtime/record/record.js";
import { type Tally, tallyOwed } from "../../src/runtime/record/tally.js";
import { graderCheck, scoreCheck, TEXT } from "./grader-check.js";
import { textGraderChecks } from "./grader-text.js";
import { toolGraderChecks } from "./grader-tools.js";
import { check } from "./define.js";
import { allScores, SCORES, scoresOf } from "./scores.js";

const SEVERAL_GRADERS = [
  stdio([saying(TEXT, contains("Order"), lacks("denied"), equals(TEXT), contains("Order"))]),
  stdio([
    saying(
      TEXT,
      contains("denied"),
      equals(TEXT),
      lacks("Order"),
      contains("refund"),
      contains("A100"),
    ),
  ]),
  stdio([saying(TEXT, contains("Order"), equals(TEXT), contains("denied"))]),
];

export const graderChecks = [
  check({
    id: "grader/scores",
    cause: "wrong-score",
    rule: core(
      ecp("6"),
      "A step has a failed check if one of its graders fails on its reply, and none if all pass.",
    ),
    fix: "Record each grader's own verdict. If the same step is scored rightly at other times, look for state that steps share.",
    judge: allScores,
    cases: [stdio([passing, ungraded, failing])],
  }),
  ...textGraderChecks,
  ...toolGraderChecks,
  graderCheck({
    id: "grader/all-run",
    text: "Every grader of a step is run, and one that fails is not made up for by those that pass.",
    fix: "Run all of a step's graders, and count each of them once, however many tool calls it matches.",
    concerns: ({ graders = [] }) => graders.length > 1,
    cases: [...SEVERAL_GRADERS, GRADED_RUN],
  }),
  scoreCheck({
    id: "grader/each-counts",
    rule: hardened(REFERENCE, "Each grader of a step counts as one check."),
    fix: "Do not stop at the first grader that fails, or fold a step's graders into one check.",
    restsOn: SCORES,
    judge: scoresOf(({ graders = [] }) => graders.length > 0, withOneWrong),
    cases: SEVERAL_GRADERS,
  }),
];

/** One wrong verdict among several is no miscount, as long as every grader has its check. */
function withOneWrong(step: Step): Tally {
  const owed = tallyOwed(step);
  const { passed = 0, failed = 0 } = step.outcome?.checks ?? {};
  const isOneWrong =
    passed + failed === step.spec.graders?.length && Math.abs(failed - owed.failed[0]) === 1;
  return isOneWrong ? { passed: [passed, passed], failed: [failed, failed] } : owed;
}
