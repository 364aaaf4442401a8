// Works out from the journal which initialize or reset each scenario began with, or failed at.
// Nothing on the wire says so, and a runtime may take scenarios in any order, start spare agents,
// and try a call again.
import { ANY_OUTCOME, type ExpectedOutcome } from "../../../fault-agents/fault.js";
import { handshakeKey, resetKey } from "../../../fault-agents/script.js";
import { allowedBy, expectedFor, faultNameOf, isFatal, stalls } from "../case/model.js";
import { hasHandshakes, type Plan } from "../case/plan.js";
import type { Launch } from "./launch.js";
import { matchUp } from "./match-up.js";
import type { ScenarioOutcome } from "./outcomes.js";
import { type Call, type RuntimeRecord, wasSent } from "./record.js";
import {
  historyOf,
  isInitialize,
  isReset,
  isStep,
  type Received,
  sinceLastStep,
} from "./traffic.js";

/** How a scenario began. */
export interface Opening {
  at: number;
  /** Undefined if none of its steps reached an agent. */
  firstStep: Received | undefined;
  outcome: ScenarioOutcome | undefined;
}

export interface Handshakes {
  /** By the index of the scenario. */
  met: Map<number, Call>;
  abandoned: Call[];
}

const UNREACHABLE: Record<Plan["transport"], ExpectedOutcome> = {
  stdio: { kind: "cannot-start", allowed: ["transport_error"] },
  http: { kind: "refused", allowed: ["transport_error"] },
};

export function handshakesOf(
  plan: Plan,
  openings: Opening[],
  received: Received[],
  legacy: boolean,
): Handshakes {
  const planned = [...initializesOf(plan, received, legacy), ...resetsOf(plan, received)];
  const left = new Set(planned.filter((call) => wasSent(call) || plan.unreachable));
  const met = new Map<number, Call>();
  if (left.size === 0) return { met, abandoned: [] };
  const assign = (opening: Opening, call: Call | undefined) => {
    if (!call) return;
    left.delete(call);
    const at = call.method === "reset" ? opening.at : call.at;
    met.set(opening.at, { ...call, at, reason: reasonFor(call, opening) });
  };

  const inOrder = openings.toSorted((a, b) => orderOf(a.firstStep) - orderOf(b.firstStep));
  for (const opening of inOrder) {
    if (!opening.firstStep) continue;
    const history = historyOf(opening.firstStep, received);
    assign(opening, ignoredReset(history, left, plan) ?? initializeBefore(history, left));
  }

  // The others never began, so only their exit reasons can tell which call each failed at.
  const unstarted = openings.filter(({ firstStep }) => !firstStep);
  const isOwn = (opening: Opening, call: Call) => call.key === handshakeKey(opening.at);
  for (const [opening, call] of matchUp(unstarted, [...left], fits, isOwn)) assign(opening, call);
  for (const opening of unstarted.filter(({ at }) => !met.has(at))) {
    const calls = [...left];
    const own = planned.find((call) => isOwn(opening, call));
    const unsent = own && !wasSent(own) ? own : undefined;
    const faulty = calls.find(({ expects }) => expects);
    assign(opening, calls.find((call) => call === own) ?? faulty ?? unsent ?? calls[0]);
  }
  return { met, abandoned: [...left] };
}

/** An agent that stalls at its handshake, or after it, answers no step however long the wait. */
export const answersNoStep = (handshake: Call | undefined): boolean =>
  handshake !== undefined && stalls(handshake.spec);

const orderOf = (request: Received | undefined) => request?.order ?? Number.MAX_SAFE_INTEGER;

/**
 * One call for each scenario of the plan, and one for each further initialize that the runtime
 * sent.
 */
function initializesOf(plan: Plan, received: Received[], legacy: boolean): Call[] {
  if (!plan.unreachable && !hasHandshakes(plan)) return [];
  const callOf = (at: number, key: string, requests: Received[]): Call => {
    const spec = plan.scenarios[at]?.initialize ?? {};
    const expects = plan.unreachable
      ? UNREACHABLE[plan.transport]
      : expectedFor(spec, "initialize");
    return {
      method: "initialize",
      at,
      key,
      spec,
      expects,
      fault: plan.unreachable ? "unreachable" : faultNameOf(spec, "initialize"),
      allowed: legacy && expects?.negotiated ? ANY_OUTCOME : allowedBy(expects, plan.transport),
      received: requests,
      reason: undefined,
    };
  };
  const withKey = (wanted: string) => received.filter(({ key }) => key === wanted);
  const last = plan.scenarios.length - 1;
  return [
    ...plan.scenarios.map((_, at) => callOf(at, handshakeKey(at), withKey(handshakeKey(at)))),
    ...withKey("initialize").map((request) => callOf(last, "initialize", [request])),
  ];
}

