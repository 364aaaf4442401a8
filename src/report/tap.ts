import { fixesFor, ruleLine } from "./explain.js";
import { printableJson } from "./json.js";
import type { CheckResult, Report } from "./schema.js";
import { costLine, failuresOf, flakyLine, gradeLine, knownLine, runProblems, SHOWN, effectOf } from "./summary.js";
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
export function* renderTap(report: Report): Generator<string> {
  const { checks, warnings } = report;
  const problems = runProblems(report);
  yield `TAP version 13\n1..${checks.length + problems.length}\n`;
  let number = 0;
  for (const check of checks) yield textOf(pointFor(check, report), ++number);
  for (const { id, message } of problems) yield textOf({ ok: false, title: id, details: { message } }, ++number);
  const comments = [...warnings.map((text) => `note: ${text}`), `grade: ${gradeLine(report)}`];
  for (const comment of [...comments, `cost: ${costLine(report)}`]) yield `# ${plain(comment)}\n`;
}

function pointFor(check: CheckResult, report: Report): Point {
  const title = `${check.id}: ${check.rule.text}`;
  const effect = effectOf(check, report);
  if (effect === "pass") return { ok: true, title };
  if (effect === "skip") return { ok: true, title, directive: `SKIP ${check.message}` };
  const point = { ok: false, title, details: detailsOf(check) };
  if (effect === "known") return { ...point, directive: `TODO known failure: ${knownLine(check) ?? ""}` };
  if (effect === "warning") return { ...point, directive: `TODO ${check.tier} is not required` };
  return point;
}

function detailsOf(check: CheckResult): Point["details"] {
  const { message, status, tier, rule } = check;
  const details = { message, status, tier, rule: ruleLine(rule), flaky: flakyLine(check) };
  const [failure] = failuresOf(check);
  if (!failure) return details;
  const { expected, actual, where, broke, shown, rerun } = failure;
  const fix = fixesFor(check, failure).join(" ");
  return { ...details, where, broke: broke?.id, expected, actual, note: SHOWN[shown], fix, case: failure.case, rerun };
}

function textOf({ ok, title, directive, details }: Point, number: number): string {
  const line = `${ok ? "ok" : "not ok"} ${number} - ${plain(title)}${directive ? ` # ${plain(directive)}` : ""}`;
  if (!details) return `${line}\n`;
  const members = Object.entries(details).flatMap(([key, value]) =>
    value === undefined ? [] : [`  ${key}: ${printableJson(clip(value, MAX_VALUE))}`],
  );
  return [line, "  ---", ...members, "  ...\n"].join("\n");
}

/** Readers differ on `\#`, so no `#` is left at all. To tap-parser, a final `{` opens a subtest. */
function plain(text: string): string {
  return visible(clip(text, MAX_TITLE).trim()).replaceAll("#", "\\u0023").replace(/\{$/, "\\u007b");
}
