// The ways in which a generated message reaches the agent.
import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import type { Transport } from "../../protocol/ecp.js";
import { bytesOf, type Move } from "../case/move.js";
import { anyRoll, pick } from "../../core/draw.js";
import type { Features } from "./features.js";

/** Turns a message into a move. */
export type Delivery = (send: Move["send"]) => Move;

const ACCEPTS = [
  "text/event-stream, application/json",
  "application/json,text/event-stream",
  "application/json ,\ttext/event-stream",
  "Application/JSON, Text/Event-Stream",
  "application/json;q=0.5, text/event-stream;q=1.0",
  "application/json, text/event-stream, text/plain;q=0.1",
  "*/*",
];
const CONTENT_TYPES = [
  "application/json; charset=utf-8",
  "application/json;charset=UTF-8",
  'application/json; charset="utf-8"',
  "Application/JSON",
];
const HEADERS: Record<string, string>[] = [
  ...ACCEPTS.map((types) => ({ Accept: types })),
  ...CONTENT_TYPES.map((type) => ({ "Content-Type": type })),
  { "content-type": "application/json", accept: "application/json, text/event-stream" },
  { "CONTENT-TYPE": "application/json", ACCEPT: "application/json, text/event-stream" },
  { "X-Request-Id": "a".repeat(600) },
];
const HTTP_VARIANTS = weighted<Move["http"]>(
  [12, fc.constantFrom(...HEADERS).map((headers) => ({ headers }))],
  [1, fc.constant({ chunked: true })],
);

/** The offsets of one sort at which a message could be cut. */
type Offsets = (bytes: Buffer) => number[];

const insideCharacter: Offsets = (bytes) =>
  [...bytes.keys()].filter((at) => ((bytes[at] ?? 0) & 0xc0) === 0x80);
const after =
  (character: string): Offsets =>
  (bytes) =>
    [...bytes.keys()].filter((at) => bytes[at - 1] === character.charCodeAt(0));
const beforeLineEnd: Offsets = (bytes) => [bytes.length];
const insideLineEnd: Offsets = (bytes) => [bytes.length + 1];

/** Where to cut a message: at a place that readers get wrong, or else anywhere. */
const CUT = fc
  .record({
    offsets: weighted<Offsets>(
      [2, fc.constant(insideCharacter)],
      [4, fc.constantFrom(after("\\"), after("}"), beforeLineEnd, insideLineEnd)],
      [1, fc.constant(() => [])],
    ),
    roll: anyRoll,
  })
  .map(({ offsets, roll }) => (bytes: Buffer) => {
    const anywhere = 1 + (roll % Math.max(1, bytes.length));
    return pick(offsets(bytes), roll) ?? anywhere;
  });

/** One of the values, or undefined. `weight` is that of the values, against 10 for undefined. */
function sometimes<Value>(weight: number | false, values: fc.Arbitrary<Value>) {
  return weighted<Value | undefined>([10, fc.constant(undefined)], [weight, values]);
}

export function deliveryOf(features: Features, transport: Transport): fc.Arbitrary<Delivery> {
  const isStdio = transport === "stdio";
  const traits = fc.record({
    pipelined: sometimes(features.pipelining && 20, fc.constant(true)),
    cutters: sometimes(features.cuts && 2, fc.array(CUT, { minLength: 1, maxLength: 2 })),
    crlf: sometimes(isStdio && features.lineEnds && 8, fc.constant(true)),
    http: sometimes(!isStdio && features.headers && 5, HTTP_VARIANTS),
  });
  return traits.map(({ pipelined, cutters, crlf, http }) => (send) => {
    const move: Move = { send };
    if (pipelined) move.pipelined = true;
    if (crlf) move.crlf = true;
    if (http) move.http = http;
    if (!cutters) return move;

    const bytes = bytesOf(move);
    const lineEnd = crlf ? "\r\n" : "\n";
    const end = bytes.length + (isStdio ? lineEnd.length : 0);
    const cuts = [...new Set(cutters.map((cutter) => cutter(bytes)))].filter((cut) => cut < end);
    if (cuts.length > 0) move.cuts = cuts.sort((a, b) => a - b);
    return move;
  });
}
