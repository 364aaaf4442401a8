import { failedAs, unjudgedGroups } from "./effect.js";
import { coverageOf, evidenceOf } from "./evidence.js";
import { isMarked, type Row, splitAtMark } from "./excerpt.js";
import { explainProblem, LABEL_WIDTH } from "./explain.js";
import { knownLine } from "./failures.js";
import { type NextSteps, nextSteps } from "./next-steps.js";
import { noticesOf } from "./notices.js";
import { type Problem, problemsOf, titleOf } from "./problems.js";
import { ruleLine } from "./rule.js";
import type { CheckResult, Report } from "./schema.js";
import { costLine, gradeLine, nameOf, subjectLine } from "./summary.js";
import { clip, counted, inert, visible, visibleLines } from "./text.js";
import { trimmed } from "./trim.js";

const STYLES = { bold: "1", dim: "2", red: "1;31", green: "1;32", yellow: "1;33", mark: "4;31" };
type Style = keyof typeof STYLES;
/** Makes text visible, and styles it if colour is on. All text goes through it. */
type Paint = (text: string, style?: Style) => string;

const WIDTH = 110;
const MAX_IDS = 8;
const MAX_REASON_LINES = 15;
const MAX_REASON_WIDTH = 600;

interface TerminalOptions {
  colour: boolean;
  out: string;
  /** A sentence for the closing list, from a caller that can read files. */
  hint?: string | undefined;
}

export function renderTerminal(whole: Report, { colour, out, hint }: TerminalOptions): string {
  const report = trimmed(whole);
  const paint: Paint = (text, style) =>
    colour && style && text ? `\x1b[${STYLES[style]}m${visible(text)}\x1b[0m` : visible(text);
  const steps = nextSteps(report);
  const known = failedAs(report, "known").map(
    (check) => `${check.id}: ${visible(knownLine(check) ?? "")}`,
  );
  const sections = [
    [
      `${paint("ECP", "bold")} ${subjectLine(report)}: ${paint(clip(nameOf(report), WIDTH), "bold")}`,
    ],
    ...problemsOf(report).map((problem) => [
      heading(problem, paint),
      ...table(explainProblem(problem), paint),
    ]),
    known.flatMap((text) => notice("KNOWN", "dim", text, paint)),
    unjudged(report, paint),
    coverage(report, paint),
    noticesOf(report).flatMap((it) =>
      notice(it.title, it.tone === "warning" ? "yellow" : "red", it.text, paint),
    ),
    [...closingList(steps, paint), ...(hint === undefined ? [] : [paint(hint)])],
    summary(report, out.replace(/\/?$/, "/"), steps, paint),
  ];
  const text = sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(inert).join("\n"));
  return `${text.join("\n\n")}\n`;
}

function heading(problem: Problem, paint: Paint): string {
  const { first, symptom, isWarning } = problem;
  const word = isWarning ? paint("WARN", "yellow") : paint("FAIL", "red");
  const title = `${word} ${paint(clip(titleOf(problem), MAX_REASON_WIDTH), "bold")}`;
  if (symptom) return title;
  const rule = isWarning ? ` ${paint(clip(ruleLine(first.rule), MAX_REASON_WIDTH))}` : "";
  return `${title} ${paint(`(${first.tier})`, "dim")}${rule}`;
}

function table(rows: Row[], paint: Paint): string[] {
  return rows.map((row) => {
    const [before, mark, after] = splitAtMark(row);
    const label = paint(row.label.padEnd(LABEL_WIDTH - 1), "dim");
    return `${isMarked(row) ? paint(">", "red") : " "} ${label} ${paint(before)}${paint(mark, "mark")}${paint(after)}`;
  });
}

/** Further lines get a gutter: they may hold a target's stderr, which must not pass for a line of this report. */
function notice(word: string, style: Style, text: string, paint: Paint): string[] {
  const [first = "", ...rest] = visibleLines(text).map((line) => clip(line, MAX_REASON_WIDTH));
  const kept =
    rest.length > MAX_REASON_LINES
      ? [...rest.slice(0, 2), "…", ...rest.slice(3 - MAX_REASON_LINES)]
      : rest;
  return [
    `${paint(word.toUpperCase(), style)} ${first}`,
    ...kept.map((line) => `  ${paint("|", "dim")} ${line}`),
  ];
}

