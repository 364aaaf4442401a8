import fc from "fast-check";

const inRange = (min: number, max: number) =>
  fc.integer({ min, max }).map((code) => String.fromCodePoint(code));
const oneOf = (texts: string) => fc.constantFrom(...texts.split("|"));

/** Pieces of text, by the kind of code that they trouble. None is a lone surrogate. */
export const TEXT_CLASSES = {
  punctuation: fc.constantFrom(..."!#$%&'()*+,-./:;<=>?@[]^_`{|}~".split("")),
  json: oneOf(String.raw`"|\|\\|\"|{|}|[|]|"}|","|"id":7|"method":"x"|\u0041|\n|null|//|/*`),
  formats: oneOf(
    "%|%s|%d|%n|%%|%2|%zz|%41|{}|{0}|{name}|{{|}}|${x}|$&|$1|$$|<b>|&amp;|]]>|--|'|data:|Content-Length: 2",
  ),
  numbers: oneOf("0|-1|007|1.5|1e5|NaN|Infinity|true|None|undefined|0x1F|__proto__|constructor"),
  spaces: oneOf(" |  |\t|\n|\n\n|\r|\r\n|\u00a0|\u3000|\u2003"),
  controls: fc.oneof(inRange(0, 0x1f), oneOf("\0|\u001b[31m|\u001a|\u007f"), inRange(0x80, 0x9f)),
  lineBreaks: oneOf("\u2028|\u2029|\u0085|\v|\f|\u001c|\u001e"),
  latin: fc.oneof(inRange(0xa1, 0xff), inRange(0x100, 0x7ff), oneOf("é|ß|İ|ı|ÿ|ǅ")),
  wide: fc.oneof(inRange(0x4e00, 0x9fff), inRange(0x800, 0xd7ff), oneOf("€|—|…|“|ﬁ|한|Ａ")),
  marks: fc.oneof(
    inRange(0x300, 0x36f).map((mark) => `e${mark}`),
    oneOf("\u200b|\u200d|\u200f|\u202e|\ufe0f|\u00ad|\u0301"),
  ),
  astral: fc.oneof(inRange(0x1f300, 0x1faff), inRange(0x10000, 0x10ffff), oneOf("👩‍👩‍👧|🇯🇵|𝒳")),
  specials: oneOf("\ufeff|\ufffd|\ufffe|\uffff|\ue000|\ud7ff"),
};

export type TextClass = keyof typeof TEXT_CLASSES;

/** None is an order or an id, on which an agent with real tools could act. */
const word = oneOf("a|hello|river|Qz10|x y|Purple|the");

export function shortText(classes: readonly TextClass[]): fc.Arbitrary<string> {
  const piece = fc.oneof(word, ...classes.map((name) => TEXT_CLASSES[name]));
  return fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(""));
}

const nearBoundary = fc
  .tuple(
    fc.constantFrom(64, 128, 256, 512, 1000, 1024, 2048, 4096, 4096, 8192, 10_000, 16_384, 32_760),
    fc.oneof(fc.integer({ min: -1, max: 1 }), fc.integer({ min: -7, max: 7 })),
  )
  .map(([size, offset]) => size + offset);

/** A length in bytes up to 32 KiB: near a usual buffer size, or spread evenly over the orders of magnitude. */
export const length = fc.oneof(
  nearBoundary,
  fc
    .noBias(fc.integer({ min: 500, max: 1499 }))
    .map((exponent) => Math.round(2 ** (exponent / 100))),
);

/** A text, repeated until it is long. `filler` stands in for an empty one. */
export function stretched(text: fc.Arbitrary<string>, filler: string): fc.Arbitrary<string> {
  return fc
    .tuple(text, length)
    .map(([unit, size]) => "".padEnd(Math.min(size, 5000), unit || filler).toWellFormed());
}
