// Degrade, never abort: a failure costs the rest of its scenario, and the next scenario gets a
// fresh agent.
import { connect, type Client } from "./client.js";
import { asFailure, Failure } from "./failure.js";
import { grade } from "./graders.js";
import type { JsonObject } from "./json.js";
import type { Manifest, Scenario } from "./manifest.js";
import type { Limits } from "./options.js";
import {
  answeredStep,
  scenarioRecord,
  unansweredStep,
  type ScenarioRecord,
  type StepRecord,
} from "./records.js";
import {
  LEGACY_VERSION,
  OFFERED_VERSION,
  readInitializeResult,
  readStepResult,
  type AgentInfo,
} from "./results.js";

export interface Run {
  manifest: Manifest;
  limits: Limits;
  /** Aborts, with a Failure, when the run is told to stop. */
  interrupted: AbortSignal;
  startedAt: Date;
  /** On the clock of performance.now(). */
  startedMs: number;
  agent?: AgentInfo;
  warnedOfLegacy?: boolean;
  warnedOfCapability?: boolean;
  scenarios: ScenarioRecord[];
}

export async function runManifest(
  manifest: Manifest,
  limits: Limits,
  interrupted: AbortSignal,
): Promise<Run> {
  const run: Run = {
    manifest,
    limits,
    interrupted,
    startedAt: new Date(),
    startedMs: performance.now(),
    scenarios: [],
  };
  for (const scenario of manifest.scenarios) run.scenarios.push(await runScenario(run, scenario));
  return run;
}

async function runScenario(run: Run, scenario: Scenario): Promise<ScenarioRecord> {
  const records: StepRecord[] = [];
  let client: Client | undefined;
  let capabilities: JsonObject | undefined;
  let broken = false;
  for (const step of scenario.steps) {
    let startedMs = performance.now();
    try {
      checkBudget(run);
      run.interrupted.throwIfAborted();
      if (broken) throw new Failure("skipped", "an earlier step of the scenario failed");
      // The agent starts with the first step, which is also where a failure to start is recorded.
      if (client === undefined) {
        client = await connect(run.manifest.target, run.limits.timeoutSeconds, run.interrupted);
        capabilities = await initialize(run, client);
        startedMs = performance.now();
      }
      const result = readStepResult(await client.call("agent/step", { input: step.input }));
      const durationMs = millisecondsSince(startedMs);
      const checks = await Promise.all(
        step.graders.map((grader) =>
          grade(grader, result, capabilities ?? {}, secondsForJudge(run)),
        ),
      );
      records.push(answeredStep(step, result, durationMs, checks));
    } catch (error) {
      records.push(unansweredStep(step, asFailure(error), millisecondsSince(startedMs)));
      broken = true;
    }
  }
  await client?.close();
  return scenarioRecord(scenario.name, records);
}

/** Gives the capabilities that the agent declares. */
async function initialize(run: Run, client: Client): Promise<JsonObject> {
  const params = { protocol_version: OFFERED_VERSION, config: {} };
  const agent = readInitializeResult(await client.call("agent/initialize", params));
  run.agent ??= agent;
  if (agent.protocol_version === LEGACY_VERSION && !run.warnedOfLegacy) {
    console.error(
      `warning: the agent names no protocol_version, so it is treated as legacy ${LEGACY_VERSION}`,
    );
    run.warnedOfLegacy = true;
  }
  checkCapabilities(run, agent.capabilities);
  // A slow start may have used up what was left.
  checkBudget(run);
  return agent.capabilities;
}

/** False and null declare nothing. */
function checkCapabilities(run: Run, declared: JsonObject): void {
  const missing = run.manifest.neededCapabilities.find((name) => !declared[name]);
  if (missing === undefined) return;
  const message = `the agent does not declare ${missing}, which a grader needs`;
  if (run.manifest.requiresCapabilities) throw new Failure("protocol_error", message);
  if (!run.warnedOfCapability) console.error(`warning: ${message}`);
  run.warnedOfCapability = true;
}

/** A judge gets as long as an agent does, within what is left of the budget. */
function secondsForJudge({ limits, startedMs }: Run): number {
  const left = (limits.maxDurationSeconds ?? Infinity) - millisecondsSince(startedMs) / 1000;
  return Math.max(0, Math.min(limits.timeoutSeconds, left));
}

/** A call in flight may finish, within its own timeout; no new one starts. */
function checkBudget(run: Run): void {
  const budget = run.limits.maxDurationSeconds;
  if (budget !== null && millisecondsSince(run.startedMs) >= budget * 1000) {
    throw new Failure("max_duration_exceeded", `the run's budget of ${budget} s is spent`);
  }
}

export function millisecondsSince(startedMs: number): number {
  return Number((performance.now() - startedMs).toFixed(3));
}
