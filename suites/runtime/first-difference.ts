import { isDeepStrictEqual } from "node:util";
import { isArray, isObject } from "../../src/protocol/json.js";

/** Deeper than this, a difference is named by the part that holds it. */
const MOST_LEVELS = 12;

export interface Difference {
  /** The names and indexes that lead to it. */
  path: string[];
  one: unknown;
  other: unknown;
}

/** The first place at which two JSON values differ, if they do. */
export function firstDifference(
  one: unknown,
  other: unknown,
  path: string[] = [],
): Difference | undefined {
  if (isDeepStrictEqual(one, other)) return undefined;
  const haveMembers = (isObject(one) && isObject(other)) || (isArray(one) && isArray(other));
  if (!haveMembers || path.length >= MOST_LEVELS) return { path, one, other };
  const ones = new Map<string, unknown>(Object.entries(one));
  const others = new Map<string, unknown>(Object.entries(other));
  for (const name of new Set([...ones.keys(), ...others.keys()])) {
    const difference = firstDifference(ones.get(name), others.get(name), [...path, name]);
    if (difference) return difference;
  }
  return undefined;
}
