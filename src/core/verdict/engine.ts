import type { Failure } from "../../report/schema.js";
import type { Check, Violation } from "../check.js";
import type { Context } from "../context.js";
import { judge, keyOf, type RuleViolation, suspectsOf } from "../judge.js";
import { EnoughFailures } from "../run-limits.js";
import { isolate, type Player, type Trial } from "../trial.js";
import { stepsOfExperiment } from "./experiment.js";
import { findingOf, noteChance, noteUnsettled } from "./findings.js";
import { Known } from "./known.js";
import { Provider, providerIsDown } from "./provider.js";
import { Replays, type Rerun } from "./replays.js";
import { settleDifference } from "./settle-difference.js";
import { settleError, testSteadiness } from "./settle-error.js";
import { type FirstPlays, isSteadyInLongCase, settleProof, shrunk } from "./settle-proof.js";
import type { Settling } from "./settling.js";
import { isErrorReply, type Settlement, type Sighting } from "./sighting.js";

/** All that the engine knows of a role. */
export interface Role<Case, Recorded> {
  checks: readonly Check<Recorded>[];
  view(record: Recorded, violation: Violation): Failure["record"];
  /** Left out for a recording, which cannot be played again. */
  player?: Player<Case, Recorded>;
  /** Told at once, since a failure may end the run before `examine` returns. */
  onSettled?(settled: Settled<Case, Recorded>, trial: Trial<Case, Recorded>): void;
}

/** A violation of a record, and what became of it. `known`: it had been settled before. */
export interface Settled<Case, Recorded> {
  found: RuleViolation<Recorded>;
  settlement: Settlement<Case, Recorded> | { kind: "known"; check?: Check<Recorded> | undefined };
}

type OwnedRerun<Case, Recorded> = Rerun<Case, Recorded> & Pick<Trial<Case, Recorded>, "owners">;

/** The one path of every record: it is judged, and each new violation is settled and stored. */
export class Engine<Case, Recorded> {
  readonly provider = new Provider();
  private readonly known: Known<Recorded>;
  /** Records are examined side by side, and what one finds out spares the others their plays. */
  private readonly underWay = new Map<string, Promise<unknown>>();

  constructor(
    private readonly role: Role<Case, Recorded>,
    private readonly context: Context,
  ) {
    this.known = new Known(context);
  }

  /** `ignored` takes the violations that are settled elsewhere. */
  async examine(
    trial: Trial<Case, Recorded>,
    ignored: (found: RuleViolation<Recorded>) => boolean = () => false,
  ): Promise<Settled<Case, Recorded>[]> {
    const { results, signal } = this.context;
    const settled: Settled<Case, Recorded>[] = [];
    const reruns: OwnedRerun<Case, Recorded>[] = [];
    for (const found of judge(this.role.checks, trial, results)) {
      if (ignored(found)) continue;
      const replays = this.replays([...reruns]);
      const settlement = await this.inTurn(keyOf(found), () => this.settle(found, trial, replays));
      settled.push({ found, settlement });
      this.role.onSettled?.({ found, settlement }, trial);
      const { owners } = isolate(trial, found);
      reruns.push(...replays.reruns.map((rerun) => ({ ...rerun, owners })));
      signal.throwIfAborted();
      if (settlement.kind === "provider-down") throw providerIsDown(found.violation.actual);
    }

    const keys = new Set(settled.map(({ found }) => keyOf(found)));
    await this.examineReruns(reruns, trial, (found) => ignored(found) || keys.has(keyOf(found)));
    return settled;
  }

  /** Whether an experiment with this case would leave the steps that other cases need. */
  canSpareExperiment(testCase: Case): boolean {
    const steps = this.role.player?.stepsOf(testCase) ?? Infinity;
    return this.context.budget.canSpare(stepsOfExperiment(steps));
  }

