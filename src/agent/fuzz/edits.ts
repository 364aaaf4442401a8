import fc from "fast-check";
import { withPlantedWord } from "../case/planted-word.js";
import { weighted } from "./features.js";
import { length, shortText, type TextClass } from "./text.js";

/** The inputs of a conversation. Null stands for a reset. */
export type Turns = (string | null)[];

/** What an edit may draw on besides the turns that it changes. */
export interface Material {
  /** Another conversation. */
  other: Turns;
  /** Words that the agent has been seen to pass to a tool. */
  values: ReadonlySet<string>;
}

export type Edit = (turns: Turns, material: Material) => Turns;
type TextEdit = (text: string, material: Material) => string;

export const WORD = /[\p{L}\p{N}_]+(?:[-.,:/@][\p{L}\p{N}_]+)*/gu;
const DIGITS = /\d+/g;
const NUMBERS = [
  ...["0", "1", "2", "-1", "-5", "00", "007", "0.5", "0.0", "19.99", "1,000", "1e3", "1e999", "NaN", "٣", "²", ""],
  ...["13", "99", "100", "256", "404", "999", "1000", "65536", "2147483648", "9007199254740993", "9".repeat(400)],
];
const LONGEST_PADDING = 5000;

const roll = fc.nat(999_999);
export const pick = <Item>(items: readonly Item[], rolled: number): Item | undefined => items[rolled % items.length];

/**
 * One small change to a conversation. Most of its words stay, so that it still reaches the same tools. Unless
 * `altersText`, all of them stay, and only the order of the turns changes.
 */
export function editOf(textClasses: readonly TextClass[], altersText: boolean): fc.Arbitrary<Edit> {
  const atTurn = (change: (turns: Turns, at: number, material: Material, rolled: number) => Turns) =>
    fc.tuple(roll, roll).map(
      ([place, rolled]): Edit =>
        (turns, material) =>
          change(turns, place % turns.length, material, rolled),
    );
  const ofText = fc.tuple(roll, textEditOf(textClasses)).map(
    ([place, edit]): Edit =>
      (turns, material) =>
        turns.map((turn, at) => (turn !== null && at === place % turns.length ? edit(turn, material) : turn)),
  );
  const repeated = (turns: Turns, rolled: number) =>
    Array<Turns>(pick([2, 2, 3, 4, 6, 12, 40], rolled) ?? 2).fill(turns);
  const moved = (turns: Turns, at: number, to: number) =>
    turns.toSpliced(at, 1).toSpliced(to % turns.length, 0, turns[at] ?? null);
  return weighted<Edit>(
    [altersText && 24, ofText],
    [3, atTurn((turns, at, _, rolled) => turns.toSpliced(at, 1, ...repeated(turns.slice(at, at + 1), rolled).flat()))],
    [1, atTurn((turns, _at, _, rolled) => repeated(turns, rolled).flat())],
    [3, atTurn((turns, at, _, rolled) => moved(turns, at, rolled))],
    [1, atTurn((turns, at) => (turns.length > 1 ? turns.toSpliced(at, 1) : turns))],
    [2, atTurn((turns, at, { other }, rolled) => [...turns.slice(0, at + 1), ...other.slice(rolled % other.length)])],
    [2, atTurn((turns, at, { other }, rolled) => turns.toSpliced(at, 0, pick(other, rolled) ?? null))],
    [2, atTurn((turns, at) => turns.toSpliced(at + 1, 0, null))],
    [1, atTurn((turns, at) => [...turns.slice(0, at + 1), null, ...turns])],
    [
      altersText && 1,
      atTurn((turns, at) => [...turns.map((turn) => turn && withPlantedWord(turn)), null, ...turns.slice(at)]),
    ],
  );
}

function textEditOf(textClasses: readonly TextClass[]): fc.Arbitrary<TextEdit> {
  const odd = shortText(textClasses);
  const number = fc.oneof(fc.constantFrom(...NUMBERS), fc.nat(999).map(String), fc.nat(9_999_999).map(String));
  const padding = fc.tuple(odd, length).map(([unit, size]) => "".padEnd(Math.min(size, LONGEST_PADDING), unit || "a "));
  const extra = weighted([12, odd], [1, padding.map((text) => text.toWellFormed())]);

  const around = fc.tuple(extra, fc.constantFrom("", " ", " ", "\n"), fc.nat(2)).map(
    ([added, gap, side]): TextEdit =>
      (text) =>
        (side === 0 ? "" : added + gap) + text + (side === 1 ? "" : gap + added),
  );
  const numberChange = weighted<(old: string) => string>(
    [4, number.map((digits) => () => digits)],
    [1, fc.constantFrom(-1n, 1n, 1000n).map((step) => (old) => String(BigInt(old) + step))],
    [1, fc.constantFrom("-$&", "$&.5", "0$&", "$&000").map((form) => (old) => old.replace(/.+/, form))],
  );
  const wordChange = weighted<TextEdit>(
    [3, extra.map((text) => () => text)],
    [2, number.map((digits) => () => digits)],
    [
      3,
      fc.tuple(extra, fc.boolean()).map(
        ([text, isFirst]) =>
          (old) =>
            isFirst ? text + old : old + text,
      ),
    ],
    [2, fc.constantFrom("", '"$&"', "'$&'", "$& $&", "$&, $&", "Z$&").map((form) => (old) => old.replace(/.+/, form))],
    [1, fc.constantFrom<TextEdit>(...CASES, (old) => old.replace(/^\p{L}/u, "Z"))],
    [
      2,
      roll.map(
        (rolled) =>
          (old, { other }) =>
            pick(other.join(" ").match(WORD) ?? [], rolled) ?? old,
      ),
    ],
  );
  const isValue = (word: string, { values }: Material) => values.has(word) || /\d/.test(word);
  const inOne = (pattern: RegExp, changes: fc.Arbitrary<TextEdit>, test: typeof isValue = () => true) =>
    fc.tuple(roll, changes, around).map(([rolled, change, otherwise]): TextEdit => (text, material) => {
      const matches = [...text.matchAll(pattern)].filter(([word]) => test(word, material));
      const match = pick(matches, rolled);
      if (!match) return otherwise(text, material);
      return text.slice(0, match.index) + change(match[0], material) + text.slice(match.index + match[0].length);
    });
  return weighted<TextEdit>(
    [6, inOne(DIGITS, numberChange)],
    [5, inOne(WORD, wordChange, isValue)],
    [2, inOne(WORD, wordChange)],
    [5, around],
    [1, fc.constantFrom<TextEdit>(...CASES, (text) => `${text} ${text}`)],
  );
}

const CASES = [(text: string) => text.toUpperCase(), (text: string) => text.toLowerCase()];
