import { UNKNOWN_METHOD } from "../../src/agent/case/messages.js";
import { replyTo } from "../../src/agent/record/calls.js";
import { hasNoId } from "../../src/agent/record/frame.js";
import { type Hazard, paramsOf } from "../../src/agent/record/message.js";
import type { Call, Exchange } from "../../src/agent/record/record.js";
import { acceptsNan } from "../../src/agent/record/reply-rules.js";
import { core, hardened, PRACTICE, strict } from "../../src/core/check.js";
import { CURRENT_VERSION, INITIALIZE, RESET, STEP } from "../../src/protocol/ecp.js";
import { INVALID_REQUEST } from "../../src/protocol/error-codes.js";
import { describeOutcome, missingOptionalReply } from "./complaints.js";
import { called, check, eachCall, sent } from "./judging.js";

const ENVELOPE = ["jsonrpc", "id", "method", "params"];
const PARAMS = new Map<unknown, string[]>([
  [INITIALIZE, ["protocol_version", "config"]],
  [STEP, ["input"]],
  [RESET, []],
]);
const NEEDLESS_ESCAPE = /(?<!\\)(?:\\\\)*\\(?:\/|u00[2-7])/;
const ACCEPTS_NAN =
  "The parser took NaN for a number, so make it strict: in Python, give json.loads a parse_constant that raises ValueError, and catch that, not only JSONDecodeError.";

export const hasHazard =
  (hazard: Hazard) =>
  ({ message }: Exchange) =>
    message.hazards.includes(hazard);

function isReordered({ kind, members = {} }: Call): boolean {
  if (kind !== "request") return false;
  const places = Object.keys(members).map((name) => ENVELOPE.indexOf(name));
  return places.some((place, index) => place >= 0 && place < (places[index - 1] ?? 0));
}

function hasOtherNames(members: object, known: string[]): boolean {
  return Object.keys(members).some((name) => !known.includes(name));
}

function hasUnknownMembers(call: Call): boolean {
  if (call.kind !== "request" && call.kind !== "notification") return false;
  if (hasOtherNames(call.members ?? {}, ENVELOPE)) return true;
  const knownParams = call.params === "good" ? PARAMS.get(call.method) : undefined;
  return knownParams !== undefined && hasOtherNames(paramsOf(call), knownParams);
}

