import { causesOf, showsSupport } from "./failures.js";
import type { CheckResult, Report } from "./schema.js";
import { visible } from "./text.js";

export interface Change {
  id: string;
  tier: CheckResult["tier"];
  /** Null if that report lacks the check. */
  before: CheckResult["status"] | null;
  after: CheckResult["status"] | null;
  message: string;
}

export type Diff = Record<
  "regressed" | "fixed" | "newly_blocked" | "other" | "only_old" | "only_new",
  Change[]
>;

const HEADINGS: Record<keyof Diff, string> = {
  regressed: "Regressed",
  fixed: "Fixed",
  newly_blocked: "Newly blocked",
  other: "Changed otherwise",
  only_old: "Only in the old report",
  only_new: "Only in the new report",
};

export function diff(older: Report, newer: Report): Diff {
  const result: Diff = {
    regressed: [],
    fixed: [],
    newly_blocked: [],
    other: [],
    only_old: [],
    only_new: [],
  };
  const latest = new Map([...older.checks, ...newer.checks].map((check) => [check.id, check]));
  for (const { id, tier, message } of latest.values()) {
    const [before, after] = [older, newer].map(({ checks }) =>
      checks.find((check) => check.id === id),
    );
    const why = before && after && whyWorse(before, after);
    const change = {
      id,
      tier,
      before: before?.status ?? null,
      after: after?.status ?? null,
      message,
    };
    if (why) result.regressed.push({ ...change, message: `${why} ${message}` });
    else if (change.before !== change.after)
      result[kindOf(change.before, change.after)].push(change);
  }
  return result;
}

/** The same comparison in one word, for the matrix. */
export function changeOf(
  before?: CheckResult,
  after?: CheckResult,
): "worse" | "better" | undefined {
  if (!before || !after) return undefined;
  const kind = kindOf(before.status, after.status);
  if (kind === "regressed" || kind === "newly_blocked" || whyWorse(before, after)) return "worse";
  return kind === "fixed" ? "better" : undefined;
}

/** A regression that the two statuses do not show. */
function whyWorse(before: CheckResult, after: CheckResult): string | undefined {
  if (after.unsupported && (before.passed || showsSupport(before)))
    return `The target no longer supports ${after.feature ?? "this"}.`;
  const known = causesOf(before);
  const added = known.length > 0 ? causesOf(after).filter((cause) => !known.includes(cause)) : [];
  return added.length > 0 ? `It fails in a new way: ${added.join(", ")}.` : undefined;
}

function kindOf(before: Change["before"], after: Change["after"]): keyof Diff {
  if (before === null) return "only_new";
  if (after === null) return "only_old";
  // A check that could not be judged before has not got worse.
  if (before === "blocked" || before === "error") return "other";
  if (after === "blocked" || after === "error") return "newly_blocked";
  if (after === "fail") return before === "fail" ? "other" : "regressed";
  return before === "fail" && after === "pass" ? "fixed" : "other";
}

export function renderDiff(changes: Diff): string {
  const line = ({ id, tier, before, after, message }: Change) => {
    const why = after === "pass" || after === null ? "" : `. ${message}`;
    return visible(`  - ${id} (${tier}): ${before ?? "absent"} -> ${after ?? "absent"}${why}`);
  };
  const sections = (Object.keys(HEADINGS) as (keyof Diff)[])
    .filter((kind) => changes[kind].length > 0)
    .map((kind) =>
      [`${HEADINGS[kind]} (${changes[kind].length})`, ...changes[kind].map(line)].join("\n"),
    );
  return `${sections.join("\n\n") || "No check changed."}\n`;
}
