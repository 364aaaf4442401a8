import { describe, replyTo } from "../../src/agent/record/calls.js";
import type { Id } from "../../src/agent/record/id.js";
import { dropsNumberId } from "../../src/agent/record/reply-rules.js";
import type { AgentRecord } from "../../src/agent/record/record.js";
import {
  core,
  hardened,
  jsonRpc,
  type Occurrence,
  PRACTICE,
  strict,
} from "../../src/core/check.js";
import { describeOutcome } from "./complaints.js";
import { called, check, eachCall, heldIf, wentOnAfter } from "./judging.js";

const sentWith = (test: (id: Id) => boolean) =>
  called(({ kind, id }) => kind === "request" && id !== undefined && test(id));

/**
 * Finds the requests whose id passes `test`. Each counts as a pass only if its id came back. A
 * wrong id breaks jsonrpc/same-id, and the engine moves that failure to the check of this trigger.
 */
function echoedId(test: (id: Id) => boolean): (record: AgentRecord) => Occurrence[] {
  return (record) => {
    const echoed = record.replies.filter(
      ({ id, call }) => id && id.key === call.id?.key && test(id),
    );
    const places = new Set(echoed.map(({ call }) => call.exchange.at));
    return sentWith(test)(record).map(({ at, countsAsPass }) => ({
      at,
      countsAsPass: countsAsPass && places.has(at),
    }));
  };
}

const isOrdinaryString = ({ text }: Id) => /^"[\w.:-]{1,64}"$/.test(text);
const isNegative = ({ text }: Id) => text.startsWith("-");

/** No counter gets further in a run, so a longer id was chosen on purpose. */
const MOST_COUNTER_DIGITS = 6;

function isZeroOrLarge(id: Id): boolean {
  if (id.type !== "integer" || isNegative(id)) return false;
  return id.text === "0" || id.text.length > MOST_COUNTER_DIGITS;
}

function isUnusual(id: Id): boolean {
  if (id.type === "string") return !isOrdinaryString(id);
  return id.type === "integer" && isNegative(id);
}

export const idChecks = [
  check({
    id: "id/string",
    rule: core(jsonRpc("4"), "A string id comes back as the same string."),
    fix: "Keep the id as the JSON value that came in. Do not parse it as a number.",
    trigger: echoedId(isOrdinaryString),
    cases: ({ withId, json, envelope }) => [
      ...['"a"', '"42"', '"3f2c9d1e-7b4a-4c58-9e0f-5a6b7c8d9e0f"'].map((id) => [withId(id)]),
      [json({ ...envelope("agent/no-such-method", {}), id: "b" })],
    ],
  }),
  check({
    id: "id/integer",
    rule: core(jsonRpc("4"), "An integer id comes back the same, from 0 up to 2^53 - 1."),
    fix: "Test whether the id is present, since 0 is an id too. Keep it in 64 bits and write it without an exponent: the reference runtime sends the time in milliseconds.",
    trigger: echoedId(isZeroOrLarge),
    cases: ({ withId }) =>
      ["0", "2147483648", "1760000000000", "9007199254740991"].map((id) => [withId(id)]),
  }),
  check({
    id: "id/unusual",
    rule: strict(
      jsonRpc("4"),
      "An id that is a negative integer, or any string at all, comes back unchanged.",
    ),
    fix: 'Keep the id as the JSON value that came in, "" included, and write it with your JSON library. Read and write UTF-8.',
    trigger: echoedId(isUnusual),
    cases: ({ withId }) =>
      [
        '""',
        "-1",
        "-9007199254740991",
        '"naïve 日本語 😀"',
        String.raw`"a \"b\" \\ \n}"`,
        `"${"long".repeat(80)}"`,
      ].map((id) => [withId(id)]),
  }),
  check({
    id: "id/any-number",
    rule: hardened(
      PRACTICE,
      "A fractional or very large id comes back with the same value, or is refused with -32600.",
    ),
    fix: "If the id is a number, and not a whole one within ±9007199254740991, answer -32600 with a null id. Or echo its digits as they were written: a double rounds 9007199254740993, and turns 1e999 into Infinity.",
    trigger: sentWith(({ type }) => type === "number"),
    judge: eachCall(
      ({ kind, id, owes }) => kind === "request" && id?.type === "number" && owes === "reply",
      (call, record) => {
        const reply = replyTo(call);
        if (!reply) return undefined;
        if (!dropsNumberId(reply, call)) return heldIf(wentOnAfter(call.exchange, record));
        return {
          expected: `its own id, or error -32600, for ${describe(call.exchange)}`,
          ...describeOutcome(reply),
        };
      },
    ),
    cases: ({ withId }) => ["1.5", "9007199254740993", "1e999"].map((id) => [withId(id)]),
  }),
  check({
    id: "id/null",
    rule: hardened(
      jsonRpc("4"),
      "A request whose id is null, which clients are told to avoid, is served like any other.",
    ),
    fix: 'Only a request with no "id" member is a notification. Serve one with "id": null, and reply with "id": null.',
    trigger: echoedId(({ type }) => type === "null"),
    cases: ({ withId }) => [[withId("null")]],
  }),
];
