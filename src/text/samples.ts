// The texts that the checks send, put together from the table in kinds.ts.
import { TEXT_KINDS, type TextKind } from "./kinds.js";
import { joined, KINDS } from "./pieces.js";

const EVERYDAY_KINDS = KINDS.filter(({ isUnusual }) => !isUnusual);
const everydayAt = (place: TextKind["place"]) =>
  EVERYDAY_KINDS.filter((kind) => kind.place === place);

/**
 * A few texts that hold all the everyday pieces that can stand anywhere. Each opens with one of
 * the kinds that matter at the start. Neighbours in the table go to different texts, so that a
 * bracket is not closed by the next piece.
 */
export const MIXED_TEXTS: string[] = everydayAt("start").map(({ pieces: [opening] }, turn, all) => {
  const pieces = everydayAt(undefined).flatMap((kind) => kind.pieces);
  return joined([opening, ...pieces.filter((_, index) => index % all.length === turn)]);
});

/** One text of each kind that matters only as the whole text. */
export const WHOLE_TEXTS: string[] = everydayAt("whole").map(({ pieces: [first] }) => first);

/** All the pieces of each kind that nobody types. */
export const UNUSUAL_TEXTS: string[] = KINDS.filter(({ isUnusual }) => isUnusual).map(
  ({ pieces }) => joined(pieces),
);

export const TEXT_OF_EACH_KIND: string[] = KINDS.map(({ place, pieces }) =>
  place ? pieces[0] : joined(pieces),
);

/** Every piece of the table, in the place where it matters. */
export const ALL_TEXTS: string[] = KINDS.flatMap(({ place, pieces }) =>
  place ? pieces : [joined(pieces)],
);

const CHANGED_BY_QUOTING = /["'&<>\\]/;

/** For a prompt, which may quote a text as JSON or XML: the placeholders that this leaves alone. */
export const PLACEHOLDER_TEXTS: string[] = [
  TEXT_KINDS.braces,
  TEXT_KINDS["percent signs"],
  TEXT_KINDS["dollar signs"],
  TEXT_KINDS["template tags"],
].map(({ pieces }) => joined(pieces.filter((piece) => !CHANGED_BY_QUOTING.test(piece))));
