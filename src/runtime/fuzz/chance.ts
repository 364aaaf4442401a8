// Even chances, where fast-check would favour small values and short lists.
import fc from "fast-check";

export const between = (min: number, max: number) => fc.noBias(fc.integer({ min, max }));

export function listOf<Item>(item: fc.Arbitrary<Item>, min: number, max: number) {
  return between(min, max).chain((size) => fc.array(item, { minLength: size, maxLength: size }));
}

export function aboutHalfOf<Item>(items: readonly Item[]): fc.Arbitrary<Item[]> {
  return listOf(fc.boolean(), items.length, items.length).map((kept) =>
    items.filter((_, index) => kept[index]),
  );
}

/** The value one time in `oneIn`, and otherwise undefined. Never, unless it `isEnabled`. */
export function sometimes<Value>(isEnabled: boolean, value: fc.Arbitrary<Value>, oneIn = 2) {
  const nothing = fc.constant(undefined);
  return isEnabled ? between(1, oneIn).chain((roll) => (roll === 1 ? value : nothing)) : nothing;
}
