import type { SavedCase } from "../fuzz/saved-case.js";
import type { CheckInfo } from "./check.js";
import type { Conductor, Context, RunEvent, Settings } from "./context.js";
import { Incomplete, messageOf, UsageError } from "../errors.js";
import { Ledger, type Outcome } from "./ledger.js";
import { conductorFor } from "./roles.js";

/** One pass over the target. `--repeat` makes several. */
export interface Round extends Pick<Context, "cost" | "warnings" | "target" | "coverage" | "faults"> {
  outcomeOf: (check: CheckInfo) => Outcome;
  /** Why it ended early, if it did. */
  cutShort: string | undefined;
}

export interface RoundPlan {
  settings: Settings;
  checks: CheckInfo[];
  cases: SavedCase[];
  signal: AbortSignal;
  emit: (event: RunEvent) => void;
}

export async function playRound({ settings, checks, cases, signal, emit }: RoundPlan): Promise<Round> {
  const ledger = new Ledger(new Set(checks.map(({ id }) => id)));
  const context: Context = { ...emptyTally(), settings, signal, ledger, emit };
  const conductor = await conductorFor(context);
  let cutShort: string | undefined;
  let unplayed: Pick<Outcome, "status" | "why"> | undefined;
  try {
    signal.throwIfAborted();
    await conductor.prepare();
    if (settings.mode === "suite") await conductor.runScripted();
    if (settings.mode === "replay") await replayAll(conductor, cases, checks, context);
    else await conductor.runGenerated();
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const isOurs = !signal.aborted && !(error instanceof Incomplete);
    cutShort = signal.aborted
      ? whyAborted(signal)
      : isOurs
        ? `ecp-conformance itself went wrong: ${messageOf(error)}`
        : messageOf(error);
    unplayed = { status: isOurs ? "error" : "blocked", why: "The run ended before this check was played." };
  } finally {
    await conductor.close();
  }
  // Generated and saved cases promise no coverage, so those runs answer only for the checks that they reached.
  if (settings.mode !== "suite") unplayed ??= { status: "skip", why: "No case of this run put the rule to the test." };
  return { ...context, cutShort, outcomeOf: (check) => ledger.outcome(check, unplayed) };
}

export function unfinishedRound(): Round {
  const why = "The run has not finished.";
  return { ...emptyTally(), cutShort: why, outcomeOf: () => ({ status: "blocked", why, exercised: 0, findings: [] }) };
}

function emptyTally(): Omit<Round, "outcomeOf" | "cutShort"> {
  return {
    cost: { launches: 0, steps: 0, messages: 0 },
    warnings: new Set(),
    target: { name: null, protocolVersion: null },
    coverage: { cases: {}, messages: {} },
    faults: [],
  };
}

function whyAborted({ reason }: AbortSignal): string {
  return reason instanceof Incomplete ? reason.message : "The run was interrupted.";
}

async function replayAll(
  conductor: Conductor<unknown>,
  cases: SavedCase[],
  checks: CheckInfo[],
  context: Context,
): Promise<void> {
  const refusals: string[] = [];
  for (const saved of cases) {
    const whyNot = await conductor.replay(saved.case, saved.transport, saved.check);
    const check = checks.find(({ id }) => id === saved.check);
    if (check)
      context.ledger.explainIfUnexercised(
        check,
        whyNot ? "skip" : "blocked",
        whyNot ?? "Its case no longer puts the rule to the test.",
      );
    if (whyNot !== undefined) refusals.push(`The case for ${saved.check} was not played: ${whyNot}`);
  }
  if (refusals.length === cases.length) throw new Incomplete(refusals.join("\n"));
  for (const refusal of refusals) context.warnings.add(refusal);
}
