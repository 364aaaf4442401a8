import { describeOwnError, Incomplete, messageOf, UsageError } from "../system/errors.js";
import { type CheckInfo, skip, type Untested } from "./check.js";
import type { Context, Roles } from "./context.js";
import type { RunOptions } from "./options.js";
import { replayAll } from "./replay.js";
import { type Outcome, ResultStore } from "./result-store.js";
import type { SavedCase } from "./saved-case.js";
import { StepBudget } from "./step-budget.js";
import { isUrl } from "./target-options.js";

const INTERRUPTED = "The run was interrupted.";

/** One pass over the target. `--repeat` makes several. */
export interface Repetition extends Pick<
  Context,
  "cost" | "errors" | "warnings" | "target" | "coverage" | "faults" | "extras"
> {
  outcomeOf: (check: CheckInfo) => Outcome;
  /** Why it ended early, if it did. */
  cutShort: string | undefined;
}

interface RepetitionPlan extends Pick<
  Context,
  "settings" | "signal" | "emit" | "budget" | "isInBaseline"
> {
  roles: Roles;
  checks: CheckInfo[];
  cases: SavedCase[];
}

async function playRepetition(plan: RepetitionPlan): Promise<Repetition> {
  const { roles, checks, settings, signal, emit, budget, isInBaseline } = plan;
  const results = new ResultStore(new Set(checks.map(({ id }) => id)));
  const context: Context = {
    ...emptyTally(),
    settings,
    signal,
    emit,
    budget,
    results,
    isInBaseline,
  };
  const runner = await roles[settings.role].runner(context);
  let cutShort: string | undefined;
  let unplayed: Untested | undefined;
  try {
    signal.throwIfAborted();
    await runner.prepare();
    if (settings.mode === "suite") await runner.runSuite();
    if (settings.mode === "fuzz") await runner.fuzz();
    if (settings.mode === "replay") await replayAll(plan.cases, { runner, checks, context });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const isOurs = !signal.aborted && !(error instanceof Incomplete);
    cutShort = isOurs ? describeOwnError(error, settings.debug) : whyEnded(error, signal);
    unplayed = {
      kind: isOurs ? "error" : "blocked",
      why: "The run ended before this check was played.",
    };
  } finally {
    await runner.close();
  }
  // Generated and saved cases promise no coverage, so those runs answer only for the checks that they reached.
  if (settings.mode !== "suite") unplayed ??= skip("No case of this run put the rule to the test.");
  return { ...context, cutShort, outcomeOf: (check) => results.outcome(check, unplayed) };
}

function whyEnded(error: unknown, signal: AbortSignal): string {
  if (!signal.aborted) return messageOf(error);
  return signal.reason instanceof Incomplete ? signal.reason.message : INTERRUPTED;
}

/** Plays as many as `--repeat` asks for, unless one is cut short. */
export async function playRepetitions(
  plan: Omit<RepetitionPlan, "budget">,
  options: RunOptions,
): Promise<Repetition[]> {
  const { mode, maxSteps, repeat, target, start } = plan.settings;
  // The default cap of a suite or a replay is what one repetition needs. Any other is shared evenly.
  const isCapShared = options.maxSteps !== undefined || (mode === "fuzz" && maxSteps < Infinity);
  const repetitions: Repetition[] = [];
  let stepsLeft = maxSteps;
  while (repetitions.length < repeat && repetitions.at(-1)?.cutShort === undefined) {
    const share = isCapShared ? Math.ceil(stepsLeft / (repeat - repetitions.length)) : maxSteps;
    const budget = new StepBudget(share);
    repetitions.push(await playRepetition({ ...plan, budget }));
    if (isCapShared) stepsLeft = Math.max(0, stepsLeft - (share - budget.left));
  }
  if (repetitions.length > 1 && isUrl(target) && start === undefined) {
    repetitions[0]?.warnings.add(
      "The repeats share one server and its state, so they are not independent. Use --start to restart it for each.",
    );
  }
  return repetitions;
}

export function unfinishedRepetition(): Repetition {
  const why = "The run has not finished.";
  return {
    ...emptyTally(),
    cutShort: why,
    outcomeOf: () => ({ status: "blocked", why, exercised: 0, findings: [] }),
  };
}

function emptyTally(): Omit<Repetition, "outcomeOf" | "cutShort"> {
  return {
    cost: { launches: 0, steps: 0, messages: 0 },
    errors: new Map(),
    warnings: new Set(),
    target: { name: null, protocolVersion: null },
    coverage: { cases: {}, messages: {} },
    faults: [],
    extras: {},
  };
}
