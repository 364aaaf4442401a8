import type { CheckResult, Failure, Report } from "./schema.js";
import { failedAs, failuresOf } from "./summary.js";
import { exchangeKey, type Symptom, symptomOf } from "./symptom.js";
import { rank } from "./tiers.js";

/** One thing to fix: a failed check, and any others that failed with the same symptom. */
export interface Problem {
  /** Of the lowest tier among them. Its failure is the one shown. */
  first: CheckResult;
  checks: CheckResult[];
  /** Set if there are several checks. */
  symptom: Symptom | undefined;
  isWarning: boolean;
}

/** In the order in which to fix them: by tier, then by how many checks each fails. Known failures are left out. */
export function problemsOf(report: Report): Problem[] {
  const failed = byTier([...failedAs(report, "failure"), ...failedAs(report, "warning")]);
  const problems = new Map<string | CheckResult, Problem>();
  for (const check of failed) {
    const [failure] = distinctFailures(check);
    const symptom = failure && symptomOf(failure);
    const key = symptom?.key ?? check;
    const problem = problems.get(key);
    if (problem) {
      problem.checks.push(check);
      problem.symptom ??= symptom;
    } else {
      const isWarning = rank(check.tier) > rank(report.required);
      problems.set(key, { first: check, checks: [check], symptom: undefined, isWarning });
    }
  }
  return [...problems.values()].sort(
    (a, b) => rank(a.first.tier) - rank(b.first.tier) || b.checks.length - a.checks.length,
  );
}

export function byTier(checks: CheckResult[]): CheckResult[] {
  return checks.toSorted((a, b) => rank(a.tier) - rank(b.tier));
}

/** Of the failures that show one exchange, keeps one: that of the check's own rule, if there is such. */
export function distinctFailures(check: CheckResult): Failure[] {
  const kept = new Map<string | Failure, Failure>();
  for (const failure of failuresOf(check)) {
    const key = exchangeKey(failure) ?? failure;
    const earlier = kept.get(key);
    if (!earlier || (earlier.broke && !failure.broke)) kept.set(key, failure);
  }
  return [...kept.values()];
}

/** A fix for all the checks at once, if there is one. */
export function sharedFix({ checks, symptom }: Problem): string | undefined {
  const broken = checks.flatMap((check) => distinctFailures(check)[0]?.broke ?? []);
  const common = broken.find(({ id }) => broken.filter((other) => other.id === id).length > checks.length / 2);
  return symptom?.advice?.fix ?? common?.fix;
}

export function titleOf({ first, checks, symptom }: Problem): string {
  return symptom ? `${checks.length} checks, one symptom: ${symptom.text}` : first.id;
}
