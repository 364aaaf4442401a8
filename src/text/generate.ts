// The text that both fuzzers send: pieces of the table, and characters by class.
import fc from "fast-check";
import { TEXT_KINDS } from "./kinds.js";
import { joined, KINDS } from "./pieces.js";

const inRange = (min: number, max: number) =>
  fc.integer({ min, max }).map((code) => String.fromCodePoint(code));
const oneOf = (...texts: string[]) => fc.constantFrom(...texts);

const TABLE_PIECES = fc.oneof(...KINDS.map(({ pieces }) => oneOf(...pieces)));

/** What a generated text may be made of. None gives a lone surrogate. */
export const TEXT_CLASSES = {
  everydayPieces: fc.oneof(
    ...KINDS.filter(({ isUnusual }) => !isUnusual).map(({ pieces }) => oneOf(...pieces)),
  ),
  punctuation: oneOf(..."!#$%&'()*+,-./:;<=>?@[]^_`{|}~".split("")),
  json: oneOf('"', "\\", "\\\\", '\\"', "{", "}", "[", "]", '"}', '","', '"id":7', "\\u0041"),
  spaces: oneOf(" ", "  ", "\t", "\n", "\n\n", "\r", "\r\n", "\u00a0", "\u3000", "\u2003"),
  lineBreaks: oneOf(...TEXT_KINDS["line separators"].pieces, "\v", "\u001e"),
  controls: fc.oneof(
    oneOf(...TEXT_KINDS["control characters"].pieces),
    inRange(0, 0x1f),
    inRange(0x7f, 0x9f),
  ),
  latin: fc.oneof(inRange(0xa1, 0xff), inRange(0x100, 0x7ff), oneOf("é", "ß", "İ", "ı", "ÿ", "ǅ")),
  wide: fc.oneof(inRange(0x4e00, 0x9fff), inRange(0x800, 0xd7ff), oneOf("€", "“", "한", "Ａ")),
  marks: fc.oneof(
    inRange(0x300, 0x36f).map((mark) => `e${mark}`),
    oneOf("\u200b", "\u200d", "\u200f", "\u202e", "\ufe0f", "\u00ad", "\u0301"),
  ),
  astral: fc.oneof(inRange(0x1f300, 0x1faff), inRange(0x10000, 0x10ffff), oneOf("👩‍👩‍👧", "🇯🇵", "𝒳")),
  specials: oneOf("\ufeff", "\ufffd", "\ufffe", "\uffff", "\ue000", "\ud7ff"),
};

export type TextClass = keyof typeof TEXT_CLASSES;
export const TEXT_CLASS_NAMES = Object.keys(TEXT_CLASSES) as TextClass[];

/** One piece of the table as the whole text, or a few in a row. */
export const tableText: fc.Arbitrary<string> = fc.oneof(
  TABLE_PIECES,
  fc.array(TABLE_PIECES, { minLength: 2, maxLength: 12, size: "max" }).map(joined),
);

/** Up to six words and bits of these classes, with nothing between them. */
export function textFrom(
  word: fc.Arbitrary<string>,
  classes: readonly TextClass[],
  minLength: number,
): fc.Arbitrary<string> {
  const part = fc.oneof(word, ...classes.map((name) => TEXT_CLASSES[name]));
  return fc.array(part, { minLength, maxLength: 6 }).map((parts) => parts.join(""));
}
