import { isArray, isObject, type JsonObject } from "../protocol/json.js";
import type { SchemaProblem } from "../protocol/schemas.js";

export interface Problem {
  /** A JSON pointer; empty for the file as a whole. */
  path: string;
  message: string;
}

export function describe({ path, expected, actual }: SchemaProblem): Problem {
  return { path, message: actual === "missing" ? "is missing" : `${expected}, but is ${actual}` };
}

/** The objects in a member that should be a list, each with its path. */
export function itemsOf([path, parent]: [string, JsonObject], key: string): [string, JsonObject][] {
  const list = parent[key];
  return isArray(list)
    ? list.flatMap((item, index) => (isObject(item) ? [[`${path}/${key}/${index}`, item]] : []))
    : [];
}
