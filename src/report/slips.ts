// Whether a grade is held down only by failures that do not happen every time.
import { failuresOf, flakyLine, seenLine } from "./failures.js";
import type { CheckResult, Report } from "./schema.js";
import { gradeWord, isGrade } from "./summary.js";
import { TIERS } from "./tiers.js";

export interface Slips {
  /** A sentence, less its end, that leads into the list. */
  heading: string;
  checks: { id: string; rate: string }[];
}

/** Undefined if the grade is the highest, or if anything steady keeps the target from the next one. */
export function slipsBehindGrade(report: Report): Slips | undefined {
  if (!isGrade(gradeWord(report))) return undefined;
  const unmet = report.checks.filter(({ status }) => status !== "pass" && status !== "skip");
  const nextTier = TIERS.find((tier) => unmet.some((check) => check.tier === tier));
  const inTheWay = unmet.filter(({ tier }) => tier === nextTier);
  const checks = inTheWay.flatMap((check) => {
    const rate = rateOf(check);
    return rate === undefined ? [] : { id: check.id, rate };
  });
  if (checks.length === 0 || checks.length < inTheWay.length) return undefined;

  const [failure, ...others] = inTheWay.flatMap(failuresOf);
  const isSingle = others.length === 0 && failure?.seen?.times === 1 && !inTheWay.some(flakyLine);
  const basis = isSingle ? "one slip" : "failures that do not happen every time";
  return { heading: `This grade rests on ${basis}`, checks };
}

/** Undefined unless every failure of the check was seen not to happen, too. */
function rateOf(check: CheckResult): string | undefined {
  const rates = failuresOf(check).map(seenLine);
  return flakyLine(check) ?? (rates.every(Boolean) ? rates[0] : undefined);
}
