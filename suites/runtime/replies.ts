// Replies that are errors, or that break the rules of JSON-RPC or of ECP.
import { core, ecp, jsonRpc, strict } from "../../src/core/check.js";
import { both, giving, http, saying, stdio } from "../../src/runtime/case/builders.js";
import { contains } from "../../src/runtime/case/graders.js";
import { expectedFor } from "../../src/runtime/case/model.js";
import type { Plan, StepPlan } from "../../src/runtime/case/plan.js";
import { EVERY_TYPE, PLACES } from "../../src/runtime/case/samples.js";
import { faultCheck } from "./classify.js";

const ODD_VALUES = [...EVERY_TYPE, false, 0, "", -1, 1.5, "7"];
/**
 * Results with an odd value in one place. The model says which of them are faults, and of what
 * kind.
 */
const ODD_RESULTS: StepPlan[] = [
  ...PLACES.flatMap((place) => ODD_VALUES.map((value) => giving(place(value)))),
  ...["DONE", "done ", "error"].map((status) => giving({ status })),
  ...[{}, true, 7, "done", [], [{ status: "done" }]].map((result) => ({ result })),
];

/**
 * Each needs a scenario of its own, which on stdio costs a process. So only every sixth is played
 * there too.
 */
function oddResultsOfKind(kind: string): Plan[] {
  const steps = ODD_RESULTS.filter((step) => expectedFor(step, "step")?.kind === kind);
  return [
    ...steps.filter((_, index) => index % 6 === 0).map((step) => stdio([step])),
    ...steps.map((step) => http([step])),
  ];
}

const resultCheck: typeof faultCheck = ({ cases = [], ...rest }) =>
  faultCheck({ ...rest, method: "agent/step", cases: [...oddResultsOfKind(rest.plays), ...cases] });

export const replyChecks = [
  resultCheck({
    id: "result/status",
    plays: "bad-status",
    rule: core(ecp("3.2"), "A result with a missing or unknown status is a protocol_error."),
    fix: 'Require status to be "done" or "paused"; do not default it.',
  }),
  resultCheck({
    id: "result/types",
    plays: "wrong-type",
    rule: strict(ecp("3.2"), "A result, or its status, of the wrong type is a protocol_error."),
    fix: "Check each member's type before its value, so that an array or an object cannot crash the check itself.",
  }),
  resultCheck({
    id: "result/member-types",
    plays: "wrong-member-type",
    rule: strict(
      ecp("3.2"),
      "A text, a tool call or a count of the wrong type is a protocol_error.",
    ),
    fix: "Check the type of each optional member that is there, down to each tool call and each count.",
  }),
  resultCheck({
    id: "result/values",
    plays: "bad-value",
    rule: strict(
      ecp("3.2"),
      'The status "DONE", a tool call with no name, or a negative count is a protocol_error.',
    ),
    fix: "Validate each result against the schema of agent/step.",
  }),
  resultCheck({
    id: "result/borderline",
    plays: "borderline",
    rule: strict(
      ecp("6"),
      "A count of null or 1.0, null arguments or a lone surrogate is accepted, or is a protocol_error.",
    ),
    fix: "Make sure that what validation lets through can also be summed, logged and written to the report.",
    cases: both([saying("half a pair: \ud83d.", contains("pair"))]),
  }),
  faultCheck({
    id: "error/reply",
    plays: "error-reply",
    rule: core(
      ecp("6"),
      "A step that is answered with a JSON-RPC error has the exit_reason agent_error.",
    ),
    fix: "Look for the error member before the result, and record it as agent_error.",
  }),
  faultCheck({
    id: "error/any-code",
    plays: "unusual-error",
    rule: strict(ecp("6"), "An error reply is an agent_error whatever its code, message and data."),
    fix: "Classify by the shape of the reply, never by its code or by words in its message.",
  }),
  faultCheck({
    id: "error/malformed",
    plays: "bad-error",
    rule: strict(
      jsonRpc("5.1"),
      "An error that is malformed, has a null id, or comes beside a result fails the step.",
    ),
    fix: "Require exactly one of result and error, and check the error's shape before reading it.",
  }),
  faultCheck({
    id: "envelope/malformed",
    plays: "bad-envelope",
    rule: strict(
      jsonRpc("5"),
      'A reply whose jsonrpc is not "2.0", or that has neither result nor error, is a protocol_error.',
    ),
    fix: "Check the envelope of each reply before its result.",
  }),
  faultCheck({
    id: "envelope/wrong-id",
    plays: "wrong-id",
    rule: strict(
      jsonRpc("5"),
      "A reply that does not have the request's id is not accepted as its answer.",
    ),
    fix: "Compare each reply's id with the request's, in type and in value.",
  }),
  faultCheck({
    id: "envelope/not-a-reply",
    plays: "not-a-reply",
    rule: strict(
      ecp("6"),
      "A step fails if the agent writes something other than a JSON-RPC response, and then no reply.",
    ),
    fix: "Record protocol_error for what does not parse or is not a response object, or skip it and time out.",
  }),
];
