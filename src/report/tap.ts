import { fixesFor, ruleLine } from "./explain.js";
import { printableJson } from "./json.js";
import type { CheckResult, Report } from "./schema.js";
import { costLine, failuresOf, flakyLine, gradeLine, knownLine, runProblems, SHOWN, standingOf } from "./standing.js";
import { clip, visible } from "./visible.js";

const MAX_TITLE = 300;
/** prove reads a quoted string with a regular expression that gives up at some 32,000 repeats. */
const MAX_VALUE = 4000;

interface Point {
  ok: boolean;
  title: string;
  directive?: string;
  details?: Record<string, string | undefined>;
}

/** Flat TAP 13: prove refuses version 14, ignores subtests, and reads only the simplest YAML. */
export function renderTap(report: Report): string {
  const points = [
    ...report.checks.map((check) => pointFor(check, report)),
    ...runProblems(report).map(({ id, message }): Point => ({ ok: false, title: id, details: { message } })),
  ];
  const comments = [...report.warnings.map((text) => `note: ${text}`), `grade: ${gradeLine(report)}`];
  const lines = [
    "TAP version 13",
    `1..${points.length}`,
    ...points.flatMap(linesOf),
    ...[...comments, `cost: ${costLine(report)}`].map((comment) => `# ${plain(comment)}`),
  ];
  return `${lines.join("\n")}\n`;
}

function pointFor(check: CheckResult, report: Report): Point {
  const title = `${check.id}: ${check.rule.text}`;
  const standing = standingOf(check, report);
  if (standing === "pass") return { ok: true, title };
  if (standing === "skip") return { ok: true, title, directive: `SKIP ${check.message}` };
  const point = { ok: false, title, details: detailsOf(check) };
  if (standing === "known") return { ...point, directive: `TODO known failure: ${knownLine(check) ?? ""}` };
  if (standing === "warning") return { ...point, directive: `TODO ${check.tier} is not required` };
  return point;
}

function detailsOf(check: CheckResult): Point["details"] {
  const { message, status, tier, rule } = check;
  const details = { message, status, tier, rule: ruleLine(rule), flaky: flakyLine(check) };
  const [failure] = failuresOf(check);
  if (!failure) return details;
  const { expected, actual, broke, shown, rerun } = failure;
  const fix = fixesFor(check, failure).join(" ");
  return { ...details, broke: broke?.id, expected, actual, note: SHOWN[shown], fix, case: failure.case, rerun };
}

function linesOf({ ok, title, directive, details }: Point, index: number): string[] {
  const line = `${ok ? "ok" : "not ok"} ${index + 1} - ${plain(title)}${directive ? ` # ${plain(directive)}` : ""}`;
  if (!details) return [line];
  const members = Object.entries(details).flatMap(([key, value]) =>
    value === undefined ? [] : [`  ${key}: ${printableJson(clip(value, MAX_VALUE))}`],
  );
  return [line, "  ---", ...members, "  ..."];
}

/** Readers differ on `\#`, so no `#` is left at all. To tap-parser, a final `{` opens a subtest. */
function plain(text: string): string {
  return visible(clip(text, MAX_TITLE).trim()).replaceAll("#", "\\u0023").replace(/\{$/, "\\u007b");
}
