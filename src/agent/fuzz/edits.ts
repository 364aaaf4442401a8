// Small changes to one of the user's conversations.
import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import { withPlantedWord } from "../case/planted-words.js";
import { anyRoll, pick } from "../../core/draw.js";
import type { TextSources } from "./text.js";
import { type Material, textEditOf } from "./text-edits.js";

/** The inputs of a conversation. Null stands for a reset. */
export type Turns = (string | null)[];
const RESET = null;

export type Edit = (turns: Turns, material: Material) => Turns;

/** A change at one turn. `roll` is a random number for any other choice that it makes. */
type TurnEdit = (turns: Turns, choice: { at: number; roll: number; other: Turns }) => Turns;

const REPEATS = [2, 2, 3, 4, 6, 12, 40];
const repeated = (turns: Turns, roll: number) =>
  Array<Turns>(pick(REPEATS, roll) ?? 2)
    .fill(turns)
    .flat();

const repeatTurn: TurnEdit = (turns, { at, roll }) =>
  turns.toSpliced(at, 1, ...repeated(turns.slice(at, at + 1), roll));

const repeatAll: TurnEdit = (turns, { roll }) => repeated(turns, roll);

const moveTurn: TurnEdit = (turns, { at, roll }) =>
  turns.toSpliced(at, 1).toSpliced(roll % turns.length, 0, turns[at] ?? RESET);

const dropTurn: TurnEdit = (turns, { at }) => (turns.length > 1 ? turns.toSpliced(at, 1) : turns);

const endAsOther: TurnEdit = (turns, { at, roll, other }) => [
  ...turns.slice(0, at + 1),
  ...other.slice(roll % other.length),
];

const insertFromOther: TurnEdit = (turns, { at, roll, other }) =>
  turns.toSpliced(at, 0, pick(other, roll) ?? RESET);

const insertReset: TurnEdit = (turns, { at }) => turns.toSpliced(at + 1, 0, RESET);

const startAgain: TurnEdit = (turns, { at }) => [...turns.slice(0, at + 1), RESET, ...turns];

const plantWordThenReset: TurnEdit = (turns, { at }) => [
  ...turns.map((turn) => turn && withPlantedWord(turn)),
  RESET,
  ...turns.slice(at),
];

function atAnyTurn(edit: TurnEdit): fc.Arbitrary<Edit> {
  return fc.record({ place: anyRoll, roll: anyRoll }).map(
    ({ place, roll }) =>
      (turns, { other }) =>
        edit(turns, { at: place % turns.length, roll, other }),
  );
}

function inAnyText(sources: TextSources): fc.Arbitrary<Edit> {
  return fc
    .record({ place: anyRoll, edit: textEditOf(sources) })
    .map(({ place, edit }) => (turns, material) => {
      const at = place % turns.length;
      const turn = turns[at];
      return typeof turn === "string" ? turns.with(at, edit(turn, material)) : turns;
    });
}

/**
 * One small change to a conversation. Most of its words stay, so that it still reaches the same
 * tools. Unless `altersText`, all of them stay, and only the order of the turns changes.
 */
export function editOf(sources: TextSources, altersText: boolean): fc.Arbitrary<Edit> {
  return weighted<Edit>(
    [altersText && 24, inAnyText(sources)],
    [3, atAnyTurn(repeatTurn)],
    [1, atAnyTurn(repeatAll)],
    [3, atAnyTurn(moveTurn)],
    [1, atAnyTurn(dropTurn)],
    [2, atAnyTurn(endAsOther)],
    [2, atAnyTurn(insertFromOther)],
    [2, atAnyTurn(insertReset)],
    [1, atAnyTurn(startAgain)],
    [altersText && 1, atAnyTurn(plantWordThenReset)],
  );
}
