// The files of a run: those in --out, and --json-out.
import { existsSync, readdirSync, realpathSync, rmSync, statSync, truncateSync } from "node:fs";
import { basename, join } from "node:path";
import { unlessThrown } from "../protocol/json.js";
import { fileNameFor, type Format, FORMATS, render, renderInPieces } from "../report/render.js";
import { type Report, reportSchema } from "../report/schema.js";
import { Incomplete, messageOf, UsageError } from "../system/errors.js";
import { asFormat, readJson, readText } from "../system/read-file.js";
import { checkWritable, statOf, writeAtomically } from "../system/write-file.js";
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

interface Destinations extends Pick<RunOptions, "out" | "jsonOut"> {
  /** The files hold text from a recording, so only their owner may read them. */
  isPrivate: boolean;
}

/** What every release of this tool has written in a file of each format. */
const OWN_TEXT: Record<Format, RegExp> = {
  json: /"check_set": ?"/,
  tap: /^# cost: \d+ launch/m,
  html: /(· ECP conformance|>ECP conformance matrix)<\/title>/,
  md: /^# ECP ((agent|runtime) over (stdio|http)|conformance matrix)/,
  junit: /<testsuites name="ecp-conformance"/,
  badge: /aria-label="ECP [\d. ]*(agent|runtime): /,
  "badge-json": /"label": ?"ECP [\d. ]*(agent|runtime)"/,
};

const hasContent = (file: string) => Boolean(statOf(file)?.size);
const isOwn = (file: string, format: Format) => OWN_TEXT[format].test(readText(file, Infinity));

/** What is made from a file is no more public than that file. */
export const isPrivateFile = (file: string): boolean => (statSync(file).mode & 0o077) === 0;

/** Reads a saved `report.json`. Throws a UsageError that names the file and the cause. */
export function readReport(file: string): Report {
  return asFormat("report", reportSchema, readJson(file), file);
}

/** For a file in --out, whose name the user did not choose. */
export function checkReplaceable(file: string, format: Format): void {
  checkWritable(file, "--out");
  if (hasContent(file) && !isOwn(file, format)) {
    throw new UsageError(
      `--out: ${file} was not written by ecp-conformance, and would be overwritten; move it, or choose another folder`,
    );
  }
}

export function checkOut({ out, jsonOut }: Pick<Destinations, "out" | "jsonOut">): void {
  if (jsonOut !== undefined) checkWritable(jsonOut, "--json-out");
  if (out === undefined) return;
  for (const format of FORMATS) checkReplaceable(join(out, fileNameFor(format)), format);
  if (existsSync(join(out, "cases"))) checkWritable(join(out, "cases", "case.json"), "--out");
}

function filesOf({ out, jsonOut }: Destinations): { file: string; format: Format }[] {
  const files: { file: string; format: Format }[] = [];
  if (out !== undefined) {
    for (const format of FORMATS) files.push({ file: join(out, fileNameFor(format)), format });
  }
  if (jsonOut !== undefined) files.push({ file: jsonOut, format: "json" });
  return files;
}

/**
 * Replaces the reports of an earlier run with `unfinished`, since they would otherwise stand for this run if it is
 * killed. If the reports cannot be written, it removes the earlier ones and throws.
 */
export function prepareOut(to: Destinations, unfinished: Report): void {
  try {
    checkOut(to);
    for (const { file, format } of filesOf(to)) {
      if (hasContent(file)) writeAtomically(file, render(unfinished, format));
    }
  } catch (error) {
    for (const { file, format } of filesOf(to)) unlessThrown(() => removeIfOwn(file, format));
    throw error;
  }
}

function removeIfOwn(file: string, format: Format): void {
  if (!hasContent(file) || !isOwn(file, format)) return;
  try {
    rmSync(realpathSync(file));
  } catch {
    // A folder that is read-only keeps its files, but they can still be emptied.
    truncateSync(file);
  }
}

export function writeOut(
  to: Destinations,
  report: Report,
  cases: ReadonlyMap<string, SavedCase> = new Map(),
): void {
  const { out, isPrivate } = to;
  if (out !== undefined) {
    for (const [name, saved] of cases) writeCase(join(out, name), saved, isPrivate);
  }
  for (const { file, format } of filesOf(to)) {
    // A badge holds nothing of the target's, and is meant to be published.
    const isBadge = format.startsWith("badge");
    writeAtomically(file, renderInPieces(report, format), isPrivate && !isBadge);
  }
}

function writeCase(file: string, saved: SavedCase, isPrivate: boolean): void {
  if (existsSync(file) && !mayReplace(uneditedCase(file), saved)) return;
  writeAtomically(file, `${JSON.stringify(saved, null, 2)}\n`, isPrivate);
}

function mayReplace(earlier: SavedCase | undefined, saved: SavedCase): boolean {
  if (!earlier || saved.mode === "replay") return false;
  // The suite removes its own cases later, so it must not take over one that another kind of run found.
  return saved.mode !== "suite" || earlier.mode === "suite";
}

/** Removes what an earlier suite run saved for a check that this one has judged. Other cases may never be found again. */
export function removeStaleCases(
  out: string,
  report: Report,
  current: ReadonlyMap<string, SavedCase>,
): void {
  const folder = join(out, "cases");
  if (!existsSync(folder)) return;
  for (const name of readdirSync(folder)) {
    if (current.has(`cases/${name}`)) continue;
    const file = join(folder, name);
    const saved = uneditedCase(file);
    if (saved?.mode !== "suite" || !hasJudged(report, saved)) continue;
    // A newer file belongs to another run that is under way.
    const written = statOf(file)?.mtime;
    if (written && written < new Date(report.started_at)) rmSync(file, { force: true });
  }
}

function hasJudged({ checks, transport }: Report, saved: SavedCase): boolean {
  const status = checks.find(({ id }) => id === saved.check)?.status;
  const isSameTransport = transport === "both" || transport === saved.transport;
  return isSameTransport && (status === "pass" || status === "fail");
}

/** A file that was renamed or edited is the user's. */
function uneditedCase(file: string): SavedCase | undefined {
  return unlessThrown(() => {
    const saved = readJson(file) as SavedCase;
    return basename(file) === fileNameOf(saved) ? saved : undefined;
  });
}
