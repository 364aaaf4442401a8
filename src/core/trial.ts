// What a role hands to triage: its records, and the means to play a case again.

import type { Transport } from "../protocol/ecp.js";
import type { Failure } from "../report/schema.js";
import type { Check, Violation } from "./check.js";
import type { WaitLength } from "./context.js";
import type { RuleViolation } from "./judge.js";
import type { Finding } from "./result-store.js";
import type { Shrinking } from "./shrink.js";

export interface Isolated<Case, Recorded> {
  case: Case;
  /** The checks that the case was written for. */
  owners?: readonly Check<Recorded>[] | undefined;
  /** Where in this case the violation ought to show. */
  at?: number;
}

/** A record, and how it came about. Its case is all that the target was given, from its start. */
export interface Trial<Case, Recorded>
  extends Omit<Isolated<Case, Recorded>, "at">, Pick<Finding, "recorded"> {
  record: Recorded;
  transport: Transport;
  /** A violation in the `healthy` run is put down only to a trigger that `explains` its rule. */
  origin: "healthy" | "scripted" | "generated" | "replayed" | "recorded";
  /** The record is of this one case, on a fresh target. */
  fresh: boolean;
  /** Names the scenario and step of the user's own work at which a violation showed. */
  where?: ((violation: Violation) => string | undefined) | undefined;
  /** For a record of several cases: the one that ought to show the violation alone. */
  isolate?: ((violation: Violation) => Isolated<Case, Recorded>) | undefined;
}

export interface Reproducer<Case, Recorded> {
  checks: readonly Check<Recorded>[];
  view(record: Recorded, violation: Violation): Failure["record"];
  /** Left out for a recording, which cannot be played again. */
  player?: Player<Case, Recorded>;
}

export interface Player<Case, Recorded> {
  /** Plays the case on a fresh target. Undefined if the step cap does not allow it, or the target is gone. */
  playAlone(testCase: Case, wait: WaitLength): Promise<Recorded | undefined>;
  /** Offers ever smaller and plainer cases to `shrinking.attempt`. */
  shrink(shrinking: Shrinking<Case>): Promise<void>;
  /** The case with these checks' triggers taken out, and as little else changed as can be. `shown` is its record. */
  without(
    testCase: Case,
    triggers: Check<Recorded>[],
    shown: { record: Recorded; violation: Violation },
  ): Case;
  stepsOf(testCase: Case): number;
  /** How often a case that gave this record must break the rule before that is taken for more than chance. */
  repeatsFor(testCase: Case, shown: RuleViolation<Recorded>): number;
  /** Whether a violation is at the step of an earlier one. `wasIsolated`: its case has since been taken out of a larger. */
  isSamePlace?(earlier: Violation, later: Violation, wasIsolated: boolean): boolean;
  /** For an agent, one plain step. For a runtime, some hundreds of healthy steps. */
  healthyCase: Case;
  /** The case, ended at this place, so that trying an error again costs few steps. */
  upTo?(testCase: Case, at: number): Case;
}
