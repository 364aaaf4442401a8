import { ANY_OUTCOME, type ExpectedOutcome } from "../../../fault-agents/fault.js";
import { handshakeKey } from "../../../fault-agents/script.js";
import { allowedBy, expectedFor, faultNameOf } from "../case/model.js";
import { hasHandshakes, type Plan } from "../case/plan.js";
import type { Launch } from "./launch.js";
import type { ScenarioOutcome } from "./outcomes.js";
import type { Call } from "./record.js";
import { isStep, type Received } from "./traffic.js";

/** How a scenario began. */
interface Opening {
  sentAStep: boolean;
  outcome: ScenarioOutcome | undefined;
}

const UNREACHABLE: Record<Plan["transport"], ExpectedOutcome> = {
  stdio: { kind: "cannot-start", allowed: ["transport_error"] },
  http: { kind: "refused", allowed: ["transport_error"] },
};

/** For each scenario, the initialize call that it met: its own, unless a parallel runtime took them in another order. */
export function handshakesOf(
  plan: Plan,
  openings: Opening[],
  received: Received[],
  legacy: boolean,
): Call[] {
  if (!plan.unreachable && !hasHandshakes(plan)) return [];
  const calls = plan.scenarios.map(({ initialize: spec = {} }, at): Call => {
    const expects = plan.unreachable
      ? UNREACHABLE[plan.transport]
      : expectedFor(spec, "initialize");
    const allowed =
      legacy && expects?.negotiated ? ANY_OUTCOME : allowedBy(expects, plan.transport);
    const key = handshakeKey(at);
    const own = received.filter((request) => request.key === key);
    const fault = plan.unreachable ? "unreachable" : faultNameOf(spec, "initialize");
    return {
      method: "initialize",
      at,
      key,
      spec,
      expects,
      fault,
      allowed,
      received: own,
      reason: undefined,
    };
  });
  return pairUp(calls, openings).map(([call, opening]) => {
    const reasons = reasonsOf(opening);
    return {
      ...call,
      reason: reasons.find((reason) => call.allowed.includes(reason)) ?? reasons[0],
    };
  });
}

/** ECP §3.1 has a runtime abort when an agent speaks another major version, so no report is owed then. */
export function gaveUpAtMismatch({ plan, exit, report }: Launch, received: Received[]): boolean {
  if (report.value || !exit?.code || received.some(isStep)) return false;
  return plan.scenarios.some(({ initialize = {} }, at) => {
    const isMismatch = expectedFor(initialize, "initialize")?.kind === "other-major";
    return isMismatch && received.some(({ key, replied }) => key === handshakeKey(at) && replied);
  });
}

/** A failure at initialize may be recorded on the scenario or on its first step. */
function reasonsOf({ sentAStep, outcome }: Opening): string[] {
  if (sentAStep) return ["ok"];
  const reasons = [outcome?.steps[0]?.reason, outcome?.reason].filter(
    (reason) => reason !== undefined,
  );
  const failures = reasons.filter((reason) => reason !== "ok" && reason !== "skipped");
  return failures.length > 0 ? failures : reasons.slice(0, 1);
}

const fits = (call: Call, opening: Opening) =>
  reasonsOf(opening).some((reason) => call.allowed.includes(reason));

/** Pairs as many as can fit, by augmenting paths, and leaves in place those that fit already. */
function pairUp(calls: Call[], openings: Opening[]): [Call, Opening][] {
  const callOf = new Map<Opening, Call>();
  for (const [index, opening] of openings.entries())
    if (calls[index] && fits(calls[index], opening)) callOf.set(opening, calls[index]);
  const place = (call: Call, tried: Set<Opening>): boolean =>
    openings.some((opening) => {
      if (tried.has(opening) || !fits(call, opening)) return false;
      const other = callOf.get(opening);
      return (
        (other === undefined || place(other, tried.add(opening))) && !!callOf.set(opening, call)
      );
    });
  const paired = new Set(callOf.values());
  const spare = calls.filter((call) => !paired.has(call) && !place(call, new Set()));
  return openings.flatMap((opening): [Call, Opening][] => {
    const call = callOf.get(opening) ?? spare.shift();
    return call ? [[call, opening]] : [];
  });
}
