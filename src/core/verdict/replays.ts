import { isDeepStrictEqual } from "node:util";
import type { Check } from "../check.js";
import type { Context, WaitLength } from "../context.js";
import { keyOf, type RuleViolation, violationsOf } from "../judge.js";
import { shrinkWithinLimits } from "../shrink.js";
import type { Player, Unplayed } from "../trial.js";
import { isErrorReply, isSamePlace, type Sighting } from "./sighting.js";
import { untilEvidence } from "./void-plays.js";

/** Shrinking leaves this many steps for the experiment that follows it. */
const STEPS_FOR_EXPERIMENT = 20;

export type Outcome<Case, Recorded> =
  | { kind: "shown"; sighting: Sighting<Case, Recorded> }
  /** `too-slow`: every try was void on a busy machine. */
  | { kind: "absent" | "too-slow" | Unplayed };

type Try<Case, Recorded> = Outcome<Case, Recorded> | { kind: "cut-short" };

export interface Rerun<Case, Recorded> {
  case: Case;
  wait: WaitLength;
  record: Recorded;
}

export interface ReplaySetup<Case, Recorded> {
  checks: readonly Check<Recorded>[];
  /** Left out for a recording, which cannot be played again. */
  player: Player<Case, Recorded> | undefined;
  context: Context;
}

/** The plays that are made to settle one violation. It says what each showed, and decides nothing. */
export class Replays<Case, Recorded> {
  /** Every record that was made on the way, since it may show other things too. */
  readonly reruns: Rerun<Case, Recorded>[] = [];
  /** In how many tries of its case the violation showed, the first one included. */
  seen = { times: 1, of: 1 };
  /** Set if the case showed it only after what the target had been given before. */
  neededEarlierTraffic = false;

  constructor(
    private readonly setup: ReplaySetup<Case, Recorded>,
    /** Made for other violations of the same record. Each can stand in for one play of its case. */
    private readonly earlier: Rerun<Case, Recorded>[] = [],
  ) {}

  /** Plays the sighting's case again. It may show the violation at another place. */
  async repeat(
    sighting: Sighting<Case, Recorded>,
    wait = waitToRepeat(sighting),
  ): Promise<Outcome<Case, Recorded>> {
    const outcome = await this.untilEvidence(sighting.case, sighting, wait, (again) => {
      // An error at an earlier step keeps the case from reaching its place.
      return isErrorReply(sighting) && again.place.at < sighting.place.at;
    });
    if (outcome.kind === "absent") this.seen.of++;
    if (outcome.kind !== "shown") return outcome;
    this.seen.of++;
    this.seen.times++;
    const again = outcome.sighting;
    again.isRepeat = isSamePlace(again.place, sighting.place);
    if (again.isDoubt && !sighting.isDoubt) {
      again.isDoubt = false;
      again.waitedInFull = sighting.waitedInFull ?? sighting;
    }
    return outcome;
  }

  /** Plays another case, to see whether it shows the same. A doubt is played out with long waits. */
  control(testCase: Case, like: Sighting<Case, Recorded>): Promise<Outcome<Case, Recorded>> {
    const wait = like.wait === "long" && !isSilence(like) ? "long" : "normal";
    return this.untilEvidence(testCase, like, wait, ({ isDoubt }) => isDoubt);
  }

  /** Says whether a play of this case would leave the steps that other cases need. */
  canSpare(testCase: Case, moreSteps = 0): boolean {
    const steps = this.setup.player?.stepsOf(testCase) ?? 0;
    return steps === 0 || this.setup.context.budget.canSpare(steps + moreSteps);
  }

  /** The smallest case that the role finds to show the same, or else the sighting itself. */
  async shrink(sighting: Sighting<Case, Recorded>): Promise<Sighting<Case, Recorded>> {
    const { player, context } = this.setup;
    if (!player) return sighting;
    context.emit({ type: "progress", phase: "shrinking", detail: sighting.rule.id });
    return shrinkWithinLimits(sighting, player, context, async (candidate) => {
      if (!this.canSpare(candidate, STEPS_FOR_EXPERIMENT)) return undefined;
      const record = await this.playOnFreshTarget(candidate, "short");
      if (typeof record === "string") return undefined;
      return this.sightingIn({ case: candidate, wait: "short", record }, sighting);
    });
  }

  async pause(ms: number): Promise<void> {
    if (ms > 0) await this.unlessAborted(this.setup.player?.pause(ms));
  }

