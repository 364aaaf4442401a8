// What a run tells its caller while it goes on.
import type { Report } from "../report/schema.js";
import type { Tier } from "../report/tiers.js";
import type { Violation } from "./check.js";

/** Under `verbose`: a message to or from an agent, or a note on what became of it. */
export interface Traffic {
  type: "traffic";
  /** Which agent, or which launch of a runtime. */
  peer: string;
  direction: "sent" | "received" | "note";
  text: string;
}

interface Progress {
  type: "progress";
  phase: "starting" | "checking" | "fuzzing" | "confirming" | "shrinking";
  detail: string;
  /** How many cases have been played, where it is known `of` how many. */
  done?: number;
  of?: number;
}

/** A check has failed. */
export interface FailureEvent extends Pick<Violation, "expected" | "actual" | "cause" | "fault"> {
  type: "failure";
  id: string;
  tier: Tier;
}

export type RunEvent = Progress | Traffic | FailureEvent | { type: "finished"; report: Report };
