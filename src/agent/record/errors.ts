// Error replies to steps, and where a step must give a result.

import { STEP } from "../../protocol/ecp.js";
import { membersOf, shorten } from "../../protocol/json.js";
import { isEverydayInput } from "../case/everyday.js";
import { hasReply, isLoneCall, isValidCall, replyTo } from "./calls.js";
import { paramsOf } from "./message.js";
import type { AgentRecord, Call, Exchange } from "./record.js";

export const GATEWAY_STATUSES = [502, 503, 504];
const KEPT_CHARACTERS = 500;
/** Quoted text may hold quotes itself: after a backslash, or within a word such as `it's`. */
const QUOTED = /(?<!\w)(['"`])(?:(?:\\.|[^\\])*?\1(?!\w)|.*?\1)|“[^”]*”|‘[^’]*’/gs;
/** A word with a digit in it is a number, or an id such as `req_9fx2` or a UUID. */
const WITH_DIGITS = /[\w.-]*\d[\w.-]*/g;

export interface StepError {
  code: number;
  message: string;
  /** Equal for errors that differ only in numbers or quoted text. */
  pattern: string;
}

/** A status with no JSON-RPC reply, which may come from a gateway in front of the agent. */
export function isGatewayError(exchange: Exchange): boolean {
  if (!GATEWAY_STATUSES.includes(exchange.http?.status ?? 0)) return false;
  return !hasReply(exchange);
}

/** The error that a valid step drew, if it drew one. */
export function errorOfStep(call: Call): StepError | undefined {
  if (call.method !== STEP || !isValidCall(call)) return undefined;
  const { exchange } = call;
  if (exchange.http && isGatewayError(exchange)) return gatewayErrorOf(exchange.http.status);
  const { code, message } = membersOf(replyTo(call)?.members?.error);
  if (typeof code !== "number") return undefined;
  const text = typeof message === "string" ? shorten(message, KEPT_CHARACTERS) : "";
  return { code, message: text, pattern: `${code} ${patternOf(text)}` };
}

export function gatewayErrorOf(status: number): StepError {
  return { code: status, message: `HTTP ${status} with no JSON-RPC reply`, pattern: `${status}` };
}

export function patternOf(message: string): string {
  return message.replace(QUOTED, "''").replace(WITH_DIGITS, "0");
}

/**
 * Whether the step must give a result: it and its conversation, since the last reset, hold nothing
 * but everyday text, and no error reply. A context may overflow, and a runtime stops at an error.
 */
export function owesResult(call: Call, { input }: Pick<AgentRecord, "input">): boolean {
  const { before, move } = call.exchange;
  if (call.method !== STEP || !before.isReady || !before.isEveryday) return false;
  return isEverydayInput(paramsOf(call).input, move, input);
}

export const isLoneOwedStep = (call: Call, facts: Pick<AgentRecord, "input">): boolean =>
  owesResult(call, facts) && isLoneCall(call);

/** Finds an error where a result was owed. It makes the rest of a case void, and not worth paying for. */
export function errsWhereOwed(facts: Pick<AgentRecord, "input">) {
  return ({ calls }: Exchange): boolean =>
    calls.some((call) => isLoneOwedStep(call, facts) && errorOfStep(call));
}

export function hasStepResult({ replies }: AgentRecord): boolean {
  return replies.some(({ call, result }) => call.method === STEP && result !== undefined);
}

export function hasError(exchange: Exchange): boolean {
  return isGatewayError(exchange) || exchange.calls.some((call) => replyTo(call)?.isError);
}
