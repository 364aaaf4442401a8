// Generated results that are legal.
import fc from "fast-check";
import type { JsonObject } from "../../protocol/json.js";
import { FOREIGN_NAMES } from "../case/samples.js";
import { sometimes } from "./chance.js";
import type { Mix } from "./mix.js";
import { textOf } from "./texts.js";

export const argumentName = fc.constantFrom(
  "id",
  "page",
  "query",
  "name",
  "type",
  "result",
  "length",
  "constructor",
  "user id",
);
export const toolName = fc.constantFrom("search", "search_web", "Search", "get.order", "toString");
const tokenCount = fc.oneof(fc.nat(2000), fc.constantFrom(0, 2 ** 31 - 1, 2 ** 32));

/**
 * Any JSON, two levels deep at most. Its numbers are spelled alike in JSON and in every version of
 * YAML.
 */
export function jsonOf(text: fc.Arbitrary<string>): fc.Arbitrary<unknown> {
  const scalar = fc.oneof(
    fc.constantFrom<unknown>(null, true, false, 0, "", 1, -1, 2.5, "1"),
    fc.nat(999),
    text,
  );
  const containersOf = (item: fc.Arbitrary<unknown>) => [
    fc.array(item, { maxLength: 2 }),
    fc.dictionary(argumentName, item, { maxKeys: 2 }),
  ];
  const nested = fc.oneof(scalar, ...containersOf(scalar));
  return fc.oneof(scalar, scalar, nested, ...containersOf(nested));
}

export function legalResult(mix: Mix): fc.Arbitrary<JsonObject> {
  const text = textOf(mix.texts);
  const variesMembers = mix.features.includes("members");
  const optional = <Value>(value: fc.Arbitrary<Value>) =>
    sometimes(variesMembers, fc.option(value, { freq: 4 }), 3);
  /** Now and then, the object has one more member, under one of another library's names. */
  const withForeign = (
    object: fc.Arbitrary<JsonObject>,
    names: string[],
    value: fc.Arbitrary<unknown>,
  ) => {
    const member = fc.dictionary(fc.constantFrom(...names), value, { minKeys: 1, maxKeys: 1 });
    const foreign = sometimes(mix.features.includes("foreign names"), member, 5);
    return fc.record({ object, foreign }).map(({ object, foreign }) => ({ ...object, ...foreign }));
  };

  const args = fc.dictionary(argumentName, jsonOf(text), { maxKeys: 3 });
  const call = fc.record({ name: toolName, arguments: fc.option(args, { nil: undefined }) });
  const calls = fc.array(withForeign(call, FOREIGN_NAMES.arguments, args), { maxLength: 3 });
  const usage = fc.record(
    { input_tokens: tokenCount, output_tokens: tokenCount, total_tokens: tokenCount },
    { requiredKeys: [] },
  );
  const textOrEmpty = fc.oneof(text, text, text, fc.constant(""));
  const textOrNone = fc.oneof(text, text, text, fc.constantFrom(null, "", undefined));
  const result = fc.record({
    status: variesMembers ? fc.constantFrom("done", "done", "paused") : fc.constant("done"),
    public_output: variesMembers ? textOrNone : text,
    evaluation_context: optional(textOrEmpty),
    private_thought: optional(textOrEmpty),
    logs: optional(text),
    tool_calls: mix.features.includes("tools") ? calls : optional(fc.constant([])),
    usage: optional(withForeign(usage, FOREIGN_NAMES.counts, tokenCount)),
    extra: sometimes(variesMembers, jsonOf(text), 6),
  });
  return withForeign(result, FOREIGN_NAMES.text, text);
}
