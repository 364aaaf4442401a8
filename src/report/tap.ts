import { effectOf, runProblems } from "./effect.js";
import { closingNotes } from "./evidence.js";
import { inOneLine } from "./explain.js";
import { failuresOf, fixesFor, flakyLine, knownLine, noteOn, remarkOnPass } from "./failures.js";
import { printableJson } from "./json.js";
import { ruleLine } from "./rule.js";
import type { CheckResult, Report } from "./schema.js";
import { costLine, gradeLine } from "./summary.js";
import { clip, visible } from "./text.js";

const MAX_TITLE = 300;
/** prove reads a quoted string with a regular expression that gives up at some 32,000 repeats. */
const MAX_VALUE = 4000;

interface Point {
  ok: boolean;
  title: string;
  directive?: string;
  details?: Record<string, string | number | undefined>;
}

/** Flat TAP 13: prove refuses version 14, ignores subtests, and reads only the simplest YAML. */
export function* renderTap(report: Report): Generator<string> {
  const { checks } = report;
  const problems = runProblems(report);
  yield `TAP version 13\n1..${checks.length + problems.length}\n`;
  for (const [index, check] of checks.entries()) yield textOf(pointFor(check, report), index + 1);
  for (const [index, { id, message }] of problems.entries()) {
    yield textOf({ ok: false, title: id, details: { message } }, checks.length + index + 1);
  }
  const comments = [
    ...closingNotes(report),
    `grade: ${gradeLine(report)}`,
    `cost: ${costLine(report)}`,
  ];
  for (const comment of comments) yield `# ${plain(comment, MAX_VALUE)}\n`;
}

function pointFor(check: CheckResult, report: Report): Point {
  const { id, rule, exercised } = check;
  const title = `${id}: ${rule.text}`;
  const effect = effectOf(check, report);
  if (effect === "pass") {
    return { ok: true, title, details: { message: remarkOnPass(check), exercised } };
  }
  if (effect === "skip") return { ok: true, title, directive: `SKIP ${check.message}` };
  const point = { ok: false, title, details: detailsOf(check) };
  if (effect === "known") {
    return { ...point, directive: `TODO known failure: ${knownLine(check) ?? ""}` };
  }
  if (effect === "warning") return { ...point, directive: `TODO ${check.tier} is not required` };
  return point;
}

function detailsOf(check: CheckResult): Point["details"] {
  const { message, status, tier, rule, exercised } = check;
  const details = {
    message,
    status,
    tier,
    rule: ruleLine(rule),
    exercised,
    flaky: flakyLine(check),
  };
  const [failure, ...more] = failuresOf(check);
  if (!failure) return details;
  const furtherFailures = more.map(
    (other, index) => [`also_${index + 1}`, inOneLine(other)] as const,
  );
  return {
    ...details,
    where: failure.where,
    broke: failure.broke?.id,
    expected: failure.expected,
    actual: failure.actual,
    cause: failure.cause,
    detail: failure.detail,
    fault: failure.fault,
    note: noteOn(failure),
    fix: fixesFor(check, failure).join(" "),
    case: failure.case,
    rerun: failure.rerun,
    ...Object.fromEntries(furtherFailures),
  };
}

function textOf({ ok, title, directive, details }: Point, number: number): string {
  const point = `${ok ? "ok" : "not ok"} ${number} - ${plain(title)}`;
  const lines = [directive ? `${point} # ${plain(directive)}` : point];
  if (details) lines.push("  ---", ...yamlLines(details), "  ...");
  return `${lines.join("\n")}\n`;
}

/** Each value is written as JSON, which is YAML too. */
function yamlLines(details: NonNullable<Point["details"]>): string[] {
  return Object.entries(details)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => {
      const bounded = typeof value === "string" ? clip(value, MAX_VALUE) : value;
      return `  ${key}: ${printableJson(bounded)}`;
    });
}

/** Readers differ on `\#`, so no `#` is left at all. To tap-parser, a final `{` opens a subtest. */
function plain(text: string, limit = MAX_TITLE): string {
  return visible(clip(text, limit).trim()).replaceAll("#", "\\u0023").replace(/\{$/, "\\u007b");
}
