import { join } from "node:path";
import { checkOut, checkReplaceable, isPrivateFile, readReport, writeOut } from "../core/out.js";
import { diff, renderDiff } from "../report/diff.js";
import { printableJson } from "../report/json.js";
import { renderInPieces, renderMatrix } from "../report/render.js";
import type { Report } from "../report/schema.js";
import { renderTerminal } from "../report/terminal.js";
import { visible } from "../report/text.js";
import { UsageError } from "../system/errors.js";
import { writeAtomically } from "../system/write-file.js";
import { takesStyles, print } from "./print.js";
import type { OutputFlags } from "./run-flags.js";
import { sdkHint } from "./sdk-hint.js";

export function diffCommand(
  olderFile: string,
  newerFile: string,
  { json }: { json?: boolean },
): number {
  const older = readReport(olderFile);
  const newer = readReport(newerFile);
  if (older.role !== newer.role) {
    throw new UsageError(
      `${olderFile} is for the ${older.role} role and ${newerFile} for the ${newer.role} role, so they share no check`,
    );
  }
  const changes = diff(older, newer);
  print(json ? `${printableJson(changes, 2)}\n` : renderDiff(changes));
  if (changes.regressed.length > 0) return 1;
  // A run that judged nothing must not read as "no regression".
  return newer.exit_code === 3 && changes.newly_blocked.length > 0 ? 3 : 0;
}

export function reportCommand(files: string[], flags: OutputFlags): void {
  const reports = files.map(readReport);
  const [single] = reports;
  const isPrivate = reports.some(({ mode }) => mode === "analyze") || files.some(isPrivateFile);
  if (single && reports.length === 1) {
    checkOut(flags);
    writeOut({ out: flags.out, isPrivate }, single);
    printReport(single, flags);
    return;
  }
  if (flags.json || flags.tap) {
    throw new UsageError("--json and --tap are for one report; several make a matrix");
  }
  const matrices = (["html", "md"] as const).map((format) => ({
    format,
    file: join(flags.out, `matrix.${format}`),
  }));
  for (const { file, format } of matrices) checkReplaceable(file, format);
  for (const { file, format } of matrices) {
    writeAtomically(file, renderMatrix(reports, format), isPrivate);
    print(`Wrote ${visible(file)}\n`);
  }
}

export function printReport(report: Report, { out, json, tap }: OutputFlags): void {
  if (json || tap) {
    for (const piece of renderInPieces(report, json ? "json" : "tap")) print(piece);
  } else {
    const colour = takesStyles(process.stdout);
    print(renderTerminal(report, { colour, out, hint: sdkHint(report) }));
  }
}
