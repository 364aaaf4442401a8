// A proof is a violation that bytes, an exit, or a report against the journal show. Some check
// fails for it, and settling finds out which.

import type { Place } from "../trial.js";
import { experiment } from "./experiment.js";
import type { Outcome } from "./replays.js";
import type { Settling } from "./settling.js";
import type { Settlement, Sighting } from "./sighting.js";
import { blameTrigger, withoutRoom } from "./triggers.js";

/** What to try first, since the target may have had other traffic before the case. */
export interface FirstPlays<Case> {
  /** Whether to play the case by itself, on a fresh target. */
  alone: boolean;
  /** Played if the case alone shows nothing: all that the target had been given, and the place in that. */
  earlierTraffic?: { case: Case; place: Place } | undefined;
}

export async function settleProof<Case, Recorded>(
  settling: Settling<Case, Recorded>,
  first: Sighting<Case, Recorded>,
  firstPlays: FirstPlays<Case>,
): Promise<Settlement<Case, Recorded>> {
  const shown = await showOnFreshTarget(settling, first, firstPlays);
  if (shown.kind === "absent") {
    if (first.isDoubt) return { kind: "set-aside" };
    return { kind: "fails", check: settling.basicRuleOf(first), sighting: first };
  }
  if (shown.kind !== "shown") return withoutRoom(settling, first, shown.kind);

  const blamed = await blameTrigger(settling, shown.sighting, (sighting, control) =>
    experiment(settling.player, {
      hasRepeated: sighting.isRepeat,
      playCase: () => settling.replays.repeat(sighting),
      playControl: () => settling.replays.control(control, sighting),
    }),
  );
  if (blamed.kind !== "no-trigger") return blamed;
  const { sighting } = blamed;
  return { kind: "fails", check: await ownOrBasicRule(settling, sighting), sighting };
}

/** Gives a sighting that is no doubt, in a case that is small and needs no earlier traffic. */
async function showOnFreshTarget<Case, Recorded>(
  settling: Settling<Case, Recorded>,
  first: Sighting<Case, Recorded>,
  firstPlays: FirstPlays<Case>,
): Promise<Outcome<Case, Recorded>> {
  const { replays, isGenerated } = settling;
  let outcome: Outcome<Case, Recorded> = { kind: "shown", sighting: first };
  // A generated case is made small before anybody waits long for it.
  if (firstPlays.alone) outcome = await replays.repeat(first, isGenerated ? first.wait : undefined);
  if (outcome.kind === "absent" && firstPlays.earlierTraffic) {
    return showAfterEarlierTraffic(settling, { ...first, ...firstPlays.earlierTraffic });
  }
  if (outcome.kind !== "shown") return outcome;

  const { sighting } = outcome;
  const smaller = isGenerated ? await shrunk(settling, sighting) : undefined;
  if (smaller) return { kind: "shown", sighting: smaller };
  return sighting.isDoubt ? replays.repeat(sighting) : outcome;
}

async function showAfterEarlierTraffic<Case, Recorded>(
  settling: Settling<Case, Recorded>,
  whole: Sighting<Case, Recorded>,
): Promise<Outcome<Case, Recorded>> {
  const { replays } = settling;
  if (!replays.canSpare(whole.case)) return { kind: "absent" };
  const seenAlone = { ...replays.seen };
  const outcome = await replays.repeat(whole, settling.isGenerated ? whole.wait : undefined);
  // A fault that comes by chance is sure to show somewhere in long traffic, but not at this place.
  const isRepeat = outcome.kind === "shown" && outcome.sighting.isRepeat;
  const smaller = isRepeat ? await shrunk(settling, outcome.sighting) : undefined;
  replays.seen = smaller ? { times: 2, of: 2 } : seenAlone;
  if (!smaller) return { kind: "absent" };
  replays.neededEarlierTraffic = true;
  return { kind: "shown", sighting: smaller };
}

/** What shrinking has found is played once more, to see that it was no stroke of luck. */
export async function shrunk<Case, Recorded>(
  { replays }: Settling<Case, Recorded>,
  sighting: Sighting<Case, Recorded>,
): Promise<Sighting<Case, Recorded> | undefined> {
  const seenBefore = { ...replays.seen };
  const outcome = await replays.repeat(await replays.shrink(sighting));
  if (outcome.kind === "shown" && outcome.sighting.isRepeat) return outcome.sighting;
  replays.seen = seenBefore;
  return undefined;
}

/** A fault that comes by chance moves from step to step, and needs the length of its case. */
export async function isSteadyInLongCase<Case, Recorded>(
  { player, replays }: Settling<Case, Recorded>,
  sighting: Sighting<Case, Recorded>,
): Promise<boolean> {
  const isAtStep = sighting.place.step !== undefined;
  if (!isAtStep || !player?.isLong?.(sighting.case) || replays.neededEarlierTraffic) return false;
  if (replays.seen.times < replays.seen.of) return false;
  if (sighting.isRepeat) return true;
  const outcome = await replays.repeat(sighting);
  return outcome.kind === "shown" && outcome.sighting.isRepeat;
}

/** A check answers for an exit or a silence only if its case brings that about every time. */
async function ownOrBasicRule<Case, Recorded>(
  settling: Settling<Case, Recorded>,
  sighting: Sighting<Case, Recorded>,
) {
  const basicRule = settling.basicRuleOf(sighting);
  if (basicRule === sighting.rule) return basicRule;
  const result = await experiment(settling.player, {
    hasRepeated: sighting.isRepeat,
    playCase: () => settling.replays.repeat(sighting),
  });
  return result.kind === "unsteady" ? basicRule : sighting.rule;
}
