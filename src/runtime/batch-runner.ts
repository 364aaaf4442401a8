import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Context, WaitLength } from "../core/context.js";
import { untilEvidence } from "../core/verdict/void-plays.js";
import {
  type Case,
  faultNamesIn,
  inPlayingOrder,
  merged,
  needsLongWaits,
  setUpOf,
} from "./batching.js";
import { passing } from "./case/builders.js";
import { HEALTHY_HTTP_RUN } from "./case/runs.js";
import type { RuntimeCheck } from "./check.js";
import { breaks, type Examining, RuntimeExaminer } from "./examiner.js";
import type { Launcher } from "./launch/launcher.js";
import { lastPlayed } from "./record/progress.js";
import { type RuntimeRecord, stepsOf, wasSent } from "./record/record.js";
import { type Part, partsOf, toPlayApart, wasCutShort } from "./shared-launch.js";

/** A launch of more cases than this is costly to play again. */
const MANY_CASES = 100;

export interface BatchOptions extends Pick<Examining, "inTurn"> {
  origin: "scripted" | "generated";
  /** Those of the cases that are still worth playing. */
  open(cases: Case[]): Case[];
  /** Told of each record that counts. */
  onRecord(record: RuntimeRecord): void;
  /** Told of the case at which a shared launch broke off. */
  onCutShort?(last: Case): void;
  /** Told of cases for which --max-steps leaves no room. */
  onUnplayed?(cases: Case[]): void;
  /** Told of cases that were void in every try, on a machine that is too busy. */
  onTooSlow?(cases: Case[]): void;
}

/** One try at a batch, which takes several launches if the first breaks off. */
interface Round {
  options: BatchOptions;
  wait: WaitLength;
  /** Cases that an earlier round left void. */
  wereVoid: Case[];
  /** Collects the cases that this round leaves void. */
  voidCases: Case[];
}

/** Plays cases in as few launches as will give each a record. It decides no verdict. */
export class BatchRunner {
  readonly examiner: RuntimeExaminer;
  /** By the faults of a case, the launch that is finding out whether they abort the runtime. */
  private readonly suspected = new Map<string, Promise<unknown>>();
  private httpVerdict: Promise<boolean> | undefined;
  private firstLargeLaunch: Promise<unknown> | undefined;

  constructor(
    readonly checks: readonly RuntimeCheck[],
    readonly launcher: Launcher,
    private readonly context: Context,
  ) {
    this.examiner = new RuntimeExaminer(checks, launcher, context);
  }

  /** Plays the healthy run over HTTP, once. */
  speaksHttp(): Promise<boolean> {
    this.httpVerdict ??= this.playHealthyHttpRun();
    return this.httpVerdict;
  }

  async play(cases: Case[], options: BatchOptions): Promise<void> {
    let wereVoid: Case[] = [];
    const left = await untilEvidence({
      play: async (wait) => {
        const round: Round = { options, wait: wait ?? "short", wereVoid, voidCases: [] };
        await this.playRound(wait ? wereVoid : cases, round, wait !== undefined);
        wereVoid = round.voidCases;
        return wereVoid;
      },
      isVoid: (voidCases) => voidCases.length > 0,
      pause: (ms) => this.examiner.player.pause(ms),
    });
    if (left.length > 0) options.onTooSlow?.(left);
  }

  private async playHealthyHttpRun(): Promise<boolean> {
    const { launcher } = this;
    const playing = { wait: "long", urgent: true, timeoutMs: launcher.ampleTimeoutMs } as const;
    const record = await launcher.play(() => HEALTHY_HTTP_RUN, playing);
    // With no steps to spare for it, the cases must speak for themselves.
    if (!record) return true;
    await this.examiner.examineAlone(record, "healthy");
    const isOk = stepsOf(record).every((step) => wasSent(step) && (step.reason ?? "ok") === "ok");
    return isOk && !record.aborted;
  }

  /** Says whether anything was found that could explain why a larger launch broke off. */
  private async playRound(offered: Case[], round: Round, isUrgent: boolean): Promise<boolean> {
    const { cases, record } = await this.launch(offered, round, isUrgent);
    if (!record) {
      round.options.onUnplayed?.(cases);
      return true;
    }
    const parts = partsOf(cases, record);
    // A set-up that the runtime gets wrong may have spoilt the cases beside it.
    const isSpoilt = parts.some(
      (part) => setUpOf(part.case.plan).length > 0 && breaks(this.checks, part.record),
    );
    const apart = toPlayApart(cases, record, isSpoilt);
    if (apart.length > 0) {
      const others = parts.filter((part) => !apart.flat().includes(part.case));
      const [isExplained] = await Promise.all([
        this.playEach(apart, round),
        others.length > 0 && this.accept(others, record, round),
      ]);
      return isExplained;
    }
    const brokeOff = wasCutShort(record);
    if (brokeOff && cases.length > 1 && (await this.findCaseThatAborts(parts, record, round))) {
      // The journal may show more than the abort.
      const played = parts.filter((part) => stepsOf(part.record).some(wasSent));
      const examining = { ...round.options, isAbortExplained: true };
      if (record.aborted) await this.examiner.examineParts(played, record, examining);
      return true;
    }
    await this.accept(parts, record, round);
    // What has been left out since the larger launch is known to fail, and may have ended it.
    const hasLeftOut = !isDeepStrictEqual(merged(cases), merged(inPlayingOrder(offered)));
    return brokeOff || hasLeftOut;
  }

