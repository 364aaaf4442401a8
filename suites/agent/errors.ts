import type { Cases } from "../../src/agent/check.js";
import { describe, isBinding, mayBeRefused, replyTo } from "../../src/agent/record/calls.js";
import type { Call } from "../../src/agent/record/record.js";
import { held, type Verdict } from "../../src/core/check.js";
import { INVALID_REQUEST, isEcpMethod, METHOD_NOT_FOUND, PARSE_ERROR, RESET } from "../../src/protocol/rpc.js";
import {
  called,
  check,
  eachCall,
  isSettled,
  jsonRpc,
  must,
  PRACTICE,
  repliesWithError,
  should,
  shown,
} from "./judging.js";

const isUnknown = (call: Call) => call.kind === "request" && !isEcpMethod(call.method);
const owing = (kind: Call["kind"]) => (call: Call) =>
  call.kind === kind && call.owes === "reply" && !mayBeRefused(call.exchange);

const notJson: Cases = ({ raw, id }) => [
  [raw("{")],
  [raw("this is not JSON")],
  [raw(`{"jsonrpc":"2.0","method":"${RESET}","params":{`)],
  [raw(`{"jsonrpc":"2.0","id":${id()},"method":"${RESET}","params":{}} trailing`)],
];

const wrongVersions: Cases = ({ json, id }) => [
  [json({ id: id(), method: RESET, params: {} })],
  [json({ jsonrpc: "1.0", id: id(), method: RESET, params: {} })],
];

export const errorChecks = [
  check({
    id: "jsonrpc/unknown-method",
    tier: "core",
    rule: must(jsonRpc("5.1"), "A call to a method that does not exist is answered with error -32601."),
    fix: "Give the dispatcher a default branch that returns -32601 with the request's id.",
    judge: eachCall(
      (call) => isUnknown(call) && isBinding(call) && call.params === "good" && call.exchange.before.isInitialized,
      repliesWithError(METHOD_NOT_FOUND),
    ),
    cases: ({ request }) => [[request("other/method", {})], [request("agent/nope")]],
  }),
  check({
    id: "jsonrpc/method-names",
    tier: "strict",
    rule: must(jsonRpc("4"), "Any string can be a method's name, and only an exact match is that method."),
    fix: "Look the whole name up in a table of your own methods. Do not match a prefix, ignore case, or reach into an object's built-in members.",
    trigger: called((call) => isUnknown(call) && !/^[a-z]+\/[a-z-]+$/.test(call.method ?? "")),
    cases: ({ request }) =>
      ["constructor", "__class__", "agent/reset2", "AGENT/RESET", 'agent/"quoted"\\é'].map((name) => [
        request(name, {}),
      ]),
  }),
  check({
    id: "jsonrpc/parse-error",
    tier: "strict",
    rule: must(jsonRpc("5.1"), "A message that is not JSON is answered with error -32700 and a null id."),
    fix: 'Catch the parser\'s error by itself, and answer {"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}.',
    trigger: called(({ kind }) => kind === "unparsable"),
    judge: eachCall(owing("unparsable"), (call, record) => {
      // An empty HTTP body can also be read as no request at all.
      const codes = call.exchange.message.text.trim() === "" ? [PARSE_ERROR, INVALID_REQUEST] : [PARSE_ERROR];
      return repliesWithError(...codes)(call, record);
    }),
    cases: notJson,
  }),
  check({
    id: "jsonrpc/invalid-request",
    tier: "strict",
    rule: must(jsonRpc("5.1"), "JSON that is not a request is answered with error -32600."),
    fix: 'Before dispatching, check that the message is an object, that "method" is a string, and that "id" is a string, a number, null or absent. Otherwise answer -32600.',
    // Whether a wrong "jsonrpc" is refused is another check's business, but the agent must live through it.
    trigger: called(({ kind }) => kind === "invalid" || kind === "wrong-version"),
    judge: eachCall(owing("invalid"), repliesWithError(INVALID_REQUEST)),
    cases: (send) => [
      ...[{ jsonrpc: "2.0", id: send.id() }, {}, null, 1, "text", true].map((value) => [send.json(value)]),
      ...[5, null, [RESET]].map((method) => [send.json({ jsonrpc: "2.0", id: send.id(), method })]),
      ...["{}", "true", "[1]"].map((id) => [send.withId(id)]),
      ...wrongVersions(send),
    ],
  }),
  check({
    id: "jsonrpc/wrong-version",
    tier: "hardened",
    rule: should(jsonRpc("4"), 'A request without "jsonrpc": "2.0" is refused.'),
    fix: 'Answer -32600 unless "jsonrpc" is exactly "2.0".',
    judge: eachCall(
      ({ kind, id, exchange }) => kind === "wrong-version" && id !== undefined && exchange.message.hazards.length === 0,
      (call, record) => {
        const reply = replyTo(call) ?? call.exchange.refusal;
        const expected = `an error for ${describe(call.exchange)}`;
        if (reply) return reply.isError || { expected, ...shown(reply) };
        const isPassedOver = isSettled(call.exchange, record) && !call.exchange.isCrowded;
        return isPassedOver ? { expected, actual: "no reply", provisional: !record.hasLongWaits } : undefined;
      },
    ),
    cases: wrongVersions,
  }),
  check({
    id: "jsonrpc/serves-after-parse-error",
    tier: "hardened",
    rule: should(PRACTICE, "The agent goes on serving after it has answered a parse error."),
    fix: "After answering -32700, read the next message in place of leaving the loop.",
    judge: (record): Verdict[] => {
      const { ending, calls } = record;
      const excuse = ending?.excuse;
      if (excuse?.calls.some(({ kind }) => kind !== "request")) {
        return [
          {
            kind: "violated",
            at: excuse.at,
            expected: "a reply to the next request",
            actual: ending?.detail ?? "",
            provisional: ending?.provisional,
          },
        ];
      }
      return calls
        .filter(({ kind, exchange }) => kind === "unparsable" && !ending && isSettled(exchange, record))
        .map(() => held);
    },
    cases: notJson,
  }),
];
