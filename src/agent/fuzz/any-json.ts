import fc from "fast-check";
import { weighted } from "../../core/weighted.js";
import { ANSWERABLE } from "../../protocol/limits.js";
import { Verbatim, verbatim } from "./spelling.js";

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

const ENVELOPE_NAMES = ["id", "method", "params", "jsonrpc", "result", "error"];
const PARAMS_NAMES = ["input", "config", "protocol_version", "name", ""];
const INHERITED_NAMES = ["__proto__", "constructor", "toString", "toJSON", "length"];
/** Names that an agent may take for members that mean something to it. */
const MISTAKABLE_NAMES = fc.constantFrom(...ENVELOPE_NAMES, ...PARAMS_NAMES, ...INHERITED_NAMES);

const deepObject = fc
  .tuple(fc.integer({ min: 2, max: ANSWERABLE.depth - 4 }), fc.boolean())
  .map(([levels, isArray]) => {
    const open = isArray ? "[" : '{"a":';
    const close = isArray ? "]" : "}";
    return { deep: new Verbatim(`${open.repeat(levels)}1${close.repeat(levels)}`) };
  });

const wideObject = fc
  .integer({ min: 4, max: 300 })
  .map((size) =>
    Object.fromEntries(Array.from({ length: size }, (_, index) => [`k${index}`, index])),
  );

/** Any JSON value, and any JSON object, whose strings are such texts. */
export function anyJson(text: fc.Arbitrary<string>): {
  value: fc.Arbitrary<unknown>;
  object: fc.Arbitrary<unknown>;
} {
  const name = fc.oneof(MISTAKABLE_NAMES, text);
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
  return { value, object: weighted<unknown>([20, object], [1, deepObject], [1, wideObject]) };
}
