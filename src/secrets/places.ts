// Finds known secrets in a text.
import type { Place } from "./shapes.js";
import { SECRET_WORD } from "./variables.js";

/** Anything shorter may be part of another word by chance. */
const DISTINCT_LENGTH = 8;
/** As in `password=`, `"token": "` and `Bearer `. */
const SECRET_NAME_AT_END = new RegExp(
  String.raw`(${SECRET_WORD}\\?["']?( ?[=:] ?| (?=\\?["']))|bearer )\\?["']?$`,
  "i",
);
const LONGEST_SECRET_NAME = 24;

export function placesOfSecret(secret: string, text: string): Place[] {
  const places = occurrences(secret, text);
  if (secret.length >= DISTINCT_LENGTH) return places;
  return places.filter((place) => standsAlone(place, text));
}

/** A password such as `admin` is masked only where it is shown as one. */
export function placesOfSecretWord(word: string, text: string): Place[] {
  const followsName = ([start]: Place) =>
    SECRET_NAME_AT_END.test(text.slice(Math.max(0, start - LONGEST_SECRET_NAME), start));
  return occurrences(word, text).filter((place) => standsAlone(place, text) && followsName(place));
}

function occurrences(part: string, text: string): Place[] {
  const places: Place[] = [];
  let start = text.indexOf(part);
  while (start >= 0) {
    places.push([start, start + part.length]);
    start = text.indexOf(part, start + part.length);
  }
  return places;
}

/** The last letter of an escape before it, such as `\n` or `%20`, is not part of a word. */
function standsAlone([start, end]: Place, text: string): boolean {
  const continuesWord = /(?<!\\|%\w)[a-z\d]$/i.test(text.slice(Math.max(0, start - 3), start));
  const isContinued = /[a-z\d]/i.test(text.charAt(end));
  return !continuesWord && !isContinued;
}

/** Every stretch of a secret that is long enough to tell it by. */
export function piecesOf(secret: string): string[] {
  const count = secret.length - DISTINCT_LENGTH + 1;
  return Array.from({ length: count }, (_, at) => secret.slice(at, at + DISTINCT_LENGTH));
}

/**
 * Records and targets shorten long text, and may cut a secret in two. So pieces of one are masked
 * where they meet a cut.
 */
export function* placesAtCuts(pieces: ReadonlySet<string>, text: string): Generator<Place> {
  const isPieceAt = (at: number) => pieces.has(text.slice(at, at + DISTINCT_LENGTH));
  let coveredTo = 0;
  for (const { 0: ellipsis, index: cutStart } of text.matchAll(/…|\.{3,}/g)) {
    if (cutStart < coveredTo) continue;

    let start = cutStart;
    for (let at = cutStart - DISTINCT_LENGTH; at >= coveredTo && isPieceAt(at); at--) start = at;
    if (start < cutStart) yield [start, cutStart];

    const cutEnd = cutStart + ellipsis.length;
    coveredTo = cutEnd;
    for (let at = cutEnd; isPieceAt(at); at++) coveredTo = at + DISTINCT_LENGTH;
    if (coveredTo > cutEnd) yield [cutEnd, coveredTo];
  }
}
