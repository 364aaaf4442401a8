import { ROLES } from "../protocol/ecp.js";
import { overheadLine } from "./evidence.js";
import { code, table, text } from "./markdown-text.js";
import type { CheckResult, Report } from "./schema.js";
import { gradeWord, nameOf } from "./summary.js";

/** The reports of one role, side by side. Agents and runtimes share no check, so each role has its own. */
export interface Matrix {
  title: string;
  columns: { name: string; report: Report }[];
  /** A cell is undefined where that report lacks the check. */
  rows: { check: CheckResult; cells: (CheckResult | undefined)[] }[];
  caveat: string | undefined;
}

const MIXED_SETS = "These reports come from different check sets, so their grades may not compare.";

export function matricesOf(all: Report[]): Matrix[] {
  return ROLES.flatMap((role) => {
    const reports = all.filter((report) => report.role === role);
    if (reports.length === 0) return [];
    const byId = reports.map(({ checks }) => new Map(checks.map((check) => [check.id, check])));
    const everyCheck = new Map(byId.flatMap((checks) => [...checks]));
    const rows = [...everyCheck].map(([id, check]) => ({
      check,
      cells: byId.map((checks) => checks.get(id)),
    }));
    const caveat =
      new Set(reports.map((report) => report.check_set)).size > 1 ? MIXED_SETS : undefined;
    const failed = ({ cells }: Matrix["rows"][number]) =>
      Number(cells.some((cell) => cell?.status === "fail"));
    rows.sort((a, b) => failed(b) - failed(a));
    return [
      {
        title: role === "agent" ? "Agents" : "Runtimes",
        columns: columnsOf(reports),
        rows,
        caveat,
      },
    ];
  });
}

/** Equal names get whichever facts tell them apart, and a number if none does. */
function columnsOf(reports: Report[]): Matrix["columns"] {
  let columns = reports.map((report) => ({ name: nameOf(report), report }));
  const facts: ((report: Report, index: number) => string)[] = [
    (report) => report.transport,
    (report) => `protocol ${report.protocol_version ?? "not stated"}`,
    (report) => report.mode,
    (report) => report.target,
    (_, index) => `report ${index + 1}`,
  ];
  for (const fact of facts) {
    const told = columns.map(({ name, report }, index) => ({
      name,
      report,
      value: fact(report, index),
    }));
    columns = told.map(({ name, report, value }) => {
      const helps = told.some((other) => other.name === name && other.value !== value);
      return { name: helps ? `${name} (${value})` : name, report };
    });
  }
  return columns;
}

const CELLS = {
  pass: "pass",
  fail: "**FAIL**",
  blocked: "_blocked_",
  error: "_error_",
  skip: "skip",
};

export function renderMatrixMarkdown(reports: Report[]): string {
  const sections = matricesOf(reports).flatMap(({ title, columns, rows, caveat }) => {
    const grades = ["**Grade**", "", ...columns.map(({ report }) => `**${gradeWord(report)}**`)];
    const overheads = columns.map(({ report }) =>
      report.overhead ? overheadLine(report.overhead) : "",
    );
    const figures = overheads.some(Boolean) ? [["Overhead", "", ...overheads]] : [];
    const word = (cell?: CheckResult) => (cell ? CELLS[cell.status] : "not run");
    const results = rows.map(({ check, cells }) => [
      text(check.id),
      check.tier,
      ...cells.map(word),
    ]);
    const origin = ({ target, check_set }: Report) =>
      `${code(target)}, check set ${code(check_set)}`;
    return [
      `## ${title}`,
      ...(caveat ? [caveat] : []),
      table(
        ["Check", "Tier", ...columns.map(({ name }) => text(name))],
        [grades, ...figures, ...results],
      ),
      columns.map(({ name, report }) => `- ${code(name)}: ${origin(report)}`).join("\n"),
    ];
  });
  return `${["# ECP conformance matrix", ...sections].join("\n\n")}\n`;
}
