import { grouped } from "../protocol/lists.js";
import { failedAs } from "./effect.js";
import { failuresOf, fixesFor } from "./failures.js";
import type { CheckResult, Report } from "./schema.js";
import { symptomOf } from "./symptom.js";
import { rank } from "./tiers.js";

/** One thing to fix: a failed check, and any others whose first failure has the same symptom. */
export interface Problem {
  /** Of the lowest tier among them. Its failure is the one shown. */
  first: CheckResult;
  checks: CheckResult[];
  /** In words. Set if there are several checks. */
  symptom: string | undefined;
  isWarning: boolean;
}

/**
 * In the order in which to fix them: by tier, then by how many checks each fails. Known failures
 * are left out.
 */
export function problemsOf(report: Report): Problem[] {
  const failed = byTier([...failedAs(report, "failure"), ...failedAs(report, "warning")]);
  // A check without a symptom is a group of its own.
  const groups = grouped(failed, (check) => symptomOf(check)?.key ?? check);
  const problems = groups.map((checks): Problem => {
    const [first] = checks;
    const symptom = checks.length > 1 ? symptomOf(first)?.text : undefined;
    return { first, checks, symptom, isWarning: rank(first.tier) > rank(report.required) };
  });
  return problems.sort(
    (a, b) => rank(a.first.tier) - rank(b.first.tier) || b.checks.length - a.checks.length,
  );
}

export function byTier(checks: CheckResult[]): CheckResult[] {
  return checks.toSorted((a, b) => rank(a.tier) - rank(b.tier));
}

export const sentencesOf = (text: string): string[] => text.split(/(?<=\.) (?=[A-Z])/);

/** The distinct sentences of the fixes for the check's first failure. */
export function fixSentencesOf(check: CheckResult): string[] {
  const [failure] = failuresOf(check);
  return failure ? [...new Set(fixesFor(check, failure).flatMap(sentencesOf))] : [];
}

/** The sentences that most of the checks' fixes have in common, or an empty string. */
export function sharedFix({ checks }: Pick<Problem, "checks">): string {
  const sentences = checks.flatMap(fixSentencesOf);
  return grouped(sentences, (sentence) => sentence)
    .filter((copies) => copies.length > checks.length / 2)
    .map(([sentence]) => sentence)
    .join(" ");
}

/** `quote` marks off the words that may be the target's. */
export function titleOf(
  { first, checks, symptom }: Problem,
  quote = (text: string) => text,
): string {
  return symptom
    ? `${checks.length} checks fail in the same way: ${quote(symptom)}`
    : quote(first.id);
}
