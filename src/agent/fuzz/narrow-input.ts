// Shrinks a step whose input comes from the table of text: by pieces, which keeps its advice true.
import type { Accepts } from "../../core/shrink.js";
import { STEP } from "../../protocol/ecp.js";
import { membersOf, parseJson } from "../../protocol/json.js";
import { narrowText } from "../../text/narrow.js";
import { piecesOf } from "../../text/pieces.js";
import { type Move, textOf } from "../case/move.js";

const requestIn = (move: Move) => membersOf(parseJson(textOf(move)));

/** The input of a step that may be rewritten, which one of the user's manifest may not. */
function inputOf(move: Move): string | undefined {
  const { method, params } = requestIn(move);
  const { input } = membersOf(params);
  return method === STEP && move.where === undefined && typeof input === "string"
    ? input
    : undefined;
}

/** Narrows the input of the move at this place to the piece that matters. */
export async function narrowInput(moves: Move[], at: number, accepts: Accepts<Move[]>) {
  const move = moves[at];
  const input = move && inputOf(move);
  if (!move || input === undefined) return;
  await narrowText(input, (narrower) => {
    const send = JSON.stringify({ ...requestIn(move), params: { input: narrower } });
    return accepts(moves.with(at, { ...move, send, cuts: undefined }));
  });
}

/** Whether it is a plain step with one piece of the table as its input, and so small enough. */
export function isOnePiece(move: Move): boolean {
  const input = inputOf(move);
  if (input === undefined || piecesOf(input).length !== 1) return false;
  const { id } = requestIn(move);
  const send = JSON.stringify({ jsonrpc: "2.0", id, method: STEP, params: { input } });
  return Number.isSafeInteger(id) && JSON.stringify(move) === JSON.stringify({ send });
}
