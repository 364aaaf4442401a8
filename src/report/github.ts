import { runProblems } from "./effect.js";
import { explainProblem, plainText } from "./explain.js";
import { type Problem, problemsOf, titleOf } from "./problems.js";
import type { Report } from "./schema.js";
import { clip, withoutCiCommands, visible, visibleLines } from "./text.js";

/** The runner cuts a message at 4,096 characters. */
const MAX_MESSAGE = 4000;

/**
 * Workflow commands for GitHub Actions, one a line. Errors come first, since it shows only ten of
 * each level.
 */
export function renderAnnotations(report: Report): string {
  const notes = [...report.warnings, ...(report.held_back ?? [])];
  return [
    ...runProblems(report).map(({ id, message }) => command("error", id, asText(message))),
    ...problemsOf(report).map(problemCommand),
    ...notes.map((note) => command("notice", "note", asText(note))),
  ].join("");
}

function problemCommand(problem: Problem): string {
  const level = problem.isWarning ? "warning" : "error";
  return command(level, titleOf(problem), plainText(explainProblem(problem)));
}

function asText(message: string): string {
  return visibleLines(message).map(withoutCiCommands).join("\n");
}

function command(level: "error" | "warning" | "notice", id: string, message: string): string {
  const title = withoutCiCommands(visible(`ECP ${id}`)).replace(/[%:,]/g, encodeURIComponent);
  const body = clip(message, MAX_MESSAGE).replace(/[%\n]/g, encodeURIComponent);
  return `::${level} title=${title}::${body}\n`;
}
