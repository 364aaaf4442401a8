import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { renderAnnotations } from "../report/github.js";
import { render } from "../report/render.js";
import type { Report } from "../report/schema.js";
import { messageOf } from "../system/errors.js";
import { printError } from "./print.js";
import type { OutputFlags } from "./run-flags.js";

/** Gives GitHub Actions the annotations, the job summary and the step's outputs. */
export function tellGitHub(report: Report, { json, tap, out }: OutputFlags): void {
  // The runner reads commands from both streams, and stdout may be promised to a parser.
  const stream = json || tap ? process.stderr : process.stdout;
  stream.write(renderAnnotations(report));
  append(process.env.GITHUB_STEP_SUMMARY, "the job summary", render(report, "md"));

  const grade = report.incomplete === null ? report.grade : null;
  const outputs = `grade=${grade ?? ""}\nreport=${resolve(out, "report.json")}\n`;
  append(process.env.GITHUB_OUTPUT, "the step's outputs", outputs);
}

function append(file: string | undefined, what: string, text: string): void {
  try {
    if (file) appendFileSync(file, text);
  } catch (error) {
    printError(`cannot write ${what}: ${messageOf(error)}`);
  }
}
