import type { Cases } from "../../src/agent/check.js";
import { hasStructuredParams, isAlone, isBinding } from "../../src/agent/record/calls.js";
import type { Call } from "../../src/agent/record/record.js";
import { blocked, hardened, jsonRpc, PRACTICE, strict } from "../../src/core/check.js";
import { INITIALIZE, RESET, STEP } from "../../src/protocol/ecp.js";
import { INVALID_PARAMS, INVALID_REQUEST } from "../../src/protocol/error-codes.js";
import { repliesWithError } from "./complaints.js";
import { called, check, eachCall, heldIf, stepCheck, wentOnAfter } from "./judging.js";

const ODD_RESET_PARAMS = [null, [], "text"];
const ODD_INITIALIZE_PARAMS = [
  undefined,
  null,
  [],
  { protocol_version: 1 },
  { protocol_version: "one" },
  { config: [] },
];

const badSteps: Cases = ({ request }) =>
  [undefined, {}, { input: 5 }, null, []].map((params) => [request(STEP, params)]);

const isLoneBadStep = (call: Call) =>
  call.method === STEP &&
  call.params === "bad" &&
  isBinding(call) &&
  call.exchange.before.isReady &&
  isAlone(call);

export const paramsChecks = [
  check({
    id: "params/some-reply",
    rule: strict(jsonRpc("5"), "A call with missing or wrong params still gets a valid reply."),
    fix: "Check params before you use them, and treat missing params as {}. If they are not an object, or a member that you need is missing or of the wrong type, answer -32602 with the request's id.",
    trigger: called(
      ({ kind, params }) => (kind === "request" || kind === "notification") && params !== "good",
    ),
    // Silence, a crash or a malformed reply breaks a general rule. The trigger moves that here.
    judge: eachCall(
      ({ kind, params, replies }) => kind === "request" && params !== "good" && replies.length > 0,
      ({ exchange }, record) => heldIf(wentOnAfter(exchange, record)),
    ),
    cases: (send) => [
      ...badSteps(send),
      ...ODD_RESET_PARAMS.map((params) => [send.request(RESET, params)]),
      ...ODD_INITIALIZE_PARAMS.map((params) => [send.request(INITIALIZE, params)]),
    ],
  }),
  stepCheck({
    id: "params/invalid-code",
    rule: hardened(PRACTICE, "A step without a string as its input is answered with error -32602."),
    fix: 'In agent/step, answer -32602 unless params is an object and its "input" is a string. An empty string is a valid input.',
    judge: eachCall(isLoneBadStep, (call) => {
      if (call.replies.length === 0) {
        return blocked("It needs a reply to bad params: see params/some-reply.");
      }
      const codes = hasStructuredParams(call)
        ? [INVALID_PARAMS]
        : [INVALID_PARAMS, INVALID_REQUEST];
      return repliesWithError(call, codes);
    }),
    cases: badSteps,
  }),
];
