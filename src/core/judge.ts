import { rank } from "../report/tiers.js";
import type { Check, CheckInfo, Violation } from "./check.js";
import type { ResultStore } from "./result-store.js";
import type { Origin } from "./trial.js";

/** A rule that a record shows broken. */
export interface RuleViolation<Recorded> {
  rule: Check<Recorded>;
  violation: Violation;
  record: Recorded;
}

/**
 * Applies every check to the record. Credits what held, and returns what did not. `whole` is the
 * record that it is a part of.
 */
export function judge<Recorded>(
  checks: readonly Check<Recorded>[],
  { record, whole = record }: { record: Recorded; whole?: Recorded },
  results: ResultStore,
): RuleViolation<Recorded>[] {
  const found: RuleViolation<Recorded>[] = [];
  for (const check of checks) {
    if (results.isSkipped(check)) continue;
    if (!check.judge) {
      const survived = check.trigger?.(record).filter(({ countsAsPass }) => countsAsPass) ?? [];
      results.credit(check, survived.length);
      continue;
    }
    const violations: Violation[] = [];
    for (const verdict of check.judge(record)) {
      if (verdict.kind === "held") results.credit(check);
      else if (verdict.kind === "violated") violations.push(verdict);
      else results.explainIfUnexercised(check, verdict);
    }
    if (violations.length === 0 || breaksWhatItRestsOn(check, checks, whole)) continue;
    for (const violation of violations) {
      results.countViolation(check, violation);
      found.push({ rule: check, violation, record });
    }
  }
  return found;
}

function breaksWhatItRestsOn<Recorded>(
  { restsOn }: Check<Recorded>,
  checks: readonly Check<Recorded>[],
  record: Recorded,
): boolean {
  if (!restsOn) return false;
  return checks.some((rule) => restsOn.includes(rule.id) && violationsOf(rule, record).length > 0);
}

export function violationsOf<Recorded>(
  rule: Check<Recorded>,
  record: Recorded,
): RuleViolation<Recorded>[] {
  const verdicts = rule.judge?.(record) ?? [];
  return verdicts
    .filter((verdict) => verdict.kind === "violated")
    .map((violation) => ({ rule, violation, record }));
}

/** The checks whose trigger stands beside the violation and could own it, the likeliest first. */
export function suspectsOf<Recorded>(
  checks: readonly Check<Recorded>[],
  { rule, violation, record }: RuleViolation<Recorded>,
  origin: Origin,
  owners: readonly Check<Recorded>[] = [],
): Check<Recorded>[] {
  const mayExplain = ({ explains }: Check<Recorded>) => {
    if (explains !== undefined) return explains === rule.id;
    return origin !== "healthy" && !violation.ignoresTriggers;
  };
  const mayTakeOver = (check: Check<Recorded>) => {
    if (check.tier !== rule.tier) return rank(check.tier) > rank(rule.tier);
    // Within a tier, a check with no judge of its own has no other way to fail.
    return !check.judge && (!rule.trigger || owners.includes(check));
  };
  const likelihood = (check: Check<Recorded>) => {
    const isOnTheSpot = check.trigger?.(record).some(({ at }) => at === violation.at);
    return (isOnTheSpot ? 2 : 0) + (owners.includes(check) ? 1 : 0);
  };
  return checks
    .filter((check) => mayExplain(check) && mayTakeOver(check) && check.trigger?.(record).length)
    .sort((a, b) => likelihood(b) - likelihood(a));
}

/** Equal for violations that break the same basic rule with the same cause, and for all errors. */
export function keyOf({ rule, violation }: { rule: CheckInfo; violation: Violation }): string {
  if (violation.errorPattern !== undefined) return "error reply";
  return `${violation.basicRule ?? rule.id} ${violation.cause}`;
}
