// What ECP allows in the results of agent/initialize and agent/step. Unknown members are always
// allowed.
import { Failure } from "./failure.js";
import { isObject, quote, type JsonObject } from "./json.js";

const MAJOR = 1;
const MINOR = 0;
export const OFFERED_VERSION = `${MAJOR}.${MINOR}`;
export const LEGACY_VERSION = "0.1";

const TEXT_FIELDS = ["public_output", "evaluation_context", "private_thought", "logs"] as const;
export const USAGE_FIELDS = ["input_tokens", "output_tokens", "total_tokens"] as const;
export type Usage = Partial<Record<(typeof USAGE_FIELDS)[number], number | null>>;

export interface AgentInfo {
  name: string;
  capabilities: JsonObject;
  protocol_version: string;
}

export interface ToolCall {
  name: string;
  arguments?: JsonObject;
}

export interface StepResult extends Partial<Record<(typeof TEXT_FIELDS)[number], string | null>> {
  tool_calls?: ToolCall[] | null;
  usage?: Usage | null;
}

export function readInitializeResult(result: unknown): AgentInfo {
  demand(isObject(result), "the result of initialize must be an object", result);
  const { name, capabilities } = result;
  demand(isName(name), "name must be a non-empty string", name);
  demand(isObject(capabilities), "capabilities must be an object", capabilities);
  return { name, capabilities, protocol_version: negotiate(result.protocol_version) };
}

function negotiate(selected: unknown): string {
  if (selected === undefined) return LEGACY_VERSION;
  const match = typeof selected === "string" ? /^(0|[1-9]\d*)\.(0|[1-9]\d*)$/.exec(selected) : null;
  demand(match !== null, "protocol_version must be MAJOR.MINOR", selected);
  demand(Number(match[1]) === MAJOR, `protocol_version must be ${MAJOR}.x`, selected);
  return `${MAJOR}.${Math.min(MINOR, Number(match[2]))}`;
}

export function readStepResult(result: unknown): StepResult {
  demand(isObject(result), "the result of a step must be an object", result);
  const { status, tool_calls: calls = null, usage = null } = result;
  demand(status === "done" || status === "paused", "status must be done or paused", status);
  for (const field of TEXT_FIELDS) {
    demand(isText(result[field]), `${field} must be a string or null`, result[field]);
  }
  demand(calls === null || Array.isArray(calls), "tool_calls must be an array or null", calls);
  for (const call of calls ?? []) checkToolCall(call);
  demand(usage === null || isObject(usage), "usage must be an object or null", usage);
  for (const field of USAGE_FIELDS) {
    demand(isCount(usage?.[field] ?? 0), `${field} must be an integer >= 0`, usage);
  }
  return result;
}

function checkToolCall(call: unknown): void {
  demand(isObject(call), "a tool call must be an object", call);
  demand(isName(call.name), "a tool call must have a name", call);
  demand(
    call.arguments === undefined || isObject(call.arguments),
    "a tool call's arguments must be an object",
    call,
  );
}

function isName(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}

function isText(value: unknown): boolean {
  return value === undefined || value === null || typeof value === "string";
}

function isCount(value: unknown): boolean {
  const count = value instanceof Number ? value.valueOf() : value;
  return typeof count === "number" && Number.isInteger(count) && count >= 0;
}

function demand(holds: boolean, rule: string, actual: unknown): asserts holds {
  if (!holds) throw new Failure("protocol_error", `${rule}; got ${quote(actual)}`);
}
