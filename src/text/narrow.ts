import { joined, KINDS, piecesOf } from "./pieces.js";

/** Says whether the failure still shows with this text. Each call may cost a launch and a step. */
type StillFails = (text: string) => Promise<boolean>;

const symbolsOf = (text: string) => text.match(/[^\p{L}\p{N} ]/gu) ?? [];

/** For each symbol, the first piece that has it and no other, such as "it's" for an apostrophe. */
const PLAINEST_WITH = new Map<string, string>();
for (const piece of KINDS.flatMap(({ place, pieces }) => (place ? [] : pieces))) {
  const [symbol, ...others] = symbolsOf(piece);
  if (symbol && others.length === 0 && !PLAINEST_WITH.has(symbol)) PLAINEST_WITH.set(symbol, piece);
}

/** Narrows a text of the table to the piece that causes a failure, or to the few that it takes. */
export async function narrowText(text: string, stillFails: StillFails): Promise<string> {
  const narrowed = await halve(piecesOf(text), stillFails);
  if (narrowed.length === 0) return text;
  const [piece = "", ...others] = narrowed;
  return others.length > 0 ? joined(narrowed) : plainest(piece, stillFails);
}

async function halve(pieces: string[], stillFails: StillFails): Promise<string[]> {
  if (pieces.length <= 1) return pieces;
  const middle = Math.ceil(pieces.length / 2);
  for (const half of [pieces.slice(0, middle), pieces.slice(middle)]) {
    if (await stillFails(joined(half))) return halve(half, stillFails);
  }
  return pieces;
}

/** If any brace will do, then "{{qz}}" would point at the wrong kind of library. */
async function plainest(piece: string, stillFails: StillFails): Promise<string> {
  for (const symbol of new Set(symbolsOf(piece))) {
    const plainer = PLAINEST_WITH.get(symbol);
    if (plainer !== undefined && plainer !== piece && (await stillFails(plainer))) return plainer;
  }
  return piece;
}
