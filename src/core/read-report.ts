import { type Report, reportSchema } from "../report/schema.js";
import { asFormat, readJson } from "../system/read-file.js";

/** Reads a saved `report.json`. Throws a UsageError that names the file and the cause. */
export function readReport(file: string): Report {
  return asFormat("report", reportSchema, readJson(file), file);
}
