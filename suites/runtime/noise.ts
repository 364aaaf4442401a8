// Output around the reply, and replies at the edge of what can be read.
import { ecp, must, PRACTICE, should } from "../../src/engine/check.js";
import { isObject } from "../../src/protocol/json.js";
import { passes } from "../../src/protocol/runtime/graders.js";
import { rulingOn } from "../../src/protocol/runtime/model.js";
import { resultOf, type StepPlan } from "../../src/protocol/runtime/plan.js";
import { equals, saying, stdio, times, ungraded } from "./cases.js";
import { faultCheck } from "./classify.js";
import { check, demand, nameOf } from "./define.js";

/** Ids taken from a clock repeat only when steps follow fast, so the agent and the runtime are warmed up first. */
const DUPLICATE_TRIES = 10;
const duplicated = (attempt: number) =>
  stdio([
    ...times(6, () => ungraded),
    { ...saying(`First answer ${attempt}`), fault: "reply-twice" },
    saying("Second answer", equals("Second answer")),
  ]);

function mustPass(step: StepPlan): boolean {
  const result = resultOf(step);
  if (rulingOn(step, "step") || !isObject(result)) return false;
  return step.graders?.every((grader) => passes(grader, result)) ?? false;
}

export const noiseChecks = [
  faultCheck({
    id: "noise/before-reply",
    tier: "strict",
    rule: must(ecp("6"), "Junk or a stray reply ahead of the real one is either skipped or a protocol_error."),
    fix: "Do not take the next line for the reply: check that it is a response with the request's id.",
  }),
  faultCheck({
    id: "noise/notification",
    tier: "strict",
    rule: must(ecp("6"), "A notification ahead of the reply is either skipped or a protocol_error."),
    fix: "Skip messages that have a method and no id.",
  }),
  faultCheck({
    id: "noise/duplicate-reply",
    tier: "strict",
    transport: "stdio",
    rule: must(
      ecp("6"),
      "A reply that is sent twice passes its step, and at worst fails the next as a protocol_error.",
    ),
    fix: "Read one line at a time, and keep what follows it for the next call.",
  }),
  check({
    id: "noise/stale-reply",
    tier: "hardened",
    transport: "stdio",
    rule: should(PRACTICE, "The second copy of a reply is never graded as the answer to the next step."),
    fix: "Number requests with a counter, and compare each reply's id with it.",
    judge: (seen) =>
      seen.scenarios.flatMap(({ steps }) =>
        steps.flatMap((step, index) => {
          if (steps[index - 1]?.cue.fault !== "reply-twice" || !step.inAftermath || !mustPass(step.cue)) return [];
          const failed = step.outcome?.checks?.failed ?? (seen.all.length === 1 ? seen.run?.report?.failed : undefined);
          if (failed === undefined) return [];
          const expected = `${nameOf(step)} is graded on its own reply, or fails`;
          return [demand(step.reason !== "ok" || failed === 0, step, expected, "it was graded on the one before")];
        }),
      ),
    alone: "by-totals",
    cases: times(DUPLICATE_TRIES, duplicated),
  }),
  faultCheck({
    id: "noise/stderr-logs",
    tier: "strict",
    transport: "stdio",
    rule: must(ecp("2.1"), "What an agent writes to stderr is not part of the protocol."),
    fix: "Keep the agent's stderr apart from its stdout, and do not take output there for a failure.",
  }),
  faultCheck({
    id: "noise/stderr-flood",
    tier: "strict",
    transport: "stdio",
    rule: must(ecp("6"), "An agent that floods stderr is answered or timed out, and the run goes on."),
    fix: "Read the agent's stderr while waiting for its reply, or do not pipe it.",
  }),
  faultCheck({
    id: "noise/invalid-utf8",
    tier: "strict",
    rule: must(ecp("6"), "Bytes that are not UTF-8, on any stream, cost at most their scenario."),
    fix: "Decode with replacement characters, or catch the error and record protocol_error.",
  }),
  faultCheck({
    id: "noise/nan",
    tier: "strict",
    rule: must(ecp("6"), "A number that JSON cannot hold costs at most its scenario."),
    fix: "Refuse NaN and infinities when parsing, before they reach sums and the report.",
  }),
  faultCheck({
    id: "noise/extreme-size",
    tier: "strict",
    rule: must(ecp("6"), "A reply of extreme size or depth costs at most its scenario."),
    fix: "Cap the length of a line, and catch the parser's recursion error.",
  }),
];
