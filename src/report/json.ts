import { inert, visible } from "./text.js";

/** JSON that is safe to print: the extra escapes all fall inside strings, where they change no value. */
export function printableJson(value: unknown, indent = 0): string {
  const lines = JSON.stringify(value, null, indent).split("\n");
  return lines.map((line) => inert(visible(line))).join("\n");
}

const PIECE_LENGTH = 65_536;

/** What `printableJson` gives with an indent of 2, and a line end, in pieces: a large report is never held twice. */
export function* jsonInPieces(value: unknown): Generator<string> {
  let piece = "";
  for (const part of partsOf(value, "\n")) {
    piece += part;
    if (piece.length < PIECE_LENGTH) continue;
    yield inert(piece);
    piece = "";
  }
  yield `${inert(piece)}\n`;
}

function* partsOf(value: unknown, newLine: string): Generator<string> {
  if (typeof value !== "object" || value === null) {
    yield visible(JSON.stringify(value ?? null));
    return;
  }
  const isArray = Array.isArray(value);
  const members = isArray
    ? value.entries()
    : Object.entries(value).filter(([, member]) => member !== undefined);
  const inner = `${newLine}  `;
  let separator = "";
  yield isArray ? "[" : "{";
  for (const [name, member] of members) {
    yield separator + inner + (isArray ? "" : `${visible(JSON.stringify(name))}: `);
    yield* partsOf(member, inner);
    separator = ",";
  }
  yield (separator === "" ? "" : newLine) + (isArray ? "]" : "}");
}
