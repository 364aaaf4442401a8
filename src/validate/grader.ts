// What the schema cannot say about a grader: keys that do nothing, and patterns that do not
// compile.
import { isObject, type JsonObject } from "../protocol/json.js";
import { type Findings, type Located, UNRELEASED } from "./problem.js";
import { pythonRegexError } from "./python-regex.js";
import { checkKeysAreText } from "./yaml-keys.js";

/** The keys that the reference runtime reads for each type of grader. */
const KEYS_READ = new Map<unknown, string[]>([
  ["text_match", ["field", "condition", "value", "pattern", "ignore_case", "strip"]],
  ["llm_judge", ["field", "prompt"]],
  ["tool_usage", ["condition", "tool_name", "arguments"]],
]);
const KEYS = new Set([...KEYS_READ.values(), "assertion"].flat());

export function capabilityFor({ type, field }: JsonObject): string | undefined {
  if (type === "tool_usage") return "tool_calls";
  const readsContext = field === "evaluation_context" || field === "private_thought";
  return readsContext ? "evaluation_context" : undefined;
}

export function checkGrader(grader: Located, findings: Findings): void {
  const { path, object } = grader;
  checkKeysAreText(`${path}/arguments`, object.arguments, findings);
  const keysRead = KEYS_READ.get(object.type);
  // The schema reports an unknown type.
  if (keysRead === undefined) return;
  for (const key of KEYS) {
    if (keysRead.includes(key) || isDefault(key, object[key])) continue;
    const message = `is ignored by the reference runtime when the type is ${String(object.type)}`;
    findings.warnings.add(`${path}/${key}`, message);
  }
  for (const key of unreleasedKeysOf(object)) findings.warnings.add(`${path}/${key}`, UNRELEASED);
  if (object.type === "text_match") checkTextMatch(grader, findings);
}

function unreleasedKeysOf(grader: JsonObject): string[] {
  const keys = ["ignore_case", "strip"].filter((key) => key in grader);
  const { type, condition } = grader;
  const hasNewCondition =
    type === "tool_usage" && (condition === "called" || condition === "not_called");
  return hasNewCondition ? [...keys, "condition"] : keys;
}

function checkTextMatch({ path, object }: Located, { gradingProblems, warnings }: Findings): void {
  const { condition, pattern, value } = object;
  if (typeof condition !== "string") return;
  const isRegex = condition === "regex";
  const used = isRegex ? "pattern" : "value";
  const unused = isRegex ? "value" : "pattern";
  if (!isDefault(unused, object[unused])) {
    const message = `is ignored by the reference runtime, which reads ${used} for this condition`;
    warnings.add(`${path}/${unused}`, message);
  }
  if (!isRegex && value === "") {
    const outcome = condition === "contains" ? "passes on any text" : "never passes";
    warnings.add(`${path}/value`, `is empty, so in the reference runtime this grader ${outcome}`);
  }
  const error = isRegex && typeof pattern === "string" ? pythonRegexError(pattern) : undefined;
  if (error !== undefined) {
    const message = `is not a regular expression in Python, the reference runtime's dialect: ${error}`;
    gradingProblems.add(`${path}/pattern`, message);
  }
}

/** A program that writes manifests may spell out every default. */
function isDefault(key: string, value: unknown): boolean {
  if (key === "field" && value === "public_output") return true;
  if (isObject(value)) return Object.keys(value).length === 0;
  return value === undefined || value === null || value === false;
}