  private async playEach(batches: Case[][], round: Round): Promise<boolean> {
    const filled = batches.filter((cases) => cases.length > 0);
    const found = await Promise.all(filled.map((cases) => this.playRound(cases, round, true)));
    return found.includes(true);
  }

  /**
   * The cases are chosen when the launch's turn comes, since others may have failed their checks.
   */
  private async launch(offered: Case[], round: Round, isUrgent: boolean) {
    let cases = offered;
    const choose = () => {
      cases = inPlayingOrder(round.options.open(offered));
      return merged(cases);
    };
    const wait = offered.some(needsLongWaits) ? "long" : round.wait;
    const isLarge = offered.length > MANY_CASES;
    const play = () => this.launcher.play(choose, { wait, urgent: isUrgent || isLarge });
    const record = await (isLarge ? this.afterFirstLarge(play) : play());
    return { cases, record };
  }

  /** Large launches wait for the first, so that they can leave out a fault at which it aborted. */
  private async afterFirstLarge(play: () => Promise<RuntimeRecord | undefined>) {
    if (!this.firstLargeLaunch) {
      const playing = play();
      this.firstLargeLaunch = playing;
      return playing;
    }
    await Promise.allSettled([this.firstLargeLaunch]);
    // By then that record has been read, and its suspects named.
    await setImmediate();
    await Promise.allSettled(this.suspected.values());
    return play();
  }

  /** Plays the cases of a launch that broke off, until the one at which it does so is alone. */
  private async findCaseThatAborts(parts: Part[], record: RuntimeRecord, round: Round) {
    const cases = parts.map((part) => part.case);
    const { at = Infinity } = lastPlayed(record) ?? {};
    const last = parts.find(({ end }) => at < end)?.case;
    // With all or nothing played, the journal does not say which case is to blame.
    if (!last || last === cases.at(-1)) return this.playEach(halves(cases), round);
    round.options.onCutShort?.(last);

    // Those that were played already go last, so that the next abort does not waste their steps.
    const place = cases.indexOf(last);
    const others = [...cases.slice(place + 1), ...cases.slice(0, place)];
    const faults = faultsIn(last);
    const alike = others.filter((each) => faults !== "" && faultsIn(each) === faults);
    const rest = others.filter((each) => !alike.includes(each));

    // A runtime that gives up quietly shows it only if there is a scenario to give up on.
    const suspect = record.aborted ? last : withHealthyScenarioAfter(last);
    const found = await Promise.all([
      this.playSuspect(suspect, alike, round),
      // Where each abort costs the watchdog's whole wait, they had better overlap.
      this.playEach(record.launch.exit ? [rest] : halves(rest), round),
    ]);
    return found.includes(true);
  }

  /**
   * Cases with the same faults are played one after another, on either transport. Once one has
   * shown that those abort the runtime, the others may need no launch.
   */
  private async playSuspect(suspect: Case, alike: Case[], round: Round): Promise<boolean> {
    const faults = faultsIn(suspect);
    const earlier = faults === "" ? undefined : this.suspected.get(faults);
    const playing = Promise.allSettled([earlier]).then(() => this.playEach([[suspect]], round));
    this.suspected.set(faults, playing);
    const isExplainedBySuspect = await playing;
    const isExplainedByOthers = await this.playEach([alike], round);
    return isExplainedBySuspect || isExplainedByOthers;
  }

  /** A scripted case must get its verdict, so a void one is left to the next round. */
  private async accept(parts: Part[], record: RuntimeRecord, round: Round): Promise<void> {
    const { options, wereVoid, voidCases } = round;
    const { extras } = this.context;
    const accepted: Part[] = [];
    for (const part of parts) {
      if (part.isVoid && options.origin === "scripted") {
        voidCases.push(part.case);
        continue;
      }
      accepted.push(part);
      if (wereVoid.includes(part.case) && !breaks(this.checks, part.record)) {
        extras.set_aside = (extras.set_aside ?? 0) + 1;
      }
    }
    options.onRecord({ ...record, scenarios: accepted.flatMap((part) => part.record.scenarios) });
    await this.examiner.examineParts(accepted, record, options);
  }
}

const faultsIn = ({ plan }: Case) => faultNamesIn(plan).join();

function withHealthyScenarioAfter({ plan, owners }: Case): Case {
  return { plan: { ...plan, scenarios: [...plan.scenarios, { steps: [passing] }] }, owners };
}

function halves(cases: Case[]): Case[][] {
  const middle = Math.floor(cases.length / 2);
  return [cases.slice(0, middle), cases.slice(middle)];
}
