import { blocked } from "../core/check.js";
import type { Context } from "../core/context.js";
import { tally } from "../protocol/lists.js";
import type { BatchRunner } from "./batch-runner.js";
import { batched, type Case, casesOf, faultNamesIn } from "./batching.js";
import type { Plan } from "./case/plan.js";
import { HEALTHY_HTTP_RUN, HEALTHY_RUN } from "./case/runs.js";
import { NO_REASONS, type RuntimeCheck, SLOW_AGENT } from "./check.js";
import { noteFaults } from "./fault-table.js";
import { whyUnplayable } from "./playable.js";

const NO_HTTP = "The runtime did not get through a healthy run over HTTP.";
const NO_ROOM = "--max-steps left no room for all its cases.";
/**
 * Each abort costs two launches, so a failed check's cases on one transport are left out after
 * this many.
 */
const MOST_ABORTS = 3;

/** Plays the cases of every selected check. */
export async function runScripted(context: Context, batchRunner: BatchRunner): Promise<void> {
  await new ScriptedRun(context, batchRunner).run();
}

class ScriptedRun {
  /** By check and transport, how many of its cases the runtime has aborted at. */
  private readonly aborts: Record<string, number> = {};
  /** The batches whose one case is about a run as a whole. */
  private readonly wholeRuns: Promise<void>[] = [];

  constructor(
    private readonly context: Context,
    private readonly batchRunner: BatchRunner,
  ) {}

  async run(): Promise<void> {
    const { checks, launcher } = this.batchRunner;
    const { results, emit } = this.context;
    const cases = this.playableCases();
    const needsHttp = cases.some(({ plan }) => plan.transport === "http");
    const speaksHttp = needsHttp ? this.batchRunner.speaksHttp() : Promise.resolve(false);

    const unplayed = cases.filter(({ plan }) => plan !== HEALTHY_RUN && plan !== HEALTHY_HTTP_RUN);
    const batches = batched(unplayed, launcher.traits.countsEachStep);
    const firstOverHttp = batches.findIndex(isOverHttp);
    let done = cases.length - unplayed.length;
    const plays = batches.map(async (batch, index) => {
      // From the first batch over HTTP on, all wait for this, which keeps them in order.
      const mayUseHttp = index >= firstOverHttp && (await speaksHttp);
      if (mayUseHttp || !isOverHttp(batch)) await this.play(batch);
      else this.block(ownersOf(batch).filter(hasOnlyHttpCases), NO_HTTP);
      done += batch.length;
      emit({ type: "progress", phase: "checking", detail: "", done, of: cases.length });
    });
    this.wholeRuns.push(...plays.filter((_, index) => isWholeRun(batches[index] ?? [])));
    await Promise.all([speaksHttp, ...plays]);

    if (launcher.traits.givesReasons) return;
    for (const check of checks) results.explainIfUnexercised(check, NO_REASONS);
  }

  /** A check that has no playable case gets its status here. */
  private playableCases(): Case[] {
    const { checks, launcher } = this.batchRunner;
    const { results, settings } = this.context;
    const whyNot = (plan: Plan) => whyUnplayable(plan, launcher.traits, settings);
    for (const check of checks) {
      const reasons = check.cases.map(whyNot);
      if (reasons[0] && reasons.every(Boolean)) results.setStatus(check, reasons[0]);
    }
    const wanted = checks.filter((check) => this.isWanted(check));
    return casesOf(wanted).filter(({ plan }) => !whyNot(plan));
  }

  private play(batch: Case[]): Promise<void> {
    return this.batchRunner.play(batch, {
      origin: "scripted",
      open: (offered) =>
        offered.filter(({ plan, owners }) => owners.some((owner) => this.needs(owner, plan))),
      inTurn: async (examine, isWholeLaunch) => {
        // A rule about a whole run is settled by its own small case, and is then known when a
        // large launch breaks it.
        if (isWholeLaunch) await Promise.allSettled(this.wholeRuns);
        await examine();
      },
      onRecord: (record) => noteFaults(record, this.context, this.batchRunner.checks),
      onCutShort: ({ plan, owners }) => {
        for (const owner of owners) tally(this.aborts, abortKeyOf(owner, plan));
      },
      onTooSlow: (cases) => this.block(ownersOf(cases), SLOW_AGENT.why),
      onUnplayed: (cases) => this.block(ownersOf(cases), NO_ROOM),
    });
  }

  /** A baseline excuses only the faults that it names, so a failed check plays its other cases. */
  private needs(check: RuntimeCheck, plan: Plan): boolean {
    const { results, warnings } = this.context;
    if (!this.isWanted(check)) return false;
    if (!results.hasFailed(check)) return true;

    const faults = faultNamesIn(plan);
    const isKnownToAbort = results
      .findingsOf(check)
      .some(
        ({ violation }) => violation.cause === "abort" && faults.includes(violation.fault ?? ""),
      );
    if (isKnownToAbort) return false;
    if ((this.aborts[abortKeyOf(check, plan)] ?? 0) < MOST_ABORTS) return true;
    warnings.add(
      `After the runtime had aborted at ${MOST_ABORTS} cases of a failed check, its others were left out.`,
    );
    return false;
  }

  private isWanted(check: RuntimeCheck): boolean {
    const { results } = this.context;
    return results.isSelected(check) && !results.isSkipped(check);
  }

  private block(checks: RuntimeCheck[], why: string): void {
    for (const check of checks) this.context.results.setStatus(check, blocked(why));
  }
}

const ownersOf = (cases: Case[]) => cases.flatMap(({ owners }) => owners);

const abortKeyOf = (check: RuntimeCheck, plan: Plan) => `${check.id} ${plan.transport}`;

const isOverHttp = (batch: Case[]) => batch[0]?.plan.transport === "http";

const hasOnlyHttpCases = ({ cases }: RuntimeCheck) =>
  cases.every(({ transport }) => transport === "http");

const isWholeRun = (batch: Case[]) =>
  batch.length === 1 && ownersOf(batch).some(({ alone }) => alone === "always");
