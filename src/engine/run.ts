import { readCases, type SavedCase } from "../fuzz/saved-case.js";
import { ROLES } from "../protocol/tiers.js";
import type { Report } from "../report/schema.js";
import { applyBaseline, DEFAULT_BASELINE, readBaseline, updateBaseline } from "./baseline.js";
import { buildReport } from "./build-report.js";
import type { Settings } from "./context.js";
import { Incomplete, UsageError } from "../errors.js";
import { settle } from "./grade.js";
import { type FuzzOptions, isUrl, type RunOptions, toSettings } from "./options.js";
import { checkWritable, openOut, writeAtomically, writeOut } from "./out.js";
import { redactorFor } from "./redact.js";
import { checksOf } from "./roles.js";
import { playRound, type Round, type RoundPlan, unfinishedRound } from "./round.js";
import { higher, select, type Selection } from "./selection.js";

/** Runs the suite. Rejects with a UsageError for wrong options; whatever the target does, it resolves to a report. */
export async function run(options: RunOptions): Promise<Report> {
  return execute(toSettings("suite", options), options, []);
}

/** Plays generated cases only, for `time` seconds or `runs` cases. */
export async function fuzz(options: FuzzOptions): Promise<Report> {
  return execute(toSettings("fuzz", options), options, []);
}

/** Plays saved cases: files, or folders of them. The role defaults to theirs. */
export async function replay(paths: string | string[], options: RunOptions): Promise<Report> {
  const all = await readCases([paths].flat());
  const role = options.role ?? all[0]?.role ?? "agent";
  const settings = toSettings("replay", { ...options, role });
  const cases = all.filter((saved) => saved.role === role);
  if (cases.length === 0) throw new UsageError(`--role: none of the cases is for the ${role} role`);
  if (cases.length < all.length && !options.role)
    throw new UsageError("the cases are for both roles; choose with --role");
  return execute(settings, options, cases);
}

async function execute(settings: Settings, options: RunOptions, cases: SavedCase[]): Promise<Report> {
  const allChecks = await checksOf(settings.role);
  const selection = cases.length > 0 ? forReplay(select(allChecks, settings), cases) : select(allChecks, settings);
  const baselineFile = options.baseline ?? (options.updateBaseline ? DEFAULT_BASELINE : undefined);
  let baseline = baselineFile === undefined ? undefined : readBaseline(baselineFile, options.updateBaseline);
  const startedAt = new Date();
  const build = (rounds: Round[]) => buildReport({ settings, options, allChecks, selection, rounds, startedAt });

  if (options.updateBaseline && baselineFile !== undefined) checkWritable(baselineFile, "--baseline");
  if (options.jsonOut !== undefined) checkWritable(options.jsonOut, "--json-out");
  if (options.out !== undefined) await openOut(options.out, () => settle(build([unfinishedRound()]).draft));

  const rounds = await playRounds(settings, options, selection, cases);
  const { draft, savedCases } = build(rounds);
  if (baseline) {
    const ids = new Set((await Promise.all(ROLES.map(checksOf))).flat().map(({ id }) => id));
    if (options.updateBaseline && draft.cutShort === undefined) baseline = updateBaseline(baseline, draft, ids);
    applyBaseline(draft, baseline, ids);
  }
  const report = settle(draft);
  if (options.out !== undefined) await writeOut(options.out, report, savedCases, startedAt);
  if (options.jsonOut !== undefined) writeAtomically(options.jsonOut, `${JSON.stringify(report, null, 2)}\n`);
  options.onEvent?.({ type: "finished", report });
  return report;
}

/** A saved case fails the replay whatever its tier. Other checks count as far as they are required. */
function forReplay({ checks, required }: Selection, cases: SavedCase[]): Selection {
  const counted = checks.filter(
    ({ id, tier }) => higher(tier, required) === required || cases.some(({ check }) => check === id),
  );
  return { checks: counted, required: counted.map(({ tier }) => tier).reduce(higher, required) };
}

async function playRounds(
  settings: Settings,
  options: RunOptions,
  { checks }: Selection,
  cases: SavedCase[],
): Promise<Round[]> {
  const budget = new AbortController();
  const spent = new Incomplete(`The run's budget (--max-duration ${options.maxDuration ?? ""}) ran out.`);
  const timer = settings.maxDurationMs && setTimeout(() => budget.abort(spent), settings.maxDurationMs);
  const signal = AbortSignal.any([budget.signal, ...(options.signal ? [options.signal] : [])]);
  const redact = redactorFor(settings);
  const plan: RoundPlan = { settings, checks, cases, signal, emit: (event) => options.onEvent?.(redact.event(event)) };
  const rounds: Round[] = [];
  try {
    while (rounds.length < (options.repeat ?? 1) && rounds.at(-1)?.cutShort === undefined) {
      // A cap that the user set is about money, so all rounds share it. The default one is per round.
      const stepsPaid = options.maxSteps === undefined ? 0 : rounds.reduce((sum, { cost }) => sum + cost.steps, 0);
      rounds.push(await playRound({ ...plan, settings: { ...settings, maxSteps: settings.maxSteps - stepsPaid } }));
    }
  } finally {
    clearTimeout(timer);
  }
  if (rounds.length > 1 && isUrl(settings.target) && settings.start === undefined) {
    rounds[0]?.warnings.add(
      "The repeats share one server and its state, so they are not independent. Use --start to restart it for each.",
    );
  }
  return rounds;
}
