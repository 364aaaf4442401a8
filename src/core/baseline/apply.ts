import { causesOf } from "../../report/failures.js";
import type { CheckResult } from "../../report/schema.js";
import type { Draft } from "../grade.js";
import {
  appliesTo,
  type Baseline,
  checkLacking,
  entriesFor,
  excuses,
  featuresOf,
  whyStale,
} from "./entries.js";

const UPDATE = "Run once with --update-baseline to";

/**
 * Marks the known failures, and lists where the baseline no longer holds. Statuses, and so the
 * grade, stay as they are.
 */
export function applyBaseline(draft: Draft, baseline: Baseline, allIds: ReadonlySet<string>): void {
  for (const check of draft.checks) markIfKnown(check, draft, baseline);
  warnOfEntriesWithoutCauses(draft, baseline);
  warnOfUnrecordedFeatures(draft, baseline);
  draft.stale_baseline = [
    ...lostFeatures(draft, baseline),
    ...staleEntries(draft, baseline, allIds),
  ];
}

function markIfKnown(check: CheckResult, draft: Draft, baseline: Baseline): void {
  const [entry] = entriesFor(check.id, baseline.entries, draft);
  if (!entry || check.status !== "fail") return;
  const newCauses = causesOf(check).filter((cause) => !excuses(baseline, draft, check.id, cause));
  if (newCauses.length === 0) {
    check.known = { reason: String(entry.reason ?? ""), flaky: entry.flaky ?? false };
  } else {
    draft.warnings.push(
      `${check.id} fails in a new way, which the baseline does not excuse: ${newCauses.join(", ")}.`,
    );
  }
}

function warnOfEntriesWithoutCauses(draft: Draft, { entries }: Baseline): void {
  const excused = draft.checks.filter(({ known }) => known).map(({ id }) => id);
  const ids = entries
    .filter((entry) => !entry.causes && excused.includes(entry.check) && appliesTo(draft, entry))
    .map(({ check }) => check);
  if (ids.length === 0) return;
  draft.warnings.push(
    `The baseline names no causes for ${ids.join(", ")}, so it excuses any failure there. ${UPDATE} add them.`,
  );
}

function warnOfUnrecordedFeatures(draft: Draft, { supported }: Baseline): void {
  const recorded = supported[draft.transport] ?? [];
  const features = featuresOf(draft).filter((feature) => !recorded.includes(feature));
  if (features.length === 0) return;
  draft.warnings.push(
    `The baseline does not record that the target supports ${features.join(", ")}, so losing that would not fail the run. ${UPDATE} record it.`,
  );
}

function lostFeatures(draft: Draft, { supported }: Baseline) {
  return (supported[draft.transport] ?? []).flatMap((feature) => {
    const check = checkLacking(feature, draft);
    if (!check) return [];
    const why = `The target no longer supports ${feature}, which the baseline records as supported.`;
    return { id: check.id, feature, why: `${why} ${check.message}` };
  });
}

function staleEntries(draft: Draft, { entries }: Baseline, allIds: ReadonlySet<string>) {
  return entries.flatMap((entry) => {
    const why = whyStale(entry, draft, allIds);
    if (why === undefined) return [];
    return {
      id: entry.check,
      why: `${why} Remove it from the baseline, or run --update-baseline.`,
    };
  });
}
