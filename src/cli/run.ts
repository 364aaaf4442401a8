import { optionNamesOf } from "../core/option-schema.js";
import type { FuzzOptions } from "../core/options.js";
import { UnsavedReport } from "../core/out.js";
import { analyze, fuzz, replay, run, type RunEvent } from "../index.js";
import type { Report } from "../report/schema.js";
import { findConfig } from "./config/find.js";
import { tellGitHub } from "./github.js";
import { interruptibly } from "./interruption.js";
import { OWN_COMMAND } from "./own-command.js";
import { IS_DEBUG } from "./print.js";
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
    debug: flags.debug ?? IS_DEBUG,
    // A printed command has all the options that it needs, and the file's others would change what
    // it does.
    command: findConfig() ? `${OWN_COMMAND} --no-config` : OWN_COMMAND,
  };
  const running = interruptibly((signal) =>
    runInMode(mode, libraryOptions(mode, { ...options, signal }), paths),
  );
  let report: Report;
  try {
    report = await running.finally(() => progress.stop());
  } catch (error) {
    if (error instanceof UnsavedReport) printReport(error.report, flags);
    throw error;
  }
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
