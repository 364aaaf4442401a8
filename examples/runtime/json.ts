import { randomUUID } from "node:crypto";

export type JsonObject = Record<string, unknown>;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

export function isObject(value: unknown): value is JsonObject {
  return (
    typeof value === "object" &&
    value !== null &&
    !Array.isArray(value) &&
    !(value instanceof Number)
  );
}

/**
 * An integer that a double cannot hold. It is written as a number, and isDeepStrictEqual compares
 * its digits.
 */
export function exactInteger(digits: string): unknown {
  return Number.isSafeInteger(Number(digits))
    ? Number(digits)
    : Object.assign(new Number(digits), { digits });
}

/** JSON.parse would round 9007199254740993, so long integers pass through it as marked strings. */
export function parseExactly(text: string): unknown {
  const rounded: unknown = JSON.parse(text);
  if (!/\d{16}/.test(text)) return rounded;
  const mark = randomUUID();
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d{16,}$/.test(token) ? `"${mark}${token}"` : token,
  );
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(mark)
      ? exactInteger(value.slice(mark.length))
      : value,
  );
}

export function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => isDeeperThan(levels - 1, member));
}

/** A value as one short line for a message. */
export function quote(value: unknown): string {
  return value === undefined ? "nothing" : JSON.stringify(value).slice(0, 200);
}
