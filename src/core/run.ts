import { ROLES } from "../protocol/ecp.js";
import { sum } from "../protocol/lists.js";
import { causeOf } from "../report/failures.js";
import type { Failure, Report } from "../report/schema.js";
import { rank } from "../report/tiers.js";
import { MASK, redactorFor } from "../secrets/redact.js";
import { UsageError } from "../system/errors.js";
import { checkWritable } from "../system/write-file.js";
import {
  applyBaseline,
  DEFAULT_BASELINE,
  excuses,
  readBaseline,
  updateBaseline,
} from "./baseline.js";
import { buildReport, transportOf } from "./build-report.js";
import type { Violation } from "./check.js";
import type { Roles, RunEvent, Settings } from "./context.js";
import { settle } from "./grade.js";
import { type RunOptions, toSettings } from "./options.js";
import { isPrivateFile, prepareOut, removeStaleCases, UnsavedReport, writeOut } from "./out.js";
import {
  playRepetition,
  type Repetition,
  type RepetitionPlan,
  unfinishedRepetition,
} from "./repetition.js";
import { watchLimits } from "./run-limits.js";
import { filesAt, holdsMask, readCases, type SavedCase, subjectOf } from "./saved-case.js";
import { higher, select, type Selection } from "./selection.js";
import { StepBudget } from "./step-budget.js";
import { isUrl } from "./target-options.js";

type StepCounter = (saved: SavedCase) => number;

export async function replayFiles(
  roles: Roles,
  paths: string[],
  options: RunOptions,
  stepsIn: StepCounter,
) {
  const all = await readCases(paths, roles);
  const role = options.role ?? all[0]?.role ?? "agent";
  const cases = all.filter((saved) => saved.role === role);
  // The healthy run sends one step.
  const settings = toSettings("replay", { ...options, role }, 1 + sum(cases.map(stepsIn)));
  if (cases.length === 0) throw new UsageError(`--role: none of the cases is for the ${role} role`);
  if (cases.length < all.length && !options.role)
    throw new UsageError("the cases are for both roles; choose with --role");
  const isPrivate =
    cases.some(({ mode }) => mode === "analyze") || paths.flatMap(filesAt).some(isPrivateFile);
  return execute(roles, settings, options, cases, isPrivate);
}

/** A whole run: plays the target, grades it, and writes the files. */
export async function execute(
  roles: Roles,
  settings: Settings,
  options: RunOptions,
  cases: SavedCase[] = [],
  isPrivate = settings.mode === "analyze",
): Promise<Report> {
  const allChecks = await roles[settings.role].checks();
  const selection =
    cases.length > 0 ? forReplay(select(allChecks, settings), cases) : select(allChecks, settings);
  const baselineFile = options.baseline ?? (options.updateBaseline ? DEFAULT_BASELINE : undefined);
  let baseline =
    baselineFile === undefined ? undefined : readBaseline(baselineFile, options.updateBaseline);

  const startedAt = new Date();
  const redact = redactorFor(settings, allChecks);
  const isExcused = (failure: { id: string } & Pick<Failure, "cause" | "fault">) =>
    baseline !== undefined &&
    excuses(baseline, { transport: transportOf(settings) }, failure.id, causeOf(failure));
  const build = (repetitions: Repetition[]) =>
    buildReport({
      settings,
      options,
      allChecks,
      selection,
      repetitions,
      startedAt,
      redact,
      isExcused,
    });
  const to = { ...options, isPrivate };
  prepareOut(to, settle(build([unfinishedRepetition()]).draft));
  if (options.updateBaseline && baselineFile !== undefined) {
    checkWritable(baselineFile, "--baseline");
  }

  const limits = watchLimits(
    options,
    (found) => rank(found.tier) <= rank(selection.required) && !isExcused(found),
  );
  const emit = (event: RunEvent) => {
    options.onEvent?.(redact.maskAll(event));
    limits.note(event);
  };
  const isInBaseline = (id: string, violation: Violation) => isExcused({ ...violation, id });
  const { checks } = selection;
  const plan = { roles, settings, checks, cases, signal: limits.signal, emit, isInBaseline };
  const repetitions = await playRepetitions(plan, options).finally(limits.stop);
  const { draft, savedCases } = build(repetitions);
  for (const id of new Set(cases.filter((saved) => holdsMask(saved.case)).map(subjectOf)))
    draft.warnings.push(
      `The case for ${id} has ${MASK} in place of a secret. It is not what was first sent, so it may pass although the fault remains.`,
    );
  if (baseline) {
    const ids = new Set(
      (await Promise.all(ROLES.map((role) => roles[role].checks()))).flat().map(({ id }) => id),
    );
    if (options.updateBaseline && draft.cutShort === undefined)
      baseline = updateBaseline(baseline, draft, ids);
    applyBaseline(draft, baseline, ids);
  }
  const report = settle(draft);
  try {
    writeOut(to, report, savedCases);
  } catch (error) {
    throw new UnsavedReport(report, error);
  }
  if (options.out !== undefined && draft.whole && draft.cutShort === undefined)
    removeStaleCases(options.out, report, savedCases);
  options.onEvent?.({ type: "finished", report });
  return report;
}

/** A saved case fails the replay whatever its tier. Other checks count as far as they are required. */
function forReplay({ checks, required }: Selection, cases: SavedCase[]): Selection {
  const counted = checks.filter(
    ({ id, tier }) =>
      higher(tier, required) === required || cases.some(({ check }) => check === id),
  );
  return { checks: counted, required: counted.map(({ tier }) => tier).reduce(higher, required) };
}

async function playRepetitions(
  plan: Omit<RepetitionPlan, "budget">,
  options: RunOptions,
): Promise<Repetition[]> {
  const { settings } = plan;
  const { repeat = 1 } = options;
  const repetitions: Repetition[] = [];
  const isShared =
    options.maxSteps !== undefined || (settings.mode === "fuzz" && settings.maxSteps < Infinity);
  let stepsLeft = settings.maxSteps;
  while (repetitions.length < repeat && repetitions.at(-1)?.cutShort === undefined) {
    // The repetitions share a cap evenly. But the default of a suite or a replay is what one repetition needs.
    const share = isShared
      ? Math.ceil(stepsLeft / (repeat - repetitions.length))
      : settings.maxSteps;
    const budget = new StepBudget(share);
    repetitions.push(await playRepetition({ ...plan, budget }));
    if (isShared) stepsLeft = Math.max(0, stepsLeft - (share - budget.left));
  }
  if (repetitions.length > 1 && isUrl(settings.target) && settings.start === undefined) {
    repetitions[0]?.warnings.add(
      "The repeats share one server and its state, so they are not independent. Use --start to restart it for each.",
    );
  }
  return repetitions;
}
