// Timeouts that a busy machine could explain, and those that it could not.
import { delayOf, stalls, trickles } from "../case/model.js";
import { type Call, callsOf, type RuntimeRecord, type Scenario, wasSent } from "./record.js";
import { isInitialize, isStep } from "./traffic.js";

/** How long our side may take before it counts as slow, as shares of the timeout. */
const LONGEST = { start: 0.5, delivery: 0.5, reply: 0.3, lag: 0.2, lagInTrickle: 0.6 };

type Observed = Pick<RuntimeRecord, "launch" | "received" | "givesReasons">;

export function doubtAbout(scenario: Scenario, record: Observed): Scenario["doubt"] {
  const { handshake, outcome, steps } = scenario;
  const { launch, givesReasons } = record;
  // A launch that was shorter than the timeout cannot have met it, however busy the machine.
  if (launch.endedAt - launch.startedAt < launch.timeoutMs) return undefined;
  // A budget that is spent before the first step shows little, and a longer one leaves room for a slow start.
  const isSpentAtStart = steps[0]?.situation === "over-budget" && !record.received.some(isStep);
  if (isSpentAtStart && launch.report.value && !launch.hasLongWaits) return "unexplained";
  const calls = callsOf({ scenarios: [scenario] });
  if (isSpentAtStart && wasAgentSlow(calls, record)) return "slow agent";
  const timedOut = givesReasons
    ? [outcome, ...steps].some((each) => each?.reason === "timeout")
    : launch.report.value &&
      calls.some((call) => call.method === "step" && !wasSent(call) && !call.inAftermath);
  // An agent that stalls after its handshake answers no step, however long the wait.
  if (!timedOut || (handshake && stalls(handshake.spec) && steps.some(wasSent))) return undefined;
  const planned = calls.filter(
    (call) =>
      call.reason === "timeout" &&
      (wasSent(call) ? call.allowed.includes("timeout") : call.inAftermath),
  );
  if (planned.some((call) => wasFaultLate(call, record))) return "slow agent";
  // Once the budget is spent, a timeout may be a call that was cut, or else a slow machine.
  if (planned.length > 0 && launch.endedAt - launch.startedAt < (launch.budgetMs ?? Infinity))
    return undefined;
  return wasAgentSlow(calls, record) ? "slow agent" : "unexplained";
}

/** Under long waits, only slowness that the journal shows makes a play void. */
export function wasTooSlow(scenarios: Scenario[], { hasLongWaits }: Observed["launch"]): boolean {
  return scenarios.some(({ doubt }) => doubt === "slow agent" || (doubt && !hasLongWaits));
}

/** Whether the runtime may have timed out before it met the fault, so that its timeout shows nothing. */
function wasFaultLate(
  { method, spec, allowed, received: [request] }: Call,
  { launch }: Observed,
): boolean {
  const { journal, timeoutMs, lagMs, plan } = launch;
  // While this process stands still so does its trickle, and even a runtime that bounds only one read times out.
  if (trickles(spec) && lagMs > LONGEST.lagInTrickle * timeoutMs) return true;
  if (!request || allowed.length === 1 || (method === "initialize" && plan.transport === "http"))
    return false;
  const ready = journal.findLast(
    ({ agent }, order) => agent === request.agent && order < request.order,
  );
  return request.at - (ready?.at ?? request.at) > LONGEST.delivery * timeoutMs;
}

function wasAgentSlow(
  calls: Call[],
  { launch: { journal, timeoutMs, endedAt, lagMs }, received }: Observed,
): boolean {
  const startedSlowly = journal.some(({ event, agent, at }) => {
    const first =
      event === "started" ? received.find((request) => request.agent === agent) : undefined;
    return (first?.at ?? at) - at > LONGEST.start * timeoutMs;
  });
  const repliedSlowly = calls.some(({ spec, reason, expects, received: [request] }) => {
    if (
      !request ||
      (!request.replied && (reason !== "timeout" || expects?.allowed.includes(reason)))
    )
      return false;
    // An agent that was ended before it could reply was silent until the runtime moved on.
    const silentUntil =
      request.replied?.at ?? journal.find(({ at }) => at > request.at)?.at ?? endedAt;
    return silentUntil - request.at > (delayOf(spec) + LONGEST.reply) * timeoutMs;
  });
  return startedSlowly || repliedSlowly || lagMs > LONGEST.lag * timeoutMs;
}

/** Whether the runtime timed out on a reply that came at once: to this call, or to the initialize before it. */
export function lostReply(call: Call, { launch, received, all }: RuntimeRecord): boolean {
  const [request, scenario] = [call.received[0], all[call.at]];
  // On a busy machine every short timeout could be our doing, so that alone must not keep a loss from being looked into.
  const wasOurs = scenario?.doubt === "slow agent" && launch.hasLongWaits;
  if (wasOurs || delayOf(call.spec) > 0 || call.allowed.includes("timeout")) return false;
  if (!request) {
    const answered = received.filter((each) => isInitialize(each) && each.replied).length;
    const begun = all.filter(({ steps }) => steps.some(wasSent)).length;
    return scenario?.doubt !== undefined && scenario.steps[0] === call && answered > begun;
  }
  if (!request.replied || call.reason !== "timeout") return false;
  // A runtime that moved on from a faulty reply at once has read it, and only named it wrongly.
  const movedOnAt = received.find(({ order }) => order > request.order)?.at ?? launch.endedAt;
  return !call.expects || movedOnAt - request.at > launch.timeoutMs / 2;
}
