import { isDeepStrictEqual } from "node:util";
import type { Failure } from "../report/schema.js";
import { rank } from "../report/tiers.js";
import type { Check, Violation } from "./check.js";
import type { Context, WaitLength } from "./context.js";
import { decide, type Observations, type Play, type Try } from "./decide.js";
import { keyOf, type RuleViolation, suspectsOf, violationsOf } from "./judge.js";
import { shrinkWithinLimits } from "./shrink.js";
import type { Isolated, Player, Reproducer, Trial } from "./trial.js";

/** A violation, and the case whose record shows it. */
export interface Shown<Case, Recorded> extends RuleViolation<Recorded> {
  case: Case;
}

export const kindOf = ({ violation }: { violation: Violation }): Observations["kind"] =>
  violation.mustBeSteady ? "error" : violation.provisional ? "doubt" : "firm";

export interface Rerun<Case, Recorded> {
  case: Case;
  wait: WaitLength;
  record: Recorded;
}

/** Plays what `decide` asks for about one violation, until it gives a verdict. It decides nothing itself. */
export class Investigation<Case, Recorded> {
  /** The best proof so far, for the report. */
  proof: Shown<Case, Recorded>;
  shown: Failure["shown"];
  readonly observations: Omit<Observations, "suspects"> & { suspects: Check<Recorded>[] };
  /** Every record that was made on the way, which may show other things too. */
  readonly reruns: Rerun<Case, Recorded>[] = [];
  /** What the next experiment starts from. */
  private current: Shown<Case, Recorded>;
  private readonly isolated: Isolated<Case, Recorded>;
  private readonly keys: Set<string>;

  constructor(
    private readonly found: RuleViolation<Recorded>,
    private readonly trial: Trial<Case, Recorded>,
    private readonly reproducer: Reproducer<Case, Recorded>,
    private readonly context: Context,
    /** Made for other violations of the same record. Each can stand in for one play of its case. */
    private readonly earlier: Rerun<Case, Recorded>[],
    facts: Pick<Observations, "needsRerun" | "errsByChance"> & { suspects: Check<Recorded>[] },
  ) {
    const { rule, violation } = found;
    this.isolated = trial.isolate?.(violation) ?? { case: trial.case, owners: trial.owners };
    this.current = this.proof = { ...found, case: this.isolated.case };
    this.shown = trial.fresh && !trial.isolate ? "alone" : "unconfirmed";
    this.keys = new Set([keyOf(found)]);
    this.observations = {
      ...{ ...facts, kind: kindOf(found), tier: rule.tier, tries: [], repeats: 1 },
      hasCompany: trial.isolate !== undefined,
      isGenerated: trial.origin === "generated",
      isLostReply: violation.cause === "lost-reply",
      isPlainStep: trial.origin === "healthy",
    };
  }

  async conclude() {
    const { observations, context, reproducer } = this;
    for (;;) {
      // Another investigation may have found this out meanwhile.
      if (observations.kind === "doubt")
        observations.errsByChance = context.results.hasFailureOf("lost-reply");
      const next = decide(observations);
      if ("verdict" in next && this.shown === "once")
        this.proof = { ...this.proof, ...this.mostGeneral() };
      if ("verdict" in next) return next;
      const { player } = reproducer;
      const phase = next.what === "shrink" ? "shrinking" : "confirming";
      if (player) context.emit({ type: "progress", phase, detail: this.found.rule.id });
      const outcome =
        player && (await (next.what === "shrink" ? this.shrink(player) : this.play(next, player)));
      observations.tries.push({ ...next, outcome: outcome ?? "no-room" });
    }
  }

  /** In how many tries of its case the violation showed, the first one included. */
  get seen(): NonNullable<Failure["seen"]> {
    const what = this.shown === "in-company" ? "in-company" : "alone";
    const tries = this.observations.tries.filter((each) => [what, "again"].includes(each.what));
    const count = (...outcomes: string[]) =>
      1 + tries.filter(({ outcome }) => outcomes.includes(outcome)).length;
    return { times: count("broke", "doubtful"), of: count("broke", "doubtful", "held") };
  }

  private async play(
    play: Play,
    player: Player<Case, Recorded>,
  ): Promise<Try["outcome"] | undefined> {
    const { what, isOptional } = play;
    const { kind } = this.observations;
    const [testCase, at] = this.caseFor(play, player);
    // What is optional leaves room for what it may lead to: more tries of an error, or the case without a trigger.
    const times = kind === "error" ? (what === "in-company" ? 3 : 1) : what === "without" ? 1 : 2;
    const wait = this.waitFor(play);
    const made = this.earlier.findIndex(
      (rerun) => rerun.wait === wait && isDeepStrictEqual(rerun.case, testCase),
    );
    let record = made < 0 ? undefined : this.earlier.splice(made, 1)[0]?.record;
    if (record === undefined) {
      const { budget, signal } = this.context;
      if (isOptional && !budget.canSpare(times * player.stepsOf(testCase))) return undefined;
      const hasRoom = player.stepsOf(testCase) <= budget.left;
      record = await this.playAlone(testCase, wait, player);
      this.observations.isGone = record === undefined && hasRoom && !signal.aborted;
      if (record === undefined) return undefined;
      this.reruns.push({ case: testCase, wait, record });
    }

    const isRepeat = what === "alone" || what === "in-company" || what === "again";
    const again = this.recurrenceIn(record, isRepeat && kind === "firm");
    // In a long case, a fault that comes by chance is sure to show somewhere, and that says nothing of this step.
    const mustStay =
      kind === "firm" || (this.observations.isLostReply === true && what === "again");
    const isInPlace = ({ violation }: RuleViolation<Recorded>) => {
      if (kind === "error") return violation.at === at;
      return (
        !mustStay ||
        (player.isSamePlace?.(this.current.violation, violation, what === "alone") ?? true)
      );
    };
    const first = again.find(({ violation }) => violation.at === at) ?? again[0];
    if (!first || (isRepeat && !again.some(isInPlace))) {
      if (isRepeat && !this.observations.tries.some(({ outcome }) => outcome !== "held"))
        this.shown = "once";
      return "held";
    }
    const isFirm = wait === "long" || !first.violation.provisional;
    if (what === "alone" || what === "in-company") {
      this.shown = what;
      this.proof = { ...this.proof, case: testCase };
      this.startFrom({ ...first, case: testCase }, player);
    }
    if (isFirm && what !== "plain-step" && keyOf(first) === keyOf(this.found))
      this.proof = { ...first, case: testCase };
    return isFirm ? "broke" : "doubtful";
  }

