// Reads the files that a launch leaves behind, however broken they are.
import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { JOURNAL_FILE, type JournalEntry } from "../../../fault-agents/journal.js";
import { isObject, parseJson, preview } from "../../protocol/json.js";
import { FILE_BYTES, inMebibytes } from "../../protocol/limits.js";
import { firstPythonNumber, replacePythonNumbers } from "../../protocol/python-numbers.js";
import type { Written } from "../record/launch.js";
import { readTrimmed } from "./trimmed-json.js";

export const REPORT_FILE = "report.json";
export const AUDIT_FILE = "audit.json";
/** Stands for a launch's folder, whose name differs from run to run. */
export const SCRATCH = "<scratch>";

export const withoutFolder = (text: string, folder: string): string =>
  text.replaceAll(folder, SCRATCH);

export function readWritten(file: string, folder: string): Written {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) return { problem: "was not written" };
  if (stats.size > FILE_BYTES) return { problem: `is larger than ${inMebibytes(FILE_BYTES)}` };
  if (stats.size === 0) return { problem: "is empty" };
  const { bytes, problem } = readTrimmed(file, stats.size);
  if (!bytes) return { problem };
  const text = withoutFolder(bytes.toString(), folder);
  const strict = parseJson(text);
  const value = strict ?? parseLeniently(text);
  if (value === undefined) {
    return { problem: `is not JSON, or is cut short: it ends ${preview(text.slice(-60))}` };
  }
  if (!isObject(value)) return { problem: `is not a JSON object: ${preview(value, 60)}` };
  if (strict === undefined) {
    return { value, flaw: `has ${firstPythonNumber(text) ?? "a byte order mark"} in it` };
  }
  return { value, flaw: isUtf8(bytes) ? undefined : "is not UTF-8" };
}

function parseLeniently(text: string): unknown {
  const withoutBom = text.replace(/^\uFEFF/, "");
  return parseJson(replacePythonNumbers(withoutBom, () => "null"));
}

export function journalSize(folder: string): number {
  return statSync(join(folder, JOURNAL_FILE), { throwIfNoEntry: false })?.size ?? 0;
}

/** An agent that is killed may leave half a line. */
export function readJournal(folder: string): JournalEntry[] {
  if (journalSize(folder) === 0) return [];
  const lines = readFileSync(join(folder, JOURNAL_FILE), "utf8").split("\n");
  return lines.map(parseJson).filter(isObject) as unknown as JournalEntry[];
}
