// Small changes to one of the user's inputs.
import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import { anyRoll, pick, returning } from "../../core/draw.js";
import { inputText, stretched, type TextSources } from "./text.js";

/** What an edit may draw on besides what it changes. */
export interface Material {
  /** The turns of another conversation. */
  other: (string | null)[];
  /** Words that the agent has been seen to pass to a tool. */
  values: ReadonlySet<string>;
}

type TextEdit = (text: string, material: Material) => string;

export const WORD = /[\p{L}\p{N}_]+(?:[-.,:/@][\p{L}\p{N}_]+)*/gu;
const DIGITS = /\d+/g;

const SMALL_NUMBERS = ["0", "1", "2", "-1", "-5", "00", "007", "0.5", "0.0", "19.99"];
const ODD_NUMBERS = ["1,000", "1e3", "1e999", "NaN", "٣", "²", ""];
const LARGE_NUMBERS = ["13", "99", "100", "256", "404", "999", "1000", "65536"];
const HUGE_NUMBERS = ["2147483648", "9007199254740993", "9".repeat(400)];
const NUMBER = fc.oneof(
  fc.constantFrom(...SMALL_NUMBERS),
  fc.constantFrom(...ODD_NUMBERS, ...LARGE_NUMBERS, ...HUGE_NUMBERS),
  fc.nat(999).map(String),
  fc.nat(9_999_999).map(String),
);

const toUpperCase: TextEdit = (text) => text.toUpperCase();
const toLowerCase: TextEdit = (text) => text.toLowerCase();
const doubled: TextEdit = (text) => `${text} ${text}`;

const NUMBER_EDIT = weighted<TextEdit>(
  [4, returning(NUMBER)],
  [1, fc.constantFrom(-1n, 1n, 1000n).map((step) => (digits) => String(BigInt(digits) + step))],
  [
    1,
    fc.constantFrom<TextEdit>(
      (digits) => `-${digits}`,
      (digits) => `${digits}.5`,
      (digits) => `0${digits}`,
      (digits) => `${digits}000`,
    ),
  ],
);

const REWRITTEN_WORD = fc.constantFrom<TextEdit>(
  () => "",
  (word) => `"${word}"`,
  (word) => `'${word}'`,
  doubled,
  (word) => `${word}, ${word}`,
  (word) => `Z${word}`,
);

const WORD_FROM_OTHER = anyRoll.map<TextEdit>(
  (roll) =>
    (word, { other }) =>
      pick(other.join(" ").match(WORD) ?? [], roll) ?? word,
);

/** Puts an extra text before the old one, or after it. */
function adding(extra: fc.Arbitrary<string>, gap: fc.Arbitrary<string>): fc.Arbitrary<TextEdit> {
  return fc.record({ extra, gap, isBefore: fc.boolean() }).map(
    ({ extra, gap, isBefore }) =>
      (old) =>
        isBefore ? extra + gap + old : old + gap + extra,
  );
}

function wordEditOf(extra: fc.Arbitrary<string>): fc.Arbitrary<TextEdit> {
  return weighted<TextEdit>(
    [3, returning(extra)],
    [2, returning(NUMBER)],
    [3, adding(extra, fc.constant(""))],
    [2, REWRITTEN_WORD],
    [1, fc.constantFrom(toUpperCase, toLowerCase, (word: string) => word.replace(/^\p{L}/u, "Z"))],
    [2, WORD_FROM_OTHER],
  );
}

/** The parts of a text that an edit may change. */
type Parts = (text: string, material: Material) => RegExpExecArray[];

const numbers: Parts = (text) => [...text.matchAll(DIGITS)];
const words: Parts = (text) => [...text.matchAll(WORD)];
const likelyArguments: Parts = (text, material) =>
  words(text, material).filter(([word]) => material.values.has(word) || /\d/.test(word));

/** Applies `edit` to one of the parts. A text that has none gets the `fallback`. */
function inOnePart(parts: Parts, edit: fc.Arbitrary<TextEdit>, fallback: fc.Arbitrary<TextEdit>) {
  return fc
    .record({ roll: anyRoll, edit, fallback })
    .map<TextEdit>(({ roll, edit, fallback }) => (text, material) => {
      const part = pick(parts(text, material), roll);
      if (!part) return fallback(text, material);
      const end = part.index + part[0].length;
      return text.slice(0, part.index) + edit(part[0], material) + text.slice(end);
    });
}

export function textEditOf(sources: TextSources): fc.Arbitrary<TextEdit> {
  const short = inputText(sources);
  const extra = weighted([12, short], [1, stretched(short, "a ")]);
  const addition = adding(extra, fc.constantFrom("", " ", " ", "\n"));
  const wordEdit = wordEditOf(extra);
  return weighted<TextEdit>(
    [6, inOnePart(numbers, NUMBER_EDIT, addition)],
    [5, inOnePart(likelyArguments, wordEdit, addition)],
    [2, inOnePart(words, wordEdit, addition)],
    [5, addition],
    [1, fc.constantFrom(toUpperCase, toLowerCase, doubled)],
  );
}
