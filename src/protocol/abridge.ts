import { isUtf8 } from "node:buffer";
import { MESSAGE_VALUES } from "./limits.js";

/** A message is kept whole up to this size. A larger one keeps about as much of the start of its strings. */
const KEPT_BYTES = 100_000;
/** What one string keeps while that lasts, and afterwards. */
const [LONG_HEAD, SHORT_HEAD] = [16_384, 64];
const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, OPEN_OBJECT] = Buffer.from('"\\,[{');
const ID = Buffer.from('"id"');
const ESCAPE = /^\\(["\\/bfnrt]|u[0-9a-fA-F]{4})/;

/**
 * A large JSON message with its long strings cut short, since no rule needs their ends and records hold many replies.
 * Ids, and strings that are not valid, stay whole. Undefined if it has too many values to parse in bounded memory.
 */
export function abridged(bytes: Buffer): Buffer | undefined {
  if (bytes.length <= KEPT_BYTES) return bytes;
  const pieces: Buffer[] = [];
  let [values, copiedTo, cutBytes, isId] = [0, 0, 0, false];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if ((byte === COMMA || byte === OPEN_ARRAY || byte === OPEN_OBJECT) && ++values > MESSAGE_VALUES) return undefined;
    if (byte !== QUOTE) continue;
    const { cut, end } = scanString(bytes, at, at - cutBytes < KEPT_BYTES ? LONG_HEAD : SHORT_HEAD);
    if (cut !== undefined && !isId && isUtf8(bytes.subarray(cut, end))) {
      pieces.push(bytes.subarray(copiedTo, cut), Buffer.from(`…[${end - cut} more bytes]`));
      copiedTo = end;
      cutBytes += end - cut;
    }
    isId = ID.compare(bytes, at, Math.min(end + 1, bytes.length)) === 0;
    at = end;
  }
  return pieces.length === 0 ? bytes : Buffer.concat([...pieces, bytes.subarray(copiedTo)]);
}

/** Finds the closing quote and, in a valid string, the first place past its head that is between two characters. */
function scanString(bytes: Buffer, start: number, head: number): { cut: number | undefined; end: number } {
  let cut: number | undefined;
  let isValid = true;
  let at = start + 1;
  for (; at < bytes.length && bytes[at] !== QUOTE; at++) {
    const byte = bytes[at] ?? 0;
    const continuesCharacter = (byte & 0xc0) === 0x80;
    if (cut === undefined && at > start + head && !continuesCharacter) cut = at;
    if (byte < 0x20) isValid = false;
    if (byte !== BACKSLASH) continue;
    const escape = ESCAPE.exec(bytes.toString("latin1", at, at + 6))?.[0];
    if (escape === undefined) isValid = false;
    else at += escape.length - 1;
  }
  return { cut: isValid && at < bytes.length ? cut : undefined, end: at };
}
