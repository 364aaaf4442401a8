import type { CheckResult, Report } from "../report/schema.js";
import { effectOf } from "../report/effect.js";
import { rank, type Tier, TIERS } from "../report/tiers.js";

type Conclusions =
  "grade" | "incomplete" | "exit_code" | "conformant" | "passed" | "failed" | "total";

/** A report before anything is concluded from its checks. */
export interface Draft extends Omit<Report, Conclusions> {
  /** Whether every check of the role was selected. */
  whole: boolean;
  cutShort: string | undefined;
}

/** Adds the grade, the exit code and the totals. */
export function conclude({ whole, cutShort, checks, ...rest }: Draft): Report {
  const counted = checks.filter(
    (check) => check.status !== "skip" && rank(check.tier) <= rank(rest.required),
  );
  const effect = (wanted: string) => checks.filter((check) => effectOf(check, rest) === wanted);
  const passed = counted.filter((check) => check.passed).length;
  const total = counted.length;
  const hasFailed = effect("failure").length > 0 || (rest.stale_baseline ?? []).length > 0;
  const incomplete = cutShort ?? (hasFailed ? null : whyIncomplete(effect("unjudged"), total));
  const grade = gradeOf(checks);
  const hasFailedCore = checks.some(({ tier, status }) => tier === "core" && status === "fail");
  // A run that was cut short cannot vouch for the cases that it never played, and `none` needs a failure.
  const isGraded = whole && (grade === "none" ? hasFailedCore : cutShort === undefined);
  return {
    ...rest,
    grade: isGraded ? grade : null,
    incomplete,
    exit_code: exitCodeOf(hasFailed, incomplete),
    conformant: total > 0 && passed === total && incomplete === null,
    passed,
    failed: total - passed,
    total,
    checks,
  };
}

function exitCodeOf(hasFailed: boolean, incomplete: string | null): Report["exit_code"] {
  if (hasFailed) return 1;
  return incomplete === null ? 0 : 3;
}

function whyIncomplete(unjudged: CheckResult[], total: number): string | null {
  if (total === 0) return "None of the required checks that were selected applies to this target.";
  const [first] = unjudged;
  return first
    ? `${unjudged.length} of the required checks could not be judged. ${first.id}: ${first.message}`
    : null;
}

function gradeOf(checks: CheckResult[]): NonNullable<Report["grade"]> {
  const applicable = checks.filter(({ status }) => status !== "skip");
  if (applicable.length === 0) return "none";
  const isReached = (tier: Tier) =>
    applicable.every((check) => check.passed || rank(check.tier) > rank(tier));
  return TIERS.findLast(isReached) ?? "none";
}
