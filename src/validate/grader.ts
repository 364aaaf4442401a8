// What the schema cannot say about a grader: keys that do nothing, and patterns that do not compile.
import { isObject, type JsonObject } from "../protocol/json.js";
import type { Findings } from "./problem.js";
import { pythonRegexError } from "./python-regex.js";
import { checkKeysAreText } from "./yaml-keys.js";

export const UNRELEASED = "is newer than ecp-runtime 0.10.0, which refuses it";

/** The keys that the reference runtime reads for each type of grader. */
const KEYS_READ = new Map<unknown, string[]>([
  ["text_match", ["field", "condition", "value", "pattern", "ignore_case", "strip"]],
  ["llm_judge", ["field", "prompt"]],
  ["tool_usage", ["condition", "tool_name", "arguments"]],
]);
const KEYS = new Set([...KEYS_READ.values(), "assertion"].flat());

export function capabilityFor({ type, field }: JsonObject): string | undefined {
  if (type === "tool_usage") return "tool_calls";
  return field === "evaluation_context" || field === "private_thought"
    ? "evaluation_context"
    : undefined;
}

export function checkGrader(path: string, grader: JsonObject, findings: Findings): void {
  const { gradingProblems, warnings } = findings;
  checkKeysAreText(`${path}/arguments`, grader.arguments, findings);
  const { type, condition, pattern, value } = grader;
  const read = KEYS_READ.get(type);
  if (read === undefined) return;
  for (const key of KEYS) {
    if (read.includes(key) || isDefault(key, grader[key])) continue;
    warnings.add(
      `${path}/${key}`,
      `is ignored by the reference runtime when the type is ${String(type)}`,
    );
  }
  for (const key of ["ignore_case", "strip"])
    if (key in grader) warnings.add(`${path}/${key}`, UNRELEASED);
  if (type === "tool_usage" && (condition === "called" || condition === "not_called")) {
    warnings.add(`${path}/condition`, UNRELEASED);
  }
  if (type !== "text_match" || typeof condition !== "string") return;

  const [used, unused] = condition === "regex" ? ["pattern", "value"] : ["value", "pattern"];
  if (!isDefault(unused, grader[unused])) {
    warnings.add(
      `${path}/${unused}`,
      `is ignored by the reference runtime, which reads ${used} for this condition`,
    );
  }
  if (used === "value" && value === "") {
    const outcome = condition === "contains" ? "passes on any text" : "never passes";
    warnings.add(`${path}/value`, `is empty, so in the reference runtime this grader ${outcome}`);
  }
  const error =
    used === "pattern" && typeof pattern === "string" ? pythonRegexError(pattern) : undefined;
  if (error !== undefined) {
    gradingProblems.add(
      `${path}/pattern`,
      `is not a regular expression in Python, the reference runtime's dialect: ${error}`,
    );
  }
}

/** A program that writes manifests may spell out every default. */
function isDefault(key: string, value: unknown): boolean {
  if (key === "field" && value === "public_output") return true;
  return isObject(value) ? Object.keys(value).length === 0 : (value ?? false) === false;
}
