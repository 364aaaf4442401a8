// Reads a text as pieces of the table in kinds.ts.
import { preview } from "../protocol/json.js";
import { TEXT_KINDS, type TextKind } from "./kinds.js";

export const KINDS: TextKind[] = Object.values(TEXT_KINDS);

const KIND_OF = new Map(KINDS.flatMap((kind) => kind.pieces.map((piece) => [piece, kind])));
const LONGEST_FIRST = [...KIND_OF.keys()].sort((a, b) => b.length - a.length);

export const joined = (pieces: readonly string[]): string => pieces.join(" ");

/** The pieces that were `joined` to give this text. Empty for any other text. */
export function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  let at = 0;
  const isNext = (piece: string) =>
    text.startsWith(piece, at) && (text[at + piece.length] ?? " ") === " ";
  while (at <= text.length) {
    const piece = LONGEST_FIRST.find(isNext);
    if (piece === undefined) return [];
    pieces.push(piece);
    at += piece.length + 1;
  }
  return pieces;
}

export const isFromTable = (text: string): boolean => piecesOf(text).length > 0;

/** Whether it is text of the table that a person might type, so that an agent owes it a result. */
export function isEverydayText(text: string): boolean {
  const pieces = piecesOf(text);
  return pieces.length > 0 && !pieces.some((piece) => KIND_OF.get(piece)?.isUnusual);
}

/** Advice for a failure that these texts cause, if what they have of the table is of one kind. */
export function adviceOn(texts: string[]): string | undefined {
  const pieces = [...new Set(texts.flatMap(piecesOf))];
  const [kind, ...others] = new Set(pieces.map((piece) => KIND_OF.get(piece)));
  if (!kind || others.length > 0) return undefined;
  const text = preview(joined(pieces), 60);
  return `The usual cause is that ${text} means something to ${kind.upsets}. ${kind.advice}`;
}
