import { isUtf8 } from "node:buffer";
import { dropItems, leastCount, shrinkJson } from "../../core/shrink.js";
import type { Transport } from "../../protocol/ecp.js";
import { shapeOf } from "../../protocol/json-shape.js";
import { isArray, isObject, type JsonObject, parseJson } from "../../protocol/json.js";
import { ANSWERABLE } from "../../protocol/limits.js";
import { bytesOf, type Move, type Part, textOf } from "../case/move.js";
import { readMessage } from "../record/message.js";

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/gs;
const STRING_OR_SPACE = new RegExp(`(${STRING.source})|\\s+`, "gs");
const CHARACTER = /\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|./gisu;
/** Strings that give a message its meaning. */
const KEYWORD =
  /^"(jsonrpc|2\.0|id|method|params|input|config|protocol_version|\d+\.\d+|agent\/[a-z-]+|result|error)"$/;
/** Longer text is more likely to matter for its length than for one of its characters. */
const SHORT_CHARACTERS = 40;
/** The ways in which a generated message may be delivered. */
export const TRAITS = ["pipelined", "cuts", "crlf", "http"] as const;

interface MoveShrinking {
  /** The move as it is in the best case so far. */
  current: () => Move;
  /** Tries the case with this move in its place, and says whether that is now the best case. */
  replace: (move: Move) => Promise<boolean>;
  /** The plainest call of the same method. */
  plain: Move;
  transport: Transport;
}

/** Makes one message plainer, working on its bytes, so that a fault in its spelling is kept. */
export async function shrinkMove(shrinking: MoveShrinking): Promise<void> {
  const { current, replace, plain } = shrinking;
  for (const trait of TRAITS) {
    if (current()[trait] !== undefined) await replace({ ...current(), [trait]: undefined });
  }
  for (const cut of current().cuts ?? []) await replace({ ...current(), cuts: [cut] });

  const withoutId = (move: Move) => textOf(move).replace(/"id":\d+,/, "");
  if (withoutId(current()) === withoutId(plain)) return;
  if (await rewrite(shrinking, textOf(plain))) return;
  if (!isUtf8(bytesOf(current()))) return;

  await shrinkBatch(shrinking);
  await shrinkRequest(shrinking);
  // These two drop the spaces between tokens, and the needless escapes.
  await rewrite(shrinking, textOf(current()).replace(STRING_OR_SPACE, "$1"));
  await rewrite(
    shrinking,
    textOf(current()).replace(STRING, (string) => JSON.stringify(parseJson(string) ?? "")),
  );
  await shrinkStrings(shrinking);
}

async function rewrite({ current, replace }: MoveShrinking, text: string): Promise<boolean> {
  return text !== textOf(current()) && replace(withText(current(), text));
}

/** Undefined if it is not JSON, or too deep to write again. */
function jsonOf(move: Move): unknown {
  const text = textOf(move);
  return shapeOf(text).depth <= ANSWERABLE.depth ? parseJson(text) : undefined;
}

async function shrinkBatch(shrinking: MoveShrinking): Promise<void> {
  const batch = jsonOf(shrinking.current());
  if (!isArray(batch) || batch.length === 0) return;
  const items = await dropItems(batch, (rest) => rewrite(shrinking, JSON.stringify(rest)));
  if (items.length === 1) await rewrite(shrinking, JSON.stringify(items[0]));
}

/** Tries a plain id, then plain params, and else ever smaller params. */
async function shrinkRequest(shrinking: MoveShrinking): Promise<void> {
  const { current, transport } = shrinking;
  const request = jsonOf(current());
  if (!isObject(request)) return;
  const plain = jsonOf(shrinking.plain) as { id: number; params: unknown };

  const plainId = String(plain.id);
  const ownId = readMessage(current(), transport).items[0]?.id?.text;
  const takesPlainId = await rewrite(shrinking, requestText(request, plainId));
  const withParams = (params: unknown) =>
    requestText({ ...request, params }, takesPlainId ? plainId : ownId);

  if (await rewrite(shrinking, withParams(plain.params))) return;
  // Params can be shrunk as values only if the fault does not depend on how they were spelled.
  const respelled = withParams(request.params);
  if (respelled !== textOf(current()) && !(await rewrite(shrinking, respelled))) return;
  await shrinkJson(request.params, (params) => rewrite(shrinking, withParams(params)));
}

/** The request in compact JSON, with an id that is written exactly as `idText`, or with none. */
function requestText({ jsonrpc, method, params }: JsonObject, idText: string | undefined): string {
  if (idText === undefined) return JSON.stringify({ jsonrpc, method, params });
  return JSON.stringify({ jsonrpc, id: 0, method, params }).replace(
    '"id":0',
    () => `"id":${idText}`,
  );
}

/** The last string goes first, so that the others keep their places. */
async function shrinkStrings(shrinking: MoveShrinking): Promise<void> {
  const strings = [...textOf(shrinking.current()).matchAll(STRING)];
  for (const { 0: string, index: start } of strings.reverse()) {
    if (KEYWORD.test(string) || string === '""') continue;
    const whole = textOf(shrinking.current());
    const before = whole.slice(0, start);
    const after = whole.slice(start + string.length);
    await shrinkString(string.slice(1, -1), (body) =>
      rewrite(shrinking, `${before}"${body}"${after}`),
    );
  }
}

async function shrinkString(
  body: string,
  accepts: (body: string) => Promise<boolean>,
): Promise<void> {
  if (body === "a" || (await accepts("a"))) return;
  const characters = body.match(CHARACTER) ?? [];
  if (characters.length > SHORT_CHARACTERS) {
    for (const length of new Set([Buffer.byteLength(body), characters.length])) {
      if (body !== "w".repeat(length) && !(await accepts("w".repeat(length)))) continue;
      await leastCount(length, (fewer) => accepts("w".repeat(fewer)));
      return;
    }
  }
  await dropItems(characters, (rest) => accepts(rest.join("")));
}

/** Cuts keep their place in the part of the text that is unchanged. */
function withText(move: Move, text: string): Move {
  const before = bytesOf(move);
  const after = Buffer.from(text);
  const startOfSameEnd = before.length - lengthOfSameEnd(before, after);
  const shift = after.length - before.length;
  const cuts = move.cuts?.map((cut) => (cut >= startOfSameEnd ? cut + shift : cut));
  return { ...move, send: text, cuts };
}

function lengthOfSameEnd(one: Buffer, other: Buffer): number {
  const most = Math.min(one.length, other.length);
  let length = 0;
  while (length < most && one.at(-1 - length) === other.at(-1 - length)) length++;
  return length;
}

/** Writes long runs of one character briefly, and leaves out members that are not set. */
export function compact(move: Move): Move {
  const entries = Object.entries<unknown>(move).filter(([, value]) => value !== undefined);
  const parts = typeof move.send === "string" ? move.send.split(/(w{200,}| {200,})/) : [];
  const toPart = (text: string, index: number): Part =>
    index % 2 === 0 ? text : { repeat: text.charAt(0), times: text.length };
  return { ...Object.fromEntries(entries), send: parts.length > 1 ? parts.map(toPart) : move.send };
}
