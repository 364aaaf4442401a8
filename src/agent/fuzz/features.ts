import fc from "fast-check";
import { TEXT_CLASS_NAMES } from "../../text/generate.js";
import type { TextSources } from "./text.js";

/**
 * What a round of generated cases may hold, with the chance in ten that it does. With some features
 * left out, rare pairs of the others come up more often.
 */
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

export type Switches = Record<keyof typeof CHANCES, boolean>;
export type Features = Switches & { text: TextSources };

const chance = (inTen: number) => fc.noBias(fc.nat(9)).map((roll) => roll < inTen);

export const anySwitches = fc.record(
  Object.fromEntries(Object.entries(CHANCES).map(([name, inTen]) => [name, chance(inTen)])),
) as fc.Arbitrary<Switches>;

export const anyTextClasses = fc.noBias(fc.subarray(TEXT_CLASS_NAMES, { maxLength: 5 }));
