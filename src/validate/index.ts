import { isObject, type JsonObject } from "../protocol/json.js";
import { UsageError } from "../system/errors.js";
import { load, refuseIfTooMany } from "./load.js";
import { inspectManifest, type Manifest } from "./manifest.js";
import { Findings, type Problem, problemText } from "./problem.js";
import { checkJsonAsYaml } from "./pyyaml.js";
import { auditProblems, reportProblems } from "./records.js";

export type FileKind = "manifest" | "report" | "audit";

export interface Validation {
  /** Undefined if the file is none of the three kinds, which is then its one problem. */
  kind: FileKind | undefined;
  problems: Problem[];
  /**
   * What the reference runtime ignores, misreads or does not know yet, in a file that is valid all
   * the same.
   */
  warnings: string[];
}

/**
 * Checks an ECP manifest, report or audit record. Throws a UsageError if the file cannot be read or
 * parsed.
 */
export function validateFile(file: string): Validation {
  const { kind, findings } = inspectFile(file);
  return {
    kind,
    problems: [...findings.problems.toArray(), ...findings.gradingProblems.toArray()],
    warnings: findings.warnings.toArray().map(problemText),
  };
}

/**
 * A manifest with its datasets. Throws a UsageError with the first problem that keeps it from being
 * played.
 */
export function readManifest(file: string): Manifest {
  const { manifest, findings } = inspectFile(file);
  if (manifest === undefined) throw new UsageError(`${file}: is not an ECP manifest`);
  const [first, ...others] = findings.problems.toArray();
  if (!first) return manifest;
  const more = others.length > 0 ? " (`ecp-conformance validate` lists more problems)" : "";
  throw new UsageError(`${file}: invalid manifest: ${problemText(first)}${more}`);
}

interface Inspection {
  kind: FileKind | undefined;
  findings: Findings;
  /** Whole only if there is no problem. */
  manifest: Manifest | undefined;
}

function inspectFile(file: string): Inspection {
  const findings = new Findings();
  const { data, isJson, text } = load(file, findings);
  const kind = isObject(data) ? kindOf(data) : undefined;
  let manifest: Manifest | undefined;
  if (!isObject(data) || kind === undefined) {
    findings.problems.add("", "is not an ECP manifest, or a runtime's report or audit record");
  } else if (kind === "manifest") {
    refuseIfTooMany(data, file);
    if (isJson) checkJsonAsYaml(text, findings);
    manifest = inspectManifest(data, file, findings);
  } else if (isJson) {
    findings.addOncePerPath(kind === "report" ? reportProblems(data) : auditProblems(data));
  } else {
    throw new UsageError(`${file}: is not JSON, which a report or audit record must be`);
  }
  return { kind, findings, manifest };
}

/**
 * The keys that only one kind has. The kind with the most wins, so one missing or misspelt key does
 * not mislead.
 */
const OWN_KEYS: [FileKind, string[]][] = [
  ["manifest", ["manifest_version", "name", "target"]],
  ["report", ["passed", "total", "failed", "audit"]],
  ["audit", ["audit_version", "run_id", "runtime", "limits", "totals", "latency"]],
];

function kindOf(data: JsonObject): FileKind | undefined {
  const isConformanceReport = "conformant" in data && "checks" in data;
  if (isConformanceReport) return undefined;
  let best: FileKind | undefined;
  let mostKeys = 0;
  for (const [kind, keys] of OWN_KEYS) {
    const count = keys.filter((key) => key in data).length;
    if (count <= mostKeys) continue;
    best = kind;
    mostKeys = count;
  }
  return best;
}
