// Whether a grade is held down only by failures that do not happen every time.
import { failuresOf, flakyLine, seenLine } from "./failures.js";
import type { CheckResult, Report } from "./schema.js";
import { gradeWord, isGrade } from "./summary.js";
import { TIERS } from "./tiers.js";

export interface Slips {
  /** Leads into the list, and has no full stop or colon. */
  heading: string;
  checks: { id: string; rate: string }[];
}

/**
 * Undefined if the grade is the highest, or if anything steady keeps the target from the next one.
 */
export function slipsBehindGrade(report: Report): Slips | undefined {
  if (!isGrade(gradeWord(report))) return undefined;
  const unmet = report.checks.filter(({ status }) => status !== "pass" && status !== "skip");
  const nextTier = TIERS.find((tier) => unmet.some((check) => check.tier === tier));
  const inTheWay = unmet.filter(({ tier }) => tier === nextTier);
  if (inTheWay.length === 0) return undefined;
  const checks: Slips["checks"] = [];
  for (const check of inTheWay) {
    const rate = rateOf(check);
    if (rate === undefined) return undefined;
    checks.push({ id: check.id, rate });
  }

  const [failure, ...others] = inTheWay.flatMap(failuresOf);
  const isSingle = others.length === 0 && failure?.seen?.times === 1 && !inTheWay.some(flakyLine);
  const basis = isSingle ? "one slip" : "failures that do not happen every time";
  return { heading: `This grade rests on ${basis}`, checks };
}

/** How often the check fails. Undefined if any of its failures came in every try. */
function rateOf(check: CheckResult): string | undefined {
  const rates = failuresOf(check).map(seenLine);
  return flakyLine(check) ?? (rates.every(Boolean) ? rates[0] : undefined);
}
