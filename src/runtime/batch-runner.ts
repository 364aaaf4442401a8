import { isDeepStrictEqual } from "node:util";
import type { Violation } from "../core/check.js";
import type { WaitLength } from "../core/context.js";
import { violationsOf } from "../core/judge.js";
import type { ResultStore } from "../core/result-store.js";
import type { Triage } from "../core/triage.js";
import { byHandshake, type Case, merged, hasTrigger } from "./batching.js";
import { passing } from "./case/builders.js";
import { stalls } from "./case/model.js";
import { type Plan, specsOf } from "./case/plan.js";
import type { RuntimeCheck } from "./check.js";
import type { Launcher } from "./launch/launcher.js";
import { partOf } from "./record/observe.js";
import { neverBegan, waitedPastTimeout } from "./record/progress.js";
import { callsOf, lastPlayed, type RuntimeRecord } from "./record/record.js";

/** More cases than this that timed out unexpectedly are played again side by side, not one after another. */
const MOST_LONG_WAITS = 2;

export interface BatchOptions {
  origin: "scripted" | "generated";
  /** Those of the cases that are still worth playing. */
  open(cases: Case[]): Case[];
  /** Has a record examined when its turn comes. */
  inTurn(examine: () => Promise<void>): Promise<void>;
  /** Told of each record that counts. */
  onRecord(record: RuntimeRecord): void;
  /** Told of cases for which --max-steps leaves no room. */
  onUnplayed?(cases: Case[]): void;
}

/** A case, and its part of the record of a launch. */
interface Part {
  each: Case;
  part: RuntimeRecord;
}

/** Plays cases in one launch and has each examined on its own. If one spoils the launch, plays the others without it. */
export class BatchRunner {
  constructor(
    readonly checks: readonly RuntimeCheck[],
    readonly launcher: Launcher,
    private readonly triage: Triage<Plan, RuntimeRecord>,
    private readonly results: ResultStore,
  ) {}

  /** Says whether anything was found that could explain an abort in a larger launch. */
  async play(offered: Case[], options: BatchOptions, urgent = false, wait: WaitLength = "short"): Promise<boolean> {
    let cases = offered;
    const record = await this.launcher.play(() => merged((cases = options.open(offered))), { wait, urgent });
    if (!record) {
      options.onUnplayed?.(cases);
      return true;
    }
    const again = async (batches: Case[][], how: WaitLength) =>
      (await Promise.all(batches.map(async (some) => some.length > 0 && this.play(some, options, true, how)))).includes(
        true,
      );

    // Handshakes that had to be dealt anew may be a parallel runtime's order, or two faults that hide each other.
    const wasDealtAnew = record.all.some(({ at, handshake }) => handshake && handshake.at !== at);
    if (wasDealtAnew && byHandshake(cases).length > 1) return again(byHandshake(cases), wait);
    // A scripted case must get its verdict, whereas a generated one is pursued only if it shows something.
    const mayDoubt = wait === "short" && options.origin === "scripted";
    const doubted = partsOf(cases, record).filter(({ part }) => mayDoubt && part.scenarios.some(({ doubt }) => doubt));
    if (doubted.length > 0) {
      const unsure = doubted.map(({ each }) => each);
      const others = cases.filter((each) => !unsure.includes(each));
      const apart = unsure.length > MOST_LONG_WAITS ? unsure.map((each) => [each]) : [unsure];
      if (others.length === 0) return again(apart, "long");
      // The record still holds for the other cases, unless the wait kept them from being played or told apart.
      const holds = !wasCutShort(record) && !wasHeldUp(record) && record.all.every(({ handshake }) => !handshake);
      const rest = holds ? this.accept(cases, record, options, unsure) : again([others], "short");
      return (await Promise.all([again(apart, "long"), rest])).includes(true);
    }
    // A wait for one agent looks like a wait for any other that is still stalling.
    if (cases.length > 1 && wasHeldUp(record)) {
      const stalling = cases.filter(({ plan }) => plan.scenarios.flatMap(specsOf).some(stalls));
      return again([cases.filter((each) => !stalling.includes(each)), ...stalling.map((each) => [each])], wait);
    }
    if (wasCutShort(record) && cases.length > 1 && (await this.playApart(cases, record, options))) return true;
    return (await this.accept(cases, record, options)) || !isDeepStrictEqual(merged(cases), merged(offered));
  }

