// Generated messages, as the text or bytes to send.
import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import { RESET, STEP, type Transport } from "../../protocol/ecp.js";
import { membersOf } from "../../protocol/json.js";
import { ANSWERABLE } from "../../protocol/limits.js";
import { UNKNOWN_METHOD } from "../case/messages.js";
import type { Move, Part } from "../case/move.js";
import { returning } from "../../core/draw.js";
import type { Features } from "./features.js";
import { type Draft, initializeOf, itemOf, type NextId, requestOf } from "./items.js";
import { PLAIN, spell, type Spelling, spelling, Verbatim } from "./spelling.js";
import { length } from "./text.js";

/** A message that still needs its ids, so that it can be sent many times over. */
export type Body = (nextId: NextId) => Move["send"];

interface Padding {
  bytes: number;
  /** What is to have exactly that many bytes. */
  of: "input" | "message";
}

const GAPS: Record<Transport, string[]> = {
  stdio: [" ", "\t", "   "],
  http: [" ", "\t", "\n", "\r\n  "],
};

const reset = (id: number, params = "{}") =>
  `{"jsonrpc":"2.0","id":${id},"method":"${RESET}","params":${params}}`;
const unknown = (id: number, ...value: Part[]) => [
  `{"jsonrpc":"2.0","id":${id},"method":"${UNKNOWN_METHOD}","params":{"x":`,
  ...value,
  "}}",
];

const BROKEN_PARAMS = fc.constantFrom("{,}", "{'a':1}", '{"a":01}', '{"a":"\\x"}', "{}} x");
const NOT_JSON = fc.oneof(
  returning(fc.constantFrom("", " ", "{", "}", "[", '"', "nul", "not JSON", "{]")),
  fc.integer({ min: 1, max: 55 }).map<Body>((cut) => (nextId) => reset(nextId()).slice(0, -cut)),
  BROKEN_PARAMS.map<Body>((params) => (nextId) => reset(nextId(), params)),
);

/** Messages that an agent need only survive. */
const HAZARDS = fc.constantFrom<Body>(
  (nextId) => [{ hex: "efbbbf" }, reset(nextId())],
  (nextId) => unknown(nextId(), '"', { hex: "c0af" }, '"'),
  (nextId) => unknown(nextId(), "-Infinity"),
  (nextId) => unknown(nextId(), '"', { repeat: "a", times: 70_000 }, '"'),
  (nextId) => unknown(nextId(), { repeat: "[", times: 2000 }, { repeat: "]", times: 2000 }),
  (nextId) => `{"jsonrpc":"2.0","id":${nextId()},"method":"${STEP}","params":{"input":"\\ud83d"}}`,
);

export function bodyOf(
  features: Features,
  plainInput: string,
  transport: Transport,
): fc.Arbitrary<Body> {
  const item = itemOf(features, plainInput);
  const batch = fc
    .array(item, { maxLength: 5 })
    .map<Draft>((drafts) => (nextId) => drafts.map((draft) => draft(nextId)));
  const style = weighted(
    [1, fc.constant(PLAIN)],
    [features.spellings && 1, spelling(GAPS[transport])],
  );
  const spelled = (draft: fc.Arbitrary<Draft>) =>
    fc.record({ draft, style }).map<Body>(
      ({ draft, style }) =>
        (nextId) =>
          spell(draft(nextId), style),
    );
  const padding = fc.record<Padding>({ bytes: length, of: fc.constantFrom("input", "message") });
  const long = fc.record({ draft: item, style, padding }).map<Body>(
    ({ draft, style, padding }) =>
      (nextId) =>
        padded(draft(nextId), style, padding),
  );
  return weighted<Body>(
    [20, spelled(item)],
    [features.longText && 6, long],
    [features.batches && 3, spelled(batch)],
    [features.malformed && 2, NOT_JSON],
    [features.hazards && 1, HAZARDS],
  );
}

export function openingOf(features: Features): fc.Arbitrary<Body> {
  return initializeOf(features).map((call) => (nextId) => spell(requestOf(call, nextId()), PLAIN));
}

/** Lengthens a step by letters at the start of its input, and anything else by spaces. */
function padded(value: unknown, style: Spelling, padding: Padding): string {
  const text = spell(value, style);
  const textBytes = Buffer.byteLength(text);
  const params = membersOf(membersOf(value).params);
  if (typeof params.input !== "string") {
    const spaces = " ".repeat(Math.max(0, padding.bytes - textBytes));
    return text.replace(/}(\s*)$/, `${spaces}}$1`);
  }
  const present = padding.of === "input" ? Buffer.byteLength(params.input) : textBytes;
  const missing = Math.min(padding.bytes - present, ANSWERABLE.bytes - textBytes);
  const afterQuote = spell(params.input, { ...style, padding: "" }).slice(1);
  const input = new Verbatim(`"${"w".repeat(Math.max(0, missing))}${afterQuote}`);
  return spell({ ...membersOf(value), params: { ...params, input } }, style);
}
