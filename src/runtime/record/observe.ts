// Lines up the plan, the journal and the runtime's own account, call by call.
import { isObject } from "../../protocol/json.js";
import {
  allowedBy,
  carriesResult,
  expectedFor,
  faultNameOf,
  pauses,
  stalls,
} from "../case/model.js";
import { inputOf, isOutsideEcp, type Plan, resultOf, stepKey } from "../case/plan.js";
import { doubtAbout } from "./doubt.js";
import { gaveUpAtMismatch, handshakesOf, type Opening } from "./handshakes.js";
import type { Launch } from "./launch.js";
import { auditOf, outcomeOf, runReasonOf } from "./outcomes.js";
import {
  type Call,
  gaveNoResult,
  type RuntimeRecord,
  type Scenario,
  type Step,
  stepsOf,
  wasSent,
} from "./record.js";
import { historyOf, isInitialize, isStep, paramsOf, type Received, receivedIn } from "./traffic.js";

const OVER_BUDGET = ["max_duration_exceeded", "skipped"];

/** `givesReasons` says that an earlier launch of this runtime had exit reasons, so that lacking them now is a fault. */
export function observe(launch: Launch, givesReasons = false): RuntimeRecord {
  const { plan } = launch;
  const received = receivedIn(launch.journal);
  const byKey = new Map<string | undefined, Received[]>();
  for (const request of received)
    byKey.set(request.key, [...(byKey.get(request.key) ?? []).slice(0, 9), request]);
  const legacy = received.some(
    (request) => isInitialize(request) && paramsOf(request).protocol_version === undefined,
  );

  const openings = plan.scenarios.map(({ steps }, at): Opening => ({
    at,
    firstStep: steps.flatMap((_, index) => byKey.get(stepKey(at, index)) ?? [])[0],
    outcome: outcomeOf(launch, at),
  }));
  const { met, abandoned } = handshakesOf(plan, openings, received, legacy);
  const mayEndRun = [...met.values(), ...abandoned].some(
    (call) => call.expects?.endsRun && wasSent(call),
  );
  const lingering = lingeringFaultsIn(plan, openings, byKey);

  const scenarios = plan.scenarios.map((scenario, at): Scenario => {
    const { outcome, firstStep } = openings[at] ?? {};
    const handshake = met.get(at);
    const metFault = handshake?.expects !== undefined && wasSent(handshake);
    const neverBegun = mayEndRun && !firstStep && !metFault;
    const mayHaveKeptAgent = firstStep
      ? followsLingeringFault(firstStep, lingering, received)
      : !metFault && fitsLingeringFault(outcome, lingering);
    const first = neverBegun || mayHaveKeptAgent ? "open" : situationAfter(handshake, !!firstStep);
    const steps = walk(launch, at, first, byKey);
    return {
      at,
      plan: scenario,
      handshake: neverBegun ? undefined : handshake,
      abandoned: abandoned.filter((call) => call.at === at),
      steps,
      outcome,
      failed: steps.some(gaveNoResult),
    };
  });
  givesReasons ||= stepsOf({ scenarios }).some(({ reason }) => reason !== undefined);
  for (const scenario of scenarios)
    scenario.doubt = doubtAbout(scenario, { launch, received, givesReasons });

  const isExempt =
    isOutsideEcp(plan) ||
    launch.lacksExtension === true ||
    (!legacy && gaveUpAtMismatch(launch, received));
  const record = { launch, plan, received, all: scenarios, legacy, givesReasons };
  if (isExempt) return { ...record, scenarios: [], run: undefined, aborted: undefined };
  const run = {
    scenarios,
    report: launch.report.value,
    audit: auditOf(launch),
    reason: runReasonOf(launch),
  };
  return { ...record, scenarios, run, aborted: abortOf(launch) };
}

function abortOf({ exit, report, startedAt, endedAt }: Launch): string | undefined {
  if (!exit)
    return `the runtime had not ended after ${Math.round((endedAt - startedAt) / 1000)} s, and was killed`;
  return report.value
    ? undefined
    : `the runtime ${exit.description}, and its report ${report.problem}`;
}

/**
 * An agent that exits after its reply, or sends a reply too many, ends its scenario well, and may be kept for another.
 * This gives the keys of such last steps, each with the exit reasons that the agent's next call may then have.
 */
function lingeringFaultsIn(
  plan: Plan,
  openings: Opening[],
  byKey: Map<unknown, Received[]>,
): Map<string, string[]> {
  const lingering = new Map<string, string[]>();
  for (const [at, { steps }] of plan.scenarios.entries()) {
    const last = steps.length - 1;
    const key = stepKey(at, last);
    const next = expectedFor(steps[last] ?? {}, "step")?.next;
    const reason = openings[at]?.outcome?.steps[last]?.reason ?? "ok";
    if (next && reason === "ok" && byKey.has(key)) lingering.set(key, next);
  }
  return lingering;
}

