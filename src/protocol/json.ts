export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isArray(value: unknown): value is unknown[] {
  return Array.isArray(value);
}

export const objectsIn = (list: unknown): JsonObject[] =>
  isArray(list) ? list.filter(isObject) : [];
export const membersOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** What `work` returns, or undefined if it throws. */
export function unlessThrown<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/**
 * Strict JSON: no NaN, no comments, no BOM. Never throws; undefined means that the text is not
 * JSON.
 */
export const parseJson = (text: string): unknown => unlessThrown((): unknown => JSON.parse(text));

/** Keeps the head and the tail of a long text. */
export function shorten(text: string, limit = 200): string {
  if (text.length <= limit) return text;
  const tail = Math.floor(limit / 4);
  // A copy, since a slice would keep the whole text in memory.
  return structuredClone(
    `${text.slice(0, limit - tail)}…[${text.length - limit} more characters]…${text.slice(-tail)}`,
  );
}

/** A value as short JSON for a message. */
export function preview(value: unknown, limit?: number): string {
  if (value === undefined) return "missing";
  // JSON.stringify would call these null.
  if (Number.isNaN(value)) return "NaN";
  if (value === Infinity || value === -Infinity) return "a number too large to show";
  const json = unlessThrown(() => JSON.stringify(value));
  return json === undefined ? "a value nested too deeply to show" : shorten(json, limit);
}

export const unicodeEscape = (char: string): string =>
  `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
