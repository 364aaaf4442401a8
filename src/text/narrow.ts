import { TEXT_KINDS } from "./kinds.js";
import { joined, KINDS, piecesOf } from "./pieces.js";

/** Says whether the failure still shows with this text. Each call may cost a launch and a step. */
type StillFails = (text: string) => Promise<boolean>;

const [LONG_WORD] = TEXT_KINDS["long words"].pieces;
const PIECES_FOR_ANY_PLACE = KINDS.flatMap(({ place, pieces }) => (place ? [] : pieces));

const symbolsOf = (text: string): string[] => text.match(/[^\p{L}\p{N} ]/gu) ?? [];

/** The first piece with exactly these symbols, such as "it's" for an apostrophe. */
const plainestWith = (symbols: string) =>
  PIECES_FOR_ANY_PLACE.find((piece) => symbolsOf(piece).join("") === symbols);

/** Narrows a text of the table to the piece that causes a failure, or to the few that it takes. */
export async function narrowText(text: string, stillFails: StillFails): Promise<string> {
  const narrowed = await halve(piecesOf(text), stillFails);
  const [piece, ...others] = narrowed;
  if (piece === undefined) return text;
  if (others.length === 0) return plainest(piece, stillFails);
  // Neither half fails by itself, so the length may be the cause.
  return (await stillFails(LONG_WORD)) ? LONG_WORD : joined(narrowed);
}

async function halve(pieces: string[], stillFails: StillFails): Promise<string[]> {
  if (pieces.length <= 1) return pieces;
  const middle = Math.ceil(pieces.length / 2);
  for (const half of [pieces.slice(0, middle), pieces.slice(middle)]) {
    if (await stillFails(joined(half))) return halve(half, stillFails);
  }
  return pieces;
}

/**
 * If any brace will do, then "{{qz}}" would point at the wrong kind of library, and so would
 * "<think>" if any tag will. So each symbol is tried alone, and then the two outermost together.
 */
async function plainest(piece: string, stillFails: StillFails): Promise<string> {
  const symbols = symbolsOf(piece);
  const outermost = [...symbols.slice(0, 1), ...symbols.slice(1).slice(-1)].join("");
  for (const kept of new Set([...symbols, outermost])) {
    const plainer = kept === "" ? undefined : plainestWith(kept);
    if (plainer !== undefined && plainer !== piece && (await stillFails(plainer))) return plainer;
  }
  return piece;
}
