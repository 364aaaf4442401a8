import { createHash } from "node:crypto";
import fc from "fast-check";

/** The run's seed, and whatever tells this draw from the others of the run. */
type SeedParts = (string | number)[];

/** Values that follow from the parts of their seed alone. */
export function draw<Value>(values: fc.Arbitrary<Value>, count: number, parts: SeedParts): Value[] {
  const seed = createHash("sha256").update(parts.join()).digest().readInt32BE();
  return fc.sample(fc.noBias(values), { numRuns: count, seed });
}

export function drawOne<Value>(values: fc.Arbitrary<Value>, parts: SeedParts): Value {
  return draw(values, 1, parts)[0] as Value;
}

/** A number with which to `pick` later, from items that are not yet known. */
export const anyRoll = fc.nat(999_999);

export function pick<Item>(items: readonly Item[], roll: number): Item | undefined {
  return items[roll % items.length];
}

/** Functions that return one of the values, whatever they are given. */
export function returning<Value>(values: fc.Arbitrary<Value>): fc.Arbitrary<() => Value> {
  return values.map((value) => () => value);
}
