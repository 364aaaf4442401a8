// Replies that differ, or counts that rise, may be noise. They count only if the difference matters.

import { experiment } from "./experiment.js";
import type { Settling } from "./settling.js";
import type { Settlement, Sighting } from "./sighting.js";

export async function settleDifference<Case, Recorded>(
  { player, replays }: Settling<Case, Recorded>,
  sighting: Sighting<Case, Recorded>,
): Promise<Settlement<Case, Recorded>> {
  const contrast = player?.contrast?.(sighting.case, sighting.place, sighting.violation);
  if (!contrast) return { kind: "unsettled" };
  const result = await experiment(player, {
    hasRepeated: false,
    playCase: () => replays.repeat(sighting),
    playControl: () => replays.control(contrast.control, sighting),
  });
  if (result.kind === "matters") return { kind: "fails", check: sighting.rule, sighting };
  const isNoise = result.kind === "unsteady" || result.kind === "control-shows";
  return { kind: isNoise ? "chance" : "unsettled" };
}
