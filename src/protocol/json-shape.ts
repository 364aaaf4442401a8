export interface JsonShape {
  depth: number;
  containers: number;
  /** The whitespace between tokens: `spaces` is one after a comma or colon, as Python writes it. */
  spacing: "none" | "spaces" | "unusual";
}

const [QUOTE, BACKSLASH, SPACE, COMMA, COLON] = ['"', "\\", " ", ",", ":"].map((char) => char.charCodeAt(0));
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = ["[", "]", "{", "}"].map((char) => char.charCodeAt(0));

/** Measures JSON text without building its value, so it is safe on any text. */
export function shapeOf(text: string): JsonShape {
  const shape: JsonShape = { depth: 0, containers: 0, spacing: "none" };
  let [depth, inString] = [0, false];
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (inString) {
      if (char === BACKSLASH) at++;
      else if (char === QUOTE) inString = false;
    } else if (char === QUOTE) {
      inString = true;
    } else if (char === OPEN_ARRAY || char === OPEN_OBJECT) {
      shape.containers++;
      shape.depth = Math.max(shape.depth, ++depth);
    } else if (char === CLOSE_ARRAY || char === CLOSE_OBJECT) {
      depth--;
    } else if (char <= 0x20 && shape.spacing !== "unusual") {
      const before = text.charCodeAt(at - 1);
      shape.spacing = char === SPACE && (before === COMMA || before === COLON) ? "spaces" : "unusual";
    }
  }
  return shape;
}
