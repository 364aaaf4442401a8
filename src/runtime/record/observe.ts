// Lines up the plan, the journal and the runtime's own account, call by call.
import { grouped } from "../../protocol/lists.js";
import { expectedFor } from "../case/model.js";
import { isOutsideEcp, type Plan, stepKey } from "../case/plan.js";
import { doubtAbout } from "./doubt.js";
import { answersNoStep, gaveUpAtMismatch, handshakesOf, type Opening } from "./handshakes.js";
import type { Launch } from "./launch.js";
import { observeSteps, type RequestsByKey } from "./observe-steps.js";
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

/** Of a step that a runtime sends again and again, the first requests and the last are kept. */
const FIRST_REQUESTS_KEPT = 9;

/**
 * `gaveReasonsBefore` says that an earlier launch of this runtime had exit reasons, so that
 * lacking them now is a fault.
 */
export function observe(launch: Launch, gaveReasonsBefore = false): RuntimeRecord {
  const { plan } = launch;
  const received = receivedIn(launch.journal);
  const legacy = received.some(
    (request) => isInitialize(request) && paramsOf(request).protocol_version === undefined,
  );
  const scenarios = observeScenarios(launch, received, legacy);
  const givesReasons =
    gaveReasonsBefore || stepsOf({ scenarios }).some(({ reason }) => reason !== undefined);
  for (const scenario of scenarios) {
    scenario.doubt = doubtAbout(scenario, { launch, received, givesReasons });
  }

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

function observeScenarios(launch: Launch, received: Received[], legacy: boolean): Scenario[] {
  const { plan } = launch;
  const byKey = requestsByKey(received);
  const openings = plan.scenarios.map(({ steps }, at): Opening => ({
    at,
    firstStep: steps.flatMap((_, index) => byKey.get(stepKey(at, index)) ?? [])[0],
    outcome: outcomeOf(launch, at),
  }));
  const { met, abandoned } = handshakesOf(plan, openings, received, legacy);
  const mayEndRun = [...met.values(), ...abandoned].some(
    (call) => call.expects?.endsRun && wasSent(call),
  );
  const hasEndedRun = [...met.values()].some(
    ({ expects, allowed, reason }) => expects?.endsRun && allowed.includes(reason ?? ""),
  );
  const lingering = lingeringFaultsIn(plan, openings, byKey);

  return plan.scenarios.map((scenario, at) => {
    const { outcome, firstStep } = openings[at] ?? {};
    const handshake = met.get(at);
    const metFault = handshake?.expects !== undefined && wasSent(handshake);
    // Once the run has ended, a fault that no scenario owns up to was met by a spare agent.
    const wasLeftOut = hasEndedRun && (handshake?.reason ?? "skipped") === "skipped";
    const neverBegun = mayEndRun && !firstStep && (!metFault || wasLeftOut);
    const mayHaveKeptAgent = firstStep
      ? followsLingeringFault(firstStep, lingering, received)
      : !metFault && fitsLingeringFault(outcome, lingering);
    const first = neverBegun || mayHaveKeptAgent ? "open" : situationAfter(handshake, !!firstStep);
    const steps = observeSteps({ launch, at, outcome, byKey }, first);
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
}

function requestsByKey(received: Received[]): RequestsByKey {
  const byKey: RequestsByKey = new Map();
  for (const same of grouped(received, ({ key }) => key)) {
    const between = Math.max(0, same.length - FIRST_REQUESTS_KEPT - 1);
    byKey.set(same[0].key, same.toSpliced(FIRST_REQUESTS_KEPT, between));
  }
  return byKey;
}

function abortOf({ exit, report, startedAt, endedAt }: Launch): string | undefined {
  const seconds = Math.round((endedAt - startedAt) / 1000);
  if (!exit) return `the runtime had not ended after ${seconds} s, and was killed`;
  if (report.value) return undefined;
  return `the runtime ${exit.description}, and its report ${report.problem}`;
}

/**
 * An agent that exits after its reply, or sends a reply too many, ends its scenario well, and may
 * be kept for another.
 * This gives the keys of such last steps, each with the exit reasons that the agent's next call may
 * then have.
 */
function lingeringFaultsIn(
  plan: Plan,
  openings: Opening[],
  byKey: RequestsByKey,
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

/** The situation of a scenario's first step. */
function situationAfter(handshake: Call | undefined, sentAStep: boolean): Step["situation"] {
  if (!handshake) return "due";
  const { allowed, expects } = handshake;
  if (sentAStep) return allowed.includes("ok") && !answersNoStep(handshake) ? "due" : "open";
  if (!expects) return "due";
  return allowed.some((outcome) => outcome !== "ok") ? "unstarted" : "open";
}
