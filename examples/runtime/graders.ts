import { isDeepStrictEqual } from "node:util";
import { quote, type JsonObject } from "./json.js";
import { askJudge } from "./judge.js";
import type { StepResult, ToolCall } from "./results.js";

export type Grader = JsonObject;

export interface Check {
  type: string;
  field: string;
  passed: boolean;
  score: number;
  reasoning: string;
}

export function check(type: string, field: string, passed: boolean, reasoning: string): Check {
  return { type, field, passed, score: passed ? 1 : 0, reasoning };
}

/** A grader that cannot be applied fails its own check and leaves the run alone. */
export async function grade(
  grader: Grader,
  result: StepResult,
  capabilities: JsonObject,
  seconds: number,
): Promise<Check> {
  try {
    // An agent that does not report its calls would pass any ban.
    if (grader.condition === "not_called" && !capabilities.tool_calls) {
      throw new Error("not_called needs an agent that declares the capability tool_calls");
    }
    if (grader.type === "text_match") return gradeText(grader, result);
    if (grader.type === "tool_usage") return gradeTools(grader, result.tool_calls ?? []);
    if (grader.type === "llm_judge") return await gradeByJudge(grader, result, seconds);
    throw new Error(`unknown grader type ${quote(grader.type)}`);
  } catch (error) {
    return check(String(grader.type), "grader", false, (error as Error).message);
  }
}

/** The capabilities that an agent must have for this grader to see anything. */
export function capabilitiesFor({ type, field = "public_output" }: Grader): string[] {
  if (type === "tool_usage") return ["tool_calls"];
  return field === "public_output" ? [] : ["evaluation_context"];
}

/** private_thought is the deprecated name of evaluation_context. */
export function contextOf(result: StepResult): string | null {
  return result.evaluation_context ?? result.private_thought ?? null;
}

function gradeText(
  { field = "public_output", condition, value, pattern }: Grader,
  result: StepResult,
): Check {
  const expected = condition === "regex" ? pattern : value;
  if (typeof expected !== "string") {
    throw new Error("text_match needs a string as its value or pattern");
  }
  const text = textOf(field, result) ?? "";
  const reasoning = `${String(condition)} ${quote(expected)}; got ${quote(text)}`;
  return check("text_match", String(field), matches(condition, text, expected), reasoning);
}

async function gradeByJudge(
  { field = "public_output", prompt }: Grader,
  result: StepResult,
  seconds: number,
) {
  if (typeof prompt !== "string" || prompt.trim() === "") {
    throw new Error("llm_judge needs a prompt");
  }
  const { passed, reasoning } = await askJudge(prompt, textOf(field, result) ?? "", seconds);
  return check("llm_judge", String(field), passed, reasoning);
}

function textOf(field: unknown, result: StepResult): string | null | undefined {
  if (field === "public_output") return result.public_output;
  if (field === "evaluation_context" || field === "private_thought") return contextOf(result);
  throw new Error(`unknown field ${quote(field)}`);
}

function matches(condition: unknown, text: string, expected: string): boolean {
  if (condition === "contains") return text.includes(expected);
  if (condition === "does_not_contain") return !text.includes(expected);
  if (condition === "equals") return text === expected;
  if (condition === "regex") return new RegExp(expected, "u").test(text);
  throw new Error(`unknown condition ${quote(condition)}`);
}

function gradeTools(grader: Grader, calls: ToolCall[]): Check {
  const name = grader.tool_name ?? null;
  const wanted = grader.arguments ?? {};
  const hasName = (call: ToolCall) => name === null || call.name === name;
  const hasArguments = (call: ToolCall) =>
    Object.entries(wanted).every(([key, value]) => isDeepStrictEqual(call.arguments?.[key], value));
  const wasCalled = calls.some((call) => hasName(call) && hasArguments(call));
  const isBan = grader.condition === "not_called";
  const passed = isBan ? !wasCalled : wasCalled;
  const expected = `${isBan ? "no" : "a"} call of ${quote(name)} with ${quote(wanted)}`;
  return check("tool_usage", "tool_calls", passed, `${expected}; got ${quote(calls)}`);
}
