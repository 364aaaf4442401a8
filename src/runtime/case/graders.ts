import { isDeepStrictEqual } from "node:util";
import { isArray, isObject, type JsonObject } from "../../protocol/json.js";
import type { Grader, TextField } from "./plan.js";

/** Whether the grader passes on a legal result. Undefined where the specification leaves it open. */
export function passes(grader: Grader, result: JsonObject): boolean | undefined {
  if (grader.type === "tool_usage") return usesTool(grader.tool_name, grader.arguments ?? {}, result.tool_calls);
  const text = textOf(grader.field ?? "public_output", result);
  if (!text) return undefined;
  if (grader.condition === "regex")
    return dialectsAgree(grader.pattern, text) ? new RegExp(grader.pattern).test(text) : undefined;
  if (grader.value === "") return undefined;
  if (grader.condition === "equals") return text === grader.value;
  return text.includes(grader.value) === (grader.condition === "contains");
}

function textOf(field: TextField, result: JsonObject): string | undefined {
  const names = field === "public_output" ? [field] : ["evaluation_context", "private_thought"];
  const texts = new Set(names.map((name) => result[name]).filter((text) => typeof text === "string"));
  return texts.size === 1 ? [...texts][0] : undefined;
}

/** Dialects of regular expressions differ on line ends, and on what classes and counts mean beyond ASCII. */
function dialectsAgree(pattern: string, text: string): boolean {
  return /^[ -~]*$/.test(text + pattern) || !/[\\.^$[*+?{]/.test(pattern.replace(/\\[^\w\s]/g, ""));
}

function usesTool(name: string, wanted: JsonObject, calls: unknown): boolean | undefined {
  const given = (isArray(calls) ? calls : [])
    .filter(isObject)
    .filter((call) => call.name === name)
    .map((call) => (isObject(call.arguments) ? call.arguments : {}));
  if (given.some((actual) => hasAll(actual, wanted, isDeepStrictEqual))) return true;
  return given.some((actual) => hasAll(actual, wanted, looselyMatches)) ? undefined : false;
}

function hasAll(actual: JsonObject, wanted: JsonObject, same: (actual: unknown, wanted: unknown) => boolean): boolean {
  return Object.entries(wanted).every(([key, value]) => Object.hasOwn(actual, key) && same(actual[key], value));
}

/** "Subset" may be read as applying at every depth, and some languages hold true equal to 1. */
function looselyMatches(actual: unknown, wanted: unknown): boolean {
  if (isObject(actual) && isObject(wanted)) return hasAll(actual, wanted, looselyMatches);
  if (isArray(actual) && isArray(wanted)) return wanted.every((item) => actual.some((a) => looselyMatches(a, item)));
  const asNumber = (value: unknown) => (typeof value === "boolean" ? Number(value) : value);
  return asNumber(actual) === asNumber(wanted);
}
