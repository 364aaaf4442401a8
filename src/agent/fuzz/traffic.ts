// The generated cases that need no manifest.
import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import type { Transport } from "../../protocol/ecp.js";
import type { Move } from "../case/move.js";
import type { Facts } from "../record/record.js";
import { type Body, bodyOf, openingOf } from "./bodies.js";
import { type Delivery, deliveryOf } from "./delivery.js";
import { draw, drawOne } from "../../core/draw.js";
import { anySwitches, anyTextClasses, type Features, type Switches } from "./features.js";
import type { Vocabulary } from "./vocabulary.js";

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

/** A life is all that one process of the agent is sent. */
export interface Life {
  seed: number;
  number: number;
  facts: Facts;
  /** It learns from this life only, so that the cases do not depend on what other workers see. */
  vocabulary: Vocabulary;
}

/** How many cases share one draw of features. */
const ROUND = 12;
/** How many requests of a long run are in flight at once, when it is pipelined. */
const WINDOW = 64;
/** Longer runs are pipelined, which is several times faster. */
const LONGEST_IN_TURN = 140;
const MOST_BYTES_IN_A_RUN = 300_000;
const RUN_LENGTHS = fc.constantFrom(20, 70, 140, 270, 520, 520, 1100, 1100);
/**
 * The cases of each life in turn. Some lives are short, since some faults show only soon after a
 * start.
 */
const LIFESPANS = [24, 3, 96, 3, 3, 240];

interface Message {
  body: Body;
  deliver: Delivery;
}

/** Some messages, which are repeated until there are `runLength`, if that is set. */
interface Pattern {
  messages: Message[];
  runLength?: number;
}

/** How many cases the agent gets before it is replaced. */
export function lifespan(number: number): number {
  return LIFESPANS[number % LIFESPANS.length] ?? ROUND;
}

/** The cases of one life. They follow from the seed, the life's number and its vocabulary alone. */
export function* casesOfLife(
  { seed, number, facts, vocabulary }: Life,
  ruledOut: Partial<Switches>,
): Generator<GeneratedCase, never> {
  let id = 1000;
  const nextId = () => id++;
  const toMoves = (messages: Message[]) =>
    messages.map(({ body, deliver }) => deliver(body(nextId)));

  for (let round = 0; ; round++) {
    const features: Features = {
      ...drawOne(anySwitches, [seed, number, round, "features"]),
      ...ruledOut,
      text: {
        classes: drawOne(anyTextClasses, [seed, number, round, "classes"]),
        seenWords: vocabulary.words,
      },
    };
    const message = fc.record({
      body: bodyOf(features, facts.input, facts.transport),
      deliver: deliveryOf(features, facts.transport),
    });

    if (round === 0 && ruledOut.initializes !== false) {
      const opening = drawOne(anyOpening(message, features), [seed, number, "opening"]);
      if (opening) {
        const moves = [...toMoves(opening.before), { send: opening.initialize(nextId) }];
        yield { kind: "opening", moves };
      }
    }
    const patterns = draw(anyPattern(message, features), ROUND, [seed, number, round]);
    for (const { messages, runLength } of patterns) {
      if (runLength === undefined) {
        const kind = messages.length === 1 ? "one message" : "short sequence";
        yield { kind, moves: toMoves(messages) };
      } else {
        const moves = longRun(() => toMoves(messages), runLength, facts.transport);
        yield { kind: "long run", moves };
      }
    }
  }
}

/** Undefined for half of all lives, which begin with the plain initialize that the caller sends. */
function anyOpening(message: fc.Arbitrary<Message>, features: Features) {
  const before = weighted<Message[]>(
    [2, fc.constant([])],
    [1, fc.array(message, { maxLength: 2 })],
  );
  return fc.oneof(fc.constant(undefined), fc.record({ before, initialize: openingOf(features) }));
}

function anyPattern(message: fc.Arbitrary<Message>, features: Features): fc.Arbitrary<Pattern> {
  const once = fc.record({
    messages: fc.array(message, { minLength: 1, maxLength: 8, size: "max" }),
  });
  const repeated = fc.record({
    messages: fc.array(message, { minLength: 1, maxLength: 3 }),
    runLength: RUN_LENGTHS,
  });
  return weighted<Pattern>([10, once], [features.longRuns && 2, repeated]);
}

/**
 * Repeats some moves. Their cuts are made the first time only, and large or slow ones make the run
 * shorter.
 */
function longRun(nextMoves: () => Move[], length: number, transport: Transport): Move[] {
  const moves = nextMoves();
  const bytesPerMove = JSON.stringify(moves).length / moves.length;
  const isPipelined = length > LONGEST_IN_TURN;
  const longest = transport === "http" ? LONGEST_IN_TURN : Infinity;
  const wanted = Math.min(length, longest, MOST_BYTES_IN_A_RUN / bytesPerMove);
  while (moves.length < wanted) {
    for (const { send, crlf, http } of nextMoves()) {
      const move: Move = { send };
      if (isPipelined && moves.length % WINDOW !== 0) move.pipelined = true;
      if (crlf) move.crlf = crlf;
      if (http) move.http = http;
      moves.push(move);
    }
  }
  return moves;
}
