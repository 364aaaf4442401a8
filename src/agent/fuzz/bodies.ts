import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import { CURRENT_VERSION, INITIALIZE, RESET, STEP, type Transport } from "../../protocol/ecp.js";
import { ANSWERABLE } from "../../protocol/limits.js";
import { UNKNOWN_METHOD } from "../case/messages.js";
import type { Move, Part } from "../case/move.js";
import { always, type Features, given } from "./features.js";
import { PLAIN, spell, type Spelling, spelling, Verbatim } from "./spelling.js";
import { inputText, length, shortText, stretched } from "./text.js";

type NextId = () => number;
/** A message that still needs its ids, so that it can be sent many times over. */
export type Body = (nextId: NextId) => Move["send"];
type Value = (nextId: NextId) => unknown;

interface Invocation {
  method: string;
  params: unknown;
}

const verbatim = (...texts: string[]) =>
  fc.constantFrom(...texts.map((text) => new Verbatim(text)));
const NUMBERS = verbatim(
  "0",
  "-0",
  "1.0",
  "1e2",
  "1E+2",
  "-1.5e-3",
  "0.1",
  "2147483648",
  "9007199254740993",
  "1e30",
);
/** Names of members that may be taken for those of the envelope, for those of the params, or for an object's own. */
const TRAP_NAMES = [
  ...["id", "method", "params", "jsonrpc", "result", "error"],
  ...["input", "config", "protocol_version", "name", ""],
  ...["__proto__", "constructor", "toString", "toJSON", "length"],
];

function anyJson(text: fc.Arbitrary<string>): {
  value: fc.Arbitrary<unknown>;
  object: fc.Arbitrary<unknown>;
} {
  const name = fc.oneof(fc.constantFrom(...TRAP_NAMES), text);
  const { value, object } = fc.letrec<{ value: unknown; object: unknown }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, false, 1),
      text,
      NUMBERS,
      fc.array(tie("value"), { maxLength: 3 }),
      tie("object"),
    ),
    object: fc
      .array(fc.tuple(name, tie("value")), { maxLength: 3 })
      .map((entries) => Object.fromEntries(entries)),
  }));
  const nested = fc
    .tuple(fc.integer({ min: 2, max: ANSWERABLE.depth - 4 }), fc.boolean())
    .map(([levels, isArray]) => ({
      deep: new Verbatim(
        (isArray ? "[" : '{"a":').repeat(levels) + "1" + (isArray ? "]" : "}").repeat(levels),
      ),
    }));
  const wide = fc
    .integer({ min: 4, max: 300 })
    .map((size) =>
      Object.fromEntries(Array.from({ length: size }, (_, index) => [`k${index}`, index])),
    );
  return { value, object: weighted<unknown>([20, object], [1, nested], [1, wide]) };
}

function initializeOf(features: Features): fc.Arbitrary<Invocation> {
  const offer = weighted<string | undefined>(
    [8, fc.constant(CURRENT_VERSION)],
    [2, fc.constantFrom(undefined, "1.1", "1.9", "1.10", "1.999")],
    [1, fc.constantFrom("0.1", "2.0", "10.0", "99.0")],
  );
  const config = fc.oneof(
    fc.constantFrom({}, undefined),
    anyJson(shortText({ classes: features.textClasses, seenWords: [] })).object,
  );
  return fc.tuple(offer, config).map(([protocol_version, config]) => ({
    method: INITIALIZE,
    params: { protocol_version, config },
  }));
}

