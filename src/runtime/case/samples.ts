// Odd values that both the checks and the fuzzer put into steps.
import { TEXT_FIELDS, USAGE_COUNTS } from "../../protocol/ecp.js";
import type { JsonObject } from "../../protocol/json.js";

/** Texts that trouble parsers, loggers, shells and templates. */
export const AWKWARD_TEXTS = [
  "café ñ Ω Привет 日本語 😀 e\u0301",
  "line one\nline two\r\nline three\n",
  'a "quoted" back\\slash\\n and a\ttab',
  "a\u2028b\u2029c\u0085d\u00a0e\ufeff",
  "\u0000\u0007\u001b[31m\u007f",
  "{x} {{y}} %s %d 100% $HOME ${PATH} `id` [/red] <b>&amp; # no: comment",
  "  padded  ",
];

/** Names that model providers and agent libraries give to what ECP names otherwise, by where they stand in a result. */
export const FOREIGN_NAMES = {
  text: ["output", "content", "text", "response", "reasoning"],
  calls: ["toolCalls", "tool_uses"],
  arguments: ["args", "input", "parameters"],
  counts: ["prompt_tokens", "completion_tokens", "inputTokens"],
};

/** An object that has the value under each of the names. */
export const under = (names: readonly string[], value: unknown): JsonObject =>
  Object.fromEntries(names.map((name) => [name, value]));

/** A value of each JSON type. */
export const EVERY_TYPE: unknown[] = [null, true, 7, "text", [], ["text"], {}];

/** Every place in a step's result, as a way to put a value there. */
export const PLACES: ((value: unknown) => JsonObject)[] = [
  ...["status", ...TEXT_FIELDS, "logs", "tool_calls", "usage"].map((name) => (value: unknown) => ({
    [name]: value,
  })),
  (value) => ({ tool_calls: [{ name: "first" }, value] }),
  (name) => ({ tool_calls: [{ name }] }),
  (value) => ({ tool_calls: [{ name: "search", arguments: value }] }),
  ...USAGE_COUNTS.map((name) => (value: unknown) => ({ usage: { [name]: value } })),
];
