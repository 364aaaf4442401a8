import { appendFileSync } from "node:fs";
import { optionNamesOf } from "../core/option-schema.js";
import type { FuzzOptions } from "../core/options.js";
import { UnsavedReport } from "../core/out.js";
import { analyze, fuzz, replay, run, type RunEvent } from "../index.js";
import { renderAnnotations } from "../report/github.js";
import { render } from "../report/render.js";
import type { Report } from "../report/schema.js";
import { messageOf } from "../system/errors.js";
import { interruptibly } from "./interruption.js";
import { OWN_COMMAND } from "./own-command.js";
import { IS_DEBUG, printError } from "./print.js";
import { Progress } from "./progress.js";
import { printReport } from "./reports.js";
import { type RunFlags, toOptions } from "./run-flags.js";

export async function runCommand(
  mode: Report["mode"],
  flags: RunFlags,
  paths: string[],
): Promise<number> {
  const progress = new Progress();
  const options = {
    ...toOptions(flags),
    onEvent: (event: RunEvent) => progress.update(event),
    debug: IS_DEBUG,
    command: OWN_COMMAND,
  };
  const running = interruptibly((signal) =>
    runInMode(mode, libraryOptions(mode, { ...options, signal }), paths),
  );
  const report = await running
    .finally(() => progress.stop())
    .catch((error: unknown) => {
      if (error instanceof UnsavedReport) printReport(error.report, flags);
      throw error;
    });
  printReport(report, flags);
  if (process.env.GITHUB_ACTIONS === "true") tellGitHub(report, flags);
  return report.exit_code;
}

function runInMode(mode: Report["mode"], options: FuzzOptions, paths: string[]): Promise<Report> {
  switch (mode) {
    case "suite":
      return run(options);
    case "fuzz":
      return fuzz(options);
    case "replay":
      return replay(paths, options);
    case "analyze":
      return analyze(paths[0] ?? "", options);
  }
}

/** The library refuses what is only the command's business, such as --json. */
function libraryOptions(mode: Report["mode"], all: FuzzOptions): FuzzOptions {
  const names = optionNamesOf(mode);
  return Object.fromEntries(Object.entries(all).filter(([name]) => names.includes(name)));
}

function tellGitHub(report: Report, { json, tap }: RunFlags): void {
  // The runner reads commands from both streams, and stdout may be promised to a parser.
  (json || tap ? process.stderr : process.stdout).write(renderAnnotations(report));
  const summary = process.env.GITHUB_STEP_SUMMARY;
  try {
    if (summary) appendFileSync(summary, render(report, "md"));
  } catch (error) {
    printError(`cannot write the job summary: ${messageOf(error)}`);
  }
}
