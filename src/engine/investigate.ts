import type { Transport } from "../protocol/tiers.js";
import type { Failure } from "../report/schema.js";
import type { Check, Violation } from "./check.js";
import type { Context, Pace, Subject } from "./context.js";
import { type Breach, ownerOf, recurrenceOf, violationsOf } from "./oracle.js";

/** Shrinking one finding stops after this long, or after this many launches. */
const SHRINK_LIMITS = { fuzz: { ms: 15_000, attempts: 250 }, suite: { ms: 5_000, attempts: 30 } };

const OUT_OF_TIME = new Error("Shrinking has reached its limit.");

/** A record, and how it came about. */
export interface Trial<Case, Seen> {
  seen: Seen;
  /** All that the target was given, from its start. */
  case: Case;
  transport: Transport;
  /** A breach in the healthy `control` exchange is never put down to a stimulus. */
  origin: "control" | "scripted" | "generated" | "replayed";
  /** The record is of this one case on a fresh target, so firm evidence in it needs no rerun. */
  fresh: boolean;
  /** The check that the case was written for. */
  own?: Check<Seen> | undefined;
  /** For a record of several cases: the one that ought to show the violation alone. */
  isolate?: ((violation: Violation) => { case: Case; own?: Check<Seen> | undefined }) | undefined;
}

export interface Evidence<Case, Seen> extends Breach<Seen> {
  case: Case;
  shown: Failure["shown"];
}

interface Conclusion<Case, Seen> {
  /** Absent if the breach was a false lead. */
  evidence?: Evidence<Case, Seen>;
  /** A rerun that did not show the breach. */
  rerun?: { seen: Seen; case: Case };
}

/** Reruns a breach alone, else in its company, and shrinks it. If the run is aborted, settles for what it has. */
export async function investigate<Case, Seen>(
  breach: Breach<Seen>,
  trial: Trial<Case, Seen>,
  subject: Subject<Case, Seen>,
  context: Context,
): Promise<Conclusion<Case, Seen>> {
  const { rule } = breach;
  const original = (shown: Failure["shown"]) => ({ ...breach, case: trial.case, shown });
  if (trial.fresh && trial.origin !== "generated" && !breach.violation.provisional)
    return { evidence: original("alone") };

  const play = async (candidate: Case, pace: Pace, shown: Failure["shown"]) => {
    const seen = await subject.playAlone(candidate, pace).catch((error: unknown) => {
      if (!context.signal.aborted) throw error;
    });
    if (seen === undefined) return undefined;
    const again = recurrenceOf(subject.checks, breach, seen);
    return { seen, evidence: again && { ...again, case: candidate, shown } };
  };

  /** Returns the smallest case found, if a patient run shows that it breaks the rule. */
  const shrink = async (start: Evidence<Case, Seen>) => {
    context.emit({ type: "progress", phase: "shrinking", detail: rule.id });
    const limits = SHRINK_LIMITS[context.settings.mode === "fuzz" ? "fuzz" : "suite"];
    const deadline = performance.now() + limits.ms;
    const tried = new Set([JSON.stringify(start.case)]);
    let best = start;
    const search = subject.shrink({
      get best() {
        return best.case;
      },
      get violation() {
        return best.violation;
      },
      async attempt(candidate) {
        if (context.signal.aborted || tried.size > limits.attempts || performance.now() > deadline) throw OUT_OF_TIME;
        if (tried.size === tried.add(JSON.stringify(candidate)).size) return false;
        const smaller = (await play(candidate, "hurried", start.shown))?.evidence;
        best = smaller ?? best;
        return smaller !== undefined;
      },
    });
    await search.catch((error: unknown) => {
      if (error !== OUT_OF_TIME) throw error;
    });
    if (!best.violation.provisional) return best;
    return (
      (await play(best.case, "patient", start.shown))?.evidence ?? (start.violation.provisional ? undefined : start)
    );
  };

  context.emit({ type: "progress", phase: "confirming", detail: rule.id });
  const isGenerated = trial.origin === "generated";
  const pace = isGenerated ? "hurried" : "patient";
  const isolated = trial.isolate?.(breach.violation).case;
  const part = isolated ?? trial.case;
  const alone = await play(part, pace, "alone");
  if (alone?.evidence) return { evidence: isGenerated ? await shrink(alone.evidence) : alone.evidence };

  const rerun = alone && !isGenerated ? { seen: alone.seen, case: part } : undefined;
  // Alone, the same stimulus may break another rule, which then tells the story better.
  const owner = ownerOf(subject.checks, breach);
  const isOwners = (other: Check<Seen>, seen: Seen) =>
    violationsOf(other, seen).some((violation) => ownerOf(subject.checks, { rule: other, violation, seen }) === owner);
  if (rerun && owner !== rule && subject.checks.some((other) => isOwners(other, rerun.seen))) return { rerun };

  const together = alone && isolated ? await play(trial.case, pace, isGenerated ? "alone" : "in-company") : alone;
  if (together?.evidence) return { evidence: await shrink(together.evidence), rerun };
  if (breach.violation.provisional) return { rerun };
  return { evidence: original(together ? "once" : "unconfirmed"), rerun };
}
