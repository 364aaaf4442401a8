// The audit record of ECP §7.
import { randomUUID } from "node:crypto";
import { runExitReason, type ScenarioRecord, type StepRecord } from "./records.js";
import { USAGE_FIELDS, type Usage } from "./results.js";
import { millisecondsSince, type Run } from "./run.js";

export type Audit = ReturnType<typeof buildAudit>;

export function buildAudit(run: Run) {
  const { path, name, digest, target } = run.manifest;
  const steps = run.scenarios.flatMap((scenario) => scenario.steps);
  const executed = steps.filter((step) => step.status === "ok");
  const checks = steps.flatMap((step) => step.checks);
  return {
    audit_version: "1",
    run_id: randomUUID(),
    started_at: run.startedAt.toISOString(),
    finished_at: new Date().toISOString(),
    duration_ms: millisecondsSince(run.startedMs),
    exit_reason: runExitReason(run.scenarios),
    runtime: { name: "example-runtime", version: "1.0.0", platform: process.platform },
    manifest: { path, name, digest, target },
    agent: run.agent ?? {},
    limits: {
      rpc_timeout_s: run.limits.timeoutSeconds,
      max_duration_s: run.limits.maxDurationSeconds,
    },
    totals: {
      scenarios: run.scenarios.length,
      steps_planned: steps.length,
      steps_executed: executed.length,
      steps_failed: steps.filter((step) => step.status === "failed").length,
      steps_skipped: steps.filter((step) => step.status === "skipped").length,
      checks_passed: checks.filter((check) => check.passed).length,
      checks_failed: checks.filter((check) => !check.passed).length,
      checks_total: checks.length,
    },
    latency: latencyOf(executed),
    usage: usageOf(executed),
    scenarios: run.scenarios.map(auditScenario),
  };
}

function auditScenario(scenario: ScenarioRecord) {
  return {
    ...scenario,
    duration_ms: sum(scenario.steps.map((step) => step.duration_ms)),
    steps: scenario.steps.map((step, position) => ({
      index: position + 1,
      input: step.input,
      status: step.status,
      exit_reason: step.exit_reason,
      duration_ms: step.duration_ms,
      usage: step.usage,
      tool_calls: step.tool_calls.length,
      checks_passed: step.checks.filter((check) => check.passed).length,
      checks_total: step.checks.length,
      error: step.error,
    })),
  };
}

function latencyOf(steps: StepRecord[]) {
  const sorted = steps.map((step) => step.duration_ms).sort((a, b) => a - b);
  return {
    total_ms: sum(sorted),
    mean_ms: sum(sorted) / Math.max(sorted.length, 1),
    max_ms: sorted.at(-1) ?? 0,
    p95_ms: sorted[Math.ceil(sorted.length * 0.95) - 1] ?? 0,
  };
}

/** A count that no step reported is left out, since "not reported" differs from zero. */
function usageOf(steps: StepRecord[]): Usage | null {
  const sums: Usage = {};
  for (const field of USAGE_FIELDS) {
    const counts = steps.flatMap((step) => step.usage?.[field] ?? []);
    if (counts.length > 0) sums[field] = sum(counts);
  }
  return Object.keys(sums).length > 0 ? sums : null;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