function invocationOf(features: Features, input: string): fc.Arbitrary<Invocation> {
  const text = shortText({ classes: features.textClasses, seenWords: [] });
  const json = anyJson(text);
  const call = (method: fc.Arbitrary<string>, params: fc.Arbitrary<unknown>) =>
    fc.record({ method, params });
  const stepInput = weighted(
    [3, fc.constant(input)],
    [5, inputText({ classes: features.textClasses, seenWords: [] })],
    [features.longText && 1, stretched(text, "a")],
  );
  const stepParams = stepInput.map((input) => ({ input }));
  const unknownName = fc.oneof(
    fc.constantFrom(
      UNKNOWN_METHOD,
      "constructor",
      "__init__",
      "agent/steps",
      "agent/",
      "Agent/Reset",
    ),
    text.map((name) => `x/${name}`),
  );
  const wrongParams = fc.oneof(
    fc.constantFrom(undefined, null, [], {}, 5, "text"),
    json.value.map((value) => ({ input: [value], protocol_version: 1 })),
    json.value.map((input) => ({ input })),
  );
  return weighted<Invocation>(
    [8, call(fc.constant(STEP), stepParams)],
    [features.resets && 5, call(fc.constant(RESET), fc.constantFrom({}, {}, undefined))],
    [features.unknownMethods && 4, call(unknownName, fc.oneof(fc.constant({}), json.object))],
    [features.initializes && 3, initializeOf(features)],
    [features.badParams && 2, call(fc.constantFrom(STEP, RESET, INITIALIZE), wrongParams)],
  );
}

function idOf(features: Features): fc.Arbitrary<Value> {
  const text = shortText({ classes: features.textClasses, seenWords: [] });
  const withText = given(fc.tuple(text, fc.boolean()), ([text, isFirst], nextId: NextId) =>
    isFirst ? `${text}-${nextId()}` : `${nextId()}-${text}`,
  );
  const powers = fc.constantFrom(7, 8, 15, 16, 24, 31, 32, 40, 52);
  const nearPower = fc
    .tuple(powers, fc.integer({ min: -1, max: 1 }), fc.constantFrom(1, 1, -1))
    .map(([power, offset, sign]) => sign * (2 ** power + offset));
  const edges = fc.oneof(
    fc.constantFrom(
      0,
      -1,
      "",
      "0",
      "007",
      "1.0",
      "null",
      Number.MAX_SAFE_INTEGER,
      1_760_000_000_000,
    ),
    // The same id as a number and as a string troubles a table of ids.
    fc.constantFrom(7, "7"),
    nearPower,
    fc.maxSafeInteger(),
    text,
  );
  const oddNumbers = verbatim(
    "null",
    "1.5",
    "-0.25",
    "9007199254740993",
    "18446744073709551616",
    "1e999",
    "25e-1",
  );
  return weighted<Value>(
    [8, fc.constant((nextId) => nextId())],
    [features.stringIds && 2, fc.constant((nextId) => String(nextId()))],
    [features.stringIds && 4, withText],
    [features.edgeIds && 4, always(edges)],
    [features.oddNumberIds && 1, always(oddNumbers)],
  );
}

const requestOf = ({ method, params }: Invocation, id: unknown) => ({
  jsonrpc: "2.0",
  id,
  method,
  params,
});

function itemOf(features: Features, input: string): fc.Arbitrary<Value> {
  const invocation = invocationOf(features, input);
  const flaws = fc.constantFrom<object>(
    ...[undefined, 5, null, [RESET], {}].map((method) => ({ method })),
    ...[{}, [], true, false].map((id) => ({ id })),
    ...[undefined, "1.0", 2].map((jsonrpc) => ({ jsonrpc })),
    { method: undefined, params: undefined, result: true },
    { method: undefined, params: undefined, error: { code: -32000, message: "no" } },
  );
  const notARequest = fc.oneof(
    always(fc.constantFrom<unknown>(null, 1, "text", true, {})),
    flaws.map<Value>((flaw) => (nextId) => ({
      ...requestOf({ method: RESET, params: {} }, nextId()),
      ...flaw,
    })),
  );
  return weighted<Value>(
    [
      10,
      given(fc.tuple(invocation, idOf(features)), ([call, id], nextId) =>
        requestOf(call, id(nextId)),
      ),
    ],
    [features.notifications && 2, always(invocation.map((call) => requestOf(call, undefined)))],
    [features.malformed && 2, notARequest],
  );
}

