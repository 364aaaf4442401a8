import { blocked, type Check } from "./check.js";
import type { Context } from "./context.js";
import { Investigation, kindOf, type Rerun } from "./investigation.js";
import { judge, keyOf, type RuleViolation, suspectsOf } from "./judge.js";
import type { Finding } from "./result-store.js";
import { EnoughFailures } from "./run-limits.js";
import type { Reproducer, Trial } from "./trial.js";

/** How often the fuzzer may shrink its way back to one finding before it takes all that looks alike for known. */
const REDISCOVERIES = 2;
/** How many failures of a check may differ in their detail alone. */
const MOST_DETAILS = 3;
/** After this many errors that came by chance, those in generated cases are no longer tried again. */
const MOST_CHANCE_ERRORS = 20;

/** The one path of every record: it is judged, and each new violation is investigated and stored. */
export class Triage<Case, Recorded> {
  private readonly rediscovered = new Map<Finding, number>();
  /** Records are examined side by side, and what one finds out spares the others their launches. */
  private readonly underWay = new Map<string, Promise<unknown>>();
  /** Rules for which an error could not be settled. Later ones would only use up the steps that are left. */
  private readonly unsettled = new Set<Check<Recorded>>();
  /** How many error replies did not come again. */
  chanceErrors = 0;

  constructor(
    private readonly reproducer: Reproducer<Case, Recorded>,
    private readonly context: Context,
  ) {}

  /** `investigated` is set for a rerun, and has the violations that it was made for. */
  async examine(trial: Trial<Case, Recorded>, investigated?: ReadonlySet<string>): Promise<void> {
    const { results, signal } = this.context;
    const keys = new Set(investigated);
    const reruns: (Trial<Case, Recorded> & Rerun<Case, Recorded>)[] = [];
    for (const found of judge(this.reproducer.checks, trial.record, results)) {
      const key = keyOf(found);
      if (investigated && (investigated.has(key) || kindOf(found) === "error")) continue;
      while (this.underWay.has(key)) await this.underWay.get(key);
      const task = this.investigate(found, trial, [...reruns]).finally(() =>
        this.underWay.delete(key),
      );
      this.underWay.set(key, task);
      const made = await task;
      keys.add(key);
      reruns.push(...made);
      signal.throwIfAborted();
    }
    // A rerun is a record like any other.
    for (const rerun of reruns) await this.examine(rerun, keys);
  }

  /** Returns the reruns that it took. */
  private async investigate(
    found: RuleViolation<Recorded>,
    trial: Trial<Case, Recorded>,
    earlier: Rerun<Case, Recorded>[],
  ) {
    const { context, reproducer } = this;
    const { rule, violation } = found;
    const { origin, transport } = trial;
    const owners =
      (origin === "recorded" ? undefined : trial.isolate?.(violation).owners) ?? trial.owners ?? [];
    const beside = suspectsOf(reproducer.checks, found, origin, owners);
    const matters =
      origin === "healthy" || [rule, ...beside].some((check) => context.results.isSelected(check));
    if (!matters || this.isKnown(found, beside, origin)) return [];

    // A rule that is known to break in this way needs no trigger to explain it, nor does one above core in its own case.
    const isProne = this.findingsLike(found, rule).length > 0 && origin !== "generated";
    const isInOwnCase = owners.includes(rule) && rule.tier !== "core";
    const investigation = new Investigation(found, trial, reproducer, context, earlier, {
      suspects: beside.filter(({ explains }) => !isProne || explains),
      needsRerun: !trial.fresh && !isProne && !isInOwnCase,
      errsByChance: this.chanceErrors > 0,
    });
    const conclusion = await investigation.conclude();
    const { proof, observations } = investigation;
    const trigger = observations.suspects.find(
      ({ id }) => "id" in conclusion && id === conclusion.id,
    );
    if (trigger ?? conclusion.verdict === "rule")
      this.store(trigger ?? proof.rule, investigation, trial, found, owners);
    else this.leave(found, conclusion.verdict === "unsettled", observations.suspects, origin);
    return investigation.reruns.map((rerun) => ({
      ...rerun,
      transport,
      origin,
      owners,
      fresh: true,
    }));
  }

  private findingsLike(found: RuleViolation<Recorded>, owner: Check<Recorded>): Finding[] {
    return this.context.results
      .findingsOf(owner)
      .filter((finding) => keyOf(finding) === keyOf(found));
  }

