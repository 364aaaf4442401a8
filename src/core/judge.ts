import type { Check, Violation } from "./check.js";
import type { ResultStore } from "./result-store.js";

/** A rule that a record shows broken. */
export interface RuleViolation<Recorded> {
  rule: Check<Recorded>;
  violation: Violation;
  record: Recorded;
}

/** Applies every check to the record. Credits what held, and returns what did not. */
export function judge<Recorded>(checks: readonly Check<Recorded>[], record: Recorded, results: ResultStore) {
  const violations: RuleViolation<Recorded>[] = [];
  for (const check of checks) {
    if (results.isSkipped(check)) continue;
    if (!check.judge) results.credit(check, check.trigger?.(record).filter(({ settled }) => settled).length ?? 0);
    for (const verdict of check.judge?.(record) ?? []) {
      if (verdict.kind === "held") results.credit(check);
      else if (verdict.kind === "violated") violations.push({ rule: check, violation: verdict, record });
      else results.explainIfUnexercised(check, verdict);
    }
  }
  return violations;
}

export function violationsOf<Recorded>(rule: Check<Recorded>, record: Recorded): RuleViolation<Recorded>[] {
  return (rule.judge?.(record) ?? []).flatMap((violation) =>
    violation.kind === "violated" ? [{ rule, violation, record }] : [],
  );
}
