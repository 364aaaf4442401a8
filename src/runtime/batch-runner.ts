import { isDeepStrictEqual } from "node:util";
import type { Violation } from "../core/check.js";
import type { WaitLength } from "../core/context.js";
import { violationsOf } from "../core/judge.js";
import type { ResultStore } from "../core/result-store.js";
import type { Triage } from "../core/triage.js";
import { type Case, merged, hasTrigger } from "./batching.js";
import { passing } from "./case/builders.js";
import type { Plan } from "./case/plan.js";
import type { RuntimeCheck } from "./check.js";
import type { Launcher } from "./launch/launcher.js";
import { partOf } from "./record/observe.js";
import { neverBegan, wasEscaped } from "./record/progress.js";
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
      (await Promise.all(batches.map((batch) => this.play(batch, options, true, how)))).includes(true);

    // A scripted case must get its verdict, whereas a generated one is pursued only if it shows something.
    const doubted = new Set(record.all.filter(({ doubt }) => doubt).map(({ at }) => caseAt(cases, at)));
    if (doubted.size > 0 && wait === "short" && options.origin === "scripted") {
      const apart = doubted.size > MOST_LONG_WAITS ? cases.filter((each) => doubted.has(each)) : [];
      return again([cases.filter((each) => !apart.includes(each)), ...apart.map((each) => [each])], "long");
    }
    // A wait for one agent looks like a wait for any other that is still stalling.
    if (cases.length > 1 && wasHeldUp(record))
      return again(
        cases.map((each) => [each]),
        wait,
      );
    const isSpoiled = wasCutShort(record);
    if (isSpoiled && cases.length > 1 && (await this.playApart(cases, record, options))) return true;
    options.onRecord(record);
    await options.inTurn(() => this.examine(cases, record, options, isSpoiled));
    return isSpoiled || !isDeepStrictEqual(merged(cases), merged(offered));
  }

  private async playApart(cases: Case[], record: RuntimeRecord, options: BatchOptions): Promise<boolean> {
    const play = async (some: Case[]) => some.length > 0 && this.play(some, options, true);
    const inHalves = (some: Case[]) => [some.slice(0, some.length >> 1), some.slice(some.length >> 1)].map(play);
    const culprit = caseAt(cases, lastPlayed(record)?.at);
    // With all or nothing played, the journal does not say which case is to blame.
    if (!culprit || culprit === cases.at(-1)) return (await Promise.all(inHalves(cases))).includes(true);

    const others = cases.filter((each) => each !== culprit);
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

  private async examine(
    cases: Case[],
    record: RuntimeRecord,
    options: BatchOptions,
    isSpoiled: boolean,
  ): Promise<void> {
    const { plan } = record;
    const trial = { case: plan, transport: plan.transport, origin: options.origin, fresh: false };
    const alone = (each: Case | undefined) => ({ case: each?.plan ?? plan, own: each?.owners[0] });
    if (cases.length === 1) {
      await this.triage.examine({ ...trial, ...alone(cases[0]), record, fresh: true });
      return;
    }
    let from = 0;
    for (const each of isSpoiled ? [] : cases) {
      const part = partOf(record, each.plan, from);
      from += each.plan.scenarios.length;
      if (!this.isSpoiledByOthers(part)) {
        await this.triage.examine({ ...trial, record: part, isolate: () => alone(each) });
        continue;
      }
      const again = await this.launcher.play(() => merged(options.open([each])), { wait: "long", urgent: true });
      if (again) await this.triage.examine({ ...trial, ...alone(each), record: again, fresh: true });
    }
    const isolate = ({ at }: Violation) => alone(caseAt(cases, at));
    await this.triage.examine({ ...trial, record: isSpoiled ? record : { ...record, scenarios: [] }, isolate });
  }

  /** Whether the part breaks a rule in a launch whose other parts are known to make the runtime go wrong. */
  private isSpoiledByOthers(part: RuntimeRecord): boolean {
    const failed = this.checks.filter((check) => this.results.hasFailed(check));
    const isElsewhere = failed.some((check) => hasTrigger(check, part.launch.plan) && !hasTrigger(check, part.plan));
    return isElsewhere && this.checks.some((check) => !failed.includes(check) && violationsOf(check, part).length > 0);
  }
}

function wasHeldUp(record: RuntimeRecord): boolean {
  return callsOf(record).some((call) => wasEscaped(call, record));
}

function wasCutShort(record: RuntimeRecord): boolean {
  return record.aborted !== undefined || record.all.some((scenario) => neverBegan(scenario, record));
}

function caseAt(cases: Case[], scenario: number | undefined): Case | undefined {
  let end = 0;
  return scenario === undefined ? undefined : cases.find(({ plan }) => (end += plan.scenarios.length) > scenario);
}
