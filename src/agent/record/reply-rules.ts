// Which replies a call allows. The checks judge by these rules, and pairing.ts uses them to tell
// which call a reply is for.
import { INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR } from "../../protocol/error-codes.js";
import { isBinding, isUnknownCall, mayBeRefused } from "./calls.js";
import { type Answer, codeOf, hasNoId, isErrorAnswer } from "./frame.js";
import type { Call } from "./record.js";

/** The codes of which the reply must have one. Empty if the call is not owed a particular error. */
export function errorCodesDueFor(call: Call): number[] {
  if (call.owes !== "reply" || mayBeRefused(call.exchange)) return [];
  if (call.kind === "unparsable") {
    // An empty HTTP body can also be read as no request at all.
    const isEmpty = call.exchange.message.text.trim() === "";
    return isEmpty ? [PARSE_ERROR, INVALID_REQUEST] : [PARSE_ERROR];
  }
  if (call.kind === "invalid" || call.kind === "empty-batch") return [INVALID_REQUEST];
  return isUnknownCall(call) ? [METHOD_NOT_FOUND] : [];
}

/** Whether it has the call's id. A missing id counts as null here. */
export function hasOwnId({ id }: Answer, call: Call): boolean {
  return (id?.key ?? "null") === (call.id?.key ?? "null");
}

/** Whether the answer is one of those that need not have the call's id. */
export function mayHaveOtherId(answer: Answer, call: Call): boolean {
  if (hasNoId(answer)) {
    // The agent says that it could not read the message, or it was free to turn the message away.
    return isErrorAnswer(answer) && (isFramingError(answer) || !isBinding(call));
  }
  // A message that is cut short may still show its id.
  const { text } = call.exchange.message;
  return call.kind === "unparsable" && text.includes(`"id":${answer.id?.text ?? ""}`);
}

/** Whether it says that the message is not JSON, or not a request. */
export function isFramingError(answer: Answer): boolean {
  const code = codeOf(answer);
  return code === PARSE_ERROR || code === INVALID_REQUEST;
}

/** A message without "jsonrpc": "2.0" is not refused. */
export function servesWrongVersion(answer: Answer, call: Call): boolean {
  return call.kind === "wrong-version" && !isErrorAnswer(answer);
}

/** A message with a bare NaN gets something other than a parse error. */
export function acceptsNan(answer: Answer, { exchange }: Call): boolean {
  return exchange.message.hazards.includes("nan") && codeOf(answer) !== PARSE_ERROR;
}

/** A fractional or very large id is neither echoed nor refused. */
export function dropsNumberId(answer: Answer, { id, owes, exchange }: Call): boolean {
  if (id?.type !== "number" || owes !== "reply" || mayBeRefused(exchange)) return false;
  // RFC 8259 §9 lets a parser limit the range of numbers.
  const isOutOfRange = codeOf(answer) === PARSE_ERROR && !Number.isFinite(Number(id.text));
  const isRefusal = codeOf(answer) === INVALID_REQUEST || isOutOfRange;
  return isErrorAnswer(answer) && hasNoId(answer) && !isRefusal;
}
