import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  SPACE,
} from "./json-signs.js";

export interface JsonShape {
  depth: number;
  containers: number;
  /** The whitespace between tokens: `spaces` is one after a comma or colon, as Python writes it. */
  spacing: "none" | "spaces" | "unusual";
}

/** Measures JSON text without building its value, so it is safe on any text. */
export function shapeOf(text: string): JsonShape {
  const shape: JsonShape = { depth: 0, containers: 0, spacing: "none" };
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) {
      at = endOfString(text, at);
    } else if (char === OPEN_ARRAY || char === OPEN_OBJECT) {
      shape.containers++;
      depth++;
      shape.depth = Math.max(shape.depth, depth);
    } else if (char === CLOSE_ARRAY || char === CLOSE_OBJECT) {
      depth--;
    } else if (char <= SPACE && shape.spacing !== "unusual") {
      const before = text.charCodeAt(at - 1);
      const followsSeparator = before === COMMA || before === COLON;
      shape.spacing = char === SPACE && followsSeparator ? "spaces" : "unusual";
    }
  }
  return shape;
}

/** The place of the quote that closes the one at `start`, or the end of the text. */
export function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
