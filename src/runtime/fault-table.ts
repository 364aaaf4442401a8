// The report's table of the faults that were played.
import { faultNamed } from "../../fault-agents/catalogue/index.js";
import type { Context } from "../core/context.js";
import type { RuntimeCheck } from "./check.js";
import { callsOf, type RuntimeRecord, wasPlayed } from "./record/record.js";

type Row = Context["faults"][number];

const nameOf = ({ fault, at, transport }: Row) => `${fault} ${at} ${transport}`;

/** Enters each fault of the catalogue that the record has. Of several outcomes, one that is not allowed is kept. */
export function noteFaults(record: RuntimeRecord, { faults }: Context, checks: readonly RuntimeCheck[]): void {
  const { transport, unreachable } = record.plan;
  for (const call of callsOf(record)) {
    const fault = unreachable ? "unreachable" : call.spec.fault;
    if (!fault || call.inAftermath || !wasPlayed(call, record)) continue;
    const row: Row = {
      ...{ fault, at: call.method, transport, allowed: call.allowed, recorded: call.reason ?? null },
      check: checks.find(({ plays }) => plays !== undefined && plays === call.expects?.kind)?.id,
      summary: unreachable ? "cannot be reached" : faultNamed(fault)?.summary,
    };
    const known = faults.findIndex((other) => nameOf(other) === nameOf(row));
    if (known < 0) faults.push(row);
    else if (!row.allowed.includes(row.recorded ?? "")) faults[known] = row;
  }
  faults.sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
}

/** Several checks may play one fault. If one of them has failed on it, the row names that one. */
export function nameFailedChecks({ faults, results }: Context, checks: readonly RuntimeCheck[]): void {
  const findings = checks.filter((check) => results.isSelected(check)).flatMap((check) => results.findingsOf(check));
  for (const { owner, transport, record } of findings) {
    const steps = record.kind === "runtime" ? record.scenarios.flatMap((scenario) => scenario.steps) : [];
    const fault = steps.find(({ offending }) => offending)?.fault;
    const row = faults.find((each) => each.fault === fault && each.at === "step" && each.transport === transport);
    if (row) row.check = owner.id;
  }
}
