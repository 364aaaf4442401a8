import { isUtf8 } from "node:buffer";
import {
  isArray,
  isObject,
  type JsonObject,
  membersOf,
  parseJson,
  shorten,
} from "../../protocol/json.js";
import { trimMessage } from "../../protocol/trim-message.js";
import { type Id, idsOf, parseExactly } from "./id.js";
import { withoutNan } from "./message.js";

const KEPT_CHARACTERS = 2000;
/** A token count written with a fraction or an exponent, which JSON.parse would hide. */
const DECIMAL_COUNT = /_tokens"\s*:\s*-?\d+[.eE]/;

/** One line, body or SSE event from an agent. */
export interface Frame {
  atMs: number;
  /** Only the head and tail of a long one. Bytes that are not UTF-8 are written \xNN. */
  text: string;
  flaw?:
    | "junk" // it is not a reply, or there is other text around the reply
    | "garbled" // it is meant as a reply, but is not JSON in UTF-8
    | "multi-line" // a reply that was put together from several lines
    | "unclosed" // an SSE event without the blank line that delivers it
    | "too-complex";
  /** What it holds that is meant as a reply. */
  answers: Answer[];
}

export interface Answer {
  /** Undefined if it is too garbled to read. */
  members: JsonObject | undefined;
  id: Id | undefined;
  inArray: boolean;
  /**
   * The result's usage with its numbers as they were written, if that may differ from their values.
   */
  writtenUsage?: unknown;
}

export function readFrame(received: Buffer, atMs: number): Frame {
  const bytes = trimMessage(received);
  if (!bytes) {
    const text = spellOut(received.subarray(0, KEPT_CHARACTERS));
    return { atMs, text, flaw: "too-complex", answers: [] };
  }
  const whole = bytes.toString();
  const isText = isUtf8(bytes);
  const text = isText ? shorten(whole, KEPT_CHARACTERS) : spellOut(bytes);
  const value = parseJson(whole);
  if (value === undefined) return { atMs, text, ...salvage(whole) };
  const answers = answersIn(whole, value);
  if (answers.length === 0) return { atMs, text, flaw: "junk", answers };
  return isText ? { atMs, text, answers } : { atMs, text, flaw: "garbled", answers };
}

function answersIn(text: string, value: unknown): Answer[] {
  const inArray = isArray(value);
  const items = inArray ? value : [value];
  if (!items.every(isMeantAsReply)) return [];
  const ids = idsOf(text, value);
  const exact = DECIMAL_COUNT.test(text) ? [parseExactly(text, value)].flat() : [];
  return items.map((members, index) => ({
    members,
    id: ids[index],
    inArray,
    writtenUsage: usageIn(exact[index]),
  }));
}

const usageIn = (reply: unknown) => membersOf(membersOf(reply).result).usage;

// A structured log line is JSON too, so it takes two marks of a reply to count as one.
function isMeantAsReply(item: unknown): item is JsonObject {
  if (!isObject(item)) return false;
  if (hasOutcome(item)) return "id" in item || "jsonrpc" in item;
  return "id" in item && "jsonrpc" in item && !("method" in item);
}

function hasOutcome(members: JsonObject = {}): boolean {
  return "result" in members || "error" in members;
}

/** Finds the reply in text that is not JSON, so that it fails one check and nobody waits for it. */
function salvage(text: string): Pick<Frame, "flaw" | "answers"> {
  const inner = text.slice(Math.max(0, text.indexOf("{")), text.lastIndexOf("}") + 1);
  const answers = answersIn(inner, parseJson(inner));
  if (answers.length > 0 && answers.every(({ members }) => hasOutcome(members))) {
    return { flaw: "junk", answers };
  }
  const looksLikeReply =
    /^\s*[[{]/.test(text) && /["']jsonrpc["']/.test(text) && /["'](result|error)["']/.test(text);
  if (!looksLikeReply) return { flaw: "junk", answers: [] };
  return { flaw: "garbled", answers: garbledAnswersIn(text) };
}

/** Of a reply that is not JSON, only the ids are kept. */
function garbledAnswersIn(text: string): Answer[] {
  let readable = withoutNan(text);
  if (parseJson(readable) === undefined) {
    const id = /["']id["']\s*:\s*(-?\d+|"[^"\\]*")\s*[,}]/.exec(text)?.[1] ?? "null";
    readable = `{"id":${id}}`;
  }
  const value = parseJson(readable);
  return idsOf(readable, value).map((id) => ({ members: undefined, id, inArray: isArray(value) }));
}

/** Bytes as text for a record. */
export function spellOut(bytes: Buffer): string {
  if (isUtf8(bytes)) return shorten(bytes.toString(), KEPT_CHARACTERS);
  const escaped = (char: string) => `\\x${char.charCodeAt(0).toString(16)}`;
  return shorten(bytes.toString("latin1"), KEPT_CHARACTERS).replace(/[\x80-\xff]/g, escaped);
}

export function codeOf({ members }: Answer): unknown {
  return isObject(members?.error) ? members.error.code : undefined;
}

export function isErrorAnswer({ members }: Answer): boolean {
  return members?.error !== undefined && members.error !== null;
}

export function hasNoId({ id }: Answer): boolean {
  return id === undefined || id.type === "null";
}
