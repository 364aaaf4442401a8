// Output around the reply, and replies at the edge of what can be read.
import { ecp, hardened, PRACTICE, strict } from "../../src/core/check.js";
import { isObject } from "../../src/protocol/json.js";
import { saying, stdio } from "../../src/runtime/case/builders.js";
import { equals, passes } from "../../src/runtime/case/graders.js";
import { expectedFor } from "../../src/runtime/case/model.js";
import { resultOf, type StepPlan } from "../../src/runtime/case/plan.js";
import { FAST_STEPS } from "../../src/runtime/case/runs.js";
import { repeatedIdsOf } from "../../src/runtime/record/traffic.js";
import { faultCheck } from "./classify.js";
import { check, type Judge } from "./define.js";
import { demand, eachLaterStep, nameOf, violated } from "./judging.js";

const DUPLICATED = [
  { ...saying("First"), fault: "reply-twice" },
  saying("Second", equals("Second")),
];

function mustPass(step: StepPlan): boolean {
  const result = resultOf(step);
  if (expectedFor(step, "step") || !isObject(result)) return false;
  return step.graders?.every((grader) => passes(grader, result)) ?? false;
}

/**
 * No runtime can tell a late copy of a reply from the reply to a request with the same id. So a
 * step that repeats the id of the one before breaks the rule, though no copy was sent.
 */
const tellsCopiesApart: Judge = ({ scenarios, received, plan }) => {
  if (plan.transport !== "stdio") return [];
  return scenarios.flatMap(({ steps }) => {
    const repeats = repeatedIdsOf(steps[0]?.received[0]?.agent, received);
    const step = steps.find(({ key }, index) =>
      repeats.some(
        ({ request, earlier }) => request.key === key && earlier.key === steps[index - 1]?.key,
      ),
    );
    if (!step) return [];
    const expected = `${nameOf(step)} has a new id, so that no old reply fits it`;
    return violated(step, { expected, actual: "it repeats the last id" });
  });
};

const gradesOwnReply = eachLaterStep((step, before) => {
  const failed = step.outcome?.checks?.failed;
  const followsCopy = before.spec.fault === "reply-twice" && step.inAftermath;
  if (!followsCopy || !mustPass(step.spec) || failed === undefined) return undefined;
  const expected = `${nameOf(step)} is graded on its own reply, or fails`;
  return demand(step.reason !== "ok" || failed === 0, step, {
    expected,
    actual: "it was graded on the one before",
  });
});

export const noiseChecks = [
  faultCheck({
    id: "noise/before-reply",
    plays: "noise",
    rule: strict(
      ecp("6"),
      "Other output that comes before the reply is skipped, or is recorded as a protocol_error.",
    ),
    fix: "Do not take the next line for the reply: check that it is a response with the request's id.",
  }),
  faultCheck({
    id: "noise/duplicate-reply",
    plays: "duplicate-reply",
    rule: strict(
      ecp("6"),
      "A reply that is sent twice passes its step, and at worst fails the next as a protocol_error.",
    ),
    fix: "Read one line at a time, and keep what follows it for the next call.",
  }),
  check({
    id: "noise/stale-reply",
    cause: "wrong-score",
    transport: "stdio",
    rule: hardened(
      PRACTICE,
      "The second copy of a reply is never graded as the answer to the next step.",
    ),
    fix: "Number requests with a counter, and compare each reply's id with it.",
    judge: (record) => [...tellsCopiesApart(record), ...gradesOwnReply(record)],
    cases: [stdio(DUPLICATED), stdio(FAST_STEPS)],
    needsFastAgent: true,
  }),
  faultCheck({
    id: "noise/stderr-logs",
    plays: "stderr-logs",
    rule: strict(ecp("2.1"), "What an agent writes to stderr is not part of the protocol."),
    fix: "Keep the agent's stderr apart from its stdout, and do not take output there for a failure.",
  }),
  faultCheck({
    id: "noise/stderr-flood",
    plays: "stderr-flood",
    rule: strict(
      ecp("6"),
      "An agent that floods stderr is answered or timed out, and the run goes on.",
    ),
    fix: "Read the agent's stderr while waiting for its reply, or do not pipe it.",
  }),
  faultCheck({
    id: "noise/unreadable",
    plays: "unreadable",
    rule: strict(
      ecp("6"),
      "Bytes that are not UTF-8, or a number such as NaN, fail at most the scenario that has them.",
    ),
    fix: "Catch decoding errors on stdout and stderr, and refuse NaN before it reaches sums and the report.",
  }),
  faultCheck({
    id: "noise/extreme-size",
    plays: "extreme-size",
    rule: strict(ecp("6"), "A reply of extreme size or depth fails at most its own scenario."),
    fix: "Cap the length of a line, and catch the parser's recursion error.",
    needsLongWaits: true,
  }),
];