/**
 * The resets at which the plan has a fault. No scenario plans them, so they count as the first
 * one's.
 */
function resetsOf({ resets = [], transport }: Plan, received: Received[]): Call[] {
  return resets.flatMap((spec, turn): Call[] => {
    const expects = expectedFor(spec, "reset");
    if (!expects) return [];
    const key = resetKey(turn);
    const call: Call = {
      method: "reset",
      at: 0,
      key,
      spec,
      expects,
      fault: faultNameOf(spec, "reset"),
      allowed: allowedBy(expects, transport),
      received: received.filter((request) => request.key === key),
      reason: undefined,
    };
    return [call];
  });
}

const callFor = (request: Received | undefined, calls: Set<Call>) =>
  request && [...calls].find(({ received }) => received.includes(request));

/**
 * The failed reset after which an agent was given a step, though it still had the state of an
 * earlier scenario.
 */
function ignoredReset(history: Received[], left: Set<Call>, plan: Plan): Call | undefined {
  const recent = sinceLastStep(history);
  const isNew = !history.some(isStep) || (plan.transport === "http" && recent.some(isInitialize));
  const call = callFor(recent.findLast(isReset), left);
  return call && !isNew && isFatal(call.spec, "reset") ? call : undefined;
}

/** Over HTTP, the last initialize may be that of another scenario which runs beside this one. */
function initializeBefore(history: Received[], left: Set<Call>): Call | undefined {
  const calls = history.filter(isInitialize).map((request) => callFor(request, left));
  return calls.findLast((call) => call?.allowed.join() === "ok") ?? calls.at(-1);
}

/** A failure before the first step may be recorded on the scenario or on that step. */
function reasonsOf({ firstStep, outcome }: Opening): string[] {
  if (firstStep) return ["ok"];
  const reasons = [outcome?.steps[0]?.reason, outcome?.reason].filter(
    (reason) => reason !== undefined,
  );
  const failures = reasons.filter((reason) => reason !== "ok" && reason !== "skipped");
  return failures.length > 0 ? failures : reasons.slice(0, 1);
}

function reasonFor({ allowed }: Call, opening: Opening): string | undefined {
  const reasons = reasonsOf(opening);
  return reasons.find((reason) => allowed.includes(reason)) ?? reasons[0];
}

function fits(opening: Opening, call: Call): boolean {
  return call.allowed.includes(reasonFor(call, opening) ?? "");
}

/**
 * Whether a planned reply to initialize was met by no scenario, because the runtime kept an agent,
 * left a spare one unused, or tried again. A runtime that gave up the run has missed nothing.
 */
export function missedHandshake({ all }: Pick<RuntimeRecord, "all">): boolean {
  const calls = all.flatMap(({ handshake }) => (handshake && wasSent(handshake) ? handshake : []));
  const metKeys = new Set(calls.map(({ key }) => key));
  const hasDoubt = all.some(({ doubt }) => doubt);
  return all.some(({ at, plan, steps, abandoned }) => {
    if (!plan.initialize || metKeys.has(handshakeKey(at))) return false;
    return hasDoubt || steps.some(wasSent) || abandoned.length > 0;
  });
}

/**
 * ECP §3.1 has a runtime abort when an agent speaks another major version, so no report is owed
 * then. Other agents may have had steps by that time.
 */
export function gaveUpAtMismatch({ plan, exit, report }: Launch, received: Received[]): boolean {
  if (report.value || !exit?.code) return false;
  const mismatches = initializesOf(plan, received, false)
    .filter(({ expects }) => expects?.kind === "other-major")
    .flatMap((call) => call.received.filter(({ replied }) => replied));
  const followsMismatch = (step: Received) =>
    mismatches.some(({ agent, order }) => agent === step.agent && order < step.order);
  return mismatches.length > 0 && !received.filter(isStep).some(followsMismatch);
}
