import { isUtf8 } from "node:buffer";
import { dropItems, leastCount, shrinkJson } from "../../core/shrink.js";
import type { Transport } from "../../protocol/ecp.js";
import { shapeOf } from "../../protocol/json-shape.js";
import { isArray, isObject, parseJson } from "../../protocol/json.js";
import { ANSWERABLE } from "../../protocol/limits.js";
import { bytesOf, type Move, type Part } from "../case/move.js";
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
  current: () => Move;
  replace: (move: Move) => Promise<boolean>;
  /** The plainest call of the same method. */
  plain: Move;
  transport: Transport;
}

/** Makes one message plainer, working on its bytes, so that a fault in its spelling is kept. */
export async function shrinkMove({
  current,
  replace,
  plain,
  transport,
}: MoveShrinking): Promise<void> {
  const text = () => bytesOf(current()).toString();
  const rewrite = async (next: string) => next !== text() && replace(withText(current(), next));
  const withoutId = (message: string) => message.replace(/"id":\d+,/, "");

  for (const trait of TRAITS)
    if (current()[trait] !== undefined) await replace({ ...current(), [trait]: undefined });
  for (const cut of current().cuts ?? []) await replace({ ...current(), cuts: [cut] });
  const plainText = bytesOf(plain).toString();
  if (
    withoutId(text()) === withoutId(plainText) ||
    (await rewrite(plainText)) ||
    !isUtf8(bytesOf(current()))
  )
    return;

  const batch = parseJson(text());
  if (isArray(batch) && batch.length > 0 && shapeOf(text()).depth <= ANSWERABLE.depth) {
    const items = await dropItems(batch, (rest) => rewrite(JSON.stringify(rest)));
    if (items.length === 1) await rewrite(JSON.stringify(items[0]));
  }
  const value = parseJson(text());
  if (isObject(value) && shapeOf(text()).depth <= ANSWERABLE.depth) {
    const { id, params } = parseJson(plainText) as { id: number; params: unknown };
    const { jsonrpc, method } = value;
    const [ownId] = readMessage(current(), transport).items.map((item) => item.id?.text);
    const write = (idText: string | undefined, params: unknown) =>
      JSON.stringify({ jsonrpc, id: idText && 0, method, params }).replace(
        '"id":0',
        () => `"id":${idText ?? ""}`,
      );
    const idText = (await rewrite(write(String(id), value.params))) ? String(id) : ownId;
    const withParams = (next: unknown) => rewrite(write(idText, next));
    if (
      !(await withParams(params)) &&
      (text() === write(idText, value.params) || (await withParams(value.params)))
    )
      await shrinkJson(value.params, withParams);
  }
  await rewrite(text().replace(STRING_OR_SPACE, "$1"));
  await rewrite(text().replace(STRING, (string) => JSON.stringify(parseJson(string) ?? "")));
  for (let index = [...text().matchAll(STRING)].length - 1; index >= 0; index--) {
    const whole = text();
    const { 0: string = '""', index: start = 0 } = [...whole.matchAll(STRING)][index] ?? {};
    if (KEYWORD.test(string) || string === '""') continue;
    await shrinkString(string.slice(1, -1), (body) =>
      rewrite(`${whole.slice(0, start)}"${body}"${whole.slice(start + string.length)}`),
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
  const [before, after] = [bytesOf(move), Buffer.from(text)];
  let tail = 0;
  while (
    tail < Math.min(before.length, after.length) &&
    before.at(-1 - tail) === after.at(-1 - tail)
  )
    tail++;
  const cuts = move.cuts?.map((cut) =>
    cut >= before.length - tail ? cut + after.length - before.length : cut,
  );
  return { ...move, send: text, cuts };
}

/** Writes long runs of one character briefly, and leaves out members that are not set. */
export function compact(move: Move): Move {
  const entries = Object.entries<unknown>(move).filter(([, value]) => value !== undefined);
  const parts = typeof move.send === "string" ? move.send.split(/(w{200,}| {200,})/) : [];
  const toPart = (text: string, index: number): Part =>
    index % 2 === 0 ? text : { repeat: text.charAt(0), times: text.length };
  return { ...Object.fromEntries(entries), send: parts.length > 1 ? parts.map(toPart) : move.send };
}
