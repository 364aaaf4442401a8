// Finds the trigger that causes a violation, if one does.

import { rank, TIERS } from "../../report/tiers.js";
import type { Check } from "../check.js";
import type { Result } from "./experiment.js";
import type { Settling } from "./settling.js";
import type { Settlement, Sighting } from "./sighting.js";

/** Says whether it matters that the sighting's case differs from this control. */
type Comparison<Case, Recorded> = (
  sighting: Sighting<Case, Recorded>,
  control: Case,
) => Promise<Result<Case, Recorded>>;

/**
 * Takes the triggers out a tier at a time, the highest first. Gives the settlement, or else the
 * sighting that is left when no trigger is the cause.
 */
export async function blameTrigger<Case, Recorded>(
  settling: Settling<Case, Recorded>,
  first: Sighting<Case, Recorded>,
  compare: Comparison<Case, Recorded>,
): Promise<Settlement<Case, Recorded> | { kind: "no-trigger"; sighting: typeof first }> {
  const { player } = settling;
  let sighting = first;
  for (const tier of TIERS.toReversed()) {
    const triggers = settling.suspectsOf(sighting).filter((check) => check.tier === tier);
    if (triggers.length === 0) continue;
    if (!player) return withoutRoom(settling, sighting, "no-room");

    const result = await compare(sighting, player.without(sighting, triggers));
    if (result.kind === "matters") {
      return { kind: "fails", check: await oneOf(triggers, settling, sighting), sighting };
    }
    if (result.kind === "unsteady") {
      return { kind: "fails", check: settling.basicRuleOf(sighting), sighting };
    }
    if (result.kind !== "control-shows") return withoutRoom(settling, sighting, result.kind);
    settling.onInnocent(triggers);
    sighting = result.sighting;
  }
  return { kind: "no-trigger", sighting };
}

/** The tier is settled and the fault is steady, so one play is enough to clear each trigger. */
async function oneOf<Case, Recorded>(
  triggers: Check<Recorded>[],
  { player, replays }: Settling<Case, Recorded>,
  sighting: Sighting<Case, Recorded>,
): Promise<Check<Recorded>> {
  for (const [index, trigger] of triggers.entries()) {
    if (!player || index === triggers.length - 1) return trigger;
    const control = player.without(sighting, triggers.slice(0, index + 1));
    if ((await replays.control(control, sighting)).kind !== "shown") return trigger;
  }
  return sighting.rule;
}

/** With no room to play, a proof still fails its rule, unless a trigger could make it less grave. */
export function withoutRoom<Case, Recorded>(
  settling: Settling<Case, Recorded>,
  sighting: Sighting<Case, Recorded>,
  why: "no-room" | "gone" | "too-slow",
): Settlement<Case, Recorded> {
  const isLessGrave = ({ tier }: Check<Recorded>) => {
    // Whichever MUST it died of, a target that is gone has broken one.
    if (why === "gone" && tier !== "hardened") return false;
    return rank(tier) > rank(sighting.rule.tier);
  };
  if (sighting.isDoubt || settling.suspectsOf(sighting).some(isLessGrave)) {
    return { kind: "unsettled" };
  }
  return { kind: "fails", check: sighting.rule, sighting };
}
