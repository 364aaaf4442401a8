import { isEverydayText } from "../../text/pieces.js";
import { askingForWord, withPlantedWord } from "./messages.js";
import type { Move } from "./move.js";

/** Whether a step's input is plain or everyday text, or the user's own input in its order. */
export function isEverydayInput(text: unknown, move: Move, plainInput: string): boolean {
  if (typeof text !== "string") return false;
  if (move.where !== undefined) return !move.reordered;
  const withMarkers = [withPlantedWord(plainInput), askingForWord(plainInput)];
  return text === plainInput || withMarkers.includes(text) || isEverydayText(text);
}
