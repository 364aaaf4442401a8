import { runProblems } from "./effect.js";
import { explainProblem, plainText } from "./explain.js";
import { problemsOf, titleOf } from "./problems.js";
import type { Report } from "./schema.js";
import { clip, inert, visible, visibleLines } from "./text.js";

/** The runner cuts a message at 4,096 characters. */
const MAX_MESSAGE = 4000;

/** Workflow commands for GitHub Actions, one a line. Errors come first, since it shows only ten of each level. */
export function renderAnnotations(report: Report): string {
  const text = (message: string) => visibleLines(message).map(inert).join("\n");
  const notes = [...report.warnings, ...(report.held_back ?? [])];
  return [
    ...runProblems(report).map(({ id, message }) => command("error", id, text(message))),
    ...problemsOf(report).map((problem) =>
      command(
        problem.isWarning ? "warning" : "error",
        titleOf(problem),
        plainText(explainProblem(problem)),
      ),
    ),
    ...notes.map((note) => command("notice", "note", text(note))),
  ].join("");
}

function command(level: "error" | "warning" | "notice", id: string, message: string): string {
  const title = inert(visible(`ECP ${id}`)).replace(/[%:,]/g, encodeURIComponent);
  return `::${level} title=${title}::${clip(message, MAX_MESSAGE).replace(/[%\n]/g, encodeURIComponent)}\n`;
}
