import { rank } from "../protocol/tiers.js";
import type { Check, Violation } from "./check.js";

/** A rule that a record shows broken. */
export interface Breach<Seen> {
  rule: Check<Seen>;
  violation: Violation;
  seen: Seen;
}

export function violationsOf<Seen>(rule: Check<Seen>, seen: Seen): Violation[] {
  return (rule.judge?.(seen) ?? []).filter((verdict) => verdict.kind === "violated");
}

/** The breach of the same rule in another record, or else of a rule with the same symptom. */
export function recurrenceOf<Seen>(checks: readonly Check<Seen>[], { rule, violation }: Breach<Seen>, seen: Seen) {
  const breachesOf = (rule: Check<Seen>) => violationsOf(rule, seen).map((violation) => ({ rule, violation, seen }));
  const [same] = breachesOf(rule);
  if (same || violation.symptom === undefined) return same;
  return checks.flatMap(breachesOf).find((other) => other.violation.symptom === violation.symptom);
}

/** The checks whose stimulus is in the record and could take over the breach. */
export function provokersOf<Seen>(checks: readonly Check<Seen>[], { rule, seen }: Breach<Seen>): Check<Seen>[] {
  return checks.filter((check) => outranks(check, rule) && (check.stimulus?.(seen).length ?? 0) > 0);
}

/** A breach belongs to the most exotic thing that provoked it, else to the rule itself. */
export function ownerOf<Seen>(checks: readonly Check<Seen>[], breach: Breach<Seen>, own?: Check<Seen>): Check<Seen> {
  const isOnTheSpot = (check: Check<Seen>) =>
    check.stimulus?.(breach.seen).some(({ at }) => at === breach.violation.at);
  const claim = (check: Check<Seen>) => 4 * rank(check.tier) + (isOnTheSpot(check) ? 2 : 0) + (check === own ? 1 : 0);
  return provokersOf(checks, breach).toSorted((a, b) => claim(b) - claim(a))[0] ?? breach.rule;
}

// Within a tier, a check with no judge of its own has no other way to fail.
function outranks<Seen>(check: Check<Seen>, rule: Check<Seen>): boolean {
  return rank(check.tier) > rank(rule.tier) || (check.tier === rule.tier && !check.judge);
}
