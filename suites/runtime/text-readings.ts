// Graders whose verdict depends on how exactly a runtime reads a text. They are the triggers of
// hardened checks.
import type { JsonObject } from "../../src/protocol/json.js";
import { compares, textsOf } from "../../src/runtime/case/graders.js";
import type { Grader } from "../../src/runtime/case/plan.js";

/** Languages differ on which control characters are white space, so all count. */
const trimmed = (text: string) => text.replace(/^[\s\p{Cc}]+|(?<![\s\p{Cc}])[\s\p{Cc}]+$/gu, "");
const caseless = (text: string) => text.toUpperCase().toLowerCase();
const LENIENT_READINGS = [
  trimmed,
  caseless,
  (text: string) => trimmed(caseless(text.normalize("NFKC"))),
];

/** Whether ignoring case, outer white space or the form of Unicode would change the verdict. */
export function needsExactText(grader: Grader, result: JsonObject): boolean {
  if (grader.type !== "text_match") return false;
  const [text = ""] = textsOf(grader.field ?? "public_output", result);
  if (grader.condition === "regex") {
    const matchesLeniently = new RegExp(grader.pattern, "i").test(trimmed(text));
    return matchesLeniently !== new RegExp(grader.pattern).test(text);
  }
  const { condition, value } = grader;
  const exact = compares(condition, text, value);
  return LENIENT_READINGS.some((read) => compares(condition, read(text), read(value)) !== exact);
}

/** Whether a pattern matches a part of the text, but not all of it. */
export function needsSearch(grader: Grader, result: JsonObject): boolean {
  if (!("pattern" in grader)) return false;
  const [text = ""] = textsOf(grader.field ?? "public_output", result);
  return new RegExp(grader.pattern).test(text) && !new RegExp(`^(?:${grader.pattern})$`).test(text);
}
