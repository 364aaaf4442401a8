import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { FILE_NAMES, FORMATS, render } from "../report/render.js";
import type { Report } from "../report/schema.js";
import { readJson } from "../system/read-file.js";
import { checkWritable, makeFolder, writeAtomically } from "../system/write-file.js";
import { fileNameOf, type SavedCase } from "./saved-case.js";

/** Checks the folder, and greys an earlier badge, which would otherwise survive a run that is killed outright. */
export function openOut(out: string, unfinished: () => Report): void {
  for (const name of Object.values(FILE_NAMES)) checkWritable(join(out, name), "--out");
  if (existsSync(join(out, "cases"))) checkWritable(join(out, "cases", "case.json"), "--out");
  for (const format of ["badge", "badge-json"] as const) {
    const file = join(out, FILE_NAMES[format]);
    if (existsSync(file)) writeAtomically(file, render(unfinished(), format));
  }
}

export function writeOut(out: string, report: Report, cases: Map<string, SavedCase>, startedAt: Date): void {
  for (const [file, saved] of cases) {
    makeFolder(join(out, "cases"));
    writeAtomically(join(out, file), `${JSON.stringify(saved, null, 2)}\n`);
  }
  writeFormats(out, report);
  // A replay is often of the very cases in this folder.
  if (report.mode !== "replay") removeStaleCases(out, cases, startedAt);
}

export function writeFormats(out: string, report: Report): void {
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
