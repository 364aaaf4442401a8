// What a baseline and `diff` compare, beyond the status of each check.
import type { CheckResult, Failure } from "./schema.js";
import { failuresOf } from "./failures.js";

/** Such as `crash`, or for a runtime `abort on status-array`. */
export function causeOf({ cause = "", fault }: Pick<Failure, "cause" | "fault">): string {
  return fault === undefined ? cause : `${cause} on ${fault}`;
}

/** Empty for an older report, whose failures name no cause. */
export function causesOf(check: CheckResult): string[] {
  return [...new Set(failuresOf(check).map(causeOf))].filter(Boolean).sort();
}

/** A check that was judged shows that the target has its feature. One that was not shows nothing. */
export function showsSupport({ feature, status }: CheckResult): boolean {
  return feature !== undefined && (status === "pass" || status === "fail");
}
