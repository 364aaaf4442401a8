import type { Check } from "../check.js";
import type { WaitLength } from "../context.js";
import type { RuleViolation } from "../judge.js";
import type { Place } from "../trial.js";

/** A violation, with the case that is to show it again. */
export interface Sighting<Case, Recorded> extends RuleViolation<Recorded> {
  case: Case;
  place: Place;
  /** The waits under which it showed. */
  wait: WaitLength;
  /** It rests on a shortened wait, and no play with long waits has shown it yet. */
  isDoubt: boolean;
  /** It is a second sighting at this place, and so counts as the first play of an experiment. */
  isRepeat: boolean;
  /** An earlier play to show the reader in place of this one, because it waited in full. */
  waitedInFull?: RuleViolation<Recorded> | undefined;
}

/** What settling makes of a sighting. */
export type Settlement<Case, Recorded> =
  | { kind: "fails"; check: Check<Recorded>; sighting: Sighting<Case, Recorded> }
  /** A doubt that long waits did not bear out. */
  | { kind: "set-aside" }
  /** An error reply or a difference that does not matter. */
  | { kind: "chance" }
  /** There was no room to find out. */
  | { kind: "unsettled" }
  /** Plain steps err too, and pausing did not help. */
  | { kind: "provider-down" };

export const isSamePlace = (a: Place, b: Place): boolean => a.at === b.at && a.step === b.step;

export const isErrorReply = ({ violation }: Pick<RuleViolation<never>, "violation">): boolean =>
  violation.errorPattern !== undefined;