/** Lengthens the step's input, or the whole message, to exactly this many bytes. */
function padded(value: unknown, style: Spelling, [size, isOfInput]: [number, boolean]): string {
  const text = spell(value, style);
  const { params } = (value ?? {}) as { params?: { input?: unknown } | null };
  if (typeof params?.input !== "string")
    return text.replace(/}(\s*)$/, `${" ".repeat(Math.max(0, size - Buffer.byteLength(text)))}}$1`);
  const room = Math.min(
    size - Buffer.byteLength(isOfInput ? params.input : text),
    ANSWERABLE.bytes - Buffer.byteLength(text),
  );
  const rest = spell(params.input, { ...style, padding: "" }).slice(1);
  const input = new Verbatim(`"${"w".repeat(Math.max(0, room))}${rest}`);
  return spell({ ...(value as object), params: { ...params, input } }, style);
}

const reset = (id: number, params = "{}") =>
  `{"jsonrpc":"2.0","id":${id},"method":"${RESET}","params":${params}}`;
const unknown = (id: number, ...value: Part[]) => [
  `{"jsonrpc":"2.0","id":${id},"method":"${UNKNOWN_METHOD}","params":{"x":`,
  ...value,
  "}}",
];

const brokenParams = fc.constantFrom("{,}", "{'a':1}", '{"a":01}', '{"a":"\\x"}', "{}} x");
const broken = fc.oneof(
  always(fc.constantFrom("", " ", "{", "}", "[", '"', "nul", "not JSON", "{]")),
  fc.integer({ min: 1, max: 55 }).map<Body>((cut) => (nextId) => reset(nextId()).slice(0, -cut)),
  brokenParams.map<Body>((params) => (nextId) => reset(nextId(), params)),
);
const hazard = fc.constantFrom<Body>(
  (nextId) => [{ hex: "efbbbf" }, reset(nextId())],
  (nextId) => unknown(nextId(), '"', { hex: "c0af" }, '"'),
  (nextId) => unknown(nextId(), "-Infinity"),
  (nextId) => unknown(nextId(), '"', { repeat: "a", times: 70_000 }, '"'),
  (nextId) => unknown(nextId(), { repeat: "[", times: 2000 }, { repeat: "]", times: 2000 }),
  (nextId) => `{"jsonrpc":"2.0","id":${nextId()},"method":"${STEP}","params":{"input":"\\ud83d"}}`,
);

export function bodyOf(
  features: Features,
  input: string,
  transport: Transport,
): fc.Arbitrary<Body> {
  const item = itemOf(features, input);
  const gaps = transport === "http" ? [" ", "\t", "\n", "\r\n  "] : [" ", "\t", "   "];
  const style = features.spellings
    ? fc.oneof(fc.constant(PLAIN), spelling(gaps))
    : fc.constant(PLAIN);
  const written = (values: fc.Arbitrary<Value>) =>
    given(fc.tuple(values, style), ([value, style], nextId: NextId) => spell(value(nextId), style));
  const batch = fc
    .array(item, { maxLength: 5 })
    .map<Value>((items) => (nextId) => items.map((value) => value(nextId)));
  const long = fc.tuple(item, style, fc.tuple(length, fc.boolean()));
  return weighted<Body>(
    [20, written(item)],
    [
      features.longText && 6,
      given(long, ([value, style, size], nextId) => padded(value(nextId), style, size)),
    ],
    [features.batches && 3, written(batch)],
    [features.malformed && 2, broken],
    [features.hazards && 1, hazard],
  );
}

export function openingOf(features: Features): fc.Arbitrary<Body> {
  return initializeOf(features).map((call) => (nextId) => spell(requestOf(call, nextId()), PLAIN));
}
