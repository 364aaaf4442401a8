import type { Cases } from "../../src/agent/check.js";
import { isBinding } from "../../src/agent/record/calls.js";
import { isArray, isObject } from "../../src/protocol/json.js";
import { INITIALIZE, INVALID_PARAMS, INVALID_REQUEST, RESET, STEP } from "../../src/protocol/rpc.js";
import { called, check, eachCall, jsonRpc, must, repliesWithError, should } from "./judging.js";

const badSteps: Cases = ({ request }) =>
  [undefined, {}, { input: 5 }, null, []].map((params) => [request(STEP, params)]);

export const paramsChecks = [
  check({
    id: "params/some-reply",
    tier: "strict",
    rule: must(jsonRpc("5"), "A call with missing or wrong params still gets a valid reply."),
    fix: "Check params before you use them: they may be absent, null, an array, or lack a member. Answer -32602 if they will not do.",
    trigger: called(({ kind, params }) => (kind === "request" || kind === "notification") && params !== "good"),
    cases: (send) => [
      ...badSteps(send),
      ...[null, [], "text"].map((params) => [send.request(RESET, params)]),
      ...[undefined, null, [], { protocol_version: 1 }, { protocol_version: "one" }, { config: [] }].map((params) => [
        send.request(INITIALIZE, params),
      ]),
    ],
  }),
  check({
    id: "params/invalid-code",
    tier: "hardened",
    method: STEP,
    rule: should(jsonRpc("5.1"), "A step without a string as its input is answered with error -32602."),
    fix: 'Check that params is an object and "input" a string before calling the handler.',
    judge: eachCall(
      (call) =>
        call.method === STEP &&
        call.params === "bad" &&
        isBinding(call) &&
        call.exchange.before.isReady &&
        !call.exchange.isCrowded &&
        call.replies.length > 0,
      (call, record) => {
        const params = call.members?.params;
        const isStructured = params === undefined || isObject(params) || isArray(params);
        return (isStructured ? repliesWithError(INVALID_PARAMS) : repliesWithError(INVALID_PARAMS, INVALID_REQUEST))(
          call,
          record,
        );
      },
    ),
    cases: badSteps,
  }),
];
