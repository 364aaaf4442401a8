import fc from "fast-check";
import { TEXT_CLASSES, type TextClass } from "./text.js";

/** What a stretch of traffic may hold, with the chance in ten that it does. Leaving things out makes room for rare pairs. */
const CHANCES = {
  resets: 8,
  unknownMethods: 5,
  initializes: 4,
  notifications: 4,
  batches: 3,
  malformed: 3,
  badParams: 3,
  hazards: 1,
  stringIds: 4,
  edgeIds: 3,
  oddNumberIds: 1,
  longText: 4,
  spellings: 4,
  pipelining: 4,
  cuts: 2,
  lineEnds: 3,
  headers: 5,
  longRuns: 7,
};

export type Feature = keyof typeof CHANCES;
export type Features = Record<Feature, boolean> & { textClasses: TextClass[] };

const chance = (inTen: number) => fc.noBias(fc.nat(9)).map((roll) => roll < inTen);

export const features = fc.record({
  ...(Object.fromEntries(Object.entries(CHANCES).map(([name, inTen]) => [name, chance(inTen)])) as Record<
    Feature,
    fc.Arbitrary<boolean>
  >),
  textClasses: fc.noBias(fc.subarray(Object.keys(TEXT_CLASSES) as TextClass[], { maxLength: 5 })),
});

/** Picks among the options whose weight is not 0 or false. */
export function weighted<Value>(
  ...options: [weight: number | false, arbitrary: fc.Arbitrary<Value>][]
): fc.Arbitrary<Value> {
  return fc.oneof(...options.flatMap(([weight, arbitrary]) => (weight ? [{ weight, arbitrary }] : [])));
}
