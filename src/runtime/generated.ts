import pLimit from "p-limit";
import { faultOf } from "../../fault-agents/reply-spec.js";
import type { Context, Settings } from "../core/context.js";
import { sum, tally } from "../protocol/lists.js";
import type { BatchOptions, BatchRunner } from "./batch-runner.js";
import { type Case, merged } from "./batching.js";
import { expectedFor } from "./case/model.js";
import type { Plan, StepPlan } from "./case/plan.js";
import { hasTrigger, type RuntimeCheck } from "./check.js";
import { whyUnplayable } from "./playable.js";
import { type RuntimeRecord, stepsOf, wasSent } from "./record/record.js";
import { isInitialize } from "./record/traffic.js";

/** How many generated scenarios a suite run plays. */
const SUITE_RUNS = 30;
/**
 * Launches per job that are under way at once, so that one which waits leaves no processor idle.
 */
const LAUNCHES_PER_JOB = 2;
/** After this many launches in a row with nothing left to play, nothing ever will be. */
const MOST_EMPTY_LAUNCHES = 50;

/** Plays generated scenarios, many to a launch. What a seed generates depends on nothing else. */
export async function runGenerated(context: Context, batchRunner: BatchRunner): Promise<void> {
  const { settings, results, coverage, emit, budget } = context;
  const { checks, launcher } = batchRunner;
  const isFuzz = settings.mode === "fuzz";
  let runsLeft = settings.runs ?? defaultRuns(settings);
  if (runsLeft === 0 || budget.left <= 0) return;
  const deadline = performance.now() + (settings.fuzzMs ?? Infinity);
  const { generateLaunch } = await import("./fuzz/plans.js");
  const overHttp = await batchRunner.speaksHttp();

  const isPlayable = ({ plan }: Case) =>
    (plan.transport === "stdio" || overHttp) && !whyUnplayable(plan, launcher.traits, settings);
  const oneAtATime = pLimit(1);
  let emptyLaunches = 0;
  const options: BatchOptions = {
    origin: "generated",
    open(offered) {
      if (performance.now() > deadline) return [];
      const failed = checks.filter((check) => results.hasFailed(check));
      return withoutFailedTriggers(offered.filter(isPlayable), failed);
    },
    // One at a time, so that a finding is shrunk once, and with the processors to itself.
    inTurn: (examine) => oneAtATime(examine),
    onUnplayed: () => emptyLaunches++,
    onRecord(record) {
      emptyLaunches = 0;
      countCoverage(record, checks, coverage);
      emit({
        type: "progress",
        phase: "fuzzing",
        detail: `${sum(Object.values(coverage.cases))} scenarios`,
      });
    },
  };

  let index = 0;
  const work = async () => {
    while (runsLeft > 0 && performance.now() < deadline && emptyLaunches < MOST_EMPTY_LAUNCHES) {
      const plans = generateLaunch(settings.seed, index++, isFuzz).slice(0, runsLeft);
      runsLeft -= plans.length;
      const cases = plans.map((plan) => ({ plan, owners: [] }));
      await batchRunner.play(cases, options);
    }
  };
  await Promise.all(Array.from({ length: settings.jobs * LAUNCHES_PER_JOB }, work));
}

function defaultRuns({ mode, only }: Settings): number {
  if (mode === "fuzz") return Infinity;
  return only.length > 0 ? 0 : SUITE_RUNS;
}

/** What has made a check fail once would do so again, and hide whatever comes after it. */
function withoutFailedTriggers(cases: Case[], failed: RuntimeCheck[]): Case[] {
  const isClear = (plan: Plan | undefined) =>
    plan !== undefined && !failed.some((check) => hasTrigger(check, plan));
  const kept: Case[] = [];
  for (const { plan, owners } of cases) {
    const isClearStep = (step: StepPlan) => isClear({ ...plan, scenarios: [{ steps: [step] }] });
    const scenarios = plan.scenarios.map((scenario) => ({
      ...scenario,
      steps: scenario.steps.filter(isClearStep),
    }));
    if (scenarios.some(({ steps }) => steps.length === 0)) continue;
    const cleared = { plan: { ...plan, scenarios }, owners };
    if (isClear(merged([...kept, cleared]))) kept.push(cleared);
  }
  return kept;
}

function countCoverage(
  record: RuntimeRecord,
  checks: readonly RuntimeCheck[],
  { cases, messages }: Context["coverage"],
): void {
  tally(cases, `scenario over ${record.plan.transport}`, record.all.length);
  tally(messages, "initialize", record.received.filter(isInitialize).length);
  for (const { spec } of stepsOf(record).filter(wasSent)) {
    const kind = (faultOf(spec)?.expects ?? expectedFor(spec, "step"))?.kind;
    const topic = kind && checks.find(({ plays }) => plays === kind)?.id.split("/")[0];
    tally(messages, topic ? `step (${topic})` : "step");
  }
}
