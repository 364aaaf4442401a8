import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import type { Violation } from "../core/check.js";
import type { Context, WaitLength } from "../core/context.js";
import { violationsOf } from "../core/judge.js";
import { Triage } from "../core/triage.js";
import type { Trial } from "../core/trial.js";
import {
  type Case,
  faultNamesIn,
  inPlayingOrder,
  merged,
  needsLongWaits,
  setUpOf,
} from "./batching.js";
import { passing } from "./case/builders.js";
import type { Plan } from "./case/plan.js";
import { HEALTHY_HTTP_RUN } from "./case/runs.js";
import type { RuntimeCheck } from "./check.js";
import type { Launcher } from "./launch/launcher.js";
import { lastPlayed } from "./record/progress.js";
import { type RuntimeRecord, stepsOf, wasSent } from "./record/record.js";
import { runtimePlayer } from "./reproducer.js";
import { type Part, partsOf, toPlayApart, wasCutShort } from "./shared-launch.js";
import { viewOf } from "./view.js";

/** If the fault agents were too slow even for long waits, the timeout is made this many times as long. */
const SLOW_MACHINE_FACTOR = 3;

/** A launch of more cases than this is costly to play again. */
const MANY_CASES = 100;

export interface BatchOptions {
  origin: "scripted" | "generated";
  /** Those of the cases that are still worth playing. */
  open(cases: Case[]): Case[];
  /** Has a record examined when its turn comes. `isWholeLaunch` is set for what only a shared launch as a whole shows. */
  inTurn(examine: () => Promise<void>, isWholeLaunch: boolean): Promise<void>;
  /** Told of each record that counts. */
  onRecord(record: RuntimeRecord): void;
  /** Told of the case at which a shared launch broke off. */
  onCutShort?(last: Case): void;
  /** Told of cases for which --max-steps leaves no room. */
  onUnplayed?(cases: Case[]): void;
}

/** Plays cases in one launch, and hands triage each case's part of the record. It decides no verdict itself. */
export class BatchRunner {
  private readonly playedWithLongWaits = new WeakSet<Plan>();
  /** By the faults of a case, the launch that is finding out whether they abort the runtime. */
  private readonly suspected = new Map<string, Promise<unknown>>();
  private readonly oneAtATime = pLimit(1);
  private readonly triage: Triage<Plan, RuntimeRecord>;
  private httpVerdict: Promise<boolean> | undefined;
  private firstLargeLaunch: Promise<unknown> | undefined;

  constructor(
    readonly checks: readonly RuntimeCheck[],
    readonly launcher: Launcher,
    context: Context,
  ) {
    const player = runtimePlayer((plan, wait) => this.playAlone(plan, wait));
    this.triage = new Triage({ checks, view: viewOf, player }, context);
  }

  examineAlone(
    origin: "healthy" | "replayed",
    record: RuntimeRecord,
    owners?: RuntimeCheck[],
  ): Promise<void> {
    const { plan } = record;
    return this.triage.examine({
      record,
      case: plan,
      transport: plan.transport,
      origin,
      fresh: true,
      owners,
    });
  }

  /** Plays the healthy run over HTTP, once. With no steps to spare for it, the cases must speak for themselves. */
  speaksHttp(): Promise<boolean> {
    const playing = {
      wait: "long",
      urgent: true,
      timeoutMs: this.launcher.ampleTimeoutMs,
    } as const;
    return (this.httpVerdict ??= this.launcher
      .play(() => HEALTHY_HTTP_RUN, playing)
      .then(async (record) => {
        if (!record) return true;
        await this.examineAlone("healthy", record);
        return (
          !record.aborted &&
          stepsOf(record).every((step) => wasSent(step) && (step.reason ?? "ok") === "ok")
        );
      }));
  }

  playAlone(plan: Plan, wait: WaitLength): Promise<RuntimeRecord | undefined> {
    if (wait === "long") this.playedWithLongWaits.add(plan);
    return this.launch(() => plan, wait, true);
  }

