// A whole run: plays the target, grades it, and writes the files.
import { ROLES } from "../protocol/ecp.js";
import { causeOf } from "../report/failures.js";
import type { Failure, Report } from "../report/schema.js";
import { rank } from "../report/tiers.js";
import { MASK, redactorFor } from "../secrets/redact.js";
import { checkWritable } from "../system/write-file.js";
import { applyBaseline } from "./baseline/apply.js";
import { type Baseline, DEFAULT_BASELINE, excuses, readBaseline } from "./baseline/entries.js";
import { updateBaseline } from "./baseline/update.js";
import { buildReport, transportOf } from "./build-report.js";
import type { Violation } from "./check.js";
import type { Roles, Settings } from "./context.js";
import type { RunEvent } from "./events.js";
import { conclude, type Draft } from "./grade.js";
import type { RunOptions } from "./options.js";
import { prepareOut, removeStaleCases, UnsavedReport, writeOut } from "./out.js";
import { playRepetitions, unfinishedRepetition } from "./repetition.js";
import { watchLimits } from "./run-limits.js";
import { holdsMask, type SavedCase, subjectOf } from "./saved-case.js";
import { select, selectForReplay } from "./selection.js";

export interface RunRequest {
  roles: Roles;
  settings: Settings;
  options: RunOptions;
  /** For a replay. */
  cases?: SavedCase[];
  /** The run reads text from a recording, so only their owner may read its files. */
  isPrivate?: boolean;
}

export async function execute(request: RunRequest): Promise<Report> {
  const { roles, settings, options, cases = [], isPrivate = false } = request;
  const allChecks = await roles[settings.role].checks();
  let selection = select(allChecks, settings);
  if (cases.length > 0) selection = selectForReplay(selection, cases);
  const baseline = baselineOf(options);
  const isExcused = (failure: { id: string } & Pick<Failure, "cause" | "fault">) =>
    baseline !== undefined &&
    excuses(baseline, { transport: transportOf(settings) }, failure.id, causeOf(failure));
  const startedAt = new Date();
  const redact = redactorFor(settings, allChecks);
  const run = { settings, options, allChecks, selection, startedAt, redact, isExcused };

  const destinations = { out: options.out, jsonOut: options.jsonOut, isPrivate };
  const unfinished = buildReport({ ...run, repetitions: [unfinishedRepetition()] });
  prepareOut(destinations, conclude(unfinished.draft));
  if (baseline && options.updateBaseline) checkWritable(baseline.file, "--baseline");

  const limits = watchLimits(
    options,
    (failure) => rank(failure.tier) <= rank(selection.required) && !isExcused(failure),
  );
  const plan = {
    roles,
    settings,
    checks: selection.checks,
    cases,
    signal: limits.signal,
    emit: (event: RunEvent) => {
      options.onEvent?.(redact.maskAll(event));
      limits.note(event);
    },
    isInBaseline: (id: string, violation: Violation) => isExcused({ ...violation, id }),
  };
  const repetitions = await playRepetitions(plan, options).finally(limits.stop);

  const { draft, savedCases } = buildReport({ ...run, repetitions });
  draft.warnings.push(...warningsOfMasks(cases));
  if (baseline) await compareWithBaseline(draft, baseline, request);
  const report = conclude(draft);
  try {
    writeOut(destinations, report, savedCases);
  } catch (error) {
    throw new UnsavedReport(report, error);
  }
  if (options.out !== undefined && draft.whole && draft.cutShort === undefined) {
    removeStaleCases(options.out, report, savedCases);
  }
  options.onEvent?.({ type: "finished", report });
  return report;
}

function baselineOf({ baseline: file, updateBaseline: willUpdate }: RunOptions) {
  if (willUpdate) return readBaseline(file ?? DEFAULT_BASELINE, true);
  return file === undefined ? undefined : readBaseline(file);
}

async function compareWithBaseline(
  draft: Draft,
  baseline: Baseline,
  { roles, options }: RunRequest,
): Promise<void> {
  const checksOfBothRoles = await Promise.all(ROLES.map((role) => roles[role].checks()));
  const allIds = new Set(checksOfBothRoles.flat().map(({ id }) => id));
  const shouldUpdate = options.updateBaseline && draft.cutShort === undefined;
  applyBaseline(draft, shouldUpdate ? updateBaseline(baseline, draft, allIds) : baseline, allIds);
}

function warningsOfMasks(cases: SavedCase[]): string[] {
  const subjects = new Set(cases.filter((saved) => holdsMask(saved.case)).map(subjectOf));
  return [...subjects].map(
    (subject) =>
      `The case for ${subject} has ${MASK} in place of a secret. It is not what was first sent, so it may pass although the fault remains.`,
  );
}
