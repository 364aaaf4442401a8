import { blocked } from "../core/check.js";
import type { Context } from "../core/context.js";
import type { BatchRunner, BatchOptions } from "./batch-runner.js";
import { type Case, casesOf, isPlain, batched } from "./batching.js";
import { HEALTHY_RUN, HEALTHY_HTTP_RUN } from "./case/builders.js";
import type { Plan } from "./case/plan.js";
import type { RuntimeCheck } from "./check.js";
import { nameFailedChecks, noteFaults } from "./fault-table.js";
import { whyUnplayable } from "./playable.js";

const NO_HTTP = "The runtime did not get through a healthy run over HTTP.";

/** Plays the cases of every selected check. `speaksHttp` is asked only if one of them needs to know. */
export async function runScripted(
  context: Context,
  batchRunner: BatchRunner,
  speaksHttp: () => Promise<boolean>,
): Promise<void> {
  const { checks, launcher } = batchRunner;
  const { results, settings, emit } = context;
  const whyNot = (plan: Plan) => whyUnplayable(plan, launcher.traits, settings);
  for (const check of checks) {
    const [why] = check.cases.map(whyNot);
    if (why && check.cases.every(whyNot)) results.setStatus(check, why);
  }
  const cases = casesOf(checks.filter((check) => results.isOpen(check))).filter(({ plan }) => !whyNot(plan));
  const overHttp = cases.some(({ plan }) => plan.transport === "http") && speaksHttp();

  const unplayed = cases.filter(({ plan }) => plan !== HEALTHY_RUN && plan !== HEALTHY_HTTP_RUN);
  const batches = batched(unplayed, checks, launcher.traits.countsEachStep);
  let played = cases.length - unplayed.length;
  const options: Omit<BatchOptions, "inTurn"> = {
    origin: "scripted",
    open: (offered) => offered.filter(({ owners }) => owners.some((owner) => results.isOpen(owner))),
    onRecord: (record) => noteFaults(record, context, checks),
    onUnplayed: (left) => block(left, "--max-steps left no room for all its cases."),
  };
  const block = (left: Case[], why: string, counts: (check: RuntimeCheck) => boolean = () => true) => {
    for (const check of left.flatMap(({ owners }) => owners).filter(counts)) results.setStatus(check, blocked(why));
  };
  const firstOverHttp = batches.findIndex(([first]) => first?.plan.transport === "http");
  const play = async (batch: Case[], index: number, turn: Promise<unknown>) => {
    const inTurn: BatchOptions["inTurn"] = (examine) => turn.then(examine);
    // The batches ahead of the first over HTTP start at once. All the others wait, which keeps them in order.
    const mayUseHttp = index >= firstOverHttp && (await overHttp);
    if (batch[0]?.plan.transport === "stdio" || mayUseHttp) await batchRunner.play(batch, { ...options, inTurn });
    else block(batch, NO_HTTP, (check) => check.cases.every(({ transport }) => transport === "http"));
    emit({ type: "progress", phase: "checking", detail: `${(played += batch.length)} of ${cases.length} cases` });
  };

  // A rule that plain cases break is to blame itself, so they are examined before the awkward ones.
  let plainAreDone: (all: Promise<unknown>) => void = () => undefined;
  const turn = new Promise((resolve) => (plainAreDone = resolve));
  const isPlainBatch = batches.map((batch) => batch.every(({ plan }) => isPlain(plan, checks)));
  const plays = batches.map((batch, index) => play(batch, index, isPlainBatch[index] ? Promise.resolve() : turn));
  plainAreDone(Promise.allSettled([overHttp, ...plays.filter((_, index) => isPlainBatch[index])]));
  await Promise.all([overHttp, ...plays]);
  nameFailedChecks(context, checks);
}
