import type { Transport } from "../protocol/roles.js";
import type { Failure } from "../report/schema.js";
import { attribute } from "./attribution.js";
import type { Check, Violation } from "./check.js";
import type { Context, WaitLength, Reproducer } from "./context.js";
import { type RuleViolation, violationsOf } from "./judge.js";

/** Shrinking one finding stops after this long, or after this many launches. */
const SHRINK_LIMITS = { fuzz: { ms: 15_000, attempts: 250 }, suite: { ms: 5_000, attempts: 30 } };

const OUT_OF_TIME = new Error("Shrinking has reached its limit.");

/** A record, and how it came about. */
export interface Trial<Case, Recorded> {
  record: Recorded;
  /** All that the target was given, from its start. */
  case: Case;
  transport: Transport;
  /** A violation in the `healthy` run is never put down to a trigger. */
  origin: "healthy" | "scripted" | "generated" | "replayed";
  /** The record is of this one case on a fresh target, so firm evidence in it needs no rerun. */
  fresh: boolean;
  /** The check that the case was written for. */
  own?: Check<Recorded> | undefined;
  /** Names the scenario and step of the user's own work at which a violation showed. */
  where?: ((violation: Violation) => string | undefined) | undefined;
  /** For a record of several cases: the one that ought to show the violation alone. */
  isolate?: ((violation: Violation) => { case: Case; own?: Check<Recorded> | undefined }) | undefined;
}

export interface Evidence<Case, Recorded> extends RuleViolation<Recorded> {
  case: Case;
  shown: Failure["shown"];
}

interface Conclusion<Case, Recorded> {
  /** Absent if the violation did not hold up. */
  evidence?: Evidence<Case, Recorded>;
  /** A rerun that did not show the violation. */
  rerun?: { record: Recorded; case: Case };
}

/** Reruns a violation alone, else with the traffic before it, and shrinks it. If the run is aborted, settles for what it has. */
export async function confirm<Case, Recorded>(
  found: RuleViolation<Recorded>,
  trial: Trial<Case, Recorded>,
  reproducer: Reproducer<Case, Recorded>,
  context: Context,
): Promise<Conclusion<Case, Recorded>> {
  const { rule } = found;
  const original = (shown: Failure["shown"]) => ({ ...found, case: trial.case, shown });
  if (trial.fresh && trial.origin !== "generated" && !found.violation.provisional)
    return { evidence: original("alone") };

  const play = async (candidate: Case, wait: WaitLength, shown: Failure["shown"]) => {
    const record = await reproducer.playAlone(candidate, wait).catch((error: unknown) => {
      if (!context.signal.aborted) throw error;
    });
    if (record === undefined) return undefined;
    const again = recurrenceOf(reproducer.checks, found, record);
    return { record, evidence: again && { ...again, case: candidate, shown } };
  };

  /** Returns the smallest case found, if a run with long waits shows that it breaks the rule. */
  const shrink = async (start: Evidence<Case, Recorded>) => {
    context.emit({ type: "progress", phase: "shrinking", detail: rule.id });
    const limits = SHRINK_LIMITS[context.settings.mode === "fuzz" ? "fuzz" : "suite"];
    const deadline = performance.now() + limits.ms;
    const tried = new Set([JSON.stringify(start.case)]);
    let best = start;
    const search = reproducer.shrink({
      get best() {
        return best.case;
      },
      get violation() {
        return best.violation;
      },
      async attempt(candidate) {
        if (context.signal.aborted || tried.size > limits.attempts || performance.now() > deadline) throw OUT_OF_TIME;
        if (tried.size === tried.add(JSON.stringify(candidate)).size) return false;
        const smaller = (await play(candidate, "short", start.shown))?.evidence;
        best = smaller ?? best;
        return smaller !== undefined;
      },
    });
    await search.catch((error: unknown) => {
      if (error !== OUT_OF_TIME) throw error;
    });
    if (!best.violation.provisional) return best;
    return (await play(best.case, "long", start.shown))?.evidence ?? (start.violation.provisional ? undefined : start);
  };

  context.emit({ type: "progress", phase: "confirming", detail: rule.id });
  const isGenerated = trial.origin === "generated";
  const wait = isGenerated ? "short" : "long";
  const isolated = trial.isolate?.(found.violation).case;
  const part = isolated ?? trial.case;
  const alone = await play(part, wait, "alone");
  if (alone?.evidence) return { evidence: isGenerated ? await shrink(alone.evidence) : alone.evidence };

  const rerun = alone && !isGenerated ? { record: alone.record, case: part } : undefined;
  // Alone, the same trigger may break another rule, which then tells the story better.
  const { checks } = reproducer;
  const { owner } = attribute(checks, found);
  const others = rerun && owner !== rule ? checks.flatMap((check) => violationsOf(check, rerun.record)) : [];
  if (others.some((other) => attribute(checks, other).owner === owner)) return { rerun };

  const together = alone && isolated ? await play(trial.case, wait, isGenerated ? "alone" : "in-company") : alone;
  if (together?.evidence) return { evidence: await shrink(together.evidence), rerun };
  if (found.violation.provisional) return { rerun };
  return { evidence: original(together ? "once" : "unconfirmed"), rerun };
}

/** The violation of the same rule in another record, or else of a rule with the same symptom. */
function recurrenceOf<Recorded>(checks: readonly Check<Recorded>[], found: RuleViolation<Recorded>, record: Recorded) {
  const [[same], { cause }] = [violationsOf(found.rule, record), found.violation];
  if (same || cause !== "abort") return same;
  return checks.flatMap((check) => violationsOf(check, record)).find(({ violation }) => violation.cause === cause);
}