  /** Has the record examined, but for the cases that are played again. Says whether it was cut short. */
  private async accept(cases: Case[], record: RuntimeRecord, options: BatchOptions, replayed: Case[] = []) {
    const parts = partsOf(cases, record).filter(({ each }) => !replayed.includes(each));
    options.onRecord({ ...record, scenarios: parts.flatMap(({ part }) => part.scenarios) });
    await options.inTurn(() => this.examine(cases, parts, record, options));
    return wasCutShort(record);
  }

  private async playApart(cases: Case[], record: RuntimeRecord, options: BatchOptions): Promise<boolean> {
    const play = async (some: Case[]) => some.length > 0 && this.play(some, options, true);
    const inHalves = (some: Case[]) => [some.slice(0, some.length >> 1), some.slice(some.length >> 1)].map(play);
    const culprit = caseAt(cases, lastPlayed(record)?.at);
    // With all or nothing played, the journal does not say which case is to blame.
    if (!culprit || culprit === cases.at(-1)) return (await Promise.all(inHalves(cases))).includes(true);

    // Those that were played already go last, so that the next abort does not waste their steps again.
    const place = cases.indexOf(culprit);
    const others = [...cases.slice(place + 1), ...cases.slice(0, place)];
    const isKin = (each: Case) => each.owners.some((owner) => culprit.owners.includes(owner));
    const { scenarios } = culprit.plan;
    // A runtime that gives up quietly shows it only if there is a scenario to give up on.
    const alone = record.aborted
      ? culprit
      : { ...culprit, plan: { ...culprit.plan, scenarios: [...scenarios, { steps: [passing] }] } };
    const withKin = async () => [await play([alone]), await play(others.filter(isKin))].includes(true);
    const rest = others.filter((each) => !isKin(each));
    // Where each abort costs the watchdog's whole wait, they had better overlap.
    return (await Promise.all([withKin(), ...(record.launch.exit ? [play(rest)] : inHalves(rest))])).includes(true);
  }

  private async examine(cases: Case[], parts: Part[], record: RuntimeRecord, options: BatchOptions): Promise<void> {
    const { plan } = record;
    const isSpoiled = wasCutShort(record);
    const trial = { case: plan, transport: plan.transport, origin: options.origin, fresh: false };
    const alone = (each: Case | undefined) => ({ case: each?.plan ?? plan, owners: each?.owners });
    if (cases.length === 1) {
      await this.triage.examine({ ...trial, ...alone(cases[0]), record, fresh: true });
      return;
    }
    for (const { each, part } of isSpoiled ? [] : parts) {
      if (!this.isSpoiledByOthers(part)) {
        await this.triage.examine({ ...trial, record: part, isolate: () => alone(each) });
        continue;
      }
      const again = await this.launcher.play(() => merged(options.open([each])), { wait: "short", urgent: true });
      if (again) await this.triage.examine({ ...trial, ...alone(each), record: again, fresh: true });
    }
    const isolate = ({ at }: Violation) => alone(caseAt(cases, at));
    await this.triage.examine({ ...trial, record: isSpoiled ? record : { ...record, scenarios: [] }, isolate });
  }

  /** Whether the part breaks a rule in a launch whose other parts are known to make the runtime go wrong. */
  private isSpoiledByOthers(part: RuntimeRecord): boolean {
    const failed = this.checks.filter((check) => this.results.hasFailed(check));
    return (
      failed.some((check) => !hasTrigger(check, part.plan) && hasTrigger(check, part.launch.plan)) &&
      this.checks.some((check) => !failed.includes(check) && violationsOf(check, part).length > 0)
    );
  }
}

function partsOf(cases: Case[], record: RuntimeRecord): Part[] {
  let from = 0;
  return cases.map((each) => {
    const part = partOf(record, each.plan, from);
    from += each.plan.scenarios.length;
    return { each, part };
  });
}

function wasHeldUp(record: RuntimeRecord): boolean {
  return callsOf(record).some((call) => waitedPastTimeout(call, record));
}

function wasCutShort(record: RuntimeRecord): boolean {
  return record.aborted !== undefined || record.all.some((scenario) => neverBegan(scenario, record));
}

function caseAt(cases: Case[], scenario: number | undefined): Case | undefined {
  let end = 0;
  return scenario === undefined ? undefined : cases.find(({ plan }) => (end += plan.scenarios.length) > scenario);
}
