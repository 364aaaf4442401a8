import { isObject } from "../../protocol/json.js";
import {
  INITIALIZE,
  INVALID_REQUEST,
  isEcpMethod,
  METHOD_NOT_FOUND,
  PARSE_ERROR,
  RESET,
  STEP,
} from "../../protocol/rpc.js";
import { mayBeRefused } from "./calls.js";
import type { Answer } from "./frame.js";
import type { Call } from "./record.js";

/** An error that this many later messages have overtaken is more likely for one of those. */
const OVERTAKEN_BY = 3;

/**
 * Finds the call that an answer with no usable id is for: the reading kindest to the agent, and of equals the oldest.
 * `current` calls are in flight. `earlier` ones were passed over, but their answer may be late.
 */
export function guessCall(
  answer: Answer,
  current: Iterable<Call>,
  earlier: readonly Call[],
  latest: number,
): Call | undefined {
  let best: { call: Call; fit: number } | undefined;
  const consider = (call: Call, fit: number) => {
    if (fit > (best?.fit ?? 0)) best = { call, fit };
  };
  for (const call of current) consider(call, fitOf(answer, call));
  for (const call of earlier) consider(call, lateFitOf(answer, call, latest - call.exchange.at <= OVERTAKEN_BY));
  return best?.call;
}

/** Of calls in flight with one id, which may be answered in any order: the first that the answer suits. */
export function likeliestOf(calls: Call[], answer: Answer): Call | undefined {
  return calls.length < 2 ? calls[0] : (calls.find((call) => suits(answer, call)) ?? calls[0]);
}

function suits(answer: Answer, { kind, method, params }: Call): boolean {
  if (codeOf(answer) === INVALID_REQUEST) return kind !== "request";
  if (kind !== "request") return false;
  if (codeOf(answer) === METHOD_NOT_FOUND) return !isEcpMethod(method);
  if (isErrorAnswer(answer)) return isEcpMethod(method) && (method !== RESET || params !== "good");
  const result = answer.members?.result;
  return method === (!isObject(result) ? RESET : "status" in result ? STEP : INITIALIZE);
}

export function codeOf({ members }: Answer): unknown {
  return isObject(members?.error) ? members.error.code : undefined;
}

export function isErrorAnswer({ members }: Answer): boolean {
  return members?.error !== undefined && members.error !== null;
}

export function hasNoId({ id }: Answer): boolean {
  return id === undefined || id.type === "null";
}

function fitOf(answer: Answer, call: Call): number {
  const { exchange, kind, owes } = call;
  const isError = isErrorAnswer(answer);
  // A reader with a fixed buffer sees many broken messages in one long line.
  if (call.replies.length > 0 || exchange.refusal)
    return exchange.message.hazards.length > 0 && isError && hasNoId(answer) ? 6 : 0;
  if (answer.inArray && !exchange.message.isBatch) return owes === "reply" ? 1 : 0;
  if (!hasNoId(answer)) return owes === "reply" && call.id ? 5 : 3;
  const expected =
    kind === "unparsable" ? PARSE_ERROR : kind === "invalid" || kind === "empty-batch" ? INVALID_REQUEST : undefined;
  if (owes === "reply" && expected !== undefined && codeOf(answer) === expected)
    return exchange.message.isBatch && !answer.inArray ? 9 : 10;
  if (call.id?.type === "null") return isFramingError(answer) ? 7 : 9;
  if (isError && !answer.inArray && (exchange.message.isBatch || mayBeRefused(exchange))) return 9;
  if (owes === "maybe" && isError) return 8;
  if (owes === "reply" && expected !== undefined && isError) return 5;
  // A request has an id to be answered with, so an answer without one is more likely for a notification.
  if (kind === "notification" && !isFramingError(answer)) return 4;
  return owes === "reply" ? 3 : 2;
}

function lateFitOf(answer: Answer, call: Call, isRecent: boolean): number {
  if (call.replies.length > 0 || call.exchange.refusal || !hasNoId(answer)) return 0;
  const mayBeAnswered = call.owes !== "nothing" || call.exchange.message.isBatch;
  if (!mayBeAnswered || !isErrorAnswer(answer)) return 0.5;
  return isFramingError(answer) && isRecent ? 4.5 : 0.75;
}

export function isFramingError(answer: Answer): boolean {
  const code = codeOf(answer);
  return code === PARSE_ERROR || code === INVALID_REQUEST;
}