function followsLingeringFault(
  firstStep: Received,
  lingering: Map<string, string[]>,
  received: Received[],
): boolean {
  if (lingering.size === 0) return false;
  return lingering.has(historyOf(firstStep, received).findLast(isStep)?.key ?? "");
}

/** For a scenario that reached no agent, so that only its exit reason can tell. */
function fitsLingeringFault(
  outcome: Opening["outcome"],
  lingering: Map<string, string[]>,
): boolean {
  const reasons = [outcome?.steps[0]?.reason, outcome?.reason].filter((each) => each !== undefined);
  const fits = (allowed: string[]) =>
    reasons.length === 0 || reasons.some((reason) => reason !== "ok" && allowed.includes(reason));
  return [...lingering.values()].some(fits);
}

function situationAfter(handshake: Call | undefined, sentAStep: boolean): Step["situation"] {
  if (!handshake) return "due";
  if (sentAStep)
    return handshake.allowed.includes("ok") && !stalls(handshake.spec) ? "due" : "open";
  if (handshake.expects)
    return handshake.allowed.some((outcome) => outcome !== "ok") ? "unstarted" : "open";
  return "due";
}

function walk(
  launch: Launch,
  at: number,
  first: Step["situation"],
  byKey: Map<unknown, Received[]>,
): Step[] {
  const recorded = outcomeOf(launch, at);
  const { plan, budgetMs = Infinity, startedAt, endedAt } = launch;
  const budgetMayBeSpent = endedAt - startedAt >= budgetMs;
  let situation = first;
  let previous: Step | undefined;

  return (plan.scenarios[at]?.steps ?? []).map((spec, index) => {
    const key = stepKey(at, index);
    const received = byKey.get(key) ?? [];
    const outcome = recorded?.steps[index];
    const reason = outcome?.reason;
    const own = expectedFor(spec, "step");
    const aftermath = situation === "due" ? previous?.expects?.next : undefined;
    let allowed: string[] = allowedBy(own, plan.transport);
    if (aftermath)
      allowed = [...new Set([...aftermath, ...(aftermath.includes("ok") ? allowed : [])])];

    // A runtime may cut a call by shortening its timeout to what is left of the budget.
    const wasCut =
      reason === "max_duration_exceeded" || (reason === "timeout" && !allowed.includes(reason));
    const wasHeldBack =
      received.length === 0 && !allowed.includes(reason === "ok" ? "" : (reason ?? ""));
    if (budgetMayBeSpent && situation === "due" && (wasCut || wasHeldBack))
      situation = "over-budget";
    // With no exit reason, nothing shows whether the last step that was sent was cut.
    const mayBeCut = budgetMayBeSpent && reason === undefined && !byKey.has(stepKey(at, index + 1));
    const stoppedAtPause = received.length === 0 && !aftermath && pauses(previous?.spec);
    if (situation === "due" && (mayBeCut || stoppedAtPause)) situation = "open";
    if (situation === "over-budget")
      allowed = previous?.situation === situation ? OVER_BUDGET : [...OVER_BUDGET, "timeout"];
    else if (situation === "after-failure") allowed = budgetMayBeSpent ? OVER_BUDGET : ["skipped"];
    else if (situation !== "due") allowed = [];

    const result = resultOf(spec);
    const isGraded =
      situation === "due" && !aftermath && received.length > 0 && carriesResult(spec);
    const wasAccepted =
      allowed.includes("ok") && (reason === undefined ? allowed.length === 1 : reason === "ok");
    const step: Step = {
      method: "step",
      at,
      index,
      key,
      spec,
      allowed,
      received,
      reason,
      situation,
      outcome,
      expects: aftermath ? previous?.expects : own,
      fault: aftermath ? previous?.fault : faultNameOf(spec, "step"),
      inAftermath: aftermath !== undefined,
      input: inputOf(spec, key),
      graded: isGraded && wasAccepted && isObject(result) ? result : undefined,
    };
    if (situation === "due") situation = situationNext(step, wasAccepted);
    previous = step;
    return step;
  });
}

function situationNext(
  { allowed, reason, received, inAftermath }: Step,
  wasAccepted: boolean,
): Step["situation"] {
  if (received.length === 0 && !inAftermath) return "open";
  if (wasAccepted) return inAftermath ? "open" : "due";
  const failed =
    reason === undefined
      ? !allowed.includes("ok")
      : reason !== "ok" && allowed.some((o) => o !== "ok");
  return failed ? "after-failure" : "open";
}
