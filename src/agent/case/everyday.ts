import { isEverydayText } from "../../text/pieces.js";
import type { Move } from "./move.js";
import { isAboutPlantedWord } from "./planted-words.js";

/** Whether a step's input is plain or everyday text, or the user's own input in its order. */
export function isEverydayInput(text: unknown, move: Move, plainInput: string): boolean {
  if (typeof text !== "string") return false;
  if (move.where !== undefined) return !move.reordered;
  return text === plainInput || isAboutPlantedWord(text, plainInput) || isEverydayText(text);
}
