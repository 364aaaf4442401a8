// js-yaml turns every key into text. PyYAML does not, and the reference runtime refuses some keys
// that are no text.
import { membersOf } from "../protocol/json.js";
import type { Findings } from "./problem.js";

const NO_TEXT = " (not text)";

/**
 * What stands in the loaded data for a key such as `on` or `1`, so that it is still known after a
 * merge or an alias.
 */
export const markAsNoText = (written: string): string => written + NO_TEXT;

/**
 * For `arguments` and `constraints`, whose own keys must be text. Those of the values inside them
 * need not be.
 */
export function checkKeysAreText(path: string, members: unknown, { problems }: Findings): void {
  for (const key of Object.keys(membersOf(members))) {
    if (!key.endsWith(NO_TEXT)) continue;
    const written = key.slice(0, -NO_TEXT.length);
    problems.add(
      path,
      `has the key ${written}, which is no text in YAML, so the reference runtime cannot load it; put it in quotes`,
    );
  }
}
