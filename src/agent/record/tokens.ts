import { STEP } from "../../protocol/ecp.js";
import { membersOf } from "../../protocol/json.js";
import type { Tokens } from "../../report/schema.js";
import { replyTo } from "./calls.js";
import type { Call } from "./record.js";

/** What the result of a step says that it cost. Undefined if it has no count. */
export function tokensOf(call: Call): Tokens | undefined {
  if (call.method !== STEP) return undefined;
  const usage = membersOf(membersOf(replyTo(call)?.result).usage);
  const input = asCount(usage.input_tokens);
  const output = asCount(usage.output_tokens);
  const total = asCount(usage.total_tokens);
  if (input === undefined && output === undefined && total === undefined) return undefined;
  return { input: input ?? 0, output: output ?? 0, total: total ?? (input ?? 0) + (output ?? 0) };
}

function asCount(value: unknown): number | undefined {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}
