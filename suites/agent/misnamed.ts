import { isObject, type JsonObject, objectsIn, shorten } from "../../src/protocol/json.js";

const simplified = (name: string) => name.toLowerCase().replace(/[_-]/g, "");

/**
 * Takes the names that model providers and frameworks have for each of ECP's members, and gives all
 * its names without case, "_" and "-".
 */
function namesOf(others: Record<string, string[]>): Map<string, Set<string>> {
  const names = new Map<string, Set<string>>();
  for (const [own, foreign] of Object.entries(others)) {
    names.set(own, new Set([own, ...foreign].map(simplified)));
  }
  return names;
}

const COUNTS = namesOf({
  input_tokens: [
    "prompt_tokens",
    "request_tokens",
    "prompt_token_count",
    "input_token_count",
    "prompt_eval_count",
    "input",
  ],
  output_tokens: [
    "completion_tokens",
    "response_tokens",
    "candidates_token_count",
    "output_token_count",
    "eval_count",
    "output",
  ],
  total_tokens: ["total_token_count", "total"],
});
const TOOL_CALL = namesOf({
  arguments: [
    "args",
    "kwargs",
    "input",
    "parameters",
    "params",
    "tool_input",
    "tool_args",
    "tool_kwargs",
    "argument",
  ],
});
const RESULT = namesOf({
  public_output: [
    "output",
    "output_text",
    "final_output",
    "final_answer",
    "answer",
    "response",
    "content",
    "text",
  ],
  evaluation_context: ["eval_context"],
  private_thought: ["private_thoughts"],
  logs: ["log"],
  tool_calls: [
    "tool_call",
    "function_call",
    "function_calls",
    "tool_use",
    "tool_uses",
    "tool_invocations",
  ],
  usage: ["token_usage", "usage_metadata", "input_tokens", "output_tokens", "total_tokens"],
});

/**
 * The members of a step's result that look like one of ECP's, which is absent. Each has its own
 * path and ECP's.
 */
export function misnamedIn(result: JsonObject) {
  const { tool_calls: calls, usage } = result;
  const inCalls = objectsIn(calls).map((call) =>
    misnamedAt("result.tool_calls[]", call, TOOL_CALL),
  );
  return [
    ...misnamedAt("result", result, RESULT),
    ...(inCalls.find(({ length }) => length > 0) ?? []),
    ...misnamedAt("result.usage", usage, COUNTS),
  ];
}

function misnamedAt(path: string, value: unknown, names: Map<string, Set<string>>) {
  if (!isObject(value)) return [];
  const unknown = Object.keys(value).filter((name) => !names.has(name) && value[name] !== null);
  if (unknown.length === 0) return [];
  return [...names].flatMap(([own, spellings]) => {
    if (own in value) return [];
    const name = unknown.find((candidate) => spellings.has(simplified(candidate)));
    if (name === undefined) return [];
    return { name, found: `${path}.${shorten(name)}`, wanted: `${path}.${own}` };
  });
}
