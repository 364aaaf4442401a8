// Finds the audit record of a runtime that names the file itself.
import { statSync } from "node:fs";
import { join, sep } from "node:path";
import { globSync } from "tinyglobby";
import { membersOf } from "../../protocol/json.js";
import type { Written } from "../record/launch.js";
import { MANIFEST_FILE } from "./manifest.js";
import { readWritten, REPORT_FILE, SCRATCH } from "./written.js";

export interface AuditSearch {
  pattern: string;
  /** The launch's own folder, which has its manifest and its report. */
  folder: string;
  /** The runtime's working directory, which other launches share. */
  cwd: string | undefined;
  /** Of the launch's manifest. */
  digest: string;
}

/**
 * To be called before the runtime starts. The function that it returns reads what the runtime has
 * written since.
 */
export function watchForAudit(search: AuditSearch): () => Written {
  const { pattern, folder, digest } = search;
  const before = matchesOf(search);
  const isOwn = (file: string, { value }: Written) => {
    const manifest = membersOf(value?.manifest);
    const namesLaunch =
      manifest.digest === digest || manifest.path === join(SCRATCH, MANIFEST_FILE);
    return file.startsWith(folder + sep) || namesLaunch;
  };
  return () => {
    const written = [...matchesOf(search)].filter(([file, time]) => before.get(file) !== time);
    for (const [file] of written) {
      const audit = readWritten(file, folder);
      if (isOwn(file, audit)) return audit;
    }
    if (written.length === 0) return { problem: `was not written: no new file matches ${pattern}` };
    return {
      problem: `was not found: no new file that matches ${pattern} has this manifest's path or digest. If every run writes the same file, use --jobs 1`,
    };
  };
}

/** Each file with the time of its last change. */
function matchesOf({ pattern, folder, cwd }: AuditSearch): Map<string, number | undefined> {
  const files = [folder, cwd]
    .flatMap((base) => globSync(pattern, { cwd: base, absolute: true, expandDirectories: false }))
    .filter((file) => file !== join(folder, REPORT_FILE));
  return new Map(files.map((file) => [file, statSync(file, { throwIfNoEntry: false })?.mtimeMs]));
}
