import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { cli } from "../test/support/paths.js";

/** A benchmark's first argument is a pattern for the names of the rows to measure. */
export const wanted = (name) => new RegExp(process.argv[2] ?? "").test(name);

const NOTE_PEAK = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';

/** Runs the command. Returns its report, and the peak resident memory of its own process. */
export async function measure(words) {
  const out = mkdtempSync(join(tmpdir(), "ecp-bench-"));
  const { stderr } = await execa(process.execPath, ["--import", NOTE_PEAK, cli, ...words, "--out", out], {
    reject: false,
  });
  const report = JSON.parse(readFileSync(join(out, "report.json"), "utf8"));
  rmSync(out, { recursive: true });
  return { report, peakMegabytes: Math.round(Number(stderr.split("\n").at(-1)) / 1024) };
}
