import { unicodeEscape } from "../protocol/json.js";

const UNSAFE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\uFEFF\uFFFE\uFFFF]/gu;
const SHORT: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/**
 * Spells out whatever could end a line, drive a terminal or break XML, so that a target's text
 * stays one line of text.
 */
export function visible(text: string): string {
  return text.replace(UNSAFE, (char) => SHORT[char] ?? unicodeEscape(char));
}

export function visibleLines(text: string): string[] {
  return text.trim() === "" ? [] : text.trimEnd().split(/\r?\n/).map(visible);
}

/**
 * Keeps a CI runner from obeying a line of its log. GitHub Actions obeys `::` at the start of a
 * line and `##[` anywhere in it; Azure Pipelines obeys `##vso[` anywhere. Inside a JSON string the
 * escapes leave the value as it was.
 */
export function withoutCiCommands(line: string): string {
  return line.replace(/^(\s*)::/, "$1\\u003a:").replace(/##(vso)?\[/gi, "#\\u0023$1[");
}

export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  // The cut must not leave half of a surrogate pair.
  return `${text.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** A number with its noun. */
export function counted(n: number, one: string, many = `${one}s`): string {
  return `${n} ${n === 1 ? one : many}`;
}
