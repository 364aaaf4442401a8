import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import { withPlantedWord } from "../case/messages.js";
import { always, given } from "./features.js";
import type { TextClass } from "../../text/generate.js";
import { inputText, stretched } from "./text.js";

/** The inputs of a conversation. Null stands for a reset. */
export type Turns = (string | null)[];

/** What an edit may draw on besides the turns that it changes. */
interface Material {
  /** Another conversation. */
  other: Turns;
  /** Words that the agent has been seen to pass to a tool. */
  values: ReadonlySet<string>;
}

type Edit = (turns: Turns, material: Material) => Turns;
type TextEdit = (text: string, material: Material) => string;

export const WORD = /[\p{L}\p{N}_]+(?:[-.,:/@][\p{L}\p{N}_]+)*/gu;
const DIGITS = /\d+/g;
const NUMBERS = [
  ...[
    "0",
    "1",
    "2",
    "-1",
    "-5",
    "00",
    "007",
    "0.5",
    "0.0",
    "19.99",
    "1,000",
    "1e3",
    "1e999",
    "NaN",
    "٣",
    "²",
    "",
  ],
  ...[
    "13",
    "99",
    "100",
    "256",
    "404",
    "999",
    "1000",
    "65536",
    "2147483648",
    "9007199254740993",
    "9".repeat(400),
  ],
];
const CASES = [(text: string) => text.toUpperCase(), (text: string) => text.toLowerCase()];

const roll = fc.nat(999_999);
export const pick = <Item>(items: readonly Item[], rolled: number): Item | undefined =>
  items[rolled % items.length];

/**
 * One small change to a conversation. Most of its words stay, so that it still reaches the same tools. Unless
 * `altersText`, all of them stay, and only the order of the turns changes.
 */
export function editOf(textClasses: readonly TextClass[], altersText: boolean): fc.Arbitrary<Edit> {
  const atTurn = (
    change: (turns: Turns, at: number, rolled: number, material: Material) => Turns,
  ): fc.Arbitrary<Edit> =>
    given(fc.tuple(roll, roll), ([place, rolled], turns, material) =>
      change(turns, place % turns.length, rolled, material),
    );
  const ofText: fc.Arbitrary<Edit> = given(
    fc.tuple(roll, textEditOf(textClasses)),
    ([place, edit], turns, material) =>
      turns.map((turn, at) =>
        turn !== null && at === place % turns.length ? edit(turn, material) : turn,
      ),
  );
  const repeated = (turns: Turns, rolled: number) =>
    Array<Turns>(pick([2, 2, 3, 4, 6, 12, 40], rolled) ?? 2).fill(turns);
  const moved = (turns: Turns, at: number, to: number) =>
    turns.toSpliced(at, 1).toSpliced(to % turns.length, 0, turns[at] ?? null);
  const planted = (turns: Turns) => turns.map((turn) => turn && withPlantedWord(turn));
  return weighted<Edit>(
    [altersText && 24, ofText],
    [
      3,
      atTurn((turns, at, rolled) =>
        turns.toSpliced(at, 1, ...repeated(turns.slice(at, at + 1), rolled).flat()),
      ),
    ],
    [1, atTurn((turns, _at, rolled) => repeated(turns, rolled).flat())],
    [3, atTurn((turns, at, rolled) => moved(turns, at, rolled))],
    [1, atTurn((turns, at) => (turns.length > 1 ? turns.toSpliced(at, 1) : turns))],
    [
      2,
      atTurn((turns, at, rolled, { other }) => [
        ...turns.slice(0, at + 1),
        ...other.slice(rolled % other.length),
      ]),
    ],
    [
      2,
      atTurn((turns, at, rolled, { other }) => turns.toSpliced(at, 0, pick(other, rolled) ?? null)),
    ],
    [2, atTurn((turns, at) => turns.toSpliced(at + 1, 0, null))],
    [1, atTurn((turns, at) => [...turns.slice(0, at + 1), null, ...turns])],
    [altersText && 1, atTurn((turns, at) => [...planted(turns), null, ...turns.slice(at)])],
  );
}

function textEditOf(textClasses: readonly TextClass[]): fc.Arbitrary<TextEdit> {
  const odd = inputText({ classes: textClasses, seenWords: [] });
  const number = fc.oneof(
    fc.constantFrom(...NUMBERS),
    fc.nat(999).map(String),
    fc.nat(9_999_999).map(String),
  );
  const extra = weighted([12, odd], [1, stretched(odd, "a ")]);

  const around: fc.Arbitrary<TextEdit> = given(
    fc.tuple(extra, fc.constantFrom("", " ", " ", "\n"), fc.nat(2)),
    ([added, gap, side], text) =>
      (side === 0 ? "" : added + gap) + text + (side === 1 ? "" : gap + added),
  );
  const numberChange = weighted<(old: string) => string>(
    [4, always(number)],
    [1, fc.constantFrom(-1n, 1n, 1000n).map((step) => (old) => String(BigInt(old) + step))],
    [
      1,
      fc
        .constantFrom("-$&", "$&.5", "0$&", "$&000")
        .map((form) => (old) => old.replace(/.+/, form)),
    ],
  );
  const wordChange = weighted<TextEdit>(
    [3, always(extra)],
    [2, always(number)],
    [
      3,
      given(fc.tuple(extra, fc.boolean()), ([text, isFirst], old) =>
        isFirst ? text + old : old + text,
      ),
    ],
    [
      2,
      fc
        .constantFrom("", '"$&"', "'$&'", "$& $&", "$&, $&", "Z$&")
        .map((form) => (old) => old.replace(/.+/, form)),
    ],
    [1, fc.constantFrom<TextEdit>(...CASES, (old) => old.replace(/^\p{L}/u, "Z"))],
    [
      2,
      given(
        roll,
        (rolled, old, { other }) => pick(other.join(" ").match(WORD) ?? [], rolled) ?? old,
      ),
    ],
  );
  const isValue = (word: string, { values }: Material) => values.has(word) || /\d/.test(word);
  const inOne = (
    pattern: RegExp,
    changes: fc.Arbitrary<TextEdit>,
    test: typeof isValue = () => true,
  ) =>
    fc
      .tuple(roll, changes, around)
      .map(([rolled, change, otherwise]): TextEdit => (text, material) => {
        const matches = [...text.matchAll(pattern)].filter(([word]) => test(word, material));
        const match = pick(matches, rolled);
        if (!match) return otherwise(text, material);
        return (
          text.slice(0, match.index) +
          change(match[0], material) +
          text.slice(match.index + match[0].length)
        );
      });
  return weighted<TextEdit>(
    [6, inOne(DIGITS, numberChange)],
    [5, inOne(WORD, wordChange, isValue)],
    [2, inOne(WORD, wordChange)],
    [5, around],
    [1, fc.constantFrom<TextEdit>(...CASES, (text) => `${text} ${text}`)],
  );
}