  private caseFor(
    { what, triggers = [] }: Play,
    player: Player<Case, Recorded>,
  ): [Case, at?: number] {
    const { current, isolated, found, observations } = this;
    if (what === "again") return [current.case, current.violation.at];
    if (what === "plain-step" || what === "healthy-steps") return [player.healthyCase];
    const taken = observations.suspects.filter(({ id }) => triggers.includes(id));
    if (what === "without") return [player.without(current.case, taken, current)];
    const { case: whole, at = found.violation.at } =
      what === "alone" ? isolated : { case: this.trial.case };
    return [(observations.kind === "error" && player.upTo?.(whole, at)) || whole, at];
  }

  /** Whatever could clear the target of a doubt, or a trigger of the blame, gets long waits. */
  private waitFor({ what }: Play): WaitLength {
    const { kind, isGenerated, tries } = this.observations;
    if (what !== "alone" && what !== "in-company" && what !== "again") return "long";
    const isProven = kind === "doubt" ? tries.some(({ outcome }) => outcome === "broke") : true;
    if (!isProven) return isGenerated && what !== "again" ? "short" : "long";
    if (tries.some(({ outcome }) => outcome === "held") && what === "again") return "long";
    // Silence has been sat out once, and need not be again.
    if (this.found.violation.cause === "no-reply")
      return this.proof.case === this.current.case ? "short" : "long";
    return kind === "doubt" ? "long" : "normal";
  }

  private async shrink(player: Player<Case, Recorded>): Promise<Try["outcome"]> {
    const { context, current } = this;
    const smallest = await shrinkWithinLimits(current, player, context, async (candidate) => {
      if (!context.budget.canSpare(player.stepsOf(candidate) + player.stepsOf(current.case)))
        return undefined;
      const record = await this.playAlone(candidate, "short", player);
      const [again] = record === undefined ? [] : this.recurrenceIn(record);
      return again && { ...again, case: candidate };
    });
    if (smallest === current) return "held";
    this.startFrom(smallest, player);
    if (smallest.violation.provisional) return "doubtful";
    this.proof = smallest;
    return "broke";
  }

  private startFrom(shown: Shown<Case, Recorded>, player: Player<Case, Recorded>): void {
    const { found, trial, reproducer } = this;
    this.keys.add(keyOf(shown));
    const rule = keyOf(shown) === keyOf(found) ? shown.rule : found.rule;
    this.current = { ...shown, rule };
    const suspects = suspectsOf(
      reproducer.checks,
      this.current,
      trial.origin,
      this.isolated.owners,
    );
    Object.assign(this.observations, {
      tier: rule.tier,
      suspects,
      repeats: player.repeatsFor(shown.case, shown),
    });
  }

  /** One crash or race can look different from try to try, so `orItsLike` also takes any other that is new. */
  private recurrenceIn(record: Recorded, orItsLike = false): RuleViolation<Recorded>[] {
    const { found, keys, reproducer, context } = this;
    const own = violationsOf(found.rule, record).filter((other) => keys.has(keyOf(other)));
    const isSameFault = ({ violation }: RuleViolation<Recorded>) =>
      violation.fault === found.violation.fault;
    if (own.length > 0) return [...own.filter(isSameFault), ...own];
    const all = reproducer.checks.flatMap((check) =>
      context.results.isSkipped(check) ? [] : violationsOf(check, record),
    );
    const same = all.filter((other) => keys.has(keyOf(other)));
    if (same.length > 0 || !orItsLike) return same;
    const isNew = ({ rule }: RuleViolation<Recorded>) =>
      !context.results.hasFailed(rule) &&
      (rule === found.rule || violationsOf(rule, found.record).length === 0);
    return all.filter(
      (other) => other.rule.tier === found.rule.tier && kindOf(other) === "firm" && isNew(other),
    );
  }

  /** An abort breaks the rule of the last fault that was played too, but if it does not come again, that was chance. */
  private mostGeneral(): RuleViolation<Recorded> {
    const { proof, reproducer } = this;
    const lower = reproducer.checks.filter(({ tier }) => rank(tier) < rank(proof.rule.tier));
    return (
      lower
        .flatMap((it) => violationsOf(it, proof.record))
        .find((it) => keyOf(it) === keyOf(proof)) ?? proof
    );
  }

  /** A run that is aborted leaves no room, so what has been seen is still reported. */
  private playAlone(testCase: Case, wait: WaitLength, player: Player<Case, Recorded>) {
    return player.playAlone(testCase, wait).catch((error: unknown) => {
      if (!this.context.signal.aborted) throw error;
      return undefined;
    });
  }
}
