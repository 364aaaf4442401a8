import { createHash } from "node:crypto";
import { suspectsOf } from "../../../src/core/judge.js";
import { grouped } from "../../../src/protocol/lists.js";
import { rank } from "../../../src/report/tiers.js";

export const digestOf = (value) =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 8);

/** The first of the checks that have the highest tier. */
export const highest = (checks) => checks.toSorted((a, b) => rank(b.tier) - rank(a.tier))[0];

/** The check that a run would fail for a violation that comes every time. `own` wrote the case. */
export const checkThatFails = (checks, found, own) =>
  highest(suspectsOf(checks, found, "scripted", [own])) ?? found.rule;

/**
 * A name comes from what the vector holds, never from its place, so that adding a case renames no
 * other.
 */
export const heading = ({ id, tier, feature }, ...words) => ({
  name: [id, ...words].join("/"),
  check: id,
  tier,
  ...(feature && { feature }),
});

/** The first item for each key. */
export function distinct<Item>(items: Item[], keyOf: (item: Item) => unknown): Item[] {
  return grouped(items, (item) => JSON.stringify(keyOf(item))).map(([first]) => first);
}
