import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileNameOf, type SavedCase } from "../fuzz/saved-case.js";
import type { Report } from "../report/schema.js";
import { messageOf, UsageError } from "../errors.js";
import { readJson } from "./read-file.js";

const renderers = () => import("../report/render.js");

export function writeAtomically(file: string, text: string): void {
  const existing = statSync(file, { throwIfNoEntry: false });
  // Renaming would replace a link, or a device such as /dev/stdout, in place of writing to it.
  if (existing && !existing.isFile()) return writeFileSync(file, text);
  const place = existing ? realpathSync(file) : file;
  const temporary = temporaryBeside(place);
  try {
    writeFileSync(temporary, text);
    renameSync(temporary, place);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Finds out before any step is paid for. Makes the file's folder. */
export function checkWritable(file: string, flag: string): void {
  try {
    const existing = statSync(file, { throwIfNoEntry: false });
    if (existing?.isDirectory()) throw new Error("it is a folder");
    if (existing && !existing.isFile()) return;
    if (!existsSync(dirname(file))) makeFolder(dirname(file));
    const probe = temporaryBeside(file);
    writeFileSync(probe, "");
    rmSync(probe);
  } catch (error) {
    throw new UsageError(`${flag}: cannot write ${file}: ${messageOf(error).replace(/, \w+ '.*/s, "")}`);
  }
}

/** Checks the folder, and greys an earlier badge, which would otherwise survive a run that is killed outright. */
export async function openOut(out: string, unfinished: () => Report): Promise<void> {
  const { FILE_NAMES, render } = await renderers();
  for (const name of Object.values(FILE_NAMES)) checkWritable(join(out, name), "--out");
  if (existsSync(join(out, "cases"))) checkWritable(join(out, "cases", "case.json"), "--out");
  for (const format of ["badge", "badge-json"] as const) {
    const file = join(out, FILE_NAMES[format]);
    if (existsSync(file)) writeAtomically(file, render(unfinished(), format));
  }
}

export async function writeOut(
  out: string,
  report: Report,
  cases: Map<string, SavedCase>,
  startedAt: Date,
): Promise<void> {
  for (const [file, saved] of cases) {
    makeFolder(join(out, "cases"));
    writeAtomically(join(out, file), `${JSON.stringify(saved, null, 2)}\n`);
  }
  await writeFormats(out, report);
  // A replay is often of the very cases in this folder.
  if (report.mode !== "replay") removeStaleCases(out, cases, startedAt);
}

export async function writeFormats(out: string, report: Report): Promise<void> {
  const { FILE_NAMES, FORMATS, render } = await renderers();
  for (const format of FORMATS) writeAtomically(join(out, FILE_NAMES[format]), render(report, format));
}

/** Removes only what an earlier run wrote: a file that was renamed or edited since is the user's. */
function removeStaleCases(out: string, current: Map<string, SavedCase>, startedAt: Date): void {
  const folder = join(out, "cases");
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const file = join(folder, name);
    try {
      const isOld = !current.has(`cases/${name}`) && statSync(file).mtime < startedAt;
      if (isOld && name === fileNameOf(readJson(file) as SavedCase)) rmSync(file);
    } catch {
      // It is not a case of ours.
    }
  }
}

// Node's recursive mkdir loops for ever under /proc, where a missing parent cannot be made.
function makeFolder(folder: string): void {
  if (!existsSync(dirname(folder))) makeFolder(dirname(folder));
  try {
    mkdirSync(folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  }
}

function temporaryBeside(file: string): string {
  return join(dirname(file), `.ecp-${randomUUID()}.tmp`);
}
