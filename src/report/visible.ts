const UNSAFE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\uFEFF\uFFFE\uFFFF]/gu;
const SHORT: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Spells out whatever could end a line, drive a terminal or break XML, so that a target's text stays one line of text. */
export function visible(text: string): string {
  return text.replace(UNSAFE, (char) => SHORT[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function visibleLines(text: string): string[] {
  return text.trim() === "" ? [] : text.trimEnd().split(/\r?\n/).map(visible);
}
