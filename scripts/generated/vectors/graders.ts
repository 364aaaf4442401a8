// A vector for each step of a check's cases that has one grader, if the rulings settle its verdict.
import { isInteger, parse, stringify } from "lossless-json";
import { faultOf } from "../../../fault-agents/reply-spec.js";
import type { JsonObject } from "../../../src/protocol/json.js";
import { stdio } from "../../../src/runtime/case/builders.js";
import { passes } from "../../../src/runtime/case/graders.js";
import { allowedBy, expectedFor } from "../../../src/runtime/case/model.js";
import { type Grader, resultOf } from "../../../src/runtime/case/plan.js";
import { runtimeChecks } from "../../../suites/runtime/index.js";
import { findsNoText } from "../../../suites/runtime/scores.js";
import { agentOutput, callOf } from "./agent-output.js";
import { digestOf, distinct, heading, highest } from "./naming.js";
import { triggeredBy } from "./triggers.js";

export async function graderVectors() {
  const vectors = [];
  for (const own of runtimeChecks)
    for (const { steps } of own.cases.flatMap(({ scenarios }) => scenarios))
      for (const step of steps) vectors.push(...(await vectorOf(own, step)));
  return distinct(vectors, ({ grader, result }) => [grader, result]);
}

async function vectorOf(own, step) {
  const { graders, fault, outputPadding } = step;
  const isOfGraders = own.id.startsWith("grader/");
  const isLegal = allowedBy(expectedFor(step, "step"), "stdio").join() === "ok";
  if (graders?.length !== 1 || outputPadding || !isLegal || (faultOf(step) && !isOfGraders))
    return [];
  const plan = stdio([{ graders, fault, result: resultOf(step) }]);
  const triggered = triggeredBy(plan);
  if (!isOfGraders && !triggered.includes(own)) return [];

  const { bytes } = await agentOutput(plan, callOf("step"));
  const exact = {
    grader_json: JSON.stringify(graders[0]),
    result_json: stringify((parse(bytes.toString()) as { result }).result),
  };
  const grader = withLargeIntegersAsText(exact.grader_json) as Grader;
  const result = withLargeIntegersAsText(exact.result_json) as JsonObject;
  const verdict = passes(grader, result);
  if (verdict === undefined) return [];
  // A check without a trigger keeps the failures of its own cases, and no stricter one takes over a missing text.
  const staysOwn = !own.hasTrigger || (own.explains && findsNoText(step));
  const check = staysOwn
    ? own
    : highest([...triggered.filter((each) => each === own), ...triggered]);
  const isChanged =
    JSON.stringify(grader) !== exact.grader_json || JSON.stringify(result) !== exact.result_json;
  return [
    {
      ...heading(check, digestOf([grader, result])),
      grader,
      result,
      passes: verdict,
      ...(isChanged && exact),
    },
  ];
}

/** As text they keep their digits in every JSON reader, and are equal exactly where the numbers are. */
const withLargeIntegersAsText = (json) =>
  parse(json, null, (digits) =>
    isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? digits : Number(digits),
  );
