import { grouped } from "../protocol/lists.js";
import type { CheckResult, Report } from "./schema.js";
import { rank } from "./tiers.js";

/**
 * What a check means for the run's exit code. Every format goes by this, so that they all agree.
 */
export type Effect =
  | "pass"
  | "skip"
  | "failure" // fails the run
  | "unjudged" // required, but blocked or in error: makes the run incomplete
  | "known" // failed, and excused by the baseline
  | "warning"; // did not pass, above the required tier

export function effectOf(check: CheckResult, { required }: Pick<Report, "required">): Effect {
  if (check.status === "pass" || check.status === "skip") return check.status;
  if (check.status === "fail" && check.known) return "known";
  if (rank(check.tier) > rank(required)) return "warning";
  return check.status === "fail" ? "failure" : "unjudged";
}

/** Reasons for a non-zero exit that belong to no single check. */
export function runProblems(report: Report): { id: string; message: string }[] {
  const problems = (report.stale_baseline ?? []).map(({ id, why }) => ({
    id: `baseline/${id}`,
    message: why,
  }));
  if (report.incomplete !== null) problems.push({ id: "run/complete", message: report.incomplete });
  return problems;
}

/** The checks that broke their rule and have the given effect. */
export function failedAs(report: Report, effect: Effect): CheckResult[] {
  return report.checks.filter(
    (check) => check.status === "fail" && effectOf(check, report) === effect,
  );
}

/** The checks that could not be judged, by status and reason: one cause often stops dozens. */
export function unjudgedGroups({ checks }: Report): [CheckResult, ...CheckResult[]][] {
  const unjudged = checks.filter(({ status }) => status === "blocked" || status === "error");
  return grouped(unjudged, ({ status, message }) => status + message);
}
