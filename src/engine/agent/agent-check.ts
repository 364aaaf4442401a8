import type { Move } from "../../protocol/agent/move.js";
import type { Messages } from "../../protocol/agent/moves.js";
import type { Seen } from "../../protocol/agent/record.js";
import type { Check } from "../check.js";

export type Cases = (send: Messages) => Move[][];

export interface AgentCheck extends Check<Seen> {
  /** Played after a plain initialize, to an agent shared with other cases. The control exchange needs none. */
  cases?: Cases;
  /** Played to an agent that has not been initialized. Each may cost a launch. */
  firstCases?: Cases;
  /** Why the rule does not apply to this agent, if it does not. */
  exempt?: (
    agent: Pick<Seen, "isLocal" | "httpVersion" | "listensWidely"> & { isLegacy: boolean; canRestart: boolean },
  ) => string | false;
}
