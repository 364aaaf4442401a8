import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import { tableText, type TextClass, textFrom } from "../../text/generate.js";

/** What a round of generated cases makes its texts of. */
export interface TextSources {
  classes: readonly TextClass[];
  /** Words that the agent is known to use. Empty unless it is stubbed. */
  seenWords: readonly string[];
}

/** None is an order or an id, on which an agent with real tools could act. */
const harmlessWord = fc.constantFrom("a", "hello", "river", "Qz10", "x y", "Purple", "the");

export function shortText({ classes, seenWords }: TextSources): fc.Arbitrary<string> {
  return textFrom(wordOf(seenWords), classes, 0);
}

/** A step's input, or a part of one: a short text, text of the table, or the agent's own words. */
export function inputText(sources: TextSources): fc.Arbitrary<string> {
  const { seenWords } = sources;
  const phrase = fc
    .array(wordOf(seenWords), { minLength: 1, maxLength: 3 })
    .map((words) => words.join(" "));
  return weighted([4, shortText(sources)], [2, tableText], [seenWords.length > 0 && 2, phrase]);
}

function wordOf(seenWords: readonly string[]): fc.Arbitrary<string> {
  if (seenWords.length === 0) return harmlessWord;
  return weighted([1, harmlessWord], [3, fc.constantFrom(...seenWords)]);
}

const nearBoundary = fc
  .tuple(
    fc.constantFrom(64, 128, 256, 512, 1000, 1024, 2048, 4096, 4096, 8192, 10_000, 16_384, 32_760),
    fc.oneof(fc.integer({ min: -1, max: 1 }), fc.integer({ min: -7, max: 7 })),
  )
  .map(([size, offset]) => size + offset);

/**
 * A length in bytes up to 32 KiB: near a usual buffer size, or spread evenly over the orders of
 * magnitude.
 */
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
