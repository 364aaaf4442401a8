import { createHash } from "node:crypto";
import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import type { Move } from "../case/move.js";
import type { Facts } from "../record/record.js";
import { type Body, bodyOf, openingOf } from "./bodies.js";
import { type Delivery, deliveryOf } from "./delivery.js";
import { features as anyFeatures, type Features } from "./features.js";

export interface GeneratedCase {
  kind:
    | "opening"
    | "one message"
    | "short sequence"
    | "long run"
    | "from the manifest"
    | "varied from the manifest";
  moves: Move[];
  where?: string;
}

/** How many cases share one draw of features. */
const STRETCH = 12;
/** How many requests of a long run are in flight at once, when it is pipelined. */
const WINDOW = 64;
/** Longer runs are pipelined, which is several times faster. */
const LONGEST_IN_TURN = 140;
const RUN_LENGTHS = fc.constantFrom(20, 70, 140, 270, 520, 520, 1100, 1100);

type Pattern = [Body, Delivery][];

/** The cases for one life of the agent. They follow from the seed and the life's number alone. */
export function* lifeOf(
  seed: number,
  life: number,
  facts: Facts,
  ruledOut: Partial<Features>,
): Generator<GeneratedCase, never> {
  let id = 1000;
  const nextId = () => id++;
  const toMoves = (pattern: Pattern) => pattern.map(([body, deliver]) => deliver(body(nextId)));

  for (let stretch = 0; ; stretch++) {
    const features = { ...drawOne(anyFeatures, seed, life, stretch, "features"), ...ruledOut };
    const message = fc.tuple(
      bodyOf(features, facts.input, facts.transport),
      deliveryOf(features, facts.transport),
    );

    if (stretch === 0 && ruledOut.initializes !== false) {
      // Half of all lives begin with the plain initialize, which the caller sends.
      const opening = fc.tuple(fc.array(message, { maxLength: 2 }), openingOf(features), fc.nat(5));
      const [early, initialize, roll] = drawOne(opening, seed, life, "opening");
      if (roll < 3)
        yield {
          kind: "opening",
          moves: [...toMoves(roll === 0 ? early : []), { send: initialize(nextId) }],
        };
    }
    const shape = weighted<[Pattern, number]>(
      [
        10,
        fc.tuple(fc.array(message, { minLength: 1, maxLength: 8, size: "max" }), fc.constant(1)),
      ],
      [
        features.longRuns && 2,
        fc.tuple(fc.array(message, { minLength: 1, maxLength: 3 }), RUN_LENGTHS),
      ],
    );
    for (const [pattern, length] of draw(shape, STRETCH, seed, life, stretch)) {
      const first = toMoves(pattern);
      if (length === 1)
        yield { kind: first.length === 1 ? "one message" : "short sequence", moves: first };
      else yield { kind: "long run", moves: longRun(first, () => toMoves(pattern), length, facts) };
    }
  }
}

/** Values that follow from the parts of their seed alone. */
export function draw<Value>(
  arbitrary: fc.Arbitrary<Value>,
  numRuns: number,
  ...parts: (string | number)[]
): Value[] {
  const seed = createHash("sha256").update(parts.join()).digest().readInt32BE();
  return fc.sample(fc.noBias(arbitrary), { numRuns, seed });
}

const drawOne = <Value>(arbitrary: fc.Arbitrary<Value>, ...parts: (string | number)[]) =>
  draw(arbitrary, 1, ...parts)[0] as Value;

/** Repeats a pattern. Its cuts are made the first time only, and large or slow messages make it shorter. */
function longRun(first: Move[], again: () => Move[], length: number, { transport }: Facts): Move[] {
  const size = JSON.stringify(first).length / first.length;
  const pipelining = length > LONGEST_IN_TURN;
  const wanted = Math.min(
    length,
    300_000 / size,
    transport === "http" ? LONGEST_IN_TURN : Infinity,
  );
  const moves = [...first];
  while (moves.length < wanted) {
    for (const { send, crlf, http } of again()) {
      const pipelined = pipelining && moves.length % WINDOW !== 0;
      moves.push({
        send,
        ...(pipelined && { pipelined }),
        ...(crlf && { crlf }),
        ...(http && { http }),
      });
    }
  }
  return moves;
}

/** How many cases the agent gets before it is replaced: now and then few, since some faults show only early in a life. */
export function lifespan(life: number): number {
  const SPANS = [24, 3, 96, 3, 3, 240];
  return SPANS[life % SPANS.length] ?? STRETCH;
}
