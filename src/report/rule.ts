// How a rule is shown to people.
import type { CheckResult } from "./schema.js";

type Rule = CheckResult["rule"];

/** The source of a rule that no specification states, and that failures in the field justify. */
export const PRACTICE = "Common practice";
/** The source of a rule whose only authority is what the reference implementation does. */
export const REFERENCE = "The reference runtime";

/** What a rule rests on, such as `MUST, ECP §3.2`. Only a specification can say MUST or SHOULD. */
export function basisOf({ level, source }: Rule): string {
  if (source === PRACTICE) return "common practice, not in the spec";
  if (source === REFERENCE) return "from the reference runtime, not in the spec";
  return `${level}, ${source}`;
}

export function ruleLine(rule: Rule): string {
  return `${rule.text} (${basisOf(rule)})`;
}
