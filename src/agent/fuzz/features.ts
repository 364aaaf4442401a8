import fc from "fast-check";
import { TEXT_CLASSES, type TextClass } from "../../text/generate.js";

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

export type Features = Record<keyof typeof CHANCES, boolean> & { textClasses: TextClass[] };

const chance = (inTen: number) => fc.noBias(fc.nat(9)).map((roll) => roll < inTen);

const switches = Object.fromEntries(
  Object.entries(CHANCES).map(([name, inTen]) => [name, chance(inTen)]),
);
const textClasses = fc.noBias(fc.subarray(Object.keys(TEXT_CLASSES), { maxLength: 5 }));

export const features = fc.record({ ...switches, textClasses }) as fc.Arbitrary<Features>;

/** Functions that return one of the values, whatever they are given. */
export const always = <Value>(values: fc.Arbitrary<Value>) => values.map((value) => () => value);

/** Functions that are `call` with a drawn value as its first argument. */
export function given<Drawn, Rest extends unknown[], Result>(
  values: fc.Arbitrary<Drawn>,
  call: (drawn: Drawn, ...rest: Rest) => Result,
): fc.Arbitrary<(...rest: Rest) => Result> {
  return values.map((drawn) => call.bind(undefined, drawn));
}
