import { ROLES } from "../protocol/ecp.js";
import { overheadLine } from "./evidence.js";
import { code, table, text } from "./markdown-text.js";
import type { CheckResult, Report } from "./schema.js";
import { gradeWord, nameOf } from "./summary.js";

/**
 * The reports of one role, side by side. Agents and runtimes share no check, so each role has its
 * own.
 */
export interface Matrix {
  title: string;
  columns: { name: string; report: Report }[];
  rows: MatrixRow[];
  caveat: string | undefined;
}

export interface MatrixRow {
  check: CheckResult;
  /** A cell is undefined where that report lacks the check. */
  cells: (CheckResult | undefined)[];
}

const MIXED_SETS = "These reports come from different check sets, so their grades may not compare.";

export function matricesOf(all: Report[]): Matrix[] {
  return ROLES.flatMap((role) => {
    const reports = all.filter((report) => report.role === role);
    if (reports.length === 0) return [];
    const checkSets = new Set(reports.map((report) => report.check_set));
    return {
      title: role === "agent" ? "Agents" : "Runtimes",
      columns: columnsOf(reports),
      rows: rowsOf(reports),
      caveat: checkSets.size > 1 ? MIXED_SETS : undefined,
    };
  });
}

/** Checks with a failure come first. */
function rowsOf(reports: Report[]): MatrixRow[] {
  const byId = reports.map(({ checks }) => new Map(checks.map((check) => [check.id, check])));
  const everyCheck = new Map(byId.flatMap((checks) => [...checks]));
  const rows = [...everyCheck].map(([id, check]) => ({
    check,
    cells: byId.map((checks) => checks.get(id)),
  }));
  const hasFailure = ({ cells }: MatrixRow) => cells.some((cell) => cell?.status === "fail");
  return [...rows.filter(hasFailure), ...rows.filter((row) => !hasFailure(row))];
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
    const described = columns.map(({ name, report }, index) => ({
      name,
      report,
      value: fact(report, index),
    }));
    columns = described.map(({ name, report, value }) => {
      const helps = described.some((other) => other.name === name && other.value !== value);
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
  const blocks = ["# ECP conformance matrix", ...matricesOf(reports).flatMap(blocksOf)];
  return `${blocks.join("\n\n")}\n`;
}

function blocksOf(matrix: Matrix): string[] {
  const origins = matrix.columns.map(
    ({ name, report }) =>
      `- ${code(name)}: ${code(report.target)}, check set ${code(report.check_set)}`,
  );
  const blocks = [`## ${matrix.title}`, matrix.caveat, tableOf(matrix), origins.join("\n")];
  return blocks.filter((block) => block !== undefined);
}

function tableOf({ columns, rows }: Matrix): string {
  const grades = columns.map(({ report }) => `**${gradeWord(report)}**`);
  const body = [["**Grade**", "", ...grades]];
  const overheads = columns.map(({ report }) =>
    report.overhead ? overheadLine(report.overhead) : "",
  );
  if (overheads.some(Boolean)) body.push(["Overhead", "", ...overheads]);
  for (const { check, cells } of rows) {
    const results = cells.map((cell) => (cell ? CELLS[cell.status] : "not run"));
    body.push([text(check.id), check.tier, ...results]);
  }
  return table(["Check", "Tier", ...columns.map(({ name }) => text(name))], body);
}
