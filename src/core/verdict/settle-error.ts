// An error reply proves nothing, since a model's provider may fail or limit the rate at any time.

import { experiment, type Result } from "./experiment.js";
import { PAUSES_MS } from "./provider.js";
import { shrunk } from "./settle-proof.js";
import type { Settling } from "./settling.js";
import type { Settlement, Sighting } from "./sighting.js";
import { blameTrigger } from "./triggers.js";

/** The case may have more steps than its control, so a limiter gets this long to refill for it. */
const PAUSE_BEFORE_LAST_CASE_MS = 4000;

type Steadiness<Case, Recorded> =
  | { kind: "steady"; sighting: Sighting<Case, Recorded> }
  | { kind: "chance" }
  | { kind: "unsettled" }
  | { kind: "provider-down" };

export async function settleError<Case, Recorded>(
  settling: Settling<Case, Recorded>,
  first: Sighting<Case, Recorded>,
): Promise<Settlement<Case, Recorded>> {
  const settled = await testSteadiness(settling, first);
  if (settled.kind === "provider-down" && !settling.player?.hasHadResult?.()) {
    // Nothing shows that this agent can answer a step at all.
    return { kind: "fails", check: first.rule, sighting: first };
  }
  if (settled.kind !== "steady") return settled;
  const smaller = settling.isGenerated ? await shrunk(settling, settled.sighting) : undefined;

  // The error is steady, so a trigger is its cause unless it is steady without that too.
  const blamed = await blameTrigger(
    settling,
    smaller ?? settled.sighting,
    async (like, control) => {
      const outcome = await settling.replays.control(control, like);
      if (outcome.kind === "absent") return { kind: "matters" };
      if (outcome.kind !== "shown") return { kind: outcome.kind };
      const without = await testSteadiness(settling, outcome.sighting);
      if (without.kind !== "steady") {
        return { kind: without.kind === "chance" ? "matters" : "no-room" };
      }
      return { kind: "control-shows", sighting: without.sighting, isFirstControl: true };
    },
  );
  if (blamed.kind !== "no-trigger") return blamed;
  return { kind: "fails", check: blamed.sighting.rule, sighting: blamed.sighting };
}

/** Compares the case with one plain step, and pauses for as long as that errs too. */
export function testSteadiness<Case, Recorded>(
  settling: Settling<Case, Recorded>,
  first: Sighting<Case, Recorded>,
): Promise<Steadiness<Case, Recorded>> {
  const { player, provider, replays } = settling;
  const contrast = player?.contrast?.(first.case, first.place, first.violation);
  if (!contrast) return Promise.resolve({ kind: "unsettled" });
  let sighting = { ...first, case: contrast.case };
  const compare = () =>
    experiment(player, {
      hasRepeated: false,
      async playCase(isLast) {
        if (isLast) {
          await player?.quietDown?.();
          await replays.pause(PAUSE_BEFORE_LAST_CASE_MS);
        }
        const outcome = await replays.repeat(sighting);
        if (outcome.kind === "shown" && outcome.sighting.isRepeat) sighting = outcome.sighting;
        return outcome;
      },
      playControl: () => replays.control(contrast.control, sighting),
    });

  return provider.whileWorkersWait(async () => {
    let result = await compare();
    const wasDown = result.kind === "control-shows" && result.isFirstControl;
    for (const ms of PAUSES_MS) {
      if (result.kind !== "control-shows") break;
      player?.slowDown?.("fully");
      await replays.pause(ms);
      result = await compare();
    }
    if (wasDown && result.kind !== "control-shows") provider.outages++;
    if (result.kind === "unsteady") player?.slowDown?.("by-half");
    return steadinessOf(result, sighting);
  });
}

function steadinessOf<Case, Recorded>(
  result: Result<Case, Recorded>,
  sighting: Sighting<Case, Recorded>,
): Steadiness<Case, Recorded> {
  if (result.kind === "matters") return { kind: "steady", sighting };
  if (result.kind === "unsteady") return { kind: "chance" };
  return { kind: result.kind === "control-shows" ? "provider-down" : "unsettled" };
}
