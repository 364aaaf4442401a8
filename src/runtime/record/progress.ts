// How far a runtime got with its run, and what held it up.
import { holdMs } from "../../../fault-agents/actions.js";
import { stalls } from "../case/model.js";
import { type Call, everyCallOf, type RuntimeRecord, type Scenario, wasSent } from "./record.js";
import { turnOf } from "./turns.js";

/** A runtime that has sent nothing for a timeout and this long more is waiting for the agent. */
const STUCK_MS = 4000;
/** The agent gives in a moment after `holdMs`, and clocks are read a moment apart. */
export const GIVING_IN_MS = 250;

/**
 * Whether the runtime did nothing more until the agent, long past the timeout, gave in by itself.
 */
export function waitedPastTimeout(call: Call, { launch, received }: RuntimeRecord): boolean {
  if (!stalls(call.spec) || !wasSent(call)) return false;
  const until = (call.received[0]?.at ?? 0) + holdMs(launch.timeoutMs) - GIVING_IN_MS;
  const since = until - launch.timeoutMs - STUCK_MS;
  return launch.endedAt > until && !received.some(({ at }) => at > since && at < until);
}

/** Whether the runtime never came to this scenario, in a run in which another failed. */
export function neverBegan(scenario: Scenario, { all }: RuntimeRecord): boolean {
  const isUnmet = scenario.steps[0]?.situation === "due" && !turnOf(scenario);
  return isUnmet && all.some((other) => other !== scenario && other.failed && turnOf(other));
}

/** Whether the runtime met the call. Of a target that cannot be reached there is no journal. */
export function wasPlayed(call: Call, { launch }: RuntimeRecord): boolean {
  return wasSent(call) || !!call.inAftermath || !!launch.plan.unreachable;
}

/** The last call of the launch to reach an agent, of those that `counts` takes. */
export function lastPlayed(
  { all }: RuntimeRecord,
  counts: (call: Call) => boolean = () => true,
): Call | undefined {
  const orderOf = ({ received }: Call) => received.at(-1)?.order ?? -1;
  return all
    .flatMap(everyCallOf)
    .filter((call) => wasSent(call) && counts(call))
    .toSorted((a, b) => orderOf(a) - orderOf(b))
    .at(-1);
}

export const lastFault = (record: RuntimeRecord): Call | undefined =>
  lastPlayed(record, ({ expects }) => !!expects);
