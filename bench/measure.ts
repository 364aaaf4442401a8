import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { cli } from "../test/support/paths.js";

/** A benchmark's first argument is a pattern for the names of the rows to measure. */
export const wanted = (name) => new RegExp(process.argv[2]?.replace(/^--.*/, "") ?? "").test(name);

const NOTE_PEAK =
  'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';

/** Runs the command. Returns the peak resident memory of its own process. */
export async function peakOf(words) {
  const startedAt = performance.now();
  const { stderr, exitCode } = await execa(
    process.execPath,
    ["--import", NOTE_PEAK, cli, ...words],
    { reject: false },
  );
  const seconds = (performance.now() - startedAt) / 1000;
  return { exitCode, seconds, peakMegabytes: Math.round(Number(stderr.split("\n").at(-1)) / 1024) };
}

/** The same, for a command that writes a report. */
export async function measure(words) {
  const out = mkdtempSync(join(tmpdir(), "ecp-bench-"));
  const figures = await peakOf([...words, "--out", out]);
  const report = JSON.parse(readFileSync(join(out, "report.json"), "utf8"));
  rmSync(out, { recursive: true });
  return { ...figures, report };
}
