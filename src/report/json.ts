import { withoutCiCommands, visible } from "./text.js";

/**
 * JSON that is safe to print: the extra escapes all fall inside strings, where they change no
 * value.
 */
export function printableJson(value: unknown, indent = 0): string {
  const lines = JSON.stringify(value, null, indent).split("\n");
  return lines.map((line) => withoutCiCommands(visible(line))).join("\n");
}

const PIECE_LENGTH = 65_536;

/**
 * What `printableJson` gives with an indent of 2, and a line end, in pieces: a large report is
 * never held twice.
 */
export function* jsonInPieces(value: unknown): Generator<string> {
  let piece = "";
  for (const part of partsOf(value, "\n")) {
    piece += part;
    if (piece.length < PIECE_LENGTH) continue;
    yield withoutCiCommands(piece);
    piece = "";
  }
  yield `${withoutCiCommands(piece)}\n`;
}

/** `newLine` is a line end with the indent of this value. */
function* partsOf(value: unknown, newLine: string): Generator<string> {
  if (typeof value !== "object" || value === null) {
    yield visible(JSON.stringify(value ?? null));
    return;
  }
  const isArray = Array.isArray(value);
  const members = isArray
    ? value.entries()
    : Object.entries(value).filter(([, member]) => member !== undefined);
  const innerNewLine = `${newLine}  `;
  let isEmpty = true;
  yield isArray ? "[" : "{";
  for (const [name, member] of members) {
    const comma = isEmpty ? "" : ",";
    const label = isArray ? "" : `${visible(JSON.stringify(name))}: `;
    yield comma + innerNewLine + label;
    yield* partsOf(member, innerNewLine);
    isEmpty = false;
  }
  if (!isEmpty) yield newLine;
  yield isArray ? "]" : "}";
}
