// Graders as a manifest has them, and what each must make of a result.
import { isDeepStrictEqual } from "node:util";
import { isArray, isObject, type JsonObject } from "../../protocol/json.js";
import type { Grader, TextField } from "./plan.js";
import type { CONDITIONS } from "./set-ups.js";

export const equals = (value: string): Grader => ({
  type: "text_match",
  condition: "equals",
  value,
});
export const contains = (value: string): Grader => ({
  type: "text_match",
  condition: "contains",
  value,
});
export const lacks = (value: string): Grader => ({
  type: "text_match",
  condition: "does_not_contain",
  value,
});
export const matches = (pattern: string): Grader => ({
  type: "text_match",
  condition: "regex",
  pattern,
});
export const uses = (tool_name?: string, wanted?: JsonObject): Grader => ({
  type: "tool_usage",
  ...(tool_name !== undefined && { tool_name }),
  ...(wanted && { arguments: wanted }),
});

export const on = (field: TextField, grader: Grader): Grader =>
  grader.type === "text_match" ? { ...grader, field } : grader;

/**
 * Whether the grader passes on a legal result. Undefined where the specification leaves it open.
 */
export function passes(grader: Grader, result: JsonObject): boolean | undefined {
  if (grader.type === "tool_usage") {
    const isUsed = usesTool(grader.tool_name, grader.arguments ?? {}, result.tool_calls);
    if (isUsed === undefined) return undefined;
    return grader.condition === "not_called" ? !isUsed : isUsed;
  }
  const [text = "", differing] = textsOf(grader.field ?? "public_output", result);
  if (differing !== undefined) return undefined;
  if (grader.condition === "regex") {
    if (!dialectsAgree(grader.pattern, text)) return undefined;
    const isMatch = new RegExp(grader.pattern).test(text);
    return isMatch && text === "" ? undefined : isMatch;
  }
  if (grader.value === "" || (text === "" && grader.condition === "does_not_contain")) {
    return undefined;
  }
  return compares(grader.condition, text, grader.value);
}

export function compares(
  condition: (typeof CONDITIONS)[number],
  text: string,
  value: string,
): boolean {
  if (condition === "equals") return text === value;
  return condition === "contains" ? text.includes(value) : !text.includes(value);
}

/** None if the field is null or absent, and two if its two names hold different texts. */
export function textsOf(field: TextField, result: JsonObject): string[] {
  const names = field === "public_output" ? [field] : ["evaluation_context", "private_thought"];
  return [...new Set(names.map((name) => result[name]).filter((text) => typeof text === "string"))];
}

/** Whether the field that a text grader reads is null, absent or empty. */
export function hasNoText(grader: Grader, result: JsonObject): boolean {
  return (
    grader.type === "text_match" && textsOf(grader.field ?? "public_output", result).join("") === ""
  );
}

/**
 * Dialects of regular expressions differ on line ends, and on what classes and counts mean beyond
 * ASCII.
 */
function dialectsAgree(pattern: string, text: string): boolean {
  const isPrintableAscii = /^[ -~]*$/.test(text + pattern);
  const withoutEscapedSymbols = pattern.replace(/\\[^\w\s]/g, "");
  const hasSpecialCharacter = /[\\.^$[*+?{]/.test(withoutEscapedSymbols);
  return isPrintableAscii || !hasSpecialCharacter;
}

function usesTool(
  name: string | undefined,
  wanted: JsonObject,
  calls: unknown,
): boolean | undefined {
  const given = (isArray(calls) ? calls : [])
    .filter(isObject)
    .filter((call) => name === undefined || call.name === name)
    .map((call) => (isObject(call.arguments) ? call.arguments : {}));
  if (given.some((actual) => hasAll(actual, wanted, isDeepStrictEqual))) return true;
  return given.some((actual) => hasAll(actual, wanted, looselyMatches)) ? undefined : false;
}

function hasAll(
  actual: JsonObject,
  wanted: JsonObject,
  same: (actual: unknown, wanted: unknown) => boolean,
): boolean {
  return Object.entries(wanted).every(
    ([key, value]) => Object.hasOwn(actual, key) && same(actual[key], value),
  );
}

/** "Subset" may be read as applying at every depth, and some languages hold true equal to 1. */
function looselyMatches(actual: unknown, wanted: unknown): boolean {
  if (isObject(actual) && isObject(wanted)) return hasAll(actual, wanted, looselyMatches);
  if (isArray(actual) && isArray(wanted)) {
    return wanted.every((item) => actual.some((a) => looselyMatches(a, item)));
  }
  const asNumber = (value: unknown) => (typeof value === "boolean" ? Number(value) : value);
  return asNumber(actual) === asNumber(wanted);
}
