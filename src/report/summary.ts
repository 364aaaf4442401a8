// A whole run in a few lines: what was tested, its grade and its cost.
import { tokensLine } from "./cost.js";
import type { Report } from "./schema.js";
import { counted } from "./text.js";

export const OUTCOMES = { 0: "passed", 1: "failed", 3: "incomplete" } as const;
export const STATUSES = ["pass", "fail", "blocked", "error", "skip"] as const;

export function nameOf({ label, target }: Report): string {
  return label ?? target;
}

export function subjectLine({ role, transport }: Report): string {
  return `${role} over ${transport === "both" ? "stdio and http" : transport}`;
}

/** The grade as every format words it. A baseline has no say in it. */
export function gradeWord({ grade, incomplete, checks }: Report) {
  // Only a failed `core` check earns `none`. Older reports also give it where one could not be judged.
  if (grade === "none")
    return checks.some(({ status, tier }) => status === "fail" && tier === "core")
      ? grade
      : "incomplete";
  return incomplete === null ? (grade ?? "not graded") : "incomplete";
}

export function isGrade(word: ReturnType<typeof gradeWord>): boolean {
  return word !== "incomplete" && word !== "not graded";
}

export const hasLostFeature = ({ stale_baseline = [] }: Report) =>
  stale_baseline.some(({ feature }) => feature);

export function gradeLine(report: Report): string {
  const legacy = report.protocol_version === "0.1" ? ", legacy protocol 0.1" : "";
  const word = gradeWord(report);
  const why = report.mode === "suite" ? "only part of the suite was run" : `${report.mode} run`;
  const grade = word === "not graded" ? `${word} (${why})` : word;
  const mismatch = hasLostFeature(report)
    ? " (a feature was lost)"
    : " (the baseline is out of date)";
  const stale = report.stale_baseline?.length ? mismatch : "";
  const tally = `${report.passed} of ${report.total} checks up to ${report.required} passed`;
  return `${grade}${legacy}; ${tally}; run ${OUTCOMES[report.exit_code]}${stale}`;
}

export function costLine({ cost, duration_ms }: Report): string {
  const parts = [
    counted(cost.launches, "launch", "launches"),
    counted(cost.steps, "step"),
    counted(cost.messages, "message"),
    cost.tokens && tokensLine(cost.tokens),
    `${(duration_ms / 1000).toFixed(1)} s`,
  ];
  return parts.filter(Boolean).join(", ");
}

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
    ["Cost", costLine(report)],
  ];
}