export const jsonChecks = [
  check({
    id: "json/member-order",
    rule: core("RFC 8259 §4", "The members of a request may come in any order."),
    fix: "Parse the whole message with a JSON library, and look members up by name. The reference runtime sends the id last.",
    trigger: called(isReordered),
    cases: ({ json, id }) => [
      [json({ jsonrpc: "2.0", method: RESET, params: {}, id: id() })],
      [
        json({
          params: { id: 7, method: "nested", result: true },
          method: UNKNOWN_METHOD,
          id: id(),
          jsonrpc: "2.0",
        }),
      ],
    ],
  }),
  check({
    id: "json/spaces",
    rule: core(
      "RFC 8259 §2",
      "A space may follow each comma and colon, as the reference runtime writes it.",
    ),
    fix: "Parse the message with a JSON library in place of searching its text.",
    trigger: sent(({ message }) => message.isJson && message.spacing === "spaces"),
    cases: ({ raw, id }) => [
      [raw(`{"jsonrpc": "2.0", "id": ${id()}, "method": "${RESET}", "params": {}}`)],
    ],
  }),
  check({
    id: "json/whitespace",
    rule: strict("RFC 8259 §2", "Spaces and tabs may stand before and after any token."),
    fix: 'Hand the whole message to a JSON parser. Do not expect it to begin with "{".',
    trigger: sent(({ message }) => message.isJson && message.spacing === "unusual"),
    cases: ({ raw, id }) => [
      [
        raw(
          ` \t{ "jsonrpc" : "2.0" ,\t"id" :\t${id()} , "method" : "${RESET}" , "params" : { } }\t `,
        ),
      ],
    ],
  }),
  check({
    id: "json/escapes",
    rule: strict(
      "RFC 8259 §7",
      "Any character may be written as an escape, in names and in values.",
    ),
    fix: String.raw`Compare strings after a JSON parser has decoded them: "agent\/reset" is agent/reset.`,
    trigger: sent(
      ({ message }) =>
        message.isJson && message.text.includes("\\") && NEEDLESS_ESCAPE.test(message.text),
    ),
    cases: ({ raw, id }) => [
      [raw(String.raw`{"jsonrpc":"2.0","id":${id()},"method":"agent\/reset","params":{}}`)],
      [
        raw(
          String.raw`{"jsonrpc":"2\u002e0","\u0069d":${id()},"m\u0065thod":"agent/r\u0065set","params":{}}`,
        ),
      ],
    ],
  }),
  check({
    id: "json/unknown-members",
    rule: hardened(PRACTICE, "Unknown members of a request or of its params are ignored."),
    fix: "Read the members that you know, and ignore the others: later versions will add some.",
    trigger: called(hasUnknownMembers),
    cases: ({ json, envelope, request, initialize, input }) => [
      [json({ ...envelope(RESET, {}), trace: "abc" })],
      [request(RESET, { reason: "next scenario" })],
      [request(STEP, { input, constraints: {} })],
      [initialize({ protocol_version: CURRENT_VERSION, config: {}, runtime: "ecp-conformance" })],
    ],
  }),
  check({
    id: "json/nan",
    rule: hardened(
      PRACTICE,
      "A bare NaN, which is not JSON though a parser may accept it, is answered with error -32700.",
    ),
    fix: "Make the parser reject NaN, and answer as for any other message that is not JSON, with -32700 and a null id.",
    trigger: sent(hasHazard("nan")),
    judge: eachCall(
      ({ exchange, kind }) => kind === "request" && exchange.message.hazards.join() === "nan",
      (call, record) => {
        const reply = replyTo(call) ?? call.exchange.refusal;
        const expected = "error -32700 for the message that is not JSON";
        if (!reply) return missingOptionalReply(call, expected, record);
        if (!acceptsNan(reply, call)) return true;
        const wasParsed = !hasNoId(reply) && reply.code !== INVALID_REQUEST;
        const advice = wasParsed ? ACCEPTS_NAN : undefined;
        return { expected, ...describeOutcome(reply), advice };
      },
    ),
    cases: ({ withParams }) => [[withParams(UNKNOWN_METHOD, '{"score":NaN}')]],
  }),
  check({
    id: "json/bom",
    rule: hardened(PRACTICE, "The agent survives a byte order mark before a message."),
    fix: "Skip a leading EF BB BF, or answer -32700, and go on.",
    trigger: sent(hasHazard("bom")),
    cases: ({ raw, envelope }) => [[raw([{ hex: "efbbbf" }, JSON.stringify(envelope(RESET, {}))])]],
  }),
  check({
    id: "json/invalid-utf8",
    rule: hardened(PRACTICE, "The agent survives bytes that are not UTF-8."),
    fix: "Read bytes, and decode each message by itself. If that fails, answer -32700 with a null id, and go on.",
    trigger: sent(hasHazard("invalid-utf8")),
    cases: ({ withParams }) => [[withParams(UNKNOWN_METHOD, '{"text":"', { hex: "fffe" }, '"}')]],
  }),
  check({
    id: "json/lone-surrogate",
    rule: hardened(PRACTICE, "The agent survives half of a surrogate pair in a string."),
    fix: "A lone surrogate cannot be encoded as UTF-8. Escape or replace it when you write it, in logs too.",
    trigger: sent(hasHazard("lone-surrogate")),
    cases: ({ step, withId }) => [[withId(String.raw`"\udc00"`)], [step("half \ud800 a pair")]],
  }),
];
