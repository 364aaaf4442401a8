import { isMarked, splitAtMark, type Row } from "./excerpt.js";
import { explain, explainBriefly, LABEL_WIDTH } from "./explain.js";
import type { CheckResult, Report } from "./schema.js";
import {
  costLine,
  counted,
  failedAs,
  flakyLine,
  gradeLine,
  knownLine,
  nameOf,
  subjectLine,
  unjudgedGroups,
} from "./standing.js";
import { clip, inert, visible, visibleLines } from "./visible.js";

const STYLES = { bold: "1", dim: "2", red: "1;31", green: "1;32", yellow: "1;33", mark: "4;31" };
type Style = keyof typeof STYLES;
/** Makes text visible, and styles it if colour is on. All text goes through it. */
type Paint = (text: string, style?: Style) => string;

const WIDTH = 110;
const MAX_IDS = 8;
const MAX_REASON_LINES = 15;
const MAX_REASON_WIDTH = 600;

export function renderTerminal(report: Report, { colour, out }: { colour: boolean; out: string }): string {
  const paint: Paint = (text, style) =>
    colour && style && text ? `\x1b[${STYLES[style]}m${visible(text)}\x1b[0m` : visible(text);
  const folder = out.endsWith("/") ? out : `${out}/`;
  const block = (word: string, style: Style, check: CheckResult, rows: Row[]) => [
    `${paint(word, style)} ${paint(check.id, "bold")} ${paint(`(${check.tier})`, "dim")}`,
    ...table(rows, paint),
  ];
  const sections = [
    [`${paint("ECP", "bold")} ${subjectLine(report)}: ${paint(clip(nameOf(report), WIDTH), "bold")}`],
    ...failedAs(report, "failure").map((check) => block("FAIL", "red", check, explain(check, folder))),
    ...failedAs(report, "warning").map((check) => block("WARN", "yellow", check, explainBriefly(check))),
    failedAs(report, "known").flatMap((check) => notice("KNOWN", "dim", `${check.id}: ${known(check)}`, paint)),
    unjudged(report, paint),
    coverage(report, paint),
    notices(report, paint),
    summary(report, folder, paint),
  ];
  const text = sections.filter((lines) => lines.length > 0).map((lines) => lines.map(inert).join("\n"));
  return `${text.join("\n\n")}\n`;
}

const known = (check: CheckResult) => visible(knownLine(check) ?? "");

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
  const kept = rest.length > MAX_REASON_LINES ? [...rest.slice(0, 2), "…", ...rest.slice(3 - MAX_REASON_LINES)] : rest;
  return [`${paint(word, style)} ${first}`, ...kept.map((line) => `  ${paint("|", "dim")} ${line}`)];
}

function unjudged(report: Report, paint: Paint): string[] {
  return unjudgedGroups(report).flatMap(({ status, reason, ids }) => {
    const why = reason === report.incomplete ? "the run is incomplete, see below" : reason;
    const listed = ids.length > MAX_IDS ? [...ids.slice(0, MAX_IDS), `and ${ids.length - MAX_IDS} more`] : ids;
    return [
      ...notice(status.toUpperCase(), "yellow", `${counted(ids.length, "check")}: ${why}`, paint),
      ...fill(listed).map((line) => `  ${paint(line, "dim")}`),
    ];
  });
}

function coverage(report: Report, paint: Paint): string[] {
  if (report.mode !== "fuzz") return [];
  const tally = (label: string, counts: [string, number][]): Row[] =>
    fill(counts.sort(([, a], [, b]) => b - a).map(([kind, n]) => `${kind} ${n}`)).map((text, index) => ({
      label: index === 0 ? label : "",
      text,
    }));
  const { cases = {}, messages = {} } = report.coverage ?? {};
  const rules = report.checks.map(({ id, exercised }): [string, number] => [id, exercised]);
  const exercised = rules.filter(([, n]) => n > 0);
  const rows = [
    ...tally("cases", Object.entries(cases)),
    ...tally("messages", Object.entries(messages)),
    ...tally("rules", exercised),
  ];
  const heading = `${exercised.length} of ${counted(rules.length, "rule")} with seed ${report.seed}`;
  return [`${paint("COVERED", "bold")} ${heading}`, ...table(rows, paint)];
}

function notices(report: Report, paint: Paint): string[] {
  const flaky = report.checks.flatMap((check) => {
    const line = flakyLine(check);
    return line ? notice("FLAKY", "yellow", `${check.id}: ${line}`, paint) : [];
  });
  const stale = report.stale_baseline ?? [];
  return [
    ...flaky,
    ...report.warnings.flatMap((warning) => notice("NOTE", "yellow", warning, paint)),
    ...stale.flatMap(({ id, why }) => notice("STALE", "red", `baseline entry ${id}: ${why}`, paint)),
    ...(report.incomplete === null ? [] : notice("INCOMPLETE", "red", report.incomplete, paint)),
  ];
}

function summary(report: Report, folder: string, paint: Paint): string[] {
  const style = ({ 0: "green", 1: "red", 3: "yellow" } as const)[report.exit_code];
  return [
    `Report: ${paint(`${folder}report.html`)}`,
    `Grade:  ${paint(gradeLine(report), style)}`,
    `Cost:   ${costLine(report)}`,
  ];
}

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
