import { isObject, type JsonObject } from "../protocol/json.js";
import { UsageError } from "../system/errors.js";
import { load } from "./load.js";
import { manifestProblems } from "./manifest.js";
import type { Problem } from "./problem.js";
import { auditProblems, reportProblems } from "./records.js";

export type FileKind = "manifest" | "report" | "audit";

export interface Validation {
  /** Undefined if the file is none of the three kinds, which is then its one problem. */
  kind: FileKind | undefined;
  problems: Problem[];
  /** What the reference runtime lets pass but the author cannot have meant. */
  warnings: string[];
}

/** Checks an ECP manifest, report or audit record. Throws a UsageError if the file cannot be read or parsed. */
export function validateFile(file: string): Validation {
  const { data, warnings, isJson } = load(file);
  const kind = isObject(data) ? kindOf(data) : undefined;
  if (!isObject(data) || kind === undefined) {
    return {
      kind,
      warnings,
      problems: [{ path: "", message: "is not an ECP manifest, or a runtime's report or audit record" }],
    };
  }
  if (kind !== "manifest" && !isJson)
    throw new UsageError(`${file}: is not JSON, which a report or audit record must be`);
  const found =
    kind === "manifest" ? manifestProblems(data, file) : kind === "report" ? reportProblems(data) : auditProblems(data);
  // One wrong value can break several rules; the first says enough.
  const byPath = new Map<string, Problem>();
  for (const problem of found) if (!byPath.has(problem.path)) byPath.set(problem.path, problem);
  return { kind, warnings, problems: [...byPath.values()] };
}

/** The keys that only one kind has. The kind with the most wins, so one missing or misspelt key does not mislead. */
const TELLTALES: [FileKind, string[]][] = [
  ["manifest", ["manifest_version", "name", "target"]],
  ["report", ["passed", "total", "failed", "audit"]],
  ["audit", ["audit_version", "run_id", "runtime", "limits", "totals", "latency"]],
];

function kindOf(data: JsonObject): FileKind | undefined {
  const isConformanceReport = "conformant" in data && "checks" in data;
  if (isConformanceReport) return undefined;
  const scores = TELLTALES.map(([, keys]) => keys.filter((key) => key in data).length);
  const best = Math.max(...scores);
  return best > 0 ? TELLTALES[scores.indexOf(best)]?.[0] : undefined;
}
