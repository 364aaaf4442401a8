// The failures of a check, and what every format says of them and of the check.
import type { CheckResult, Failure } from "./schema.js";

const NOTES: Record<Failure["shown"], string | undefined> = {
  alone: undefined,
  "in-company": "It happens only after the earlier traffic in this record.",
  once: "It did not happen again on a fresh target. This is the record of the one time that it did.",
  // Its record is proof enough. To say that it was not played again would make it read as a slip.
  unconfirmed: undefined,
};

/** A check holds its first failure in its own members. */
function isFailure(check: CheckResult): check is CheckResult & Failure {
  const members = ["expected", "actual", "shown", "record", "case", "rerun"] as const;
  return members.every((name) => check[name] !== undefined);
}

export function failuresOf(check: CheckResult): Failure[] {
  const { more = [] } = check;
  return isFailure(check) ? [check, ...more] : [...more];
}

/**
 * The failure's own fix, then that of the general rule which the check's trigger made the target
 * break.
 */
export function fixesFor(check: CheckResult, { fix = check.fix, broke }: Failure): string[] {
  return broke && broke.fix !== fix ? [fix, broke.fix] : [fix];
}

export function seenLine({ seen }: Pick<Failure, "seen">): string | undefined {
  return seen && seen.times < seen.of ? `seen in ${seen.times} of ${seen.of} tries` : undefined;
}

/** Warns the reader if the rerun command may not show the failure. */
export function noteOn(failure: Failure): string | undefined {
  const seen = seenLine(failure);
  if (!seen) return NOTES[failure.shown];
  const rate = `It does not happen every time: ${seen}.`;
  return failure.shown === "in-company" ? `${rate} ${NOTES[failure.shown]}` : rate;
}

/** A check that passed in a replay says how many tries that rests on. Other passes say nothing. */
export function remarkOnPass({ status, message }: CheckResult): string | undefined {
  return status === "pass" && message !== "ok" ? message : undefined;
}

export function flakyLine({ repeats }: CheckResult): string | undefined {
  return repeats?.flaky ? `passed ${repeats.passed} of ${repeats.of} runs` : undefined;
}

export function knownLine({ known }: CheckResult): string | undefined {
  if (!known) return undefined;
  const reason = known.reason || "in the baseline, with no reason given";
  return known.flaky ? `(marked flaky) ${reason}` : reason;
}

/** Such as `crash`, or for a runtime `abort on status-array`. */
export function causeOf({ cause = "", fault }: Pick<Failure, "cause" | "fault">): string {
  return fault === undefined ? cause : `${cause} on ${fault}`;
}

/** Empty for an older report, whose failures name no cause. */
export function causesOf(check: CheckResult): string[] {
  return [...new Set(failuresOf(check).map(causeOf))].filter(Boolean).sort();
}

/**
 * A check that was judged shows that the target has its feature. One that was not shows nothing.
 */
export function showsSupport({ feature, status }: CheckResult): boolean {
  return feature !== undefined && (status === "pass" || status === "fail");
}
