import type { CheckResult, Failure, Report } from "./schema.js";
import { rank } from "./tiers.js";

/** What a check means for the run's exit code. Every format goes by this, so that they all agree. */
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
  const stale = (report.stale_baseline ?? []).map(({ id, why }) => ({ id: `baseline/${id}`, message: why }));
  return report.incomplete === null ? stale : [...stale, { id: "run/complete", message: report.incomplete }];
}

export function failuresOf(check: CheckResult): Failure[] {
  const {
    expected,
    actual,
    cause,
    detail,
    fault,
    seen,
    where,
    broke,
    shown,
    record,
    case: file,
    rerun,
    more = [],
  } = check;
  if (expected === undefined || actual === undefined || !shown || !record || !file || !rerun) return more;
  return [{ expected, actual, cause, detail, fault, seen, where, broke, shown, record, case: file, rerun }, ...more];
}

export const SHOWN: Record<Failure["shown"], string | undefined> = {
  alone: undefined,
  "in-company": "It shows only after the earlier traffic in this record.",
  once: "It did not show again on a fresh target; this is the record of the one time that it did.",
  unconfirmed: "It was not tried again on a fresh target; this is the whole record.",
};

export const OUTCOMES = { 0: "passed", 1: "failed", 3: "incomplete" } as const;

export function gradeLine(report: Report): string {
  const outcome = OUTCOMES[report.exit_code];
  const legacy = report.protocol_version === "0.1" ? ", legacy protocol 0.1" : "";
  const word = gradeWord(report);
  const grade = word === "not graded" ? `${word} (${report.mode === "suite" ? "narrowed" : report.mode} run)` : word;
  const stale = report.stale_baseline?.length ? " (the baseline is stale)" : "";
  const tally = `${report.passed} of ${report.total} checks up to ${report.required} passed`;
  return `${grade}${legacy}; ${tally}; run ${outcome}${stale}`;
}

export function costLine({ cost, duration_ms }: Report): string {
  const parts = [counted(cost.launches, "launch", "launches"), counted(cost.steps, "step")];
  return `${parts.join(", ")}, ${counted(cost.messages, "message")}, ${(duration_ms / 1000).toFixed(1)} s`;
}

export function counted(n: number, one: string, many = `${one}s`): string {
  return `${n} ${n === 1 ? one : many}`;
}

export function nameOf({ label, target }: Report): string {
  return label ?? target;
}

export function subjectLine({ role, transport }: Report): string {
  return `${role} over ${transport === "both" ? "stdio and http" : transport}`;
}

/** The checks that broke their rule and have the given effect. */
export function failedAs(report: Report, effect: Effect): CheckResult[] {
  return report.checks.filter((check) => check.status === "fail" && effectOf(check, report) === effect);
}

/** The checks that could not be judged, by status and reason: one cause often stops dozens. */
export function unjudgedGroups(report: Report): { status: string; reason: string; ids: string[] }[] {
  const groups = new Map<string, { status: string; reason: string; ids: string[] }>();
  for (const { id, status, message } of report.checks) {
    if (status !== "blocked" && status !== "error") continue;
    const group = groups.get(status + message) ?? { status, reason: message, ids: [] };
    group.ids.push(id);
    groups.set(status + message, group);
  }
  return [...groups.values()];
}

export function flakyLine({ repeats }: CheckResult): string | undefined {
  return repeats?.flaky ? `passed ${repeats.passed} of ${repeats.of} runs` : undefined;
}

export function knownLine({ known }: CheckResult): string | undefined {
  return known && `${known.flaky ? "(flaky) " : ""}${known.reason || "in the baseline, with no reason given"}`;
}

export const STATUSES = ["pass", "fail", "blocked", "error", "skip"] as const;

/** What a reader must know to repeat the run, or to weigh its result. */
export function provenance(report: Report): [name: string, value: string][] {
  const { tool, platform } = report;
  return [
    ["Target", report.target],
    ["Protocol", report.protocol_version ?? "not stated"],
    ["Tool", `${tool.name} ${tool.version}`],
    ["Check set", report.check_set],
    ["Platform", `${platform.os} ${platform.arch}, Node ${platform.node}`],
    ["Started", report.started_at],
    ["Seed", String(report.seed)],
  ];
}

/** The grade as every format words it. A baseline has no say in it. */
export function gradeWord({ grade, incomplete, checks }: Report) {
  // Only a failed `core` check earns `none`. Older reports also give it where one could not be judged.
  if (grade === "none")
    return checks.some(({ status, tier }) => status === "fail" && tier === "core") ? grade : "incomplete";
  return incomplete === null ? (grade ?? "not graded") : "incomplete";
}

export function isGrade(word: ReturnType<typeof gradeWord>): boolean {
  return word !== "incomplete" && word !== "not graded";
}
