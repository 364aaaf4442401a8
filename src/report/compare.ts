// How the result of one check differs between two reports.
import { causesOf } from "./failures.js";
import type { CheckResult } from "./schema.js";

/** Swapping the two results swaps `worse` and `better`, and keeps `changed`. */
export interface Comparison {
  direction: "worse" | "better" | "changed";
  /** One or two sentences. */
  how: string;
}

const MAX_CAUSES = 4;

const OUTCOMES = {
  pass: { past: "passed", present: "passes" },
  fail: { past: "failed", present: "fails" },
  blocked: { past: "could not be judged", present: "cannot be judged" },
  error: { past: "met an error in the suite", present: "meets an error in the suite" },
  skip: { past: "was skipped", present: "is skipped" },
  unsupported: { past: "needed a missing feature", present: "needs a missing feature" },
};

/** Undefined if the two results say the same. */
export function compare(before: CheckResult, after: CheckResult): Comparison | undefined {
  const was = outcomeOf(before);
  const is = outcomeOf(after);
  if (was === is) return compareCauses(before, after);
  const how = `It ${OUTCOMES[was].past}, and now ${OUTCOMES[is].present}.`;
  // Only a pass ranks above anything. A failure is no better or worse than a check that was not
  // judged. A plain skip comes of how the run was set up, and says nothing of the target.
  if (was === "pass" && is !== "skip") return { direction: "worse", how };
  if (is === "pass" && was !== "skip") return { direction: "better", how };
  return { direction: "changed", how };
}

/** Results with the same key are interchangeable in `compare`. */
export function comparisonKey(check: CheckResult): string {
  return JSON.stringify([outcomeOf(check), causesOf(check)]);
}

/**
 * The causes that `check` has and `other` lacks. Empty if either comes from an older report, whose
 * failures name no causes.
 */
export function causesOnlyIn(check: CheckResult, other: CheckResult): string[] {
  const otherCauses = causesOf(other);
  if (otherCauses.length === 0) return [];
  return causesOf(check).filter((cause) => !otherCauses.includes(cause));
}

export function causesLine(causes: string[]): string {
  const named = causes.slice(0, MAX_CAUSES).join(", ");
  return causes.length > MAX_CAUSES ? `${named} and ${causes.length - MAX_CAUSES} more` : named;
}

function outcomeOf({ status, unsupported }: CheckResult): keyof typeof OUTCOMES {
  return unsupported ? "unsupported" : status;
}

function compareCauses(before: CheckResult, after: CheckResult): Comparison | undefined {
  const added = causesOnlyIn(after, before);
  const gone = causesOnlyIn(before, after);
  const sentences = [];
  if (added.length > 0) sentences.push(`It fails in a new way: ${causesLine(added)}.`);
  if (gone.length > 0) sentences.push(`No longer seen: ${causesLine(gone)}.`);
  return sentences.length > 0 ? { direction: "changed", how: sentences.join(" ") } : undefined;
}
