// The files of a run: those in --out, and --json-out.
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { FILE_NAMES, type Format, FORMATS, render, renderInPieces } from "../report/render.js";
import type { Report } from "../report/schema.js";
import { Incomplete, messageOf } from "../system/errors.js";
import { readJson } from "../system/read-file.js";
import { checkWritable, writeAtomically } from "../system/write-file.js";
import type { RunOptions } from "./options.js";
import { fileNameOf, type SavedCase } from "./saved-case.js";

/** The run has its verdict, but a file could not be written. */
export class UnsavedReport extends Incomplete {
  constructor(
    readonly report: Report,
    cause: unknown,
  ) {
    super(messageOf(cause), { cause });
  }
}

type Destinations = Pick<RunOptions, "out" | "jsonOut">;

function filesOf({ out, jsonOut }: Destinations): { file: string; format: Format; flag: string }[] {
  return [
    ...(out === undefined
      ? []
      : FORMATS.map((format) => ({ file: join(out, FILE_NAMES[format]), format, flag: "--out" }))),
    ...(jsonOut === undefined ? [] : [{ file: jsonOut, format: "json" as const, flag: "--json-out" }]),
  ];
}

/** Checks the files, and marks those of an earlier run unfinished: they would otherwise survive a run that is killed. */
export function openOut(to: Destinations, unfinished: () => Report): void {
  for (const { file, flag } of filesOf(to)) checkWritable(file, flag);
  if (to.out !== undefined && existsSync(join(to.out, "cases")))
    checkWritable(join(to.out, "cases", "case.json"), "--out");
  const stale = filesOf(to).filter(({ file }) => statSync(file, { throwIfNoEntry: false })?.size);
  if (stale.length === 0) return;
  const report = unfinished();
  for (const { file, format } of stale) writeAtomically(file, render(report, format));
}

export function writeOut(to: Destinations, report: Report, cases = new Map<string, SavedCase>()): void {
  const { out } = to;
  if (out !== undefined)
    cases.forEach((saved, file) => writeAtomically(join(out, file), `${JSON.stringify(saved, null, 2)}\n`));
  for (const { file, format } of filesOf(to)) writeAtomically(file, renderInPieces(report, format));
}

export function writeFormats(out: string, report: Report): void {
  writeOut({ out }, report);
}

/** Removes what an earlier run wrote for a check that this one has judged. A file that was renamed or edited since is the user's. */
export function removeStaleCases(out: string, report: Report, current: Map<string, SavedCase>): void {
  const folder = join(out, "cases");
  const judged = report.checks.filter(({ status }) => status === "pass" || status === "fail");
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const file = join(folder, name);
    try {
      if (current.has(`cases/${name}`) || statSync(file).mtime >= new Date(report.started_at)) continue;
      const saved = readJson(file) as SavedCase;
      if (name === fileNameOf(saved) && judged.some(({ id }) => id === saved.check)) rmSync(file);
    } catch {
      // It is not a case of ours.
    }
  }
}
