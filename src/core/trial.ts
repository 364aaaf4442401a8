// What a role hands to the engine: its records, and the means to play a case again.

import type { Transport } from "../protocol/ecp.js";
import type { Check, Violation } from "./check.js";
import type { WaitLength } from "./context.js";
import type { Finding } from "./result-store.js";
import type { Shrinking } from "./shrink.js";

/** Where in a case something happened. */
export interface Place {
  /** The index of a move, or of a scenario. */
  at: number;
  /** The index of a step in that scenario. */
  step?: number | undefined;
}

/** One of several cases that a target was given. */
export interface Isolated<Case, Recorded> {
  case: Case;
  /** The checks that the case was written for. */
  owners?: readonly Check<Recorded>[] | undefined;
  /** How much later its places come in the record than in the case alone. */
  offset: number;
}

/** A violation in the `healthy` run is put down only to a trigger that `explains` its rule. */
export type Origin = "healthy" | "scripted" | "generated" | "replayed" | "recorded";

/** A record, and how it came about. */
export interface Trial<Case, Recorded> extends Pick<Finding, "recorded"> {
  record: Recorded;
  origin: Origin;
  /** All that the target was given, from its start. */
  case: Case;
  /** The checks that the case was written for. */
  owners?: readonly Check<Recorded>[] | undefined;
  transport: Transport;
  /** The record is of this one case, on a fresh target. */
  fresh: boolean;
  /** If the target was given several cases: the one that ought to show the violation alone. */
  isolate?: ((violation: Violation) => Isolated<Case, Recorded>) | undefined;
  /** The waits under which it was played, if not the normal ones. */
  wait?: WaitLength | undefined;
  /** The record that this one is a part of. */
  whole?: Recorded;
  /** A busy machine could explain what the record shows, so each violation is only a doubt. */
  wasTooSlow?: boolean;
  /** Names the scenario and step of the user's own work at which a violation showed. */
  where?: ((violation: Violation) => string | undefined) | undefined;
}

/** The one case of a trial that the violation belongs to. */
export function isolate<Case, Recorded>(
  trial: Trial<Case, Recorded>,
  { violation }: { violation: Violation },
): Isolated<Case, Recorded> {
  return trial.isolate?.(violation) ?? { case: trial.case, owners: trial.owners, offset: 0 };
}

/** A case, and the violation that its record shows. */
export interface ShownBy<Case, Recorded> {
  case: Case;
  record: Recorded;
  violation: Violation;
}

/** `no-room`: the step cap, or the end of the run. `gone`: a server that cannot be restarted. */
export type Unplayed = "no-room" | "gone";

/** `by-half`: an error came by chance. `fully`: a plain step erred too. */
export type Slowing = "by-half" | "fully";

export interface Player<Case, Recorded> {
  /** Plays the case on a fresh target. With `endsAtError`, no step after an error is paid for. */
  play(
    testCase: Case,
    wait: WaitLength,
    options?: { endsAtError: boolean },
  ): Promise<Recorded | Unplayed>;
  /** Told how many plays are likely to follow, so that it can start their targets now. */
  expectPlays?(count: number): void;
  stepsOf(testCase: Case): number;
  /**
   * Why the play is void, if it is.
   * - `too-slow`: a busy machine could explain it, so it shows nothing.
   * - `cut-short`: a step erred or the target was lost, so what it does not show may be hidden.
   */
  whyVoid(record: Recorded): "too-slow" | "cut-short" | undefined;
  placeOf(record: Recorded, violation: Violation): Place;
  /** The case with these checks' triggers taken out, and as little else changed as can be. */
  without(shown: ShownBy<Case, Recorded>, triggers: Check<Recorded>[]): Case;
  /** For an error reply or a difference: as much of its case as is needed, and its control. */
  contrast?(testCase: Case, place: Place, violation: Violation): { case: Case; control: Case };
  /** Whether any step of the run has given a result. */
  hasHadResult?(): boolean;
  /** Whether a reader would lose the step that matters in the case, so that it is worth shrinking. */
  isLong?(testCase: Case): boolean;
  /** Offers ever smaller and plainer cases to `shrinking.attempt`. */
  shrink(shrinking: Shrinking<Case>): Promise<void>;
  /** Spaces the steps of all later plays for a while, in case a provider limits their rate. */
  slowDown?(how: Slowing): void;
  /** Sees to it that no other play, and no haste, can bring the next play up against a rate limit. */
  quietDown?(): Promise<void>;
  pause(ms: number): Promise<void>;
}
