// The report's table of the faults that were played.
import { faultNamed } from "../../fault-agents/catalogue/index.js";
import type { Verdict } from "../core/check.js";
import type { Context } from "../core/context.js";
import type { FaultRow } from "../report/schema.js";
import type { RuntimeCheck } from "./check.js";
import { wasPlayed } from "./record/progress.js";
import { type Call, callsOf, type RuntimeRecord } from "./record/record.js";
import { scenarioViewOf } from "./view.js";

/** Of several plays of one fault, the first with the last of these verdicts is kept. */
const WEIGHTS: FaultRow["verdict"][] = ["unjudged", "pass", "fail"];
const UNCONFIRMED = "A busy machine could explain this, and it was not confirmed";

const nameOf = ({ fault, at, transport }: Pick<FaultRow, "fault" | "at" | "transport">) =>
  `${fault} ${at} ${transport}`;

/** Enters each fault of the catalogue that the record has. */
export function noteFaults(
  record: RuntimeRecord,
  { faults }: Context,
  checks: readonly RuntimeCheck[],
): void {
  const { transport, unreachable } = record.plan;
  for (const scenario of record.scenarios) {
    for (const call of callsOf({ scenarios: [scenario] })) {
      const fault = unreachable ? "unreachable" : call.spec.fault;
      if (!fault || call.inAftermath || !wasPlayed(call, record)) continue;
      const check = checks.find(({ plays }) => plays !== undefined && plays === call.expects?.kind);
      const verdicts = check?.judge?.({ ...record, scenarios: [scenario], run: undefined }) ?? [];
      const own = verdicts.filter(
        (each) => each.kind !== "violated" || (each.fault ?? fault) === fault,
      );
      const row = { fault, at: call.method, transport, ...verdictOn(call, own, record.aborted) };
      const known = faults.find((other) => nameOf(other) === nameOf(row));
      if (known && WEIGHTS.indexOf(known.verdict) >= WEIGHTS.indexOf(row.verdict)) continue;
      if (known) faults.splice(faults.indexOf(known), 1);
      faults.push({
        ...row,
        allowed: call.allowed,
        recorded: call.reason ?? null,
        check: check?.id,
        summary: unreachable ? "cannot be reached" : faultNamed(fault)?.summary,
        scenario: scenarioViewOf(scenario, record, call.key, row.verdict === "fail"),
      });
    }
  }
  faults.sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
}

/** The fault's own check decides, since an exit reason that is allowed can still come too late. */
function verdictOn(
  { allowed, reason }: Call,
  verdicts: Verdict[],
  aborted?: string,
): Partial<FaultRow> {
  const violations = verdicts.filter((each) => each.kind === "violated");
  const firm = violations.find(({ provisional }) => !provisional);
  if (firm) return { verdict: "fail", cause: firm.cause, message: firm.actual };
  if (violations[0])
    return { verdict: "unjudged", message: `${UNCONFIRMED}: ${violations[0].actual}` };
  const untested = verdicts.filter((each) => "why" in each);
  const hasHeld =
    verdicts.some(({ kind }) => kind === "held") && untested.every(({ kind }) => kind === "skip");
  if (hasHeld && allowed.includes(reason ?? "")) return { verdict: "pass" };
  return { verdict: "unjudged", message: untested[0]?.why ?? aborted ?? "No check judged it." };
}
