// A vector for each step of a check's cases that has one grader, if the rulings settle its verdict.
import { faultOf } from "../../../fault-agents/reply-spec.js";
import { stdio } from "../../../src/runtime/case/builders.js";
import { passes } from "../../../src/runtime/case/graders.js";
import { expectedFor } from "../../../src/runtime/case/model.js";
import { resultOf } from "../../../src/runtime/case/plan.js";
import { runtimeChecks } from "../../../suites/runtime/index.js";
import { digestOf, distinct, heading, highest } from "./naming.js";
import { triggeredBy } from "./triggers.js";

export function graderVectors() {
  const vectors = runtimeChecks.flatMap((own) =>
    own.cases.flatMap(({ scenarios }) =>
      scenarios.flatMap(({ steps }) => steps.flatMap((step) => vectorOf(own, step))),
    ),
  );
  return distinct(vectors, ({ grader, result }) => [grader, result]);
}

function vectorOf(own, step) {
  if (step.graders?.length !== 1 || step.outputPadding || faultOf(step) || expectedFor(step, "step")) return [];
  const [[grader], result] = [step.graders, resultOf(step)];
  const triggered = triggeredBy(stdio([{ graders: [grader], result }]));
  const verdict = passes(grader, result);
  if (verdict === undefined || !(own.id.startsWith("grader/") || triggered.includes(own))) return [];
  // A check without a trigger keeps the failures of its own cases.
  const check = own.hasTrigger ? highest([own, ...triggered]) : own;
  return [{ ...heading(check, digestOf([grader, result])), grader, result, passes: verdict }];
}
