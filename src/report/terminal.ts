import { closingFacts } from "./closing.js";
import { failedAs, unjudgedGroups } from "./effect.js";
import { errorRepliesOf, rowsOfError } from "./error-replies.js";
import { explainProblem, LABEL_WIDTH } from "./explain.js";
import { knownLine } from "./failures.js";
import { type NextSteps, nextSteps } from "./next-steps.js";
import { noticesOf } from "./notices.js";
import { failOrWarn, joinSections, type Paint, painter, paintRows, type Style } from "./paint.js";
import { type Problem, problemsOf, titleOf } from "./problems.js";
import { ruleLine } from "./rule.js";
import type { CheckResult, Report } from "./schema.js";
import { gradeLine, nameOf, subjectLine } from "./summary.js";
import { clip, counted, visible, visibleLines } from "./text.js";
import { trimmed } from "./trim.js";

const WIDTH = 110;
const MAX_IDS = 8;
const MAX_ERRORS = 10;
const MAX_REASON_WIDTH = 600;
/** Of the further lines of a long notice, these many are kept from its start and from its end. */
const NOTICE_LINES = { first: 2, last: 12 };
const GRADE_STYLES = { 0: "green", 1: "red", 3: "yellow" } as const;

interface TerminalOptions {
  colour: boolean;
  out: string;
  /** A sentence for the closing list, from a caller that can read files. */
  hint?: string | undefined;
}

export function renderTerminal(whole: Report, { colour, out, hint }: TerminalOptions): string {
  const report = trimmed(whole);
  const paint = painter(colour);
  const steps = nextSteps(report);
  const name = paint(clip(nameOf(report), WIDTH), "bold");
  const hintLines = hint === undefined ? [] : [paint(hint)];
  return joinSections([
    [`${paint("ECP", "bold")} ${subjectLine(report)}: ${name}`],
    ...problemsOf(report).map((problem) => problemLines(problem, paint)),
    ...errorSections(report, paint),
    knownLines(report, paint),
    unjudgedLines(report, paint),
    noticeLines(report, paint),
    [...whatToFix(steps, paint), ...hintLines],
    summary(report, out, steps, paint),
  ]);
}

function problemLines(problem: Problem, paint: Paint): string[] {
  const { first, symptom, isWarning } = problem;
  const title = clip(titleOf(problem), MAX_REASON_WIDTH);
  const heading = [failOrWarn(isWarning, paint), paint(title, "bold")];
  if (!symptom) heading.push(paint(`(${first.tier})`, "dim"));
  if (!symptom && isWarning) heading.push(paint(clip(ruleLine(first.rule), MAX_REASON_WIDTH)));
  return [heading.join(" "), ...paintRows(explainProblem(problem), paint)];
}

function errorSections(report: Report, paint: Paint): string[][] {
  const errors = errorRepliesOf(report);
  const sections = errors.slice(0, MAX_ERRORS).map((error) => {
    const word = paint("AGENT", error.countsAgainstGrade ? "red" : "yellow");
    return [`${word} ${paint(error.title, "bold")}`, ...paintRows(rowsOfError(error), paint)];
  });
  const unlisted = errors.length - sections.length;
  if (unlisted > 0) sections.push([`report.html has ${counted(unlisted, "other error")}.`]);
  return sections;
}

function knownLines(report: Report, paint: Paint): string[] {
  return failedAs(report, "known").flatMap((check) =>
    notice("known", "dim", `${check.id}: ${visible(knownLine(check) ?? "")}`, paint),
  );
}

function unjudgedLines(report: Report, paint: Paint): string[] {
  return unjudgedGroups(report).flatMap((checks) => {
    const [{ status, message }] = checks;
    const why = message === report.incomplete ? "the run is incomplete, see below" : message;
    const ids = checks.slice(0, MAX_IDS).map(({ id }) => id);
    if (checks.length > MAX_IDS) ids.push(`and ${checks.length - MAX_IDS} more`);
    return [
      ...notice(status, "yellow", `${counted(checks.length, "check")}: ${why}`, paint),
      ...wrapped(ids).map((line) => `  ${paint(line, "dim")}`),
    ];
  });
}

function noticeLines(report: Report, paint: Paint): string[] {
  return noticesOf(report).flatMap(({ title, tone, text }) =>
    notice(title, tone === "warning" ? "yellow" : "red", text, paint),
  );
}

/**
 * Further lines begin with a bar: they may hold a target's stderr, which must not pass for a line
 * of this report.
 */
function notice(word: string, style: Style, text: string, paint: Paint): string[] {
  const [headline = "", ...rest] = visibleLines(text).map((line) => clip(line, MAX_REASON_WIDTH));
  const { first, last } = NOTICE_LINES;
  const isLong = rest.length > first + 1 + last;
  const kept = isLong ? [...rest.slice(0, first), "…", ...rest.slice(-last)] : rest;
  return [
    `${paint(word.toUpperCase(), style)} ${headline}`,
    ...kept.map((line) => `  ${paint("|", "dim")} ${line}`),
  ];
}

function whatToFix({ heading, steps, later }: NextSteps, paint: Paint): string[] {
  const lines: string[] = [];
  if (heading !== undefined) lines.push(paint(heading + (steps.length > 0 ? ":" : "."), "bold"));
  for (const [index, { text, checks }] of steps.entries()) {
    const number = `  ${index + 1}.`;
    const action = paint(clip(text, 2 * WIDTH));
    const ids = idLines(checks).map((line) => paint(line, "bold"));
    if (ids.length === 1) lines.push(`${number} ${ids.join("")}: ${action}`);
    else lines.push(`${number} ${action}`, ...ids.map((line) => `     ${line}`));
  }
  for (const { title, checks } of later) {
    const ids = idLines(checks).map((line) => paint(line));
    lines.push(...labelled(title, ids));
  }
  return lines;
}

function summary(report: Report, out: string, { next }: NextSteps, paint: Paint): string[] {
  const clipped = (line: string) => paint(clip(line, MAX_REASON_WIDTH));
  const folder = out.endsWith("/") ? out : `${out}/`;
  const hasCases = [...report.checks, ...(report.error_replies ?? [])].some((each) => each.case);
  const cases = hasCases ? `, with saved cases in ${folder}cases` : "";
  return [
    ...labelled("Grade", [paint(gradeLine(report), GRADE_STYLES[report.exit_code])]),
    ...closingFacts(report).flatMap(([name, lines]) => labelled(name, lines.map(clipped))),
    ...labelled("Report", [paint(`${folder}report.html${cases}`)]),
    ...labelled("Next", [paint(next.text, next.isCommand ? "bold" : undefined)]),
  ];
}

function labelled(name: string, lines: string[]): string[] {
  return lines.map((line, index) => {
    const label = index === 0 ? `${name}:` : "";
    return `${label.padEnd("Not tested:".length)} ${line}`;
  });
}

function idLines(checks: CheckResult[]): string[] {
  return wrapped(checks.map(({ id }) => clip(id, WIDTH)));
}

/** Joins items with commas, into as few lines as fit. */
function wrapped(items: string[]): string[] {
  const lines: string[] = [];
  for (const item of items) {
    const last = lines.pop();
    if (last === undefined) lines.push(item);
    else if (last.length + item.length < WIDTH - LABEL_WIDTH) lines.push(`${last}, ${item}`);
    else lines.push(`${last},`, item);
  }
  return lines;
}
