import { blocked } from "../core/check.js";
import type { Context } from "../core/context.js";
import { tally } from "../protocol/lists.js";
import type { BatchOptions, BatchRunner } from "./batch-runner.js";
import { batched, type Case, casesOf, faultNamesIn } from "./batching.js";
import type { Plan } from "./case/plan.js";
import { HEALTHY_HTTP_RUN, HEALTHY_RUN } from "./case/runs.js";
import { NO_REASONS, type RuntimeCheck, SLOW_AGENT } from "./check.js";
import { noteFaults } from "./fault-table.js";
import { whyUnplayable } from "./playable.js";

const NO_HTTP = "The runtime did not get through a healthy run over HTTP.";
/** Each abort costs two launches, so a failed check's cases on one transport are given up after this many. */
const MOST_ABORTS = 3;

/** Plays the cases of every selected check. */
export async function runScripted(context: Context, batchRunner: BatchRunner): Promise<void> {
  const { checks, launcher } = batchRunner;
  const { results, settings, emit, warnings } = context;
  const whyNot = (plan: Plan) => whyUnplayable(plan, launcher.traits, settings);
  for (const check of checks) {
    const [why] = check.cases.map(whyNot);
    if (why && check.cases.every(whyNot)) results.setStatus(check, why);
  }
  const isWanted = (check: RuntimeCheck) => results.isSelected(check) && !results.isSkipped(check);
  const cases = casesOf(checks.filter(isWanted)).filter(({ plan }) => !whyNot(plan));
  const overHttp = cases.some(({ plan }) => plan.transport === "http") && batchRunner.speaksHttp();

  // A baseline excuses a check only for the faults that it names, so a check that has failed still plays its other cases.
  const aborts: Record<string, number> = {};
  const needs = (check: RuntimeCheck, plan: Plan) => {
    if (!isWanted(check) || !results.hasFailed(check)) return isWanted(check);
    const known = results.findingsOf(check).filter(({ violation }) => violation.cause === "abort");
    if (known.some(({ violation }) => faultNamesIn(plan).includes(violation.fault ?? "")))
      return false;
    if ((aborts[`${check.id} ${plan.transport}`] ?? 0) < MOST_ABORTS) return true;
    warnings.add(
      `After the runtime had aborted at ${MOST_ABORTS} cases of a failed check, its others were left out.`,
    );
    return false;
  };
  const block = (
    left: Case[],
    why: string,
    counts: (check: RuntimeCheck) => boolean = () => true,
  ) => {
    for (const check of left.flatMap(({ owners }) => owners).filter(counts))
      results.setStatus(check, blocked(why));
  };
  const options: BatchOptions = {
    origin: "scripted",
    open: (offered) =>
      offered.filter(({ plan, owners }) => owners.some((owner) => needs(owner, plan))),
    // A rule about a whole run is settled by its own small case, and is then known when a large launch breaks it.
    inTurn: (examine, isWholeLaunch) => (isWholeLaunch ? wholeRuns.then(examine) : examine()),
    onRecord: (record) => noteFaults(record, context, checks),
    onCutShort: ({ plan, owners }) =>
      owners.forEach(({ id }) => tally(aborts, `${id} ${plan.transport}`)),
    onTooSlow: (left) => block(left, SLOW_AGENT.why),
    onUnplayed: (left) => block(left, "--max-steps left no room for all its cases."),
  };

  const unplayed = cases.filter(({ plan }) => plan !== HEALTHY_RUN && plan !== HEALTHY_HTTP_RUN);
  const batches = batched(unplayed, launcher.traits.countsEachStep);
  const firstOverHttp = batches.findIndex(([first]) => first?.plan.transport === "http");
  let played = cases.length - unplayed.length;
  const plays = batches.map(async (batch, index) => {
    // The batches ahead of the first over HTTP start at once. All the others wait, which keeps them in order.
    const mayUseHttp = index >= firstOverHttp && (await overHttp);
    if (batch[0]?.plan.transport === "stdio" || mayUseHttp) await batchRunner.play(batch, options);
    else
      block(batch, NO_HTTP, (check) => check.cases.every(({ transport }) => transport === "http"));
    played += batch.length;
    emit({ type: "progress", phase: "checking", detail: "", done: played, of: cases.length });
  });
  const isWholeRun = ([first, second]: Case[] = []) =>
    !second && first?.owners.some(({ alone }) => alone === "always");
  const wholeRuns: Promise<unknown> = Promise.allSettled(
    plays.filter((_, index) => isWholeRun(batches[index])),
  );
  await Promise.all([overHttp, ...plays]);
  if (!launcher.traits.givesReasons)
    for (const check of checks) results.explainIfUnexercised(check, NO_REASONS);
}
