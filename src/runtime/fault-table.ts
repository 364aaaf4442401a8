// The report's table of the faults that were played.
import { faultOf } from "../../fault-agents/reply-spec.js";
import type { Verdict } from "../core/check.js";
import type { Context } from "../core/context.js";
import { preview, shorten } from "../protocol/json.js";
import { keyOfFault } from "../report/fault-rows.js";
import type { FaultRow } from "../report/schema.js";
import type { RuntimeCheck } from "./check.js";
import { wasPlayed } from "./record/progress.js";
import { type Call, callsOf, type RuntimeRecord } from "./record/record.js";
import { scenarioViewOf } from "./view.js";

type Judgement = Pick<FaultRow, "verdict" | "cause" | "message">;

/** Of several plays of one fault, the first with the last of these verdicts is kept. */
const VERDICTS: FaultRow["verdict"][] = ["unjudged", "pass", "fail"];
const UNCONFIRMED = "A busy machine could explain this, and it was not confirmed";
const WENT_ON: Judgement = { verdict: "pass", message: "The runtime went on with another agent." };

/**
 * Enters each fault that the runtime met in the record, under the name that a failure would give
 * it.
 */
export function noteFaults(
  record: RuntimeRecord,
  { faults }: Context,
  checks: readonly RuntimeCheck[],
): void {
  for (const scenario of record.scenarios) {
    for (const call of [...callsOf({ scenarios: [scenario] }), ...scenario.abandoned]) {
      const { fault, expects } = call;
      if (!fault || call.inAftermath || !wasPlayed(call, record)) continue;
      const check = checks.find(({ plays }) => plays !== undefined && plays === expects?.kind);
      const verdicts = check?.judge?.({ ...record, scenarios: [scenario], run: undefined }) ?? [];
      const judgement =
        failureOf(call, verdicts) ??
        (scenario.abandoned.includes(call) && !record.aborted
          ? WENT_ON
          : passOf(call, verdicts, record));
      enter(faults, {
        fault,
        at: call.method,
        transport: record.plan.transport,
        ...judgement,
        allowed: call.allowed,
        recorded: call.reason ?? null,
        check: check?.id,
        summary: summaryOf(call),
        scenario: scenarioViewOf(scenario, record, call.key, judgement.verdict === "fail"),
      });
    }
  }
}

function enter(faults: FaultRow[], row: FaultRow): void {
  const index = faults.findIndex((other) => keyOfFault(other) === keyOfFault(row));
  const known = faults[index];
  if (!known) faults.push(row);
  else if (VERDICTS.indexOf(row.verdict) > VERDICTS.indexOf(known.verdict)) faults[index] = row;
}

function summaryOf({ fault, spec }: Call): string {
  if (fault === "unreachable") return "cannot be reached";
  const played = faultOf(spec);
  if (played && played.name === fault) return shorten(played.summary, 200);
  return `answers with the result ${preview(spec.result, 160)}`;
}

/** The fault's own check decides, since an exit reason that is allowed can still come too late. */
function failureOf({ fault }: Call, verdicts: Verdict[]): Judgement | undefined {
  const violations = verdicts
    .filter((verdict) => verdict.kind === "violated")
    .filter((violation) => (violation.fault ?? fault) === fault);
  const firm = violations.find(({ provisional }) => !provisional);
  if (firm) return { verdict: "fail", cause: firm.cause, message: firm.actual };
  const [doubt] = violations;
  return doubt && { verdict: "unjudged", message: `${UNCONFIRMED}: ${doubt.actual}` };
}

/** With no violation, a fault still passes only if its check held on it. */
function passOf(
  { allowed, reason }: Call,
  verdicts: Verdict[],
  { aborted }: RuntimeRecord,
): Judgement {
  const untested = verdicts.filter((verdict) => "why" in verdict);
  const hasHeld =
    verdicts.some(({ kind }) => kind === "held") && untested.every(({ kind }) => kind === "skip");
  if (hasHeld && allowed.includes(reason ?? "")) return { verdict: "pass" };
  return { verdict: "unjudged", message: untested[0]?.why ?? aborted ?? "No check judged it." };
}