  /** For an error that no rule forbids: a small case that draws it every time, if there is one. */
  async caseOfError(found: RuleViolation<Recorded>, trial: Trial<Case, Recorded>) {
    const settling = this.settling(found, trial, this.replays([]));
    const settled = await testSteadiness(settling, this.firstSighting(found, trial));
    // An error that came by chance may have hidden what the case does otherwise.
    const { owners } = isolate(trial, found);
    const reruns = settling.replays.reruns.map((rerun) => ({ ...rerun, owners }));
    await this.examineReruns(reruns, trial);
    if (settled.kind !== "steady") return settled.kind;
    return (await shrunk(settling, settled.sighting)) ?? settled.sighting;
  }

  /** A rerun is a record like any other, except that its errors have been part of an experiment. */
  private async examineReruns(
    reruns: OwnedRerun<Case, Recorded>[],
    { transport, origin }: Trial<Case, Recorded>,
    isSettled: (found: RuleViolation<Recorded>) => boolean = () => false,
  ): Promise<void> {
    for (const rerun of reruns) {
      const trial = { ...rerun, transport, origin, fresh: true };
      await this.examine(trial, (found) => isErrorReply(found) || isSettled(found));
    }
  }

  private async inTurn<Result>(key: string, task: () => Promise<Result>): Promise<Result> {
    while (this.underWay.has(key)) await this.underWay.get(key);
    const running = task().finally(() => this.underWay.delete(key));
    this.underWay.set(key, running);
    return running;
  }

  private async settle(
    found: RuleViolation<Recorded>,
    trial: Trial<Case, Recorded>,
    replays: Replays<Case, Recorded>,
  ): Promise<Settled<Case, Recorded>["settlement"]> {
    const { results, extras, isInBaseline } = this.context;
    const { owners } = isolate(trial, found);
    const suspects = suspectsOf(this.role.checks, found, trial.origin, owners);
    const candidates = [...suspects, found.rule];
    const isWanted = [...candidates, this.basicRuleOf(found)].some((it) => results.isSelected(it));
    if (!isWanted && trial.origin !== "healthy") return { kind: "known" };
    if (this.known.covers(found, suspects, trial.origin)) {
      return { kind: "known", check: candidates.find((it) => this.known.findingOf(it, found)) };
    }

    const sighting = this.firstSighting(found, trial);
    const excused = candidates.find(({ id }) => isInBaseline(id, found.violation));
    const settlement: Settlement<Case, Recorded> = excused
      ? { kind: "fails", check: excused, sighting }
      : await this.experimentOn(sighting, trial, this.settling(found, trial, replays));

    if (settlement.kind === "fails") {
      const isNews = !this.known.findingOf(settlement.check, settlement.sighting);
      if (isNews) this.store(settlement, found, trial, replays);
      else this.known.noteRediscovery(found, suspects, trial.origin);
    } else if (settlement.kind === "set-aside") {
      extras.set_aside = (extras.set_aside ?? 0) + 1;
    } else if (settlement.kind === "chance") {
      noteChance(found, this.context);
      if (trial.origin === "generated") this.known.noteRediscovery(found, suspects, trial.origin);
    } else if (settlement.kind === "unsettled") {
      const isOnlyListed = trial.origin === "recorded" && isErrorReply(found);
      if (!isOnlyListed) noteUnsettled(found, suspects, this.context);
    }
    return settlement;
  }

  private store(
    { check: owner, sighting }: { check: Check<Recorded>; sighting: Sighting<Case, Recorded> },
    first: RuleViolation<Recorded>,
    trial: Trial<Case, Recorded>,
    replays: Replays<Case, Recorded>,
  ): void {
    const { results, emit, signal } = this.context;
    if (signal.reason instanceof EnoughFailures) return;
    const isOwnersRule =
      owner === this.basicRuleOf(sighting) || (isErrorReply(sighting) && owner.judge);
    const rule = isOwnersRule ? owner : sighting.rule;
    const failed = { owner, rule, sighting, first, trial, replays };
    const finding = findingOf(failed, ({ record, violation }) => this.role.view(record, violation));
    results.fail(finding);
    if (!results.isSelected(owner)) return;
    const { expected, actual, cause, fault } = finding.violation;
    emit({ type: "failure", id: owner.id, tier: owner.tier, expected, actual, cause, fault });
  }

