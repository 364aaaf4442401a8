import fc from "fast-check";

/** Pieces of text by the kind of code that they trouble. */
const PIECES = {
  templates: [
    "%",
    "%s",
    "%d",
    "%(a)s",
    "%zz",
    "$",
    "$$",
    "$&",
    "$1",
    "$'",
    "${a}",
    "{",
    "}",
    "{0}",
    "{{a}}",
    "`",
  ],
  escapes: [
    "\\",
    "\\\\",
    "\\n",
    "\\u",
    '"',
    "'",
    '\\"',
    "/",
    "<b>",
    "&amp;",
    "[/b]",
    "(",
    ")",
    "[",
    "]",
    "*",
    "|",
  ],
  lines: [
    "\n",
    "\r",
    "\r\n",
    "\n\n",
    "\t",
    " ",
    "\v",
    "\f",
    "\u001c",
    "\u0085",
    "\u2028",
    "\u2029",
  ],
  controls: [
    "\u0000",
    "\u0001",
    "\u0008",
    "\u001b[0m",
    "\u007f",
    "\u009b",
    "\ufeff",
    "\ufffd",
    "\uffff",
    "\u202e",
  ],
  scripts: ["é", "ß", "İ", "e\u0301", "Ω", "я", "日本", "한", "ع", "\u00a0", "ﬁ", "😀", "👩‍💻", "𝒳"],
  lookalikes: [
    "null",
    "true",
    "no",
    "~",
    "1e3",
    "0x1F",
    "NaN",
    "#",
    ": ",
    "- ",
    "---",
    "data: ",
    "error",
    "timeout",
  ],
};

export type TextKind = keyof typeof PIECES | "anything";
export const TEXT_KINDS = [...Object.keys(PIECES), "anything"] as TextKind[];

export const word = fc.constantFrom(
  "order",
  "Order",
  "refund",
  "A100",
  "42",
  "is",
  "yes",
  "the answer",
  "x",
);

/** Never empty. */
export function textOf(kinds: TextKind[]): fc.Arbitrary<string> {
  const pieces = kinds.map((kind) =>
    kind === "anything"
      ? fc.string({ unit: "binary", minLength: 1, maxLength: 3 })
      : fc.constantFrom(...PIECES[kind]),
  );
  return fc
    .array(fc.oneof(word, ...pieces), { minLength: 1, maxLength: 6 })
    .map((parts) => parts.join(""));
}

const BUFFER_SIZES = [
  100, 128, 256, 512, 1000, 1024, 2048, 4096, 8192, 10_000, 16_384, 32_768, 65_536,
];

const offset = fc.oneof(fc.integer({ min: -8, max: 8 }), fc.integer({ min: -99, max: 40 }));

/** Near a size at which buffers end; or anywhere, evenly by order of magnitude. */
export const length = fc.noBias(
  fc.oneof(
    {
      weight: 2,
      arbitrary: fc
        .tuple(fc.constantFrom(...BUFFER_SIZES), offset)
        .map(([size, off]) => size + off),
    },
    fc.integer({ min: 400, max: 1600 }).map((exponent) => Math.round(2 ** (exponent / 100))),
  ),
);
