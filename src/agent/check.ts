import type { Check, Untested } from "../core/check.js";
import type { Messages } from "./case/messages.js";
import type { Move } from "./case/move.js";
import type { AgentRecord, Facts } from "./record/record.js";

export type Cases = (send: Messages, facts?: Facts) => Move[][];

export interface AgentCheck extends Check<AgentRecord> {
  /** Played after a plain initialize, to an agent shared with other cases. The healthy run needs none. */
  cases?: Cases;
  /** Played to an agent that has not been initialized. Each may cost a launch. */
  firstCases?: Cases;
  /** Played after a plain initialize, to an agent that has had no step, if one can be had. */
  freshCases?: Cases;
  /** Why the rule does not apply to this agent, if it does not. */
  exempt?: (
    agent: Facts & {
      isLegacy: boolean;
      canRestart: boolean;
      /** Whether the healthy run failed the check with this id. */
      hasFailed: (id: string) => boolean;
    },
  ) => string | Untested | false;
}

/** The `detail` of a missing reply after which the agent answers nothing any more. */
export const STALLED = "stalled";
