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
  if (grade === "none") {
    // Only a failed `core` check earns `none`. Older reports also give it where one could not be
    // judged.
    const hasFailedCore = checks.some(({ status, tier }) => status === "fail" && tier === "core");
    return hasFailedCore ? grade : "incomplete";
  }
  if (incomplete !== null) return "incomplete";
  return grade ?? "not graded";
}

export function isGrade(word: ReturnType<typeof gradeWord>): boolean {
  return word !== "incomplete" && word !== "not graded";
}

export const hasLostFeature = ({ stale_baseline = [] }: Report) =>
  stale_baseline.some(({ feature }) => feature);

export function gradeLine(report: Report): string {
  const legacy = report.protocol_version === "0.1" ? ", legacy protocol 0.1" : "";
  const tally = `${report.passed} of ${report.total} checks up to ${report.required} passed`;
  return `${gradeWithReason(report)}${legacy}; ${tally}; ${outcomeWithReason(report)}`;
}

function gradeWithReason(report: Report): string {
  const word = gradeWord(report);
  if (word !== "not graded") return word;
  if (report.mode === "suite") return `${word} (only part of the suite was run)`;
  return `${word} (${report.mode} run)`;
}

function outcomeWithReason(report: Report): string {
  const outcome = `run ${OUTCOMES[report.exit_code]}`;
  if (hasLostFeature(report)) return `${outcome} (a feature was lost)`;
  if (report.stale_baseline?.length) return `${outcome} (the baseline is out of date)`;
  return outcome;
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
