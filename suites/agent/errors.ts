import type { Cases } from "../../src/agent/check.js";
import { describe, isUnknownCall, replyTo } from "../../src/agent/record/calls.js";
import type { Call } from "../../src/agent/record/record.js";
import { servesWrongVersion } from "../../src/agent/record/reply-rules.js";
import { blocked, core, hardened, held, jsonRpc, PRACTICE, strict } from "../../src/core/check.js";
import { RESET } from "../../src/protocol/ecp.js";
import { METHOD_NOT_FOUND } from "../../src/protocol/error-codes.js";
import {
  describeOutcome,
  missingOptionalReply,
  repliesWithDueError,
  STAYS_ALIVE,
} from "./complaints.js";
import { called, check, eachCall, heldIf, violatedAt, wentOnAfter } from "./judging.js";

const hasOddName = ({ kind, method = "" }: Call) =>
  kind === "request" && !/^[a-z]+\/[a-z-]+$/.test(method);
const isUnparsable = ({ kind }: Call) => kind === "unparsable";

const NO_PARSE_ERROR =
  "It needs an agent that answers a message that is not JSON: see jsonrpc/parse-error.";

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
    rule: core(
      jsonRpc("5.1"),
      "A call to a method that does not exist is answered with error -32601.",
    ),
    fix: "Give the dispatcher a default branch that returns -32601 with the request's id.",
    judge: eachCall(isUnknownCall, repliesWithDueError),
    cases: ({ request }) => [[request("other/method", {})], [request("agent/nope")]],
  }),
  check({
    id: "jsonrpc/method-names",
    rule: strict(
      jsonRpc("2, §5.1"),
      "Only the exact name, in its own case, calls a method. Any other name gets error -32601.",
    ),
    fix: "Look the whole name up in a table of your own methods. Do not match a prefix, ignore case, or reach into an object's built-in members.",
    trigger: called(hasOddName),
    // Any other answer breaks jsonrpc/unknown-method, and the trigger moves that failure here.
    judge: eachCall(hasOddName, (call) => heldIf(replyTo(call)?.code === METHOD_NOT_FOUND)),
    cases: ({ request }) =>
      ["constructor", "__class__", "agent/reset2", "AGENT/RESET", 'agent/"quoted"\\é'].map(
        (name) => [request(name, {})],
      ),
  }),
  check({
    id: "jsonrpc/parse-error",
    rule: strict(
      jsonRpc("5.1"),
      "A message that is not JSON is answered with error -32700 and a null id.",
    ),
    fix: 'Catch the JSON parser\'s error separately from other errors, and answer {"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}. Parse the whole message, so that text after the JSON is an error too.',
    trigger: called(isUnparsable),
    judge: eachCall(isUnparsable, repliesWithDueError),
    cases: notJson,
  }),
  check({
    id: "jsonrpc/invalid-request",
    rule: strict(jsonRpc("5.1"), "JSON that is not a request is answered with error -32600."),
    fix: 'Answer -32600 with a null id unless the message is an object whose "method" is a string and whose "id" is absent, null, a string or a number. Do so even if the message has no "id", or is a bare null or 1. An id of true is not a number. This does not apply to batches, or to responses ("result" or "error", and no "method").',
    // jsonrpc/wrong-version judges the answer to a wrong "jsonrpc". A crash on one fails here.
    trigger: called(({ kind }) => kind === "invalid" || kind === "wrong-version"),
    judge: eachCall(({ kind }) => kind === "invalid", repliesWithDueError),
    cases: (send) => {
      const noRequests = [{ jsonrpc: "2.0", id: send.id() }, {}, null, 1, "text", true];
      const badMethods = [5, null, [RESET]];
      const badIds = ["{}", "true", "[1]"];
      return [
        ...noRequests.map((value) => [send.json(value)]),
        ...badMethods.map((method) => [send.json({ jsonrpc: "2.0", id: send.id(), method })]),
        ...badIds.map((id) => [send.withId(id)]),
        ...wrongVersions(send),
      ];
    },
  }),
  check({
    id: "jsonrpc/wrong-version",
    rule: hardened(PRACTICE, 'A request without "jsonrpc": "2.0" is refused.'),
    fix: 'Answer a request with -32600 unless its "jsonrpc" is exactly "2.0".',
    judge: eachCall(
      ({ kind, id, exchange }) =>
        kind === "wrong-version" && id !== undefined && exchange.message.hazards.length === 0,
      (call, record) => {
        const reply = replyTo(call) ?? call.exchange.refusal;
        const expected = `an error for ${describe(call.exchange)}`;
        if (!reply) return missingOptionalReply(call, expected, record);
        if (!servesWrongVersion(reply, call)) return true;
        return { expected, ...describeOutcome(reply) };
      },
    ),
    cases: wrongVersions,
  }),
  check({
    id: "jsonrpc/serves-after-parse-error",
    rule: hardened(PRACTICE, "The agent goes on serving after it has answered a parse error."),
    fix: "After answering -32700, go on to the next message. Do not exit.",
    judge: (record) => {
      const { ending, calls } = record;
      if (ending?.excuse?.calls.some(({ kind }) => kind !== "request")) {
        const { excuse, detail, provisional } = ending;
        return [
          violatedAt(excuse.at, {
            cause: "crash",
            expected: "a reply to the next request",
            actual: detail,
            provisional,
            basicRule: STAYS_ALIVE,
          }),
        ];
      }
      if (ending) return [];
      return calls
        .filter((call) => isUnparsable(call) && call.owes === "reply")
        .map(({ exchange }) => (wentOnAfter(exchange, record) ? held : blocked(NO_PARSE_ERROR)));
    },
    cases: notJson,
  }),
];
