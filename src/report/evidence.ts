import { grouped, sum } from "../protocol/lists.js";
import type { CheckResult, Evidence, Report } from "./schema.js";
import { counted } from "./text.js";

/** What the verdict rests on, what it leaves out, and the figures that were measured beside it. */
export function evidenceOf(report: Report): [name: string, lines: string[]][] {
  const { evidence, overhead, mode, set_aside, held_back = [] } = report;
  const steps = evidence && (evidence.steps.valid > 0 || evidence.manifest) ? evidence : undefined;
  const facts = {
    Tested: [testedLine(report)],
    Steps: steps ? [stepsLine(steps, mode)] : [],
    Seen: steps ? [repliesLine(steps, mode)] : [],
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

/** How many cases and messages of each kind were played, and how often each rule was tested; the most frequent first. */
export function coverageOf({ coverage, checks }: Report): [name: string, counts: string[]][] {
  const rules = Object.fromEntries(checks.map(({ id, exercised }) => [id, exercised]));
  const all = { Cases: coverage?.cases, Messages: coverage?.messages, Rules: rules };
  return Object.entries(all).map(([name, counts = {}]) => {
    const kinds = Object.entries(counts).filter(([, n]) => n > 0);
    return [name, kinds.sort(([, a], [, b]) => b - a).map(([kind, n]) => `${kind} ${n}`)];
  });
}

export function overheadLine({ launch_ms, step_ms }: NonNullable<Report["overhead"]>): string {
  return `${Math.round(launch_ms)} ms a launch, ${Number(step_ms.toFixed(2))} ms a step`;
}

const MAX_REASONS = 8;
const setAsideLine = (n: number) =>
  `${counted(n, "suspected timeout")}, not confirmed by a longer wait or a rerun`;
const takesManifest = (mode: Report["mode"]) => mode === "suite" || mode === "fuzz";

function testedLine({ checks }: Report): string {
  const counts = checks.map(({ exercised }) => exercised).filter((count) => count > 0);
  const once = counts.filter((count) => count === 1).length;
  const line = `${counts.length} of ${counted(checks.length, "check")}, ${counted(sum(counts), "time")} in all`;
  return once > 0 && counts.length > 1 ? `${line}; ${once} of them only once` : line;
}

/** A line for each reason to skip: first the options that would help, then what the target lacks. */
function untestedLines({ checks, mode }: Report): string[] {
  const priority = ({ option, unsupported }: CheckResult) => (option ? 0 : unsupported ? 1 : 2);
  // Only the suite is meant to reach every rule.
  const skipped = checks.filter(
    ({ status, option }) => status === "skip" && (mode === "suite" || (mode === "fuzz" && option)),
  );
  skipped.sort((a, b) => priority(a) - priority(b));
  const groups = grouped(skipped, ({ option, message }) => option ?? message);
  const lines = groups.slice(0, MAX_REASONS).map(([{ id, option, message }, ...others]) => {
    const why = option ? `Give ${option} to test ${others.length > 0 ? "them" : "it"}.` : message;
    return `${id}${others.length > 0 ? ` and ${others.length} more` : ""}. ${why}`;
  });
  const untold = groups.slice(MAX_REASONS).flat().length;
  return untold > 0 ? [...lines, `${counted(untold, "other check")}, for other reasons.`] : lines;
}

function stepsLine({ steps, manifest }: Evidence, mode: Report["mode"]): string {
  const errors = `${steps.errors} of ${counted(steps.valid, "valid step")} got an error reply`;
  if (!manifest) return takesManifest(mode) ? `${errors}; no manifest was played` : errors;
  const scenarios = `${manifest.scenarios.played} of ${counted(manifest.scenarios.of, "scenario")}`;
  const played = `${manifest.steps.played} of ${counted(manifest.steps.of, "step")}`;
  return `${errors}; played ${scenarios} and ${played} of ${manifest.file}`;
}

function repliesLine(
  { members, statuses, tools, manifest }: Evidence,
  mode: Report["mode"],
): string {
  const lists = Object.entries({ statuses, members, tools }).filter(
    ([, names]) => names.length > 0,
  );
  const seen = lists.map(([what, names]) => `${what}: ${names.join(", ")}`);
  if (members.includes("tool_calls") || tools.length > 0) return seen.join("; ");
  const none = [...seen, "no tool call"].join("; ");
  if (!takesManifest(mode)) return none;
  return `${none}. To test tool calls, ${manifest ? "add a scenario that makes one" : "give --manifest FILE"}.`;
}
