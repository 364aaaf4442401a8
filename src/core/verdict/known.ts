// What is known needs no experiment.

import { tally } from "../../protocol/lists.js";
import type { Check } from "../check.js";
import type { Context } from "../context.js";
import { keyOf, type RuleViolation } from "../judge.js";
import type { Finding } from "../result-store.js";
import type { Origin } from "../trial.js";

/** How many failures of a check may differ in their detail alone. */
const MOST_DETAILS = 3;
/** One fault can show at hundreds of steps. It is settled until so many times gave no news. */
const MOST_REDISCOVERIES = 3;

export class Known<Recorded> {
  /** For each way to break a rule, the triggers without which it showed all the same. */
  private readonly innocent = new Set<string>();
  private readonly rediscoveries: Record<string, number> = {};

  constructor(private readonly context: Pick<Context, "results" | "settings">) {}

  /** Whether the rule has already failed with this cause. */
  isBroken(found: RuleViolation<Recorded>): boolean {
    return this.findingsLike(found, found.rule).length > 0;
  }

  /** The finding of this check that has the same rule, cause, fault and detail. */
  findingOf(owner: Check<Recorded>, found: RuleViolation<Recorded>): Finding | undefined {
    const { fault, detail, provisional, errorPattern } = found.violation;
    const alike = this.findingsLike(found, owner).filter(
      ({ violation }) => violation.fault === fault,
    );
    const isAnyDetail = alike.length >= MOST_DETAILS || provisional || errorPattern !== undefined;
    return alike.find(({ violation }) => isAnyDetail || violation.detail === detail);
  }

  /**
   * A rule that is known to break in this way needs no trigger to explain it. So a trigger stays a
   * suspect only if the target did not get past it, and it has not been cleared.
   */
  stillSuspect(found: RuleViolation<Recorded>, suspects: Check<Recorded>[]): Check<Recorded>[] {
    if (!this.isBroken(found)) return suspects;
    return suspects.filter((check) => {
      const isSurvived = check.trigger?.(found.record).every(({ countsAsPass }) => countsAsPass);
      return !isSurvived && !this.innocent.has(`${check.id} ${keyOf(found)}`);
    });
  }

  noteInnocent(found: RuleViolation<Recorded>, triggers: Check<Recorded>[]): void {
    for (const { id } of triggers) this.innocent.add(`${id} ${keyOf(found)}`);
  }

  /** Whether settling the violation could tell nothing new. */
  covers(found: RuleViolation<Recorded>, suspects: Check<Recorded>[], origin: Origin) {
    if (suspects.some((suspect) => this.findingOf(suspect, found))) return true;
    const rediscoveries = this.rediscoveries[rediscoveryKeyOf(found, suspects, origin)] ?? 0;
    if (rediscoveries >= MOST_REDISCOVERIES) return true;

    const own = this.findingOf(found.rule, found);
    if (origin !== "generated") {
      return own !== undefined && this.stillSuspect(found, suspects).length === 0;
    }
    // Two faults can break a general rule in the same way, and only shrinking tells them apart.
    const mayBeAnother = this.context.settings.mode === "fuzz" && own?.scripted === false;
    return own !== undefined && !mayBeAnother;
  }

  /** Settling it has led to a finding that was known, or to an error that came by chance. */
  noteRediscovery(found: RuleViolation<Recorded>, suspects: Check<Recorded>[], origin: Origin) {
    tally(this.rediscoveries, rediscoveryKeyOf(found, suspects, origin));
  }

  private findingsLike(found: RuleViolation<Recorded>, owner: Check<Recorded>): Finding[] {
    const findings = this.context.results.findingsOf(owner);
    return findings.filter((finding) => keyOf(finding) === keyOf(found));
  }
}

/**
 * Generated cases hardly ever have the same triggers, so they go by the detail. Any other case goes
 * by its triggers, so that each check's own is settled.
 */
function rediscoveryKeyOf<Recorded>(
  found: RuleViolation<Recorded>,
  suspects: Check<Recorded>[],
  origin: Origin,
): string {
  const { errorPattern, detail, fault } = found.violation;
  const variety =
    origin === "generated"
      ? (errorPattern ?? detail)
      : [errorPattern, suspects.map(({ id }) => id)];
  return JSON.stringify([found.rule.id, keyOf(found), fault, variety]);
}
