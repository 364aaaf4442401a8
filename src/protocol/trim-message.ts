import { isUtf8 } from "node:buffer";
import { parseJson } from "./json.js";
import { MESSAGE_VALUES } from "./limits.js";

/** A message is kept whole up to this size. A larger one keeps about as much of the start of its strings. */
const KEPT_BYTES = 100_000;
/** What one string keeps while that lasts, and afterwards. */
const [LONG_HEAD, SHORT_HEAD] = [16_384, 64];
/** After this many values, arrays and a tool's arguments lose their further items. */
const KEPT_VALUES = 50_000;
const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('"\\,[]{}');
const ESCAPE = /^\\(["\\/bfnrt]|u[0-9a-fA-F]{4})/;

/**
 * A large JSON message with its long strings and lists cut short, since no rule needs their ends and records hold many
 * replies. Ids, batches, lists of tool calls and whatever is not valid stay whole. Undefined if it has too many values.
 */
export function trimMessage(bytes: Buffer): Buffer | undefined {
  if (bytes.length <= KEPT_BYTES) return bytes;
  const pieces: Buffer[] = [];
  /** For each array or object that is open: whether it may lose items. */
  const open: boolean[] = [];
  /** The comma from which one loses its items, until it closes. */
  let tail: { start: number; depth: number } | undefined;
  let [values, copiedTo, cutBytes, lastString] = [0, 0, 0, ""];
  const cut = (start: number, end: number, before = "", after = "") => {
    pieces.push(
      bytes.subarray(copiedTo, start),
      Buffer.from(`${before}…[${end - start} more bytes]${after}`),
    );
    [copiedTo, cutBytes] = [end, cutBytes + end - start];
  };
  for (let at = 0; at < bytes.length && values <= MESSAGE_VALUES; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      const { head, end } = scanString(
        bytes,
        at,
        at - cutBytes < KEPT_BYTES ? LONG_HEAD : SHORT_HEAD,
      );
      if (head !== undefined && !tail && lastString !== "id" && isUtf8(bytes.subarray(head, end)))
        cut(head, end);
      if (!tail) lastString = bytes.toString("latin1", at + 1, Math.min(end, at + SHORT_HEAD));
      at = end;
    } else if (byte === COMMA) {
      lastString = "";
      if (++values > KEPT_VALUES && open.at(-1)) tail ??= { start: at + 1, depth: open.length };
    } else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      const isList = byte === OPEN_ARRAY && open.length > 0 && lastString !== "tool_calls";
      open.push(isList || lastString === "arguments" || open.at(-1) === true);
      const isEmpty = bytes[at + 1] === CLOSE_ARRAY || bytes[at + 1] === CLOSE_OBJECT;
      if (!isEmpty) values++;
    } else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
      if (tail?.depth === open.length) {
        const [first, last, end] =
          byte === CLOSE_ARRAY ? ["[0,", "]", '"'] : ['{"":0,', "}", '":null'];
        const rest = bytes.subarray(tail.start, at);
        if (rest.length > SHORT_HEAD && isUtf8(rest) && parseJson(first + rest.toString() + last))
          cut(tail.start, at, '"', end);
        tail = undefined;
      }
      open.pop();
    }
  }
  if (values > MESSAGE_VALUES) return undefined;
  return pieces.length === 0 ? bytes : Buffer.concat([...pieces, bytes.subarray(copiedTo)]);
}

/** Finds the closing quote and, in a valid string, the first place past `length` that is between two characters. */
function scanString(
  bytes: Buffer,
  start: number,
  length: number,
): { head: number | undefined; end: number } {
  let head: number | undefined;
  let isValid = true;
  let at = start + 1;
  for (; at < bytes.length && bytes[at] !== QUOTE; at++) {
    const byte = bytes[at] ?? 0;
    const continuesCharacter = (byte & 0xc0) === 0x80;
    if (head === undefined && at > start + length && !continuesCharacter) head = at;
    if (byte < 0x20) isValid = false;
    if (byte !== BACKSLASH) continue;
    const escape = ESCAPE.exec(bytes.toString("latin1", at, at + 6))?.[0];
    if (escape === undefined) isValid = false;
    else at += escape.length - 1;
  }
  return { head: isValid && at < bytes.length ? head : undefined, end: at };
}
