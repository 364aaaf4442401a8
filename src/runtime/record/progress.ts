// Two ways in which a runtime fails to get on with its run.
import { holdMs } from "../../../fault-agents/actions.js";
import { stalls } from "../case/model.js";
import { type Call, type RuntimeRecord, type Scenario, wasSent } from "./record.js";

/** A runtime that has sent nothing for a timeout and this long more is waiting for the agent. */
const STUCK_MS = 4000;
/** The agent gives in a moment after `holdMs`, and clocks are read a moment apart. */
export const GIVING_IN_MS = 250;

/** Whether the runtime did nothing more until the agent, long past the timeout, gave in by itself. */
export function waitedPastTimeout(call: Call, { launch, received }: RuntimeRecord): boolean {
  if (!stalls(call.spec) || !wasSent(call)) return false;
  const until = (call.received[0]?.at ?? 0) + holdMs(launch.timeoutMs) - GIVING_IN_MS;
  const since = until - launch.timeoutMs - STUCK_MS;
  return launch.endedAt > until && !received.some(({ at }) => at > since && at < until);
}

/** Whether the runtime gave up after an earlier scenario failed, and never came to this one. */
export function neverBegan(scenario: Scenario, record: RuntimeRecord): boolean {
  const wasInitialized = scenario.handshake && wasSent(scenario.handshake);
  const isUnmet = scenario.steps[0]?.situation === "due" && !wasInitialized && !scenario.steps.some(wasSent);
  return isUnmet && followsFailure(scenario, record);
}

export const followsFailure = ({ at }: Scenario, { all }: RuntimeRecord): boolean =>
  all.some((earlier) => earlier.failed && earlier.at < at);
