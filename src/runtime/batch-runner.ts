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
      ({ each, part }) => setUpOf(each.plan).length > 0 && breaks(this.checks, part),
    );
    const apart = toPlayApart(cases, record, isSpoilt);
    if (apart.length > 0) {
      const others = parts.filter(({ each }) => !apart.flat().includes(each));
      const [isExplained] = await Promise.all([
        this.playEach(apart, round),
        others.length > 0 && this.accept(others, record, round),
      ]);
      return isExplained;
    }
    const brokeOff = wasCutShort(record);
    if (brokeOff && cases.length > 1 && (await this.findCaseThatAborts(parts, record, round))) {
      // The journal may show more than the abort.
      const played = parts.filter(({ part }) => stepsOf(part).some(wasSent));
      const examining = { ...round.options, isAbortExplained: true };
      if (record.aborted) await this.examiner.examineParts(played, record, examining);
      return true;
    }
    await this.accept(parts, record, round);
    return brokeOff || !isDeepStrictEqual(merged(cases), merged(inPlayingOrder(offered)));
  }

  private async playEach(batches: Case[][], round: Round): Promise<boolean> {
    const filled = batches.filter((cases) => cases.length > 0);
    const found = await Promise.all(filled.map((cases) => this.playRound(cases, round, true)));
    return found.includes(true);
  }

  /** The cases are chosen when the launch's turn comes, since others may have failed their checks. */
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
    const cases = parts.map(({ each }) => each);
    const { at = Infinity } = lastPlayed(record) ?? {};
    const last = parts.find(({ end }) => at < end)?.each;
    // With all or nothing played, the journal does not say which case is to blame.
    if (!last || last === cases.at(-1)) return this.playEach(halves(cases), round);
    round.options.onCutShort?.(last);

    // A runtime that gives up quietly shows it only if there is a scenario to give up on.
    const scenarios = [...last.plan.scenarios, ...(record.aborted ? [] : [{ steps: [passing] }])];
    const alone = { ...last, plan: { ...last.plan, scenarios } };
    // Those that were played already go last, so that the next abort does not waste their steps.
    const place = cases.indexOf(last);
    const others = [...cases.slice(place + 1), ...cases.slice(0, place)];
    const faults = faultNamesIn(last.plan).join();
    const alike = others.filter(
      ({ plan }) => faults !== "" && faultNamesIn(plan).join() === faults,
    );
    const rest = others.filter((each) => !alike.includes(each));
    // Once one case has shown it, the others with its faults may need no launch, on either transport.
    const earlier = Promise.allSettled([faults && this.suspected.get(faults)]);
    const shown = earlier.then(() => this.playEach([[alone]], round));
    this.suspected.set(faults, shown);
    const inTurn = async () => [await shown, await this.playEach([alike], round)];
    // Where each abort costs the watchdog's whole wait, they had better overlap.
    const ofRest = this.playEach(record.launch.exit ? [rest] : halves(rest), round);
    return (await Promise.all([inTurn(), ofRest])).flat().includes(true);
  }

  /** A scripted case must get its verdict, so a void one is left to the next round. */
  private async accept(parts: Part[], record: RuntimeRecord, round: Round): Promise<void> {
    const { options, wereVoid, voidCases } = round;
    const { extras } = this.context;
    const accepted: Part[] = [];
    for (const it of parts) {
      if (it.isVoid && options.origin === "scripted") {
        voidCases.push(it.each);
        continue;
      }
      accepted.push(it);
      if (wereVoid.includes(it.each) && !breaks(this.checks, it.part)) {
        extras.set_aside = (extras.set_aside ?? 0) + 1;
      }
    }
    options.onRecord({ ...record, scenarios: accepted.flatMap(({ part }) => part.scenarios) });
    await this.examiner.examineParts(accepted, record, options);
  }
}

function halves(cases: Case[]): Case[][] {
  const middle = Math.floor(cases.length / 2);
  return [cases.slice(0, middle), cases.slice(middle)];
}