  private async untilEvidence(
    testCase: Case,
    like: Sighting<Case, Recorded>,
    firstWait: WaitLength,
    isVoid: (sighting: Sighting<Case, Recorded>) => boolean,
  ): Promise<Outcome<Case, Recorded>> {
    this.setup.context.emit({ type: "progress", phase: "confirming", detail: like.rule.id });
    const last = await untilEvidence<Try<Case, Recorded>>({
      play: async (wait = firstWait) => {
        const tried = await this.playOnce(testCase, like, wait);
        return tried.kind === "shown" && isVoid(tried.sighting) ? { kind: "cut-short" } : tried;
      },
      isVoid: ({ kind }) => kind === "too-slow" || kind === "cut-short",
      pause: (ms) => this.pause(ms),
    });
    // What cuts a case short in every try is no chance: it is how the target treats that case.
    return last.kind === "cut-short" ? { kind: "absent" } : last;
  }

  private async playOnce(
    testCase: Case,
    like: Sighting<Case, Recorded>,
    wait: WaitLength,
  ): Promise<Try<Case, Recorded>> {
    const earlier = this.takeEarlier(testCase, wait);
    const endsAtError = isErrorReply(like);
    const record = earlier ?? (await this.playOnFreshTarget(testCase, wait, { endsAtError }));
    if (typeof record === "string") return { kind: record as Unplayed };
    const whyVoid = this.setup.player?.whyVoid(record);
    if (whyVoid === "too-slow") return { kind: whyVoid };
    const rerun = { case: testCase, wait, record };
    if (earlier === undefined) this.reruns.push(rerun);
    const sighting = this.sightingIn(rerun, like);
    if (sighting) return { kind: "shown", sighting };
    return { kind: whyVoid ?? "absent" };
  }

  private takeEarlier(testCase: Case, wait: WaitLength): Recorded | undefined {
    const index = this.earlier.findIndex(
      (rerun) => rerun.wait === wait && isDeepStrictEqual(rerun.case, testCase),
    );
    return index < 0 ? undefined : this.earlier.splice(index, 1)[0]?.record;
  }

  private async playOnFreshTarget(
    testCase: Case,
    wait: WaitLength,
    options?: { endsAtError: boolean },
  ): Promise<Recorded | Unplayed> {
    const playing = this.setup.player?.play(testCase, wait, options);
    return (await this.unlessAborted(playing)) ?? "no-room";
  }

  /** A run that is aborted leaves no room to play, so what has been seen is still reported. */
  private async unlessAborted<Result>(task: Promise<Result> | undefined) {
    try {
      return await task;
    } catch (error) {
      if (!this.setup.context.signal.aborted) throw error;
      return undefined;
    }
  }

  /** The violation of the same basic rule and cause, at the same place if there is one. */
  private sightingIn(
    rerun: Rerun<Case, Recorded>,
    like: Sighting<Case, Recorded>,
  ): Sighting<Case, Recorded> | undefined {
    const { player } = this.setup;
    if (!player) return undefined;
    const sightings = this.violationsLike(like, rerun.record).map((found) => ({
      ...found,
      case: rerun.case,
      place: player.placeOf(rerun.record, found.violation),
      wait: rerun.wait,
      isDoubt:
        player.whyVoid(rerun.record) === "too-slow" ||
        (found.violation.provisional === true && rerun.wait !== "long"),
      isRepeat: false,
    }));
    return (
      sightings.find(({ place }) => isSamePlace(place, like.place)) ??
      sightings.find(({ violation }) => violation.fault === like.violation.fault) ??
      sightings[0]
    );
  }

  private violationsLike(like: RuleViolation<Recorded>, record: Recorded) {
    const { checks, context } = this.setup;
    const isAlike = (found: RuleViolation<Recorded>) => keyOf(found) === keyOf(like);
    const own = violationsOf(like.rule, record).filter(isAlike);
    if (own.length > 0) return own;
    const applicable = checks.filter((check) => !context.results.isSkipped(check));
    return applicable.flatMap((check) => violationsOf(check, record)).filter(isAlike);
  }
}

const isSilence = ({ violation }: Pick<RuleViolation<never>, "violation">) =>
  violation.cause === "no-reply";

/** Silence is waited out in full once. Later plays of its case use the short wait. */
function waitToRepeat<Case, Recorded>(sighting: Sighting<Case, Recorded>): WaitLength {
  if (sighting.isDoubt) return "long";
  if (isSilence(sighting)) return "short";
  return sighting.wait === "long" ? "long" : "normal";
}
