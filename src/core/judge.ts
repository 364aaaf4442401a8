import { rank } from "../report/tiers.js";
import type { Check, CheckInfo, Violation } from "./check.js";
import type { ResultStore } from "./result-store.js";
import type { Trial } from "./trial.js";

/** A rule that a record shows broken. */
export interface RuleViolation<Recorded> {
  rule: Check<Recorded>;
  violation: Violation;
  record: Recorded;
}

/** Applies every check to the record. Credits what held, and returns what did not. */
export function judge<Recorded>(
  checks: readonly Check<Recorded>[],
  record: Recorded,
  results: ResultStore,
) {
  const violations: RuleViolation<Recorded>[] = [];
  for (const check of checks) {
    if (results.isSkipped(check)) continue;
    if (!check.judge)
      results.credit(check, check.trigger?.(record).filter(({ settled }) => settled).length ?? 0);
    for (const verdict of check.judge?.(record) ?? []) {
      if (verdict.kind === "held") results.credit(check);
      else if (verdict.kind === "violated")
        violations.push({ rule: check, violation: verdict, record });
      else results.explainIfUnexercised(check, verdict);
    }
  }
  for (const { rule, violation } of violations) results.countViolation(rule, violation);
  return violations;
}

export function violationsOf<Recorded>(
  rule: Check<Recorded>,
  record: Recorded,
): RuleViolation<Recorded>[] {
  return (rule.judge?.(record) ?? []).flatMap((violation) =>
    violation.kind === "violated" ? [{ rule, violation, record }] : [],
  );
}

/** The checks whose trigger stands beside the violation and could own it, the likeliest first. */
export function suspectsOf<Recorded>(
  checks: readonly Check<Recorded>[],
  { rule, violation, record }: RuleViolation<Recorded>,
  origin: Trial<unknown, Recorded>["origin"],
  owners: readonly Check<Recorded>[] = [],
): Check<Recorded>[] {
  // Within a tier, a check with no judge of its own has no other way to fail.
  const isPeer = (check: Check<Recorded>) =>
    !check.judge && (!rule.trigger || owners.includes(check));
  const outranks = (check: Check<Recorded>) =>
    (check.explains === undefined
      ? origin !== "healthy" && !violation.isRulesOwn
      : check.explains === rule.id) &&
    (rank(check.tier) > rank(rule.tier) || (check.tier === rule.tier && isPeer(check)));
  const likelihood = (check: Check<Recorded>) =>
    (check.trigger?.(record).some(({ at }) => at === violation.at) ? 2 : 0) +
    (owners.includes(check) ? 1 : 0);
  return checks
    .filter((check) => outranks(check) && check.trigger?.(record).length)
    .sort((a, b) => likelihood(b) - likelihood(a));
}

/** Equal for violations that are one way of going wrong. An abort or a lost reply breaks whichever rule it meets. */
export function keyOf({
  rule,
  violation: { cause },
}: {
  rule: CheckInfo;
  violation: Violation;
}): string {
  return cause === "abort" || cause === "lost-reply" ? cause : `${rule.id} ${cause}`;
}
