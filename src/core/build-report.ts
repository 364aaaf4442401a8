import { createHash } from "node:crypto";
import { sum } from "../protocol/lists.js";
import { totalCost } from "../report/cost.js";
import { faultRowsOf } from "../report/fault-rows.js";
import { TOOL_NAME, TOOL_VERSION } from "../system/package.js";
import { CheckResults, type PlayedRun } from "./check-results.js";
import type { CheckInfo } from "./check.js";
import type { Context, Settings } from "./context.js";
import type { Draft } from "./grade.js";
import { mergeErrors } from "./listed-error.js";
import type { Repetition } from "./repetition.js";
import type { SavedCase } from "./saved-case.js";
import type { Selection } from "./selection.js";
import { isUrl } from "./target-options.js";

interface ReportedRun extends PlayedRun {
  allChecks: readonly CheckInfo[];
  selection: Selection;
  startedAt: Date;
}

export function buildReport(run: ReportedRun): {
  draft: Draft;
  savedCases: Map<string, SavedCase>;
} {
  const { settings, allChecks, selection, repetitions, startedAt, redact } = run;
  const { target, coverage, faults } = repetitions[0] ?? {};
  const cutShort = repetitions.at(-1)?.cutShort;
  const claimed = redact.maskAll({
    name: target?.name ?? null,
    version: target?.protocolVersion ?? null,
  });
  const results = new CheckResults(run);
  const checks = selection.checks.map((check) => results.resultOf(check));
  const warnings = new Set(repetitions.flatMap((repetition) => [...repetition.warnings]));
  const isEveryCheck = settings.only.length === 0 && settings.skip.length === 0;
  const draft: Draft = {
    report_version: 1,
    tool: { name: TOOL_NAME, version: TOOL_VERSION },
    check_set: checkSetOf(allChecks),
    platform: { os: process.platform, arch: process.arch, node: process.versions.node },
    mode: settings.mode,
    role: settings.role,
    target: redact.mask(settings.target || (settings.start ?? "")),
    label: settings.label ?? claimed.name,
    transport: target?.transport ?? transportOf(settings),
    protocol_version: claimed.version,
    seed: settings.seed,
    required: selection.required,
    started_at: startedAt.toISOString(),
    duration_ms: Date.now() - startedAt.getTime(),
    cost: totalCost(repetitions.map(({ cost }) => cost)),
    warnings: redact.maskAll([...warnings]),
    ...redact.maskAll(extrasOf(repetitions)),
    checks,
    whole: settings.mode === "suite" && isEveryCheck && settings.maxSteps > 0,
    cutShort: cutShort === undefined ? undefined : redact.mask(cutShort),
  };

  if (coverage && Object.keys(coverage.cases).length > 0) draft.coverage = coverage;
  const faultRows = faultRowsOf({ faults: redact.maskAll(faults), checks });
  if (faultRows.length > 0) draft.faults = faultRows;
  const errors = mergeErrors(repetitions.map((repetition) => repetition.errors));
  if (errors.length > 0) draft.error_replies = errors.map((error) => results.errorReplyOf(error));
  return { draft, savedCases: results.savedCases };
}

/** Those of the first repetition, with what all of them set aside and held back. */
function extrasOf(repetitions: Repetition[]): Context["extras"] {
  const all = repetitions.map(({ extras }) => extras);
  const extras = { ...all[0] };
  const setAside = sum(all.map((each) => each.set_aside ?? 0));
  if (setAside > 0) extras.set_aside = setAside;
  const heldBack = new Set(all.flatMap((each) => each.held_back ?? []));
  if (heldBack.size > 0) extras.held_back = [...heldBack];
  return extras;
}

export function transportOf({ role, target, start }: Settings): Draft["transport"] {
  if (role === "runtime") return "both";
  return isUrl(target) || start ? "http" : "stdio";
}

function checkSetOf(checks: readonly CheckInfo[]): string {
  const listing = checks.map(({ id, tier }) => `${id} ${tier}`).sort();
  return createHash("sha256").update(listing.join("\n")).digest("hex").slice(0, 8);
}
