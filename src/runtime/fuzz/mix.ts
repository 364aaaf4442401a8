import fc from "fast-check";
import type { Transport } from "../../protocol/ecp.js";
import { TEXT_CLASS_NAMES, type TextClass } from "../../text/generate.js";
import { aboutHalfOf } from "./chance.js";

const FEATURES = [
  "inputs",
  "lengths",
  "members",
  "tools",
  "graders",
  "cuts",
  "framing",
  "oddities",
  "repeats",
  "foreign names",
] as const;

export type Feature = (typeof FEATURES)[number];

/**
 * What one launch draws on: only a part of what there is, so that rare things meet each other
 * often.
 */
export interface Mix {
  transport: Transport;
  texts: TextClass[];
  features: Feature[];
}

export const mixOver = (transport: Transport): fc.Arbitrary<Mix> =>
  fc.record({
    transport: fc.constant(transport),
    texts: aboutHalfOf(TEXT_CLASS_NAMES),
    features: aboutHalfOf(FEATURES),
  });
