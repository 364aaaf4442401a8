// What the library does with finished reports. Each function checks its arguments first.
import * as z from "zod";
import { type Diff, diff as compare } from "../report/diff.js";
import * as renderers from "../report/render.js";
import { type Report, reportSchema } from "../report/schema.js";
import { UsageError } from "../system/errors.js";
import { checkArgument } from "./arguments.js";
import { someText } from "./option-schema.js";
import { readReport as read } from "./out.js";

const formatSchema = z.enum(renderers.FORMATS, `one of ${renderers.FORMATS.join(", ")}`);
const matrixFormatSchema = z.enum(["html", "md"], "html or md");
const reportListSchema = z.array(z.unknown(), "a list of reports");

export function render(report: Report, format: renderers.Format): string {
  checkReport("render: report", report);
  checkArgument("render: format", formatSchema, format);
  return renderers.render(report, format);
}

/** A table of check by implementation. */
export function renderMatrix(reports: Report[], format: "html" | "md"): string {
  checkArgument("renderMatrix: reports", reportListSchema, reports);
  for (const [index, report] of reports.entries()) {
    checkReport(`renderMatrix: reports[${index}]`, report);
  }
  checkArgument("renderMatrix: format", matrixFormatSchema, format);
  return renderers.renderMatrix(reports, format);
}

export function diff(older: Report, newer: Report): Diff {
  checkReport("diff: older", older);
  checkReport("diff: newer", newer);
  return compare(older, newer);
}

/** Reads a saved `report.json`. Throws a UsageError that names the file and the cause. */
export function readReport(file: string): Report {
  checkArgument("readReport: file", someText, file);
  return read(file);
}

function checkReport(name: string, report: unknown): void {
  const issue = reportSchema.safeParse(report).error?.issues[0];
  if (!issue) return;
  const fault = `/${issue.path.join("/")}: ${issue.message}`;
  throw new UsageError(`${name} needs what await run() or readReport() gives (${fault})`);
}
