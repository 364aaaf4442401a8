import type { CheckResult, Report } from "./schema.js";
import { visible } from "./visible.js";

export interface Change {
  id: string;
  tier: CheckResult["tier"];
  /** Null if that report lacks the check. */
  before: CheckResult["status"] | null;
  after: CheckResult["status"] | null;
  message: string;
}

export type Diff = Record<"regressed" | "fixed" | "newly_blocked" | "other" | "only_old" | "only_new", Change[]>;

const HEADINGS: Record<keyof Diff, string> = {
  regressed: "Regressed",
  fixed: "Fixed",
  newly_blocked: "Newly blocked",
  other: "Changed otherwise",
  only_old: "Only in the old report",
  only_new: "Only in the new report",
};

export function diff(older: Report, newer: Report): Diff {
  const result: Diff = { regressed: [], fixed: [], newly_blocked: [], other: [], only_old: [], only_new: [] };
  for (const { id, tier, message } of new Map(
    [...older.checks, ...newer.checks].map((check) => [check.id, check]),
  ).values()) {
    const [before = null, after = null] = [older, newer].map(
      ({ checks }) => checks.find((check) => check.id === id)?.status,
    );
    if (before !== after) result[kindOf(before, after)].push({ id, tier, before, after, message });
  }
  return result;
}

export function kindOf(before: Change["before"], after: Change["after"]): keyof Diff {
  if (before === null) return "only_new";
  if (after === null) return "only_old";
  // A check that could not be judged before has not got worse by being judged now.
  if (after === "fail") return before === "pass" || before === "skip" ? "regressed" : "other";
  if (after === "blocked" || after === "error") return "newly_blocked";
  return before === "fail" && after === "pass" ? "fixed" : "other";
}

export function renderDiff(changes: Diff): string {
  const line = ({ id, tier, before, after, message }: Change) =>
    visible(
      `  - ${id} (${tier}): ${before ?? "absent"} -> ${after ?? "absent"}${after === "pass" || after === null ? "" : `. ${message}`}`,
    );
  const sections = (Object.keys(HEADINGS) as (keyof Diff)[])
    .filter((kind) => changes[kind].length > 0)
    .map((kind) => [`${HEADINGS[kind]} (${changes[kind].length})`, ...changes[kind].map(line)].join("\n"));
  return `${sections.join("\n\n") || "No check changed."}\n`;
}
