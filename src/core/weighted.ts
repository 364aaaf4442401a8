import fc from "fast-check";

/** Picks among the options whose weight is not 0 or false. */
export function weighted<Value>(
  ...options: [weight: number | false, fc.Arbitrary<Value>][]
): fc.Arbitrary<Value> {
  return fc.oneof(
    ...options.flatMap(([weight, arbitrary]) => (weight ? [{ weight, arbitrary }] : [])),
  );
}
