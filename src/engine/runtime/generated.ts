import pLimit from "p-limit";
import { faultOf } from "../../../fault-agents/cue.js";
import type { RuntimeCheck } from "../../../suites/runtime/define.js";
import { runtimeChecks } from "../../../suites/runtime/index.js";
import { rulingOn } from "../../protocol/runtime/model.js";
import type { Plan, StepPlan } from "../../protocol/runtime/plan.js";
import { type Seen, stepsOf, wasSent } from "../../protocol/runtime/seen.js";
import { isInitialize } from "../../protocol/runtime/traffic.js";
import type { Context } from "../context.js";
import type { Launcher } from "./launcher.js";
import type { PackPlayer, Programme } from "./pack-player.js";
import { type Case, merged, provokes } from "./packing.js";

/** How many generated scenarios a suite run plays. */
const SUITE_RUNS = 30;
/** Launches per job that are under way at once, so that one which waits leaves no processor idle. */
const LAUNCHES_PER_JOB = 2;
/** After this many launches in a row with nothing left to play, nothing ever will be. */
const MOST_EMPTY_LAUNCHES = 50;

/** Plays generated scenarios, many to a launch. What a seed generates depends on nothing else. */
export async function runGenerated(
  { settings, ledger, coverage, emit }: Context,
  launcher: Launcher,
  player: PackPlayer,
  speaksHttp: () => Promise<boolean>,
): Promise<void> {
  const isFuzz = settings.mode === "fuzz";
  const isNarrowed = !isFuzz && settings.only.length > 0;
  let runsLeft = settings.runs ?? (isFuzz ? Infinity : isNarrowed ? 0 : SUITE_RUNS);
  if (runsLeft === 0 || launcher.stepsLeft <= 0) return;
  const deadline = performance.now() + (settings.fuzzMs ?? Infinity);
  const { generateLaunch } = await import("../../fuzz/runtime/plans.js");
  const overHttp = await speaksHttp();

  const isPlayable = ({ plan }: Case) =>
    (plan.transport === "stdio" || overHttp) && (plan.budget === undefined || launcher.traits.takesBudget);
  let emptyLaunches = 0;
  const programme: Programme = {
    origin: "generated",
    open(offered) {
      const failed = runtimeChecks.filter((check) => ledger.hasFailed(check));
      return performance.now() > deadline ? [] : withoutStimuli(offered.filter(isPlayable), failed);
    },
    // One at a time, so that a finding is shrunk once, and with the processors to itself.
    inTurn: pLimit(1),
    onUnplayed: () => emptyLaunches++,
    onSeen(seen) {
      emptyLaunches = 0;
      cover(seen, coverage);
      const scenarios = Object.values(coverage.cases).reduce((sum, count) => sum + count, 0);
      emit({ type: "progress", phase: "fuzzing", detail: `${scenarios} scenarios` });
    },
  };

  let index = 0;
  const work = async () => {
    while (runsLeft > 0 && performance.now() < deadline && emptyLaunches < MOST_EMPTY_LAUNCHES) {
      const plans = generateLaunch(settings.seed, index++, isFuzz).slice(0, runsLeft);
      runsLeft -= plans.length;
      await player.play(
        plans.map((plan) => ({ plan, owners: [] })),
        programme,
      );
    }
  };
  await Promise.all(Array.from({ length: settings.jobs * LAUNCHES_PER_JOB }, work));
}

/** What has made a check fail once would do so again, and hide whatever comes after it. */
function withoutStimuli(cases: Case[], failed: RuntimeCheck[]): Case[] {
  const isClear = (plan: Plan | undefined) => plan && !failed.some((check) => provokes(check, plan));
  const kept: Case[] = [];
  for (const { plan, owners } of cases) {
    const isClearStep = (step: StepPlan) => isClear({ ...plan, scenarios: [{ steps: [step] }] });
    const scenarios = plan.scenarios.map((scenario) => ({ ...scenario, steps: scenario.steps.filter(isClearStep) }));
    const cleared = { plan: { ...plan, scenarios }, owners };
    if (scenarios.every(({ steps }) => steps.length > 0) && isClear(merged([...kept, cleared]))) kept.push(cleared);
  }
  return kept;
}

function cover(seen: Seen, { cases, messages }: Context["coverage"]): void {
  const add = (counts: Record<string, number>, kind: string, count = 1) => (counts[kind] = (counts[kind] ?? 0) + count);
  add(cases, `scenario over ${seen.plan.transport}`, seen.all.length);
  add(messages, "initialize", seen.received.filter(isInitialize).length);
  for (const { cue } of stepsOf(seen).filter(wasSent)) {
    const topic = (faultOf(cue)?.ruling ?? rulingOn(cue, "step"))?.check.split("/")[0];
    add(messages, topic ? `step (${topic})` : "step");
  }
}
