// A variable may hold several named values, as a connection string or a list of headers does.
import { unescape as percentDecoded } from "node:querystring";
import { parseJson } from "../protocol/json.js";

export type Variable = [name: string, value: string];

const NAME = String.raw`[\w.-]+(?: [A-Za-z]+)?`;
const PAIR = new RegExp(String.raw`^\s*(${NAME}) *= *([^=].*|)$`, "s");
/**
 * Only the first of these that a list has separates its items. `&`, a comma and a space also occur
 * within values, as in `Bearer abc`, so they count only if a `name=` follows.
 */
const SEPARATORS = [/;/, /\n/, /&(?=[\w.-]+=)/, /,(?= ?[\w.-]+=)/, / (?=[\w.-]+=)/];
const QUOTED_VALUE = String.raw`= *(?:"[^"]*"|'[^']*'|\{[^}]*\})`;
const QUOTED = /^(?:".*"|'.*'|\{.*\})$/s;

/**
 * The members of JSON, or the items of a list of `name=value` pairs. An item that is no pair has no
 * name. Undefined if the text is neither.
 */
export function pairsIn(text: string): Variable[] | undefined {
  const json = /^[[{]/.test(text) ? parseJson(text) : undefined;
  if (json !== undefined) return textsInJson("item", json);
  // Base64 ends in "=", and is no pair.
  if (!/[\w ]= *[^\s=]/.test(text)) return undefined;
  const items = itemsOf(text);
  if (items.length === 1 && !PAIR.test(text)) return undefined;
  return items.flatMap(readingsOf);
}

function textsInJson(name: string, value: unknown): Variable[] {
  if (typeof value === "string") return [[name, value]];
  if (typeof value === "number") return [[name, String(value)]];
  if (typeof value !== "object" || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => textsInJson(name, item));
  return Object.entries(value).flatMap(([key, member]) => textsInJson(key, member));
}

function itemsOf(list: string): string[] {
  const separator = SEPARATORS.find((pattern) => pattern.test(list));
  if (!separator) return [list];
  const item = new RegExp(`(?:${QUOTED_VALUE}|(?!${separator.source}).)+`, "gs");
  return list.match(item) ?? [];
}

/** Its value without quotes: as written, and percent-decoded. */
function readingsOf(item: string): Variable[] {
  const [, name = "", written = item] = PAIR.exec(item) ?? [];
  const trimmed = written.trim();
  const value = QUOTED.test(trimmed) ? trimmed.slice(1, -1) : trimmed;
  return [...new Set([value, percentDecoded(value)])].map((reading) => [name, reading]);
}
