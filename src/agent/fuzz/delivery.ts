import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import type { Transport } from "../../protocol/ecp.js";
import { bytesOf, type Move } from "../case/move.js";
import type { Features } from "./features.js";

/** Turns a message into a move. */
export type Delivery = (send: Move["send"]) => Move;

const HEADERS: Record<string, string>[] = [
  ...[
    "text/event-stream, application/json",
    "application/json,text/event-stream",
    "application/json ,\ttext/event-stream",
    "Application/JSON, Text/Event-Stream",
    "application/json;q=0.5, text/event-stream;q=1.0",
    "application/json, text/event-stream, text/plain;q=0.1",
    "*/*",
  ].map((Accept) => ({ Accept })),
  ...[
    "application/json; charset=utf-8",
    "application/json;charset=UTF-8",
    'application/json; charset="utf-8"',
    "Application/JSON",
  ].map((type) => ({ "Content-Type": type })),
  { "content-type": "application/json", accept: "application/json, text/event-stream" },
  { "CONTENT-TYPE": "application/json", ACCEPT: "application/json, text/event-stream" },
  { "X-Request-Id": "a".repeat(600) },
];

/** Where to cut a message: the places that readers get wrong, or anywhere. */
const cutPlace = fc
  .tuple(
    fc.constantFrom(
      "inCharacter",
      "inCharacter",
      "afterBackslash",
      "afterBrace",
      "atEnd",
      "inLineEnd",
      "anywhere",
    ),
    fc.noBias(fc.nat(9999)),
  )
  .map(([kind, roll]) => (bytes: Buffer) => {
    const isPlace = {
      inCharacter: (at: number) => ((bytes[at] ?? 0) & 0xc0) === 0x80,
      afterBackslash: (at: number) => bytes[at - 1] === 0x5c,
      afterBrace: (at: number) => bytes[at - 1] === 0x7d,
    };
    if (kind === "atEnd" || kind === "inLineEnd") return bytes.length + (kind === "atEnd" ? 0 : 1);
    const places = kind === "anywhere" ? [] : [...bytes.keys()].filter(isPlace[kind]);
    return places[roll % places.length] ?? 1 + (roll % Math.max(1, bytes.length));
  });

export function deliveryOf(features: Features, transport: Transport): fc.Arbitrary<Delivery> {
  const sometimes = <Value>(weight: number | false, values: fc.Arbitrary<Value>) =>
    weighted<Value | undefined>([10, fc.constant(undefined)], [weight, values]);
  const isStdio = transport === "stdio";
  const http = weighted<Move["http"]>(
    [12, fc.constantFrom(...HEADERS).map((headers) => ({ headers }))],
    [1, fc.constant({ chunked: true })],
  );
  return fc
    .tuple(
      sometimes(features.pipelining && 20, fc.constant(true)),
      sometimes(features.cuts && 2, fc.array(cutPlace, { minLength: 1, maxLength: 2 })),
      sometimes(isStdio && features.lineEnds && 8, fc.constant(true)),
      sometimes(!isStdio && features.headers && 5, http),
    )
    .map(([pipelined, cutPlaces, crlf, http]) => (send) => {
      const move: Move = {
        send,
        ...(pipelined && { pipelined }),
        ...(crlf && { crlf }),
        ...(http && { http }),
      };
      if (!cutPlaces) return move;
      const bytes = bytesOf(move);
      const end = bytes.length + (isStdio ? (crlf ? 2 : 1) : 0);
      const cuts = [...new Set(cutPlaces.map((place) => place(bytes)))]
        .filter((cut) => cut < end)
        .sort((a, b) => a - b);
      return cuts.length > 0 ? { ...move, cuts } : move;
    });
}