function unjudged(report: Report, paint: Paint): string[] {
  return unjudgedGroups(report).flatMap((checks) => {
    const [[{ status, message }], ids] = [checks, checks.map(({ id }) => id)];
    const why = message === report.incomplete ? "the run is incomplete, see below" : message;
    const listed =
      ids.length > MAX_IDS ? [...ids.slice(0, MAX_IDS), `and ${ids.length - MAX_IDS} more`] : ids;
    return [
      ...notice(status, "yellow", `${counted(ids.length, "check")}: ${why}`, paint),
      ...fill(listed).map((line) => `  ${paint(line, "dim")}`),
    ];
  });
}

function coverage(report: Report, paint: Paint): string[] {
  if (report.mode !== "fuzz" && report.mode !== "analyze") return [];
  const rows = coverageOf(report).flatMap(([name, counts]) =>
    fill(counts).map((text, index) => ({ label: index === 0 ? name.toLowerCase() : "", text })),
  );
  const seed = report.mode === "fuzz" ? ` with seed ${report.seed}` : "";
  return [`${paint("COVERED", "bold")}${seed}, each with how often`, ...table(rows, paint)];
}

function closingList({ heading, steps, later }: NextSteps, paint: Paint): string[] {
  const ids = (checks: CheckResult[]) => fill(checks.map(({ id }) => clip(id, WIDTH)));
  const numbered = steps.flatMap(({ text, checks }, index) => {
    // The heading counts only those of the first tier.
    const named = checks.map(
      ({ id, tier }) => clip(id, WIDTH) + (tier === checks[0]?.tier ? "" : ` (${tier})`),
    );
    const [names = "", ...more] = fill(named).map((line) => paint(line, "bold"));
    const [number, action] = [`  ${index + 1}.`, paint(clip(text, 2 * WIDTH))];
    if (more.length === 0) return [`${number} ${names}: ${action}`];
    return [`${number} ${action}`, ...[names, ...more].map((line) => `     ${line}`)];
  });
  return [
    ...(heading === undefined ? [] : [paint(heading + (steps.length > 0 ? ":" : "."), "bold")]),
    ...numbered,
    ...later.flatMap(({ title, checks }) =>
      labelled(title, ...ids(checks).map((line) => paint(line))),
    ),
  ];
}

function summary(report: Report, folder: string, { next }: NextSteps, paint: Paint): string[] {
  const style = ({ 0: "green", 1: "red", 3: "yellow" } as const)[report.exit_code];
  const clipped = (line: string) => paint(clip(line, MAX_REASON_WIDTH));
  const hasCases = report.checks.some((check) => check.case !== undefined);
  return [
    labelled("Grade", paint(gradeLine(report), style)),
    ...evidenceOf(report).map(([name, lines]) => labelled(name, ...lines.map(clipped))),
    labelled("Cost", costLine(report)),
    labelled(
      "Report",
      paint(`${folder}report.html${hasCases ? `, with saved cases in ${folder}cases` : ""}`),
    ),
    labelled("Next", paint(next.text, next.isCommand ? "bold" : undefined)),
  ].flat();
}

const labelled = (name: string, ...lines: string[]) =>
  lines.map(
    (line, index) => `${(index === 0 ? `${name}:` : "").padEnd("Not tested:".length)} ${line}`,
  );

/** Joins items with commas, into as few lines as fit. */
function fill(items: string[]): string[] {
  const lines: string[] = [];
  for (const item of items) {
    const last = lines.pop();
    if (last === undefined) lines.push(item);
    else if (last.length + item.length < WIDTH - LABEL_WIDTH) lines.push(`${last}, ${item}`);
    else lines.push(`${last},`, item);
  }
  return lines;
}
