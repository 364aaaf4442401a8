import { isEcpMethod, STEP, type Transport } from "../../protocol/ecp.js";
import { INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR } from "../../protocol/error-codes.js";
import { isArray, isObject } from "../../protocol/json.js";
import { ORDINARY_DEPTH } from "../../protocol/limits.js";
import { type Move, waivesReply } from "../case/move.js";
import type { Item, Message } from "./message.js";
import type { Call, Exchange, Reply } from "./record.js";

const LENGTH_REQUIRED = 411;
const CONTENT_TOO_LARGE = 413;
/** No server may find the plainest calls too large. */
const NEVER_TOO_LARGE_BYTES = 1024;

/** Whether the agent must, may or must not reply to this item of a message. */
export function replyOwedFor(
  item: Item,
  message: Message,
  move: Move,
  transport: Transport,
): Call["owes"] {
  if (message.hazards.length > 0 || waivesReply(move)) return "maybe";
  switch (item.kind) {
    case "notification":
      // With params that JSON-RPC forbids, it can also be read as an invalid request.
      return hasStructuredParams(item) ? "nothing" : "maybe";
    case "response":
      return transport === "stdio" || message.isBatch ? "maybe" : "nothing";
    case "blank":
    case "wrong-version":
      return "maybe";
    case "get":
      return "nothing";
    default:
      return "reply";
  }
}

/** JSON-RPC allows params to be absent, an object or an array. */
export function hasStructuredParams({ members }: Item): boolean {
  const params = members?.params;
  return params === undefined || isObject(params) || isArray(params);
}

/** The reply that counts. A clean one wins over a copy of it in a log line. */
export function replyTo({ replies }: Call): Reply | undefined {
  return replies.find(({ frame }) => frame.flaw === undefined) ?? replies[0];
}

/** Whether a reply is owed and has not come. */
export function isOpen({ owes, replies, exchange }: Call): boolean {
  return owes === "reply" && replies.length === 0 && !exchange.refusal && !isDeclined(exchange);
}

/** HTTP's own ways to decline a body. */
export function isDeclined({ move, message, http }: Exchange): boolean {
  if (http?.status === CONTENT_TOO_LARGE) return message.bytes.length > NEVER_TOO_LARGE_BYTES;
  return http?.status === LENGTH_REQUIRED && move.http?.chunked === true;
}

export function isAnswered({ calls }: Exchange): boolean {
  return !calls.some(isOpen);
}

export const ECHOES =
  "the request itself: the target echoes its input, so it is probably not an ECP agent";

export function isEchoed({ frames, message }: Exchange): boolean {
  return frames.some(({ text }) => text.trimEnd() === message.text);
}

/**
 * A request that the agent has to read and dispatch. It may refuse an id that a double does not
 * hold exactly.
 */
export function isBinding(call: Call): boolean {
  return (
    call.kind === "request" &&
    call.owes === "reply" &&
    call.id?.type !== "number" &&
    !mayBeRefused(call.exchange)
  );
}

/** Whether the agent may turn the message away unread, for its depth, its size or its chunks. */
export function mayBeRefused(exchange: Exchange): boolean {
  return exchange.message.depth > ORDINARY_DEPTH || isDeclined(exchange);
}

/** A well-formed request for one of ECP's methods. */
export function isValidCall(call: Call): boolean {
  return isBinding(call) && call.params === "good" && isEcpMethod(call.method);
}

/** A request whose only fault is an unknown method, sent to an agent that has been initialized. */
export function isUnknownCall(call: Call): boolean {
  return (
    isBinding(call) &&
    call.params === "good" &&
    !isEcpMethod(call.method) &&
    call.exchange.before.isInitialized
  );
}

/** These three say that a call was not understood. */
export function isMisreadCode(code: unknown): boolean {
  return code === PARSE_ERROR || code === INVALID_REQUEST || code === METHOD_NOT_FOUND;
}

/** Nothing else is in flight with it, so the agent cannot refuse it for being busy. */
export const isAlone = ({ exchange }: Call): boolean =>
  !exchange.isCrowded && !exchange.message.isBatch;

export const isLoneCall = (call: Call): boolean => isValidCall(call) && isAlone(call);

export function stepsIn({ items }: Message): number {
  return items.filter(({ method }) => method === STEP).length;
}

/** What a message is, in a few words for a failure's text. */
export function describe({ message, calls: [call], isSentinel }: Exchange): string {
  if (message.isBatch || !call) return "the batch";
  const method = isEcpMethod(call.method) ? call.method : "an unknown method";
  const descriptions: Record<Item["kind"], string> = {
    request: `the request for ${method ?? ""}${isSentinel ? " that came next" : ""}`,
    notification: `the notification for ${method ?? ""}`,
    response: "the response object",
    invalid: "the invalid request",
    "wrong-version": 'the message without "jsonrpc":"2.0"',
    "empty-batch": "the empty batch",
    unparsable: "the message that is not JSON",
    blank: "the blank line",
    get: "the GET",
  };
  return descriptions[call.kind];
}

export function hasReply({ refusal, calls }: Exchange): boolean {
  return refusal !== undefined || calls.some(({ replies }) => replies.length > 0);
}

/** Whether anything came in answer, owed or not. */
export function hasAnswer(exchange: Exchange | undefined): boolean {
  return exchange !== undefined && (exchange.http !== undefined || hasReply(exchange));
}
