import { fixFor } from "../../core/fix.js";
import type { BrokenRule } from "../../report/call.js";
import { rank, type Tier } from "../../report/tiers.js";
import type { AgentCheck } from "../check.js";
import type { AgentRecord } from "../record/record.js";
import { viewOf } from "../view.js";

/** Applies the suite's judges to one conversation, a record at a time. It plays nothing again. */
export class CallJudge {
  /** An exchange is in a record again if more output came for it. */
  private readonly told = new Set<string>();

  constructor(
    private readonly checks: readonly AgentCheck[],
    private readonly required: Tier,
  ) {}

  /** The rules that the record shows broken, less those that an earlier one did. */
  brokenIn(record: AgentRecord): BrokenRule[] {
    const broken: BrokenRule[] = [];
    for (const check of this.checks) {
      if (check.transport !== undefined && check.transport !== record.transport) continue;
      for (const verdict of check.judge?.(record) ?? []) {
        // An error reply, or replies that differ, may be chance, and nothing is played again here.
        if (verdict.kind !== "violated") continue;
        if (verdict.errorPattern !== undefined || verdict.isDifference) continue;
        const key = JSON.stringify([check.id, verdict.at, verdict.cause]);
        if (this.told.has(key)) continue;
        this.told.add(key);
        broken.push({
          id: check.id,
          tier: check.tier,
          rule: check.rule,
          fix: fixFor(check, verdict),
          expected: verdict.expected,
          actual: verdict.actual,
          record: viewOf(record, verdict),
          isWarning: rank(check.tier) > rank(this.required),
        });
      }
    }
    return broken.sort((a, b) => rank(a.tier) - rank(b.tier));
  }
}
