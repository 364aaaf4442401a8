import { rank } from "../protocol/tiers.js";
import type { CheckResult, Failure, Report } from "./schema.js";

/** What a check means for the run's exit code. Every format goes by this, so that they all agree. */
export type Standing =
  | "pass"
  | "skip"
  | "failure" // fails the run
  | "unjudged" // required, but blocked or in error: makes the run incomplete
  | "known" // failed, and excused by the baseline
  | "warning"; // did not pass, above the required tier

export function standingOf(check: CheckResult, { required }: Pick<Report, "required">): Standing {
  if (check.status === "pass" || check.status === "skip") return check.status;
  if (check.status === "fail" && check.known) return "known";
  if (rank(check.tier) > rank(required)) return "warning";
  return check.status === "fail" ? "failure" : "unjudged";
}

/** Reasons for a non-zero exit that belong to no single check. */
export function runProblems(report: Report): { id: string; message: string }[] {
  const stale = (report.stale_baseline ?? []).map(({ id, why }) => ({ id: `baseline/${id}`, message: why }));
  return report.incomplete === null ? stale : [...stale, { id: "run/complete", message: report.incomplete }];
}

export function failuresOf(check: CheckResult): Failure[] {
  const { expected, actual, broke, shown, record, case: file, rerun, more = [] } = check;
  if (expected === undefined || actual === undefined || !shown || !record || !file || !rerun) return more;
  return [{ expected, actual, broke, shown, record, case: file, rerun }, ...more];
}

export const SHOWN: Record<Failure["shown"], string | undefined> = {
  alone: undefined,
  "in-company": "It shows only after the earlier traffic in this record.",
  once: "It did not show again on a fresh target; this is the record of the one time that it did.",
  unconfirmed: "The run ended or a budget ran out before it could be tried alone; this is the whole record.",
};

export function gradeLine(report: Report): string {
  const outcome = { 0: "passed", 1: "failed", 3: "incomplete" }[report.exit_code];
  const legacy = report.protocol_version === "0.1" ? ", legacy protocol 0.1" : "";
  const grade = report.grade ?? `not graded (${report.mode === "suite" ? "narrowed" : report.mode} run)`;
  return `${grade}${legacy}; ${outcome}: ${report.passed} of ${report.total} checks up to ${report.required} passed`;
}

export function costLine({ cost, duration_ms }: Report): string {
  const counted = (n: number, one: string, many = `${one}s`) => `${n} ${n === 1 ? one : many}`;
  const parts = [counted(cost.launches, "launch", "launches"), counted(cost.steps, "step")];
  return `${parts.join(", ")}, ${counted(cost.messages, "message")}, ${(duration_ms / 1000).toFixed(1)} s`;
}
