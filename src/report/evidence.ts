// What a verdict rests on, in full.
import { grouped, sum } from "../protocol/lists.js";
import type { CheckResult, Evidence, Report } from "./schema.js";
import { counted } from "./text.js";

const MAX_REASONS = 8;

/** What the verdict rests on, what it leaves out, and the figures that were measured beside it. */
export function evidenceOf(report: Report): [name: string, lines: string[]][] {
  const { evidence, overhead, mode, set_aside, held_back = [] } = report;
  const hasSteps = evidence && (evidence.steps.valid > 0 || evidence.manifest);
  const facts = {
    Tested: [testedLine(report)],
    Steps: hasSteps ? [stepsLine(evidence, mode)] : [],
    Seen: hasSteps ? [repliesLine(evidence, mode)] : [],
    "Not tested": untestedLines(report),
    "Held back": held_back,
    "Set aside": set_aside ? [setAsideLine(set_aside)] : [],
    Overhead: overhead ? [`the runtime itself takes ${overheadLine(overhead)}`] : [],
  };
  return Object.entries(facts).filter(([, lines]) => lines.length > 0);
}

/** The run's warnings and the same facts, for a format that has only lines of text for them. */
export function closingNotes(report: Report): string[] {
  const facts = evidenceOf(report).flatMap(([name, lines]) =>
    lines.map((line) => `${name.toLowerCase()}: ${line}`),
  );
  return [...report.warnings.map((warning) => `note: ${warning}`), ...facts];
}

/** How many cases and messages of each kind were played, and how often each rule was tested. */
export function coverageOf({ coverage, checks }: Report): [name: string, counts: string[]][] {
  const rules = Object.fromEntries(checks.map(({ id, exercised }) => [id, exercised]));
  return [
    ["Cases", mostFrequentFirst(coverage?.cases)],
    ["Messages", mostFrequentFirst(coverage?.messages)],
    ["Rules", mostFrequentFirst(rules)],
  ];
}

function mostFrequentFirst(counts: Record<string, number> = {}): string[] {
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .sort(([, a], [, b]) => b - a)
    .map(([kind, count]) => `${kind} ${count}`);
}

export function overheadLine({ launch_ms, step_ms }: NonNullable<Report["overhead"]>): string {
  return `${Math.round(launch_ms)} ms a launch, ${Number(step_ms.toFixed(2))} ms a step`;
}

export function manifestLine({
  file,
  scenarios,
  steps,
}: NonNullable<Evidence["manifest"]>): string {
  const ofScenarios = `${scenarios.played} of ${counted(scenarios.of, "scenario")}`;
  return `${ofScenarios} and ${steps.played} of ${counted(steps.of, "step")} of ${file}`;
}

export function takesManifest(mode: Report["mode"]): boolean {
  return mode === "suite" || mode === "fuzz";
}

export function hasToolCalls({ members, tools }: Evidence): boolean {
  return members.includes("tool_calls") || tools.length > 0;
}

export function howToSeeToolCalls({ manifest }: Evidence): string {
  return manifest ? "add a scenario that makes one" : "give --manifest FILE";
}

/** A line for each reason why these checks were skipped. */
export function skipLines(skipped: CheckResult[]): string[] {
  const groups = grouped(skipped, ({ message }) => message);
  const lines = groups.slice(0, MAX_REASONS).map(([first, ...others]) => {
    const ids = others.length > 0 ? `${first.id} and ${others.length} more` : first.id;
    return `${ids}. ${first.message}`;
  });
  const unlisted = groups.slice(MAX_REASONS).flat().length;
  if (unlisted > 0) lines.push(`${counted(unlisted, "other check")}, for other reasons.`);
  return lines;
}

function setAsideLine(count: number): string {
  return `${counted(count, "suspected timeout")}, not confirmed by a longer wait or a rerun`;
}

function testedLine({ checks }: Report): string {
  const counts = checks.map(({ exercised }) => exercised).filter((count) => count > 0);
  const once = counts.filter((count) => count === 1).length;
  const line = `${counts.length} of ${counted(checks.length, "check")}, ${counted(sum(counts), "time")} in all`;
  return once > 0 && counts.length > 1 ? `${line}; ${once} of them only once` : line;
}

/** First what an option would test, then what the target lacks, then the rest. */
function untestedLines({ checks, mode }: Report): string[] {
  // Only the suite is meant to reach every rule.
  if (mode !== "suite") return [];
  const skipped = checks.filter(({ status }) => status === "skip");
  const needOption = skipped.filter(({ option }) => option);
  const others = skipped.filter(({ option }) => !option);
  return skipLines([
    ...needOption,
    ...others.filter(({ unsupported }) => unsupported),
    ...others.filter(({ unsupported }) => !unsupported),
  ]);
}

function stepsLine({ steps, manifest }: Evidence, mode: Report["mode"]): string {
  const errors = `${steps.errors} of ${counted(steps.valid, "valid step")} got an error reply`;
  if (manifest) return `${errors}; played ${manifestLine(manifest)}`;
  return takesManifest(mode) ? `${errors}; no manifest was played` : errors;
}

function repliesLine(evidence: Evidence, mode: Report["mode"]): string {
  const { statuses, members, tools } = evidence;
  const seen = Object.entries({ statuses, members, tools })
    .filter(([, names]) => names.length > 0)
    .map(([what, names]) => `${what}: ${names.join(", ")}`);
  if (hasToolCalls(evidence)) return seen.join("; ");
  const line = [...seen, "no tool call"].join("; ");
  if (!takesManifest(mode)) return line;
  return `${line}. To test tool calls, ${howToSeeToolCalls(evidence)}.`;
}
