// The one question that settling asks: does the difference between a case and its control matter?

import type { Player, Unplayed } from "../trial.js";
import type { Outcome } from "./replays.js";
import type { Sighting } from "./sighting.js";

/**
 * A fault that comes independently with chance p passes this with chance p³(1−p)³, which is never
 * above 1.6%. The order also defeats a quota that runs out, and a limiter that refills steadily.
 */
const ORDER = ["case", "control", "control", "case", "last case", "control"] as const;

/** What three plays of a case with so many steps take, and three of a control with one. */
export const stepsOfExperiment = (steps: number): number => 3 * (steps + 1);

export interface Sides<Case, Recorded> {
  /** The case has shown the violation at its place once more already, which is the first play. */
  hasRepeated: boolean;
  playCase(isLast: boolean): Promise<Outcome<Case, Recorded>>;
  /** Left out if the case need only be steady. */
  playControl?: () => Promise<Outcome<Case, Recorded>>;
}

export type Result<Case, Recorded> =
  | { kind: "matters" }
  /** A play of the case did not show the violation at its place. */
  | { kind: "unsteady" }
  | { kind: "control-shows"; sighting: Sighting<Case, Recorded>; isFirstControl: boolean }
  | { kind: "too-slow" | Unplayed };

/** Stops at the first play that disagrees. */
export async function experiment<Case, Recorded>(
  player: Player<Case, Recorded> | undefined,
  sides: Sides<Case, Recorded>,
): Promise<Result<Case, Recorded>> {
  const order = ORDER.filter((side) => side !== "control" || sides.playControl);
  let controls = 0;
  for (const [index, side] of order.entries()) {
    if (index === 0 && sides.hasRepeated) continue;
    // If the first play agrees, the others are likely to be needed.
    if (index > 0) player?.expectPlays?.(order.length - index);
    const disagreement =
      side === "control"
        ? readControl(await sides.playControl?.(), ++controls === 1)
        : readCase(await sides.playCase(side === "last case"));
    if (disagreement) return disagreement;
  }
  return { kind: "matters" };
}

function readCase<Case, Recorded>(
  outcome: Outcome<Case, Recorded>,
): Result<Case, Recorded> | undefined {
  if (outcome.kind === "shown") return outcome.sighting.isRepeat ? undefined : { kind: "unsteady" };
  return { kind: outcome.kind === "absent" ? "unsteady" : outcome.kind };
}

function readControl<Case, Recorded>(
  outcome: Outcome<Case, Recorded> | undefined,
  isFirstControl: boolean,
): Result<Case, Recorded> | undefined {
  if (!outcome || outcome.kind === "absent") return undefined;
  if (outcome.kind !== "shown") return { kind: outcome.kind };
  return { kind: "control-shows", sighting: outcome.sighting, isFirstControl };
}
