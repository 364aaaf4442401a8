// What `diff` reports. It is a gate, so any failure that the older report lacks is a regression.
import { causesOnlyIn, compare, type Comparison } from "./compare.js";
import { showsSupport } from "./failures.js";
import type { CheckResult, Report } from "./schema.js";
import { visible } from "./text.js";

export interface Change {
  id: string;
  tier: CheckResult["tier"];
  /** Null if that report lacks the check. */
  before: CheckResult["status"] | null;
  after: CheckResult["status"] | null;
  /** The matrix's word for it. Absent unless both reports have the check. */
  direction?: Comparison["direction"];
  message: string;
}

export type Diff = Record<
  "regressed" | "fixed" | "newly_blocked" | "other" | "only_old" | "only_new",
  Change[]
>;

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
    const before = older.checks.find((check) => check.id === id);
    const after = newer.checks.find((check) => check.id === id);
    const change = { id, tier, before: before?.status ?? null, after: after?.status ?? null };
    if (!before || !after) {
      result[before ? "only_old" : "only_new"].push({ ...change, message });
      continue;
    }
    const comparison = compare(before, after);
    if (!comparison) continue;
    result[kindOf(before, after)].push({
      ...change,
      direction: comparison.direction,
      message: messageFor(before, after, comparison),
    });
  }
  return result;
}

const isUnjudged = ({ status }: CheckResult) => status === "blocked" || status === "error";

function hasLostFeature(before: CheckResult, after: CheckResult): boolean {
  return after.unsupported === true && (before.passed || showsSupport(before));
}

function kindOf(before: CheckResult, after: CheckResult): keyof Diff {
  if (hasLostFeature(before, after)) return "regressed";
  // A check that could not be judged before has not got worse.
  if (isUnjudged(before)) return "other";
  if (isUnjudged(after)) return "newly_blocked";
  if (after.status === "pass") return before.status === "fail" ? "fixed" : "other";
  if (after.status === "skip") return "other";
  const isNew = before.status !== "fail" || causesOnlyIn(after, before).length > 0;
  return isNew ? "regressed" : "other";
}

/** The newer report's message, after whatever the two statuses do not show. */
function messageFor(before: CheckResult, after: CheckResult, { how }: Comparison): string {
  if (hasLostFeature(before, after)) {
    return `The target no longer supports ${after.feature ?? "this"}. ${after.message}`;
  }
  return before.status === after.status ? `${how} ${after.message}` : after.message;
}

export function renderDiff(changes: Diff): string {
  const stillFailing = changes.regressed.filter(({ before, after }) => before === after);
  const sections = {
    Regressed: changes.regressed.filter((change) => !stillFailing.includes(change)),
    "Changed, with a failure that is new": stillFailing,
    Fixed: changes.fixed,
    "Newly blocked": changes.newly_blocked,
    "Changed otherwise": changes.other,
    "Only in the old report": changes.only_old,
    "Only in the new report": changes.only_new,
  };
  const texts = Object.entries(sections)
    .filter(([, listed]) => listed.length > 0)
    .map(([heading, listed]) =>
      [`${heading} (${listed.length})`, ...listed.map(lineFor)].join("\n"),
    );
  return `${texts.join("\n\n") || "No check changed."}\n`;
}

function lineFor({ id, tier, before, after, message }: Change): string {
  const why = after === "pass" || after === null ? "" : `. ${message}`;
  return visible(`  - ${id} (${tier}): ${before ?? "absent"} -> ${after ?? "absent"}${why}`);
}
