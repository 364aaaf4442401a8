// Timeouts that a busy machine could explain, and those that it could not.
import { delayOf, trickles } from "../case/model.js";
import { answersNoStep } from "./handshakes.js";
import {
  type Call,
  callsOf,
  type RuntimeRecord,
  type Scenario,
  type Step,
  wasSent,
} from "./record.js";
import { isInitialize, isStep } from "./traffic.js";

/** How long our side may take before it counts as slow, as shares of the timeout. */
const LONGEST = {
  /** From an agent's start to its first request. */
  start: 0.5,
  /** From what an agent last did to its next request. */
  delivery: 0.5,
  /** From a request to its reply, beyond the planned delay. */
  reply: 0.3,
  /** For which this process stands still. */
  lag: 0.2,
  lagInTrickle: 0.6,
};

type Observed = Pick<RuntimeRecord, "launch" | "received" | "givesReasons">;

export function doubtAbout(scenario: Scenario, record: Observed): Scenario["doubt"] {
  const { launch, received } = record;
  const launchMs = launch.endedAt - launch.startedAt;
  // A launch that was shorter than the timeout cannot have met it, however busy the machine.
  if (launchMs < launch.timeoutMs) return undefined;

  const calls = callsOf({ scenarios: [scenario] });
  if (scenario.steps[0]?.situation === "over-budget" && !received.some(isStep)) {
    // A budget that is spent before the first step shows little. A longer one allows a slow start.
    if (launch.report.value && !launch.hasLongWaits) return "unexplained";
    if (wasAgentSlow(calls, record)) return "slow agent";
  }
  if (!mayHaveTimedOut(scenario, record) || wentOnAfterStall(scenario)) return undefined;

  const planned = calls.filter(isPlannedTimeout);
  if (planned.some((call) => wasFaultLate(call, record))) return "slow agent";
  // Once the budget is spent, a timeout may be a call that was cut, or else a slow machine.
  if (planned.length > 0 && launchMs < (launch.budgetMs ?? Infinity)) return undefined;
  return wasAgentSlow(calls, record) ? "slow agent" : "unexplained";
}

/** Of a runtime that gives no exit reasons, a step that was due and not sent is the only sign. */
function mayHaveTimedOut({ outcome, steps }: Scenario, { launch, givesReasons }: Observed) {
  if (givesReasons) return [outcome, ...steps].some((each) => each?.reason === "timeout");
  const isUnsent = (step: Step) => step.situation === "due" && !wasSent(step) && !step.inAftermath;
  return launch.report.value !== undefined && steps.some(isUnsent);
}

function wentOnAfterStall({ handshake, steps }: Scenario): boolean {
  return answersNoStep(handshake) && steps.some(wasSent);
}

function isPlannedTimeout(call: Call): boolean {
  if (call.reason !== "timeout") return false;
  return wasSent(call) ? call.allowed.includes("timeout") : call.inAftermath === true;
}

/** Under long waits, only slowness that the journal shows makes a play void. */
export function wasTooSlow(scenarios: Scenario[], { hasLongWaits }: Observed["launch"]): boolean {
  return scenarios.some(({ doubt }) => doubt === "slow agent" || (doubt && !hasLongWaits));
}

/**
 * Whether the runtime may have timed out before it met the fault, so that its timeout shows
 * nothing.
 */
function wasFaultLate(
  { method, spec, allowed, received: [request] }: Call,
  { launch }: Observed,
): boolean {
  const { journal, timeoutMs, lagMs, plan } = launch;
  // While this process stands still so does its trickle, and even a runtime that bounds only one
  // read times out.
  if (trickles(spec) && lagMs > LONGEST.lagInTrickle * timeoutMs) return true;
  // If only a timeout is allowed, it is right whenever it came.
  if (!request || allowed.length === 1) return false;
  // A server has no start from which to count.
  if (method === "initialize" && plan.transport === "http") return false;
  const ready = journal.findLast(
    ({ agent }, order) => agent === request.agent && order < request.order,
  );
  return request.at - (ready?.at ?? request.at) > LONGEST.delivery * timeoutMs;
}

function wasAgentSlow(calls: Call[], record: Observed): boolean {
  const { lagMs, timeoutMs } = record.launch;
  return (
    lagMs > LONGEST.lag * timeoutMs ||
    startedSlowly(record) ||
    calls.some((call) => repliedSlowly(call, record))
  );
}

function startedSlowly({ launch, received }: Observed): boolean {
  const starts = launch.journal.filter(({ event }) => event === "started");
  return starts.some(({ agent, at }) => {
    const first = received.find((request) => request.agent === agent);
    return first !== undefined && first.at - at > LONGEST.start * launch.timeoutMs;
  });
}

function repliedSlowly({ spec, reason, expects, received }: Call, { launch }: Observed): boolean {
  const { journal, timeoutMs, endedAt } = launch;
  const [request] = received;
  if (!request) return false;
  const isUnplannedTimeout = reason === "timeout" && !expects?.allowed.includes(reason);
  if (!request.replied && !isUnplannedTimeout) return false;
  // An agent that was ended before it could reply was silent until the runtime moved on.
  const silentUntil =
    request.replied?.at ?? journal.find(({ at }) => at > request.at)?.at ?? endedAt;
  return silentUntil - request.at > (delayOf(spec) + LONGEST.reply) * timeoutMs;
}

/**
 * Whether the runtime timed out on a prompt reply: to this call, or to the initialize before it.
 */
export function lostReply(call: Call, record: RuntimeRecord): boolean {
  const { launch, received, all } = record;
  // On a busy machine any short timeout could be our doing, so only long waits rule a loss out.
  const wasOurs = all[call.at]?.doubt === "slow agent" && launch.hasLongWaits;
  if (wasOurs || delayOf(call.spec) > 0 || call.allowed.includes("timeout")) return false;
  const [request] = call.received;
  if (!request) return lostReplyToInitialize(call, record);
  if (!request.replied || call.reason !== "timeout") return false;
  // A runtime that moved on from a faulty reply at once has read it, and only named it wrongly.
  const movedOnAt = received.find(({ order }) => order > request.order)?.at ?? launch.endedAt;
  return !call.expects || movedOnAt - request.at > launch.timeoutMs / 2;
}

/** For a step that was not sent: more initializes were answered than scenarios began. */
function lostReplyToInitialize(step: Call, { received, all }: RuntimeRecord): boolean {
  const scenario = all[step.at];
  if (scenario?.doubt === undefined || scenario.steps[0] !== step) return false;
  const answered = received.filter((request) => isInitialize(request) && request.replied);
  const begun = all.filter(({ steps }) => steps.some(wasSent));
  return answered.length > begun.length;
}
