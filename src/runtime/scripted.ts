import type { Context } from "../core/context.js";
import type { BatchRunner, BatchOptions } from "./batch-runner.js";
import { type Case, casesOf, isPlain, batched } from "./batching.js";
import { HEALTHY_RUN, HEALTHY_HTTP_RUN } from "./case/builders.js";
import { stepsIn } from "./case/model.js";
import type { Plan } from "./case/plan.js";
import type { RuntimeCheck } from "./check.js";
import { callsOf, type RuntimeRecord, wasPlayed } from "./record/record.js";

export const NO_BUDGET = "The runtime takes no budget for the run, which ECP leaves optional.";
const NO_STEPS = "It needs a step, and --max-steps is 0.";
const NO_HTTP = "The runtime did not get through a healthy run over HTTP.";

/** Plays the cases of every selected check. `speaksHttp` is asked only if one of them needs to know. */
export async function runScripted(
  context: Context,
  batchRunner: BatchRunner,
  speaksHttp: () => Promise<boolean>,
): Promise<void> {
  const { checks, launcher } = batchRunner;
  const { results, settings, emit } = context;
  const whyNot = (plan: Plan) => {
    if (settings.maxSteps === 0 && stepsIn(plan) > 0) return NO_STEPS;
    return plan.budget !== undefined && !launcher.traits.takesBudget ? NO_BUDGET : undefined;
  };
  for (const check of checks) {
    const [why] = check.cases.map(whyNot);
    if (why && check.cases.every(whyNot)) results.setStatus(check, "skip", why);
  }
  const cases = casesOf(checks.filter((check) => results.isOpen(check))).filter(({ plan }) => !whyNot(plan));
  const overHttp = cases.some(({ plan }) => plan.transport === "http") && (await speaksHttp());

  const unplayed = cases.filter(({ plan }) => plan !== HEALTHY_RUN && plan !== HEALTHY_HTTP_RUN);
  const batches = batched(unplayed, checks, launcher.traits.countsEachStep);
  let played = cases.length - unplayed.length;
  const options: Omit<BatchOptions, "inTurn"> = {
    origin: "scripted",
    open: (offered) => offered.filter(({ owners }) => owners.some((owner) => results.isOpen(owner))),
    onRecord: (record) => noteFaults(record, context),
    onUnplayed: (left) => block(left, "--max-steps left no room for all its cases."),
  };
  const block = (left: Case[], why: string, counts: (check: RuntimeCheck) => boolean = () => true) => {
    for (const check of left.flatMap(({ owners }) => owners).filter(counts)) results.setStatus(check, "blocked", why);
  };
  const play = async (batch: Case[], turn: Promise<unknown>) => {
    const inTurn: BatchOptions["inTurn"] = (examine) => turn.then(examine);
    if (batch[0]?.plan.transport === "stdio" || overHttp) await batchRunner.play(batch, { ...options, inTurn });
    else block(batch, NO_HTTP, (check) => check.cases.every(({ transport }) => transport === "http"));
    emit({ type: "progress", phase: "checking", detail: `${(played += batch.length)} of ${cases.length} cases` });
  };

  // A rule that plain cases break is to blame itself, so they are examined before the awkward ones.
  let plainAreDone: (all: Promise<unknown>) => void = () => undefined;
  const turn = new Promise((resolve) => (plainAreDone = resolve));
  const isPlainBatch = batches.map((batch) => batch.every(({ plan }) => isPlain(plan, checks)));
  const plays = batches.map((batch, index) => play(batch, isPlainBatch[index] ? Promise.resolve() : turn));
  plainAreDone(Promise.allSettled(plays.filter((_, index) => isPlainBatch[index])));
  await Promise.all(plays);
}

/** Enters each fault of the catalogue that was played in the report's table of faults. */
export function noteFaults(record: RuntimeRecord, { faults }: Context): void {
  const { transport } = record.plan;
  for (const call of callsOf(record)) {
    const fault = record.plan.unreachable ? "unreachable" : call.spec.fault;
    if (!fault || call.inAftermath || !wasPlayed(call, record)) continue;
    const row = { fault, at: call.method, transport, allowed: call.allowed, recorded: call.reason ?? null };
    const known = faults.findIndex(
      (other) => other.fault === fault && other.at === row.at && other.transport === transport,
    );
    if (known < 0) faults.push(row);
    else if (!row.allowed.includes(row.recorded ?? "")) faults[known] = row;
  }
  const nameOf = ({ fault, at, transport }: (typeof faults)[number]) => `${fault} ${at} ${transport}`;
  faults.sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
}
