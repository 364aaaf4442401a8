import { isUtf8 } from "node:buffer";
import { parseJson } from "./json.js";
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COMMA,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  SPACE,
} from "./json-signs.js";
import { MESSAGE_VALUES } from "./limits.js";

/**
 * A message is kept whole up to this size. A larger one keeps about as much of the start of its
 * strings.
 */
const KEPT_BYTES = 100_000;
/** What one string keeps of its start, until the message has KEPT_BYTES. */
const LONG_HEAD = 16_384;
/** What each later string keeps. */
const SHORT_HEAD = 64;
/** After this many values, arrays and a tool's arguments lose their further items. */
const KEPT_VALUES = 50_000;
const ESCAPE = /^\\(["\\/bfnrt]|u[0-9a-fA-F]{4})/;

/**
 * A large JSON message with its long strings and lists cut short, since no rule needs their ends
 * and records hold many replies. Ids, batches, lists of tool calls and whatever is not valid stay
 * whole. Undefined if it has too many values.
 */
export function trimMessage(bytes: Buffer): Buffer | undefined {
  return bytes.length <= KEPT_BYTES ? bytes : new Trimmer(bytes).trim();
}

class Trimmer {
  private readonly kept: Buffer[] = [];
  private keptUpTo = 0;
  private cutBytes = 0;
  private values = 0;
  /** The last string since a comma. At the start of a member's value, that is its name. */
  private memberName = "";
  /** For each array or object that is open: whether it may lose items. */
  private readonly mayLoseItems: boolean[] = [];
  /** The items that an open array or object will lose when it closes. */
  private surplus: { start: number; depth: number } | undefined;

  constructor(private readonly bytes: Buffer) {}

  trim(): Buffer | undefined {
    const { bytes, kept } = this;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) at = this.readString(at);
      else if (byte === COMMA) this.readComma(at);
      else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) this.open(at);
      else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) this.close(at);
      if (this.values > MESSAGE_VALUES) return undefined;
    }
    return kept.length === 0 ? bytes : Buffer.concat([...kept, bytes.subarray(this.keptUpTo)]);
  }

  /** Returns the place of its closing quote. */
  private readString(start: number): number {
    const { bytes } = this;
    const headLength = start - this.cutBytes < KEPT_BYTES ? LONG_HEAD : SHORT_HEAD;
    const { headEnd, end } = scanString(bytes, start, headLength);
    if (this.surplus) return end;
    if (headEnd !== undefined && this.memberName !== "id" && isUtf8(bytes.subarray(headEnd, end))) {
      this.replace(headEnd, end, gapOf(end - headEnd));
    }
    this.memberName = bytes.toString("latin1", start + 1, Math.min(end, start + SHORT_HEAD));
    return end;
  }

  private readComma(at: number): void {
    this.memberName = "";
    this.values++;
    if (this.values > KEPT_VALUES && this.mayLoseItems.at(-1)) {
      this.surplus ??= { start: at + 1, depth: this.mayLoseItems.length };
    }
  }

  private open(at: number): void {
    const { bytes, mayLoseItems, memberName } = this;
    const isWholeMessage = mayLoseItems.length === 0;
    const isList = bytes[at] === OPEN_ARRAY && !isWholeMessage && memberName !== "tool_calls";
    mayLoseItems.push(isList || memberName === "arguments" || mayLoseItems.at(-1) === true);
    const isEmpty = bytes[at + 1] === CLOSE_ARRAY || bytes[at + 1] === CLOSE_OBJECT;
    if (!isEmpty) this.values++;
  }

  private close(at: number): void {
    if (this.surplus?.depth === this.mayLoseItems.length) {
      this.cutItems(this.surplus.start, at);
      this.surplus = undefined;
    }
    this.mayLoseItems.pop();
  }

  /** Puts one item in place of those from `start` up to the bracket at `end`, if they are valid. */
  private cutItems(start: number, end: number): void {
    const items = this.bytes.subarray(start, end);
    if (items.length <= SHORT_HEAD || !isUtf8(items)) return;
    const isArray = this.bytes[end] === CLOSE_ARRAY;
    const afterOneItem = isArray ? `[0,${items.toString()}]` : `{"":0,${items.toString()}}`;
    if (parseJson(afterOneItem) === undefined) return;
    const gap = `"${gapOf(items.length)}"`;
    this.replace(start, end, isArray ? gap : `${gap}:null`);
  }

  private replace(start: number, end: number, text: string): void {
    this.kept.push(this.bytes.subarray(this.keptUpTo, start), Buffer.from(text));
    this.keptUpTo = end;
    this.cutBytes += end - start;
  }
}

function gapOf(length: number): string {
  return `…[${length} more bytes]`;
}

/**
 * Finds the closing quote and, in a valid string, the first place past `length` that is between two
 * characters.
 */
function scanString(
  bytes: Buffer,
  start: number,
  length: number,
): { headEnd: number | undefined; end: number } {
  let headEnd: number | undefined;
  let isValid = true;
  let at = start + 1;
  for (; at < bytes.length && bytes[at] !== QUOTE; at++) {
    const byte = bytes[at] ?? 0;
    const continuesCharacter = (byte & 0xc0) === 0x80;
    if (headEnd === undefined && at > start + length && !continuesCharacter) headEnd = at;
    if (byte < SPACE) isValid = false;
    if (byte !== BACKSLASH) continue;
    const escape = ESCAPE.exec(bytes.toString("latin1", at, at + 6))?.[0];
    if (escape === undefined) isValid = false;
    else at += escape.length - 1;
  }
  return { headEnd: isValid && at < bytes.length ? headEnd : undefined, end: at };
}
