// Puts the mask in the places that hold a secret.
import { INITIALIZE, RESET, STEP, TEXT_FIELDS, USAGE_COUNTS } from "../protocol/ecp.js";
import { parseJson } from "../protocol/json.js";
import type { Place } from "./shapes.js";

export const MASK = "[redacted]";

/**
 * ECP's own words are no secret, even where a variable has one as its value, and masking one would
 * break a rule.
 */
export const PROTOCOL_WORDS = [
  "jsonrpc",
  "id",
  "method",
  "params",
  "result",
  "error",
  "code",
  "message",
  "data",
  INITIALIZE,
  STEP,
  RESET,
  "protocol_version",
  "config",
  "name",
  "capabilities",
  "input",
  "status",
  "done",
  "paused",
  ...TEXT_FIELDS,
  "logs",
  "tool_calls",
  "arguments",
  "usage",
  ...USAGE_COUNTS,
];

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const ESCAPE_OR_CHARACTER = /\\u.{4}|\\.|./gs;
/** Valid JSON never holds this character as it is, so it can stand for a hidden one. */
const HIDDEN = "\0";

export function isProtocolWord(text: string): boolean {
  const isVersion = /^\d{1,3}\.\d{1,3}$/.test(text);
  return isVersion || PROTOCOL_WORDS.includes(text);
}

/** A text that is a JSON object or array stays one. */
export function hide(text: string, places: Place[]): string {
  if (places.length === 0) return text;
  const isJson = /^\s*[[{]/.test(text) && parseJson(text) !== undefined;
  return isJson ? hideInJson(text, places) : hideInText(text, places);
}

/** Places that overlap or touch share one mask. */
function hideInText(text: string, places: Place[]): string {
  let masked = "";
  let copiedTo = 0;
  for (const [start, end] of places.toSorted(([a], [b]) => a - b)) {
    if (start > copiedTo || masked === "") masked += text.slice(copiedTo, start) + MASK;
    copiedTo = Math.max(copiedTo, end);
  }
  return masked + text.slice(copiedTo);
}

/** Leaves the punctuation as it is, and never cuts an escape in two. */
function hideInJson(text: string, places: Place[]): string {
  const secretAt = new Uint8Array(text.length);
  for (const [start, end] of places) secretAt.fill(1, start, end);
  const holdsSecret = (piece: string, at: number) =>
    secretAt.subarray(at, at + piece.length).includes(1);

  return text.replace(STRING_OR_NUMBER, (token, tokenAt: number) => {
    if (!holdsSecret(token, tokenAt)) return token;
    if (!token.startsWith('"')) return `"${MASK}"`;
    const content = token.slice(1, -1);
    if (isProtocolWord(content)) return token;
    const marked = content.replace(ESCAPE_OR_CHARACTER, (piece, at: number) =>
      holdsSecret(piece, tokenAt + 1 + at) ? HIDDEN : piece,
    );
    return `"${marked.replace(new RegExp(`${HIDDEN}+`, "g"), MASK)}"`;
  });
}
