// How many checks the steps of a run must add up to.
import { sum } from "../../protocol/lists.js";
import { passes } from "../case/graders.js";
import { gaveNoResult, type Step } from "./record.js";

export type Range = [least: number, most: number];

export interface Tally {
  passed: Range;
  failed: Range;
}

/**
 * By the model alone. A runtime may add passing checks of its own, and fail a lost step as often as
 * it likes.
 */
export function tallyOwed(step: Step): Tally {
  const { graded, spec } = step;
  if (!graded) return { passed: [0, Infinity], failed: [gaveNoResult(step) ? 1 : 0, Infinity] };
  const verdicts = (spec.graders ?? []).map((grader) => passes(grader, graded));
  const count = (verdict: boolean | undefined) =>
    verdicts.filter((each) => each === verdict).length;
  return {
    passed: [count(true), Infinity],
    failed: [count(false), count(false) + count(undefined)],
  };
}

/** By the step's own record where it has counts, else by the model. */
export function tallyClaimed(step: Step): Tally {
  const checks = step.outcome?.checks;
  if (!checks) return tallyOwed(step);
  // A scenario that never began may carry a failed check of its own.
  const mostFailed = step.situation === "unstarted" ? Infinity : checks.failed;
  return { passed: [checks.passed, checks.passed], failed: [checks.failed, mostFailed] };
}

/**
 * All that ECP itself says of one step: it has a failed check if it must, and none if it cannot.
 */
export function loosely({ passed, failed }: Tally): Tally {
  const allPass = passed[0] > 0 && failed[1] === 0;
  return {
    passed: [allPass ? 1 : 0, Infinity],
    failed: [Math.min(1, failed[0]), failed[1] === 0 ? 0 : Infinity],
  };
}

export function sumOf(tallies: Tally[]): Tally {
  const add = (ranges: Range[]): Range => [
    sum(ranges.map(([least]) => least)),
    sum(ranges.map(([, most]) => most)),
  ];
  return {
    passed: add(tallies.map(({ passed }) => passed)),
    failed: add(tallies.map(({ failed }) => failed)),
  };
}

export function admits(tally: Tally, counts: { passed?: unknown; failed?: unknown }): boolean {
  const holds = (count: unknown, [least, most]: Range) =>
    typeof count === "number" && count >= least && count <= most;
  return holds(counts.passed, tally.passed) && holds(counts.failed, tally.failed);
}

export function describeTally({ passed, failed }: Tally): string {
  const failing = `${describeRange(failed)} failed`;
  const mayBeAny = passed[0] === 0 && passed[1] === Infinity;
  return mayBeAny ? failing : `${describeRange(passed)} passed and ${failing}`;
}

function describeRange([least, most]: Range): string {
  if (least === most) return `${least}`;
  return most === Infinity ? `at least ${least}` : `${least} to ${most}`;
}