  /** Says whether anything was found that could explain why a larger launch broke off. */
  async play(
    offered: Case[],
    options: BatchOptions,
    urgent = false,
    wait: WaitLength = "short",
  ): Promise<boolean> {
    let cases = offered;
    const choose = () => merged((cases = inPlayingOrder(options.open(offered))));
    const launch = (isUrgent: boolean) =>
      this.launch(choose, offered.some(needsLongWaits) ? "long" : wait, isUrgent);
    const record = await (offered.length > MANY_CASES
      ? this.launchLarge(() => launch(true))
      : launch(urgent));
    if (!record) {
      options.onUnplayed?.(cases);
      return true;
    }
    const parts = partsOf(cases, record);
    // A set-up that the runtime gets wrong may have spoilt the cases beside it.
    const isSpoilt = parts.some(
      ({ each, part }) => setUpOf(each.plan).length > 0 && breaks(this.checks, part),
    );
    const apart = toPlayApart(cases, record, isSpoilt);
    if (apart.length > 0) {
      const others = parts.filter(({ each }) => !apart.flat().includes(each));
      const replayed = this.playAll(apart, options, wait);
      return (
        await Promise.all([
          replayed,
          others.length > 0 && this.accept(others, record, options, wait),
        ])
      )[0];
    }
    if (
      cases.length > 1 &&
      wasCutShort(record) &&
      (await this.findCaseThatAborts(parts, record, options))
    ) {
      // The journal may show more than the abort, which has been traced to its case.
      const played = parts.filter(({ part }) => stepsOf(part).some(wasSent));
      if (record.aborted) await this.examine(played, record, options, new Set(["abort"]));
      return true;
    }
    await this.accept(parts, record, options, wait);
    return (
      wasCutShort(record) || !isDeepStrictEqual(merged(cases), merged(inPlayingOrder(offered)))
    );
  }

  /** Large launches wait for the first, so that they can leave out a fault at which the runtime has aborted. */
  private async launchLarge(launch: () => Promise<RuntimeRecord | undefined>) {
    if (!this.firstLargeLaunch) return (this.firstLargeLaunch = launch());
    await Promise.allSettled([this.firstLargeLaunch]);
    await setImmediate(); // By then `play` has read that record, and named its suspects.
    await Promise.allSettled(this.suspected.values());
    return launch();
  }

  private async playAll(
    batches: Case[][],
    options: BatchOptions,
    wait: WaitLength = "short",
  ): Promise<boolean> {
    const plays = batches
      .filter((some) => some.length > 0)
      .map((some) => this.play(some, options, true, wait));
    return (await Promise.all(plays)).includes(true);
  }

  private async launch(choose: () => Plan | undefined, wait: WaitLength, urgent: boolean) {
    const record = await this.launcher.play(choose, { wait, urgent });
    const wasTooSlow = wait === "long" && record?.all.some(({ doubt }) => doubt === "slow agent");
    if (!record || !wasTooSlow || breaks(this.checks, record)) return record;
    const timeoutMs = SLOW_MACHINE_FACTOR * record.launch.timeoutMs;
    return (
      (await this.launcher.play(() => record.plan, { wait, urgent: true, timeoutMs })) ?? record
    );
  }

