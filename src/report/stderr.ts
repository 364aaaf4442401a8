import { visibleLines } from "./text.js";

const MAX_LINES = 6;
const MAX_CHARACTERS = 20_000;
const TROUBLE = /error|exception|traceback|panic|fatal/i;
const INDENTED = /^(\s|\\t)/;

/**
 * The last words of a target that died or fell silent, less its start-up banner if an error follows
 * that.
 */
export function lastWords(stderr: string): string[] {
  const lines = linesOf(stderr);
  // Where a stack trace follows its error, the deeper frames would push the error out of view.
  const kept = lines.filter(
    (line, index) => !(isStackFrame(line) && isStackFrame(lines[index - 1])),
  );
  const start = kept.findIndex((line) => TROUBLE.test(line));
  return kept.slice(Math.max(start, 0)).slice(-MAX_LINES);
}

/**
 * Of a target that went on serving, only the first and the last line about an error: the rest is
 * its usual log.
 */
export function errorLines(stderr: string): string[] {
  const lines = linesOf(stderr).filter((line) => TROUBLE.test(line) && !INDENTED.test(line));
  return lines.filter((_, index) => index === 0 || index === lines.length - 1);
}

function isStackFrame(line = ""): boolean {
  return /^(\s|\\t)+at /.test(line);
}

/** Leaves out the lines that are blank, or that only point at the line above with `^` and `~`. */
function linesOf(stderr: string): string[] {
  return visibleLines(stderr.slice(-MAX_CHARACTERS)).filter((line) => /[^\s^~]/.test(line));
}
