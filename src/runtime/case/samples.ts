// Odd values that both the checks and the fuzzer put into steps.
import { TEXT_FIELDS, USAGE_COUNTS } from "../../protocol/ecp.js";
import type { JsonObject } from "../../protocol/json.js";

/**
 * Names that model providers and agent libraries give to what ECP names otherwise, by where they
 * stand in a result.
 */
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