  private async experimentOn(
    sighting: Sighting<Case, Recorded>,
    trial: Trial<Case, Recorded>,
    settling: Settling<Case, Recorded>,
  ): Promise<Settlement<Case, Recorded>> {
    const settlement = await this.settleByKind(sighting, trial, settling);
    if (settlement.kind !== "fails" || settling.isGenerated) return settlement;
    // Advice is about the one thing in the case that matters, and a long case would hide that.
    const isWorthShrinking =
      settlement.check.advise ?? (await isSteadyInLongCase(settling, settlement.sighting));
    const smaller = isWorthShrinking ? await shrunk(settling, settlement.sighting) : undefined;
    return { ...settlement, sighting: smaller ?? settlement.sighting };
  }

  private settleByKind(
    sighting: Sighting<Case, Recorded>,
    trial: Trial<Case, Recorded>,
    settling: Settling<Case, Recorded>,
  ): Promise<Settlement<Case, Recorded>> {
    if (isErrorReply(sighting)) return settleError(settling, sighting);
    if (sighting.violation.isDifference) return settleDifference(settling, sighting);
    return settleProof(settling, sighting, this.firstPlaysFor(sighting, trial, settling));
  }

  private firstSighting(
    found: RuleViolation<Recorded>,
    trial: Trial<Case, Recorded>,
  ): Sighting<Case, Recorded> {
    const isolated = isolate(trial, found);
    const place = this.placeOf(found);
    return {
      ...found,
      case: isolated.case,
      place: { ...place, at: place.at - isolated.offset },
      wait: trial.wait ?? "normal",
      isDoubt: found.violation.provisional === true || trial.wasTooSlow === true,
      isRepeat: false,
    };
  }

  private firstPlaysFor(
    found: RuleViolation<Recorded>,
    trial: Trial<Case, Recorded>,
    settling: Settling<Case, Recorded>,
  ): FirstPlays<Case> {
    if (trial.fresh) return { alone: false };
    const isKnown = this.known.isBroken(found) && !settling.isGenerated;
    // The cases before a check's own are of no higher tier, so they could not make it less grave.
    const isOwnCase =
      isolate(trial, found).owners?.includes(found.rule) && found.rule.tier !== "core";
    const hasOtherOwner =
      settling.suspectsOf(found).length > 0 || this.basicRuleOf(found) !== found.rule;
    if ((isKnown || isOwnCase) && !hasOtherOwner && !found.rule.advise) return { alone: false };
    if (isKnown || !trial.isolate) return { alone: true };
    return { alone: true, earlierTraffic: { case: trial.case, place: this.placeOf(found) } };
  }

  private settling(
    first: RuleViolation<Recorded>,
    trial: Trial<Case, Recorded>,
    replays: Replays<Case, Recorded>,
  ): Settling<Case, Recorded> {
    const { checks, player } = this.role;
    const { owners } = isolate(trial, first);
    const isGenerated = trial.origin === "generated";
    return {
      replays,
      player,
      provider: this.provider,
      isGenerated,
      suspectsOf: (found) => {
        const suspects = suspectsOf(checks, found, trial.origin, owners);
        return isGenerated ? suspects : this.known.stillSuspect(found, suspects);
      },
      basicRuleOf: (found) => this.basicRuleOf(found),
      onInnocent: (triggers) => this.known.noteInnocent(first, triggers),
    };
  }

  private replays(earlier: Rerun<Case, Recorded>[]): Replays<Case, Recorded> {
    const { checks, player } = this.role;
    return new Replays({ checks, player, context: this.context }, earlier);
  }

  private placeOf({ record, violation }: RuleViolation<Recorded>) {
    return this.role.player?.placeOf(record, violation) ?? { at: violation.at };
  }

  private basicRuleOf({ rule, violation }: RuleViolation<Recorded>): Check<Recorded> {
    return this.role.checks.find(({ id }) => id === violation.basicRule) ?? rule;
  }
}
