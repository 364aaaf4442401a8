import { rank } from "../report/tiers.js";
import type { Check } from "./check.js";
import type { RuleViolation } from "./judge.js";

export interface Blame<Recorded> {
  /** The check that fails for it. */
  owner: Check<Recorded>;
  /** The checks whose trigger is in the record, and that could own it. */
  suspects: Check<Recorded>[];
}

/** A violation belongs to the most exotic trigger in the record, else to its rule. `own` wrote the case, and wins a tie. */
export function attribute<Recorded>(
  checks: readonly Check<Recorded>[],
  { rule, violation, record }: RuleViolation<Recorded>,
  own?: Check<Recorded>,
): Blame<Recorded> {
  if (violation.isRulesOwn) return { owner: rule, suspects: [] };
  // Within a tier, a check with no judge of its own has no other way to fail.
  const outranks = (check: Check<Recorded>) =>
    rank(check.tier) > rank(rule.tier) || (check.tier === rule.tier && !check.judge);
  const causesOf = (check: Check<Recorded>) => check.trigger?.(record).filter(({ hasCoped }) => !hasCoped) ?? [];
  const suspects = checks.filter((check) => outranks(check) && causesOf(check).length > 0);
  const isOnTheSpot = (check: Check<Recorded>) => causesOf(check).some(({ at }) => at === violation.at);
  const claim = (check: Check<Recorded>) =>
    4 * rank(check.tier) + (isOnTheSpot(check) ? 2 : 0) + (check === own ? 1 : 0);
  return { owner: suspects.toSorted((a, b) => claim(b) - claim(a))[0] ?? rule, suspects };
}
