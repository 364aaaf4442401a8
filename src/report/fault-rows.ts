// Brings a runtime's table of faults into line with its checks.
import { failuresOf } from "./failures.js";
import type { CheckResult, Failure, FaultRow, Report, RuntimeRecordView } from "./schema.js";
import { rank } from "./tiers.js";

export type FaultPlace = Pick<FaultRow, "fault" | "at" | "transport">;
export type JudgedRow = FaultRow & Required<Pick<FaultRow, "verdict">>;

/** A failure that names a fault. */
export interface FaultFailure {
  place: FaultPlace;
  check: CheckResult;
  failure: Failure;
  record: RuntimeRecordView;
}

const NOT_CONFIRMED = "One launch showed this, and its check did not fail for it";

/** A table has one row with each key. */
export const keyOfFault = ({ fault, at, transport }: FaultPlace) => `${fault}:${at}:${transport}`;

/** The row of the fault that the failure names, if it names one. */
export function faultPlaceOf({ fault, cause, record }: Failure): FaultPlace | undefined {
  if (record.kind !== "runtime") return undefined;
  const step = failedStepIn(record);
  // The failures of older reports have neither a cause nor a fault.
  const name = cause === undefined ? step?.fault : fault;
  if (!name) return undefined;
  const at = record.call?.method ?? (step ? "step" : "initialize");
  return { fault: name, at, transport: record.transport };
}

/** Those of lower tiers come first. */
export function faultFailuresOf(checks: CheckResult[]): FaultFailure[] {
  const all: FaultFailure[] = [];
  for (const check of checks) {
    for (const failure of failuresOf(check)) {
      const place = faultPlaceOf(failure);
      const { record } = failure;
      if (place && record.kind === "runtime") all.push({ place, check, failure, record });
    }
  }
  return all.sort((a, b) => rank(a.check.tier) - rank(b.check.tier));
}

/**
 * A row comes from one launch, and the check's result from all of them, so the two can disagree.
 * Here each fault that a failure names gets a row that fails, and no row fails whose check passed.
 * It is safe to apply this to rows that it has returned.
 */
export function faultRowsOf({
  faults = [],
  checks,
}: Pick<Report, "faults" | "checks">): JudgedRow[] {
  const rows = new Map(faults.map((row) => [keyOfFault(row), judged(row, checks)]));
  // Where several failures name one fault, the first is entered last.
  for (const named of faultFailuresOf(checks).toReversed()) {
    const key = keyOfFault(named.place);
    rows.set(key, failedRow(named, rows.get(key)));
  }
  return [...rows.values()].sort((a, b) => (keyOfFault(a) < keyOfFault(b) ? -1 : 1));
}

export function isReasonAllowed({
  allowed,
  recorded,
}: Pick<FaultRow, "allowed" | "recorded">): boolean {
  return allowed.length === 0 || allowed.includes(recorded ?? "");
}

function judged(row: FaultRow, checks: CheckResult[]): JudgedRow {
  const verdict = row.verdict ?? verdictOfOlderRow(row);
  const hasPassed = checks.some(({ id, passed }) => id === row.check && passed);
  if (verdict !== "fail" || !hasPassed) return { ...row, verdict };
  const message = `${NOT_CONFIRMED}: ${row.message ?? "a wrong reason"}`;
  return { ...row, verdict: "unjudged", cause: undefined, message };
}

function verdictOfOlderRow(row: FaultRow): JudgedRow["verdict"] {
  if (row.recorded === null) return "unjudged";
  return isReasonAllowed(row) ? "pass" : "fail";
}

/** `played` is the row as it was entered. A fault that only a generated case met has none. */
function failedRow({ place, check, failure, record }: FaultFailure, played?: FaultRow): JudgedRow {
  // Older reports have no `call`, and mark only a step.
  const step = failedStepIn(record);
  const ofStep = step && { allowed: step.allowed, recorded: step.exit_reason };
  const { allowed = [], recorded = null } = record.call ?? ofStep ?? played ?? {};
  return {
    ...place,
    summary: played?.summary,
    allowed,
    recorded,
    verdict: "fail",
    check: check.id,
    cause: failure.cause,
    message: failure.actual,
    scenario: failedScenarioIn(record) ?? played?.scenario,
  };
}

export function failedScenarioIn({ scenarios }: RuntimeRecordView) {
  return scenarios.find(
    ({ offending, steps }) => offending ?? steps.some((step) => step.offending),
  );
}

function failedStepIn(record: RuntimeRecordView) {
  return failedScenarioIn(record)?.steps.find(({ offending }) => offending);
}
