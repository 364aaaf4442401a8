import pLimit from "p-limit";
import { faultOf } from "../../../fault-agents/cue.js";
import { runtimeChecks } from "../../../suites/runtime/index.js";
import { rulingOn } from "../../protocol/runtime/model.js";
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

  // What has failed once would fail again, and hide what comes after it.
  const isFresh = (cases: Case[]) => {
    const plan = merged(cases);
    if (!plan || (plan.transport === "http" && !overHttp)) return false;
    if (plan.budget !== undefined && !launcher.traits.takesBudget) return false;
    return !runtimeChecks.some((check) => ledger.hasFailed(check) && provokes(check, plan));
  };
  let emptyLaunches = 0;
  const programme: Programme = {
    origin: "generated",
    open(offered) {
      if (performance.now() > deadline) return [];
      return offered.reduce<Case[]>((kept, each) => (isFresh([...kept, each]) ? [...kept, each] : kept), []);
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

function cover(seen: Seen, { cases, messages }: Context["coverage"]): void {
  const add = (counts: Record<string, number>, kind: string, count = 1) => (counts[kind] = (counts[kind] ?? 0) + count);
  add(cases, `scenario over ${seen.plan.transport}`, seen.all.length);
  add(messages, "initialize", seen.received.filter(isInitialize).length);
  for (const { cue } of stepsOf(seen).filter(wasSent)) {
    const topic = (faultOf(cue)?.ruling ?? rulingOn(cue, "step"))?.check.split("/")[0];
    add(messages, topic ? `step (${topic})` : "step");
  }
}
