// Generated JSON values to send, alone or in a batch: requests, notifications and near misses.
import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import { CURRENT_VERSION, INITIALIZE, RESET, STEP } from "../../protocol/ecp.js";
import { UNKNOWN_METHOD } from "../case/messages.js";
import { anyJson } from "./any-json.js";
import { returning } from "../../core/draw.js";
import type { Features } from "./features.js";
import { verbatim } from "./spelling.js";
import { inputText, shortText, stretched } from "./text.js";

export type NextId = () => number;
/** A value that still needs its ids, so that it can be sent many times over. */
export type Draft = (nextId: NextId) => unknown;

interface Invocation {
  method: string;
  params: unknown;
}

export const requestOf = ({ method, params }: Invocation, id: unknown) => ({
  jsonrpc: "2.0",
  id,
  method,
  params,
});

export function initializeOf(features: Features): fc.Arbitrary<Invocation> {
  const offer = weighted<string | undefined>(
    [8, fc.constant(CURRENT_VERSION)],
    [2, fc.constantFrom(undefined, "1.1", "1.9", "1.10", "1.999")],
    [1, fc.constantFrom("0.1", "2.0", "10.0", "99.0")],
  );
  const config = fc.oneof(fc.constantFrom({}, undefined), anyJson(shortText(features.text)).object);
  return fc.tuple(offer, config).map(([protocol_version, config]) => ({
    method: INITIALIZE,
    params: { protocol_version, config },
  }));
}

function invocationOf(features: Features, plainInput: string): fc.Arbitrary<Invocation> {
  const text = shortText(features.text);
  const json = anyJson(text);
  const input = weighted(
    [3, fc.constant(plainInput)],
    [7, inputText(features.text)],
    [features.longText && 1, stretched(text, "a")],
  );
  const step = input.map((input) => ({ method: STEP, params: { input } }));
  const reset = fc.constantFrom({}, {}, undefined).map((params) => ({ method: RESET, params }));
  const unknownMethod = fc.record({
    method: fc.oneof(
      fc.constantFrom(
        UNKNOWN_METHOD,
        "constructor",
        "__init__",
        "agent/steps",
        "agent/",
        "Agent/Reset",
      ),
      text.map((name) => `x/${name}`),
    ),
    params: fc.oneof(fc.constant({}), json.object),
  });
  const wrongParams = fc.record({
    method: fc.constantFrom(STEP, RESET, INITIALIZE),
    params: fc.oneof(
      fc.constantFrom(undefined, null, [], {}, 5, "text"),
      json.value.map((value) => ({ input: [value], protocol_version: 1 })),
      json.value.map((input) => ({ input })),
    ),
  });
  return weighted<Invocation>(
    [8, step],
    [features.resets && 5, reset],
    [features.unknownMethods && 4, unknownMethod],
    [features.initializes && 3, initializeOf(features)],
    [features.badParams && 2, wrongParams],
  );
}

const NEAR_POWER_OF_TWO = fc
  .tuple(
    fc.constantFrom(7, 8, 15, 16, 24, 31, 32, 40, 52),
    fc.integer({ min: -1, max: 1 }),
    fc.constantFrom(1, 1, -1),
  )
  .map(([power, offset, sign]) => sign * (2 ** power + offset));

const EDGE_IDS = fc.constantFrom<unknown>(
  0,
  -1,
  "",
  "0",
  "007",
  "1.0",
  "null",
  Number.MAX_SAFE_INTEGER,
  1_760_000_000_000,
);

const ODD_NUMBER_IDS = verbatim(
  "null",
  "1.5",
  "-0.25",
  "9007199254740993",
  "18446744073709551616",
  "1e999",
  "25e-1",
);

function idOf(features: Features): fc.Arbitrary<Draft> {
  const text = shortText(features.text);
  const withText = fc.oneof(
    text.map<Draft>((text) => (nextId) => `${text}-${nextId()}`),
    text.map<Draft>((text) => (nextId) => `${nextId()}-${text}`),
  );
  // The same id as a number and as a string troubles a table of ids.
  const twins = fc.constantFrom(7, "7");
  const edges = fc.oneof(EDGE_IDS, twins, NEAR_POWER_OF_TWO, fc.maxSafeInteger(), text);
  return weighted<Draft>(
    [8, fc.constant((nextId) => nextId())],
    [features.stringIds && 2, fc.constant((nextId) => String(nextId()))],
    [features.stringIds && 4, withText],
    [features.edgeIds && 4, returning(edges)],
    [features.oddNumberIds && 1, returning(ODD_NUMBER_IDS)],
  );
}

/** Members that make a request into something else. */
const FLAWS = fc.constantFrom<object>(
  ...[undefined, 5, null, [RESET], {}].map((method) => ({ method })),
  ...[{}, [], true, false].map((id) => ({ id })),
  ...[undefined, "1.0", 2].map((jsonrpc) => ({ jsonrpc })),
  { method: undefined, params: undefined, result: true },
  { method: undefined, params: undefined, error: { code: -32000, message: "no" } },
);

const NOT_A_REQUEST = fc.oneof(
  returning(fc.constantFrom<unknown>(null, 1, "text", true, {})),
  FLAWS.map<Draft>((flaw) => (nextId) => ({
    ...requestOf({ method: RESET, params: {} }, nextId()),
    ...flaw,
  })),
);

export function itemOf(features: Features, plainInput: string): fc.Arbitrary<Draft> {
  const invocation = invocationOf(features, plainInput);
  const request = fc.record({ invocation, id: idOf(features) }).map<Draft>(
    ({ invocation, id }) =>
      (nextId) =>
        requestOf(invocation, id(nextId)),
  );
  const notification = invocation.map((each) => requestOf(each, undefined));
  return weighted<Draft>(
    [10, request],
    [features.notifications && 2, returning(notification)],
    [features.malformed && 2, NOT_A_REQUEST],
  );
}