  /** The finding of this check that has the same rule, cause, fault and detail. */
  private sameFinding(found: RuleViolation<Recorded>, owner: Check<Recorded>): Finding | undefined {
    const { fault, detail } = found.violation;
    const alike = this.findingsLike(found, owner).filter(
      ({ violation }) => violation.fault === fault,
    );
    const isDetailFree = alike.length >= MOST_DETAILS || kindOf(found) !== "firm";
    return alike.find(({ violation }) => isDetailFree || violation.detail === detail);
  }

  private isKnown(
    found: RuleViolation<Recorded>,
    suspects: Check<Recorded>[],
    origin: string,
  ): boolean {
    const isChanceError = origin === "generated" && this.chanceErrors >= MOST_CHANCE_ERRORS;
    if (kindOf(found) === "error" && (isChanceError || this.unsettled.has(found.rule))) return true;
    if (suspects.some((suspect) => this.sameFinding(found, suspect))) return true;
    const own = this.sameFinding(found, found.rule);
    // Two faults can break a general rule in the same way, and only shrinking tells them apart.
    const mayBeAnother = this.context.settings.mode === "fuzz" && own?.scripted === false;
    return (
      own !== undefined && (!mayBeAnother || (this.rediscovered.get(own) ?? 0) >= REDISCOVERIES)
    );
  }

  private store(
    owner: Check<Recorded>,
    { proof, shown, seen }: Investigation<Case, Recorded>,
    trial: Trial<Case, Recorded>,
    found: RuleViolation<Recorded>,
    owners: readonly Check<Recorded>[],
  ): void {
    const { results, emit, signal } = this.context;
    const { origin, transport, recorded } = trial;
    const { rule, violation } = proof;
    const known = this.sameFinding(proof, owner);
    if (known) this.rediscovered.set(known, (this.rediscovered.get(known) ?? 0) + 1);
    if (known ?? signal.reason instanceof EnoughFailures) return;
    const isSteady = shown !== "in-company" && seen.times === seen.of;
    const scripted =
      isSteady && (origin === "healthy" || (origin === "scripted" && owners.includes(owner)));
    const [record, where] = [
      this.reproducer.view(proof.record, violation),
      trial.where?.(found.violation),
    ];
    const shownBy = { shown, seen, record, where, transport, recorded, case: proof.case, scripted };
    results.fail({ owner, rule, violation, ...shownBy });
    const { expected, actual, cause, fault } = violation;
    if (results.isSelected(owner))
      emit({ type: "failure", id: owner.id, tier: owner.tier, expected, actual, cause, fault });
  }

  /** For a violation that fails no check: it is counted, or it blocks its rule. */
  private leave(
    found: RuleViolation<Recorded>,
    isUnsettled: boolean,
    suspects: Check<Recorded>[],
    origin: string,
  ) {
    const { results, extras } = this.context;
    const { rule, violation } = found;
    const kind = kindOf(found);
    const seen = `Expected ${violation.expected}, and got ${violation.actual}.`;
    const why = blocked(`${seen} ${UNSETTLED[kind](suspects.map(({ id }) => id).join(", "))}`);
    // No check depends on a generated or a recorded case for its evidence.
    if (isUnsettled && (kind === "firm" || (origin !== "generated" && origin !== "recorded"))) {
      for (const check of results.isSelected(rule) ? [rule] : suspects)
        results.setStatus(check, why);
      this.unsettled.add(rule);
    } else if (kind === "doubt") {
      extras.set_aside = (extras.set_aside ?? 0) + 1;
    } else {
      results.explainIfUnexercised(rule, why);
      if (!isUnsettled) this.chanceErrors++;
    }
  }
}

const NO_ROOM =
  "the run could not play the case again often enough (it needs steps under --max-steps, and an HTTP agent needs --start)";
const UNSETTLED = {
  firm: (suspects: string) =>
    `The traffic of ${suspects} may be the cause, and ${NO_ROOM} to find out.`,
  doubt: () => `It may only have been slow, and ${NO_ROOM} to find out.`,
  error: () =>
    `Such an error is a fault only if it comes every time while a plain step works. Either plain steps failed too, as when a model's provider is down, or ${NO_ROOM}.`,
};
