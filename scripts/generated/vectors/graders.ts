// A vector for each step of a check's cases that has one grader, if the rulings settle its verdict.
import { isInteger, parse, stringify } from "lossless-json";
import { faultOf } from "../../../fault-agents/reply-spec.js";
import type { JsonObject } from "../../../src/protocol/json.js";
import { stdio } from "../../../src/runtime/case/builders.js";
import { passes } from "../../../src/runtime/case/graders.js";
import { allowedBy, expectedFor } from "../../../src/runtime/case/model.js";
import {
  forbidsTool,
  type Grader,
  keyedStepsOf,
  resultOf,
  scriptOf,
} from "../../../src/runtime/case/plan.js";
import { runtimeChecks } from "../../../suites/runtime/index.js";
import { agentOutput, callOf } from "./agent-output.js";
import { digestOf, distinct, heading } from "./naming.js";
import { checkFailedByScore, triggeredBy } from "./runtime-judges.js";

export async function graderVectors() {
  const vectors = [];
  for (const own of runtimeChecks) {
    const steps = own.cases.flatMap(keyedStepsOf);
    for (const [, step] of steps) vectors.push(...(await vectorOf(own, step)));
  }
  return distinct(vectors, ({ grader, result }) => [grader, result]);
}

async function vectorOf(own, step) {
  const { graders, fault, outputPadding } = step;
  const isOfGraders = own.id.startsWith("grader/");
  const isLegal = allowedBy(expectedFor(step, "step"), "stdio").join() === "ok";
  if (graders?.length !== 1 || outputPadding || !isLegal || (faultOf(step) && !isOfGraders)) {
    return [];
  }
  const plan = stdio([{ graders, fault, result: resultOf(step) }]);
  if (!isOfGraders && !triggeredBy(plan).includes(own)) return [];

  const { bytes } = await agentOutput(plan, callOf("step"));
  const exact = {
    grader_json: JSON.stringify(graders[0]),
    result_json: stringify((parse(bytes.toString()) as { result }).result),
  };
  const grader = withLargeIntegersAsText(exact.grader_json) as Grader;
  const result = withLargeIntegersAsText(exact.result_json) as JsonObject;
  const verdict = passes(grader, result);
  if (verdict === undefined) return [];
  // Some rules can be judged only from the whole of their own case.
  const check = checkFailedByScore(plan, !verdict, own) ?? own;
  const isChanged =
    JSON.stringify(grader) !== exact.grader_json || JSON.stringify(result) !== exact.result_json;
  return [
    {
      ...heading(check, digestOf([grader, result])),
      grader,
      result,
      ...(forbidsTool(step) && { capabilities: scriptOf(plan, 0).capabilities }),
      passes: verdict,
      ...(isChanged && exact),
    },
  ];
}

/**
 * As text they keep their digits in every JSON reader, and are equal exactly where the numbers are.
 */
const withLargeIntegersAsText = (json) =>
  parse(json, null, (digits) =>
    isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? digits : Number(digits),
  );