  /** Plays the cases of a launch that broke off, until the one at which it does so is alone. */
  private async findCaseThatAborts(
    parts: Part[],
    record: RuntimeRecord,
    options: BatchOptions,
  ): Promise<boolean> {
    const halves = (some: Case[]) => [
      some.slice(0, some.length >> 1),
      some.slice(some.length >> 1),
    ];
    const cases = parts.map(({ each }) => each);
    const { at = Infinity } = lastPlayed(record) ?? {};
    const last = parts.find(({ end }) => at < end)?.each;
    // With all or nothing played, the journal does not say which case is to blame.
    if (!last || last === cases.at(-1)) return this.playAll(halves(cases), options);
    options.onCutShort?.(last);

    // A runtime that gives up quietly shows it only if there is a scenario to give up on.
    const scenarios = record.aborted
      ? last.plan.scenarios
      : [...last.plan.scenarios, { steps: [passing] }];
    const alone = { ...last, plan: { ...last.plan, scenarios } };
    // Those that were played already go last, so that the next abort does not waste their steps again.
    const others = [
      ...cases.slice(cases.indexOf(last) + 1),
      ...cases.slice(0, cases.indexOf(last)),
    ];
    const faults = faultNamesIn(last.plan).join();
    const alike = others.filter(
      ({ plan }) => faults !== "" && faultNamesIn(plan).join() === faults,
    );
    const rest = others.filter((each) => !alike.includes(each));
    // Once one case has shown it, the others with the same faults may need no launch, on either transport.
    const earlier = Promise.allSettled([faults && this.suspected.get(faults)]);
    const shown = earlier.then(() => this.playAll([[alone]], options));
    this.suspected.set(faults, shown);
    const inTurn = async () => [await shown, await this.playAll([alike], options)];
    // Where each abort costs the watchdog's whole wait, they had better overlap.
    const found = await Promise.all([
      inTurn(),
      this.playAll(record.launch.exit ? [rest] : halves(rest), options),
    ]);
    return found.flat().includes(true);
  }

  /** A scripted case must get its verdict, so one that met a timeout by chance is played again with long waits. */
  private async accept(
    parts: Part[],
    record: RuntimeRecord,
    options: BatchOptions,
    wait: WaitLength,
  ): Promise<void> {
    const mayReplay = options.origin === "scripted" && wait !== "long";
    const timedOut = parts.filter(({ doubt }) => mayReplay && doubt);
    const toExamine = parts.filter((it) => !timedOut.includes(it) || breaks(this.checks, it.part));
    const inTime = parts.filter((it) => !timedOut.includes(it));
    options.onRecord({ ...record, scenarios: inTime.flatMap(({ part }) => part.scenarios) });
    await this.examine(toExamine, record, options);
    const left = timedOut
      .map(({ each }) => each)
      .filter(({ plan }) => !this.playedWithLongWaits.has(plan));
    await this.playAll([left], options, "long");
  }

  private async examine(
    parts: Part[],
    whole: RuntimeRecord,
    options: BatchOptions,
    known?: Set<string>,
  ) {
    const { plan } = whole;
    const trial = {
      record: whole,
      case: plan,
      transport: plan.transport,
      origin: options.origin,
      fresh: false,
    };
    const examine = (more: Partial<Trial<Plan, RuntimeRecord>>, isWholeLaunch = false) =>
      options.inTurn(async () => {
        // Other launches' agents run in this process, and must be able to answer between two parts.
        await this.oneAtATime(() => setImmediate());
        await this.triage.examine({ ...trial, ...more }, known);
      }, isWholeLaunch);
    const isolated = ({ each }: Part) => ({ case: each.plan, owners: each.owners });
    const last = parts.at(-1);
    if (!last) return;
    if (last.part === whole) return examine({ ...isolated(last), fresh: true });
    const isolate = ({ at, offending }: Violation) =>
      isolated(parts.find(({ end }) => (at > 0 || offending) && at < end) ?? last);
    // No case alone has cut the run short, so it is nobody's own finding.
    if (wasCutShort(whole) && !known)
      return examine({ isolate: (violation) => ({ case: isolate(violation).case }) });

    // What a check's own case shows is settled with the fewest launches, and is then known when other cases show it.
    const own = parts.filter(({ each, part }) => breaks(each.owners, part));
    const examined = [...new Set([...own, ...parts])].map((it) =>
      // Where our own agent was slow, the other cases had no part in it.
      examine({
        record: it.part,
        ...(it.doubt === "slow agent" ? isolated(it) : { isolate: () => isolated(it) }),
      }),
    );
    await Promise.all([
      ...examined,
      examine({ record: { ...whole, scenarios: [] }, isolate }, true),
    ]);
  }
}

function breaks(checks: readonly RuntimeCheck[], record: RuntimeRecord): boolean {
  return checks.some((check) => violationsOf(check, record).length > 0);
}
