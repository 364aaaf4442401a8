// What is kept of each step and scenario, in the shape of the reference runtime's report.
import type { ExitReason, Failure } from "./failure.js";
import { check, contextOf, type Check } from "./graders.js";
import type { Step } from "./manifest.js";
import type { StepResult, ToolCall, Usage } from "./results.js";

type Status = "ok" | "failed" | "skipped";

export interface StepRecord {
  input: string;
  status: Status;
  exit_reason: ExitReason;
  duration_ms: number;
  output: string | null;
  evaluation_context: string | null;
  tool_calls: ToolCall[];
  logs: string | null;
  usage: Usage | null;
  error: string | null;
  checks: Check[];
}

export interface ScenarioRecord {
  name: string;
  status: Status;
  exit_reason: ExitReason;
  steps: StepRecord[];
}

export function answeredStep(
  step: Step,
  result: StepResult,
  durationMs: number,
  checks: Check[],
): StepRecord {
  return {
    input: step.input,
    status: "ok",
    exit_reason: "ok",
    duration_ms: durationMs,
    output: result.public_output ?? null,
    evaluation_context: contextOf(result),
    tool_calls: result.tool_calls ?? [],
    logs: result.logs ?? null,
    usage: result.usage ?? null,
    error: null,
    checks,
  };
}

export function unansweredStep(step: Step, failure: Failure, durationMs: number): StepRecord {
  const neverRan = failure.reason === "skipped" || failure.reason === "max_duration_exceeded";
  return {
    input: step.input,
    status: neverRan ? "skipped" : "failed",
    exit_reason: failure.reason,
    duration_ms: neverRan ? 0 : durationMs,
    output: null,
    evaluation_context: null,
    tool_calls: [],
    logs: null,
    usage: null,
    error: failure.message,
    // Without a failed check, a step that has no graders would read as a pass.
    checks: [check("execution", "agent", false, `${failure.reason}: ${failure.message}`)],
  };
}

export function scenarioRecord(name: string, steps: StepRecord[]): ScenarioRecord {
  const reason = firstFailure(steps);
  return { name, status: reason === "ok" ? "ok" : "failed", exit_reason: reason, steps };
}

export function runExitReason(scenarios: ScenarioRecord[]): ExitReason {
  const outOfTime = scenarios.some(({ steps }) =>
    steps.some((step) => step.exit_reason === "max_duration_exceeded"),
  );
  return outOfTime ? "max_duration_exceeded" : firstFailure(scenarios);
}

function firstFailure(records: { exit_reason: ExitReason }[]): ExitReason {
  return records.find((record) => record.exit_reason !== "ok")?.exit_reason ?? "ok";
}
