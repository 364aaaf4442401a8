// The judge that every fault shares: the call ends, in time, with an exit reason that the model
// allows.
import { holdMs } from "../../fault-agents/actions.js";
import { catalogue } from "../../fault-agents/catalogue/index.js";
import type { Fault } from "../../fault-agents/fault.js";
import { faultOf } from "../../fault-agents/reply-spec.js";
import { held } from "../../src/core/check.js";
import { preview } from "../../src/protocol/json.js";
import type { Tier } from "../../src/report/tiers.js";
import { both, passing, startingWith, stdio, ungraded } from "../../src/runtime/case/builders.js";
import { carriesResult, expectedFor, stalls } from "../../src/runtime/case/model.js";
import {
  type Plan,
  type ScenarioPlan,
  specsOf,
  type StepPlan,
} from "../../src/runtime/case/plan.js";
import { NO_REASONS, type RuntimeCheck, SLOW_AGENT } from "../../src/runtime/check.js";
import { lostReply } from "../../src/runtime/record/doubt.js";
import { lastFault, waitedPastTimeout, wasPlayed } from "../../src/runtime/record/progress.js";
import {
  abandonedIn,
  type Call,
  callsOf,
  type RuntimeRecord,
  wasSent,
} from "../../src/runtime/record/record.js";
import {
  check,
  type Declaration,
  type DraftVerdict,
  type DraftViolation,
  NOT_NEGOTIATED,
} from "./define.js";
import { abort, eachStep, nameOf, violatedAtFault } from "./judging.js";

/** More than a pipe or a socket pair holds. */
const UNREAD_INPUT_LETTERS = 1024 * 1024;

const LOST_REPLY =
  "Look for a race in reading replies: start to listen before you write the request, and keep any bytes that follow a line end for the next call.";

/**
 * A check that plays one kind of fault. It has cases for each such fault of the catalogue, except
 * those at reset. Its own `cases`, `judge` and `trigger` add to the usual ones.
 */
export function faultCheck(
  declaration: Omit<Declaration, "cases"> & { plays: string; cases?: Plan[] },
): RuntimeCheck {
  const { cases = [], trigger, judge, ...info } = declaration;
  const faults = catalogue.filter(({ expects }) => expects?.kind === info.plays);
  const isOwn = ({ expects }: Call) => expects?.kind === info.plays;
  return check({
    transport: commonTransportOf(faults),
    ...info,
    cause: "wrong-reason",
    judge: (record) => [
      ...callsOf(record)
        .filter(isOwn)
        .flatMap((call) => classify(call, record)),
      ...abandonedIn(record)
        .filter(isOwn)
        .flatMap((call) => heldUpAt(call, record)),
      ...(judge?.(record) ?? []),
    ],
    trigger: (scenario, plan) =>
      hasFaultOfKind(info.plays, scenario) || (trigger?.(scenario, plan) ?? false),
    cases: [...faults.flatMap((fault) => casesOf(fault, info.rule.tier)), ...cases],
  });
}

/**
 * The judge and cases for a fault that a runtime may time out on, and should rather record as ok.
 */
export function toleratesFault(fault: string) {
  const judge = eachStep(
    ({ spec }) => spec.fault === fault,
    (step, { launch }) => {
      if (step.situation !== "due" || !wasSent(step) || step.inAftermath) return undefined;
      if (step.reason === undefined) return NO_REASONS;
      if (step.reason !== "timeout") return step.reason === "ok" ? held : undefined;
      return violatedAtFault(step, {
        expected: `${nameOf(step)} is recorded as ok`,
        actual: "it timed out",
        detail: "timeout",
        provisional: !launch.hasLongWaits,
      });
    },
  );
  return {
    cause: "wrong-reason" as const,
    tolerates: fault,
    needsLongWaits: true as const,
    judge,
    cases: casesOfFault(fault),
  };
}

function commonTransportOf(faults: Fault[]): Fault["transport"] {
  const transports = new Set(faults.map(({ transport }) => transport));
  return transports.size === 1 ? faults[0]?.transport : undefined;
}

function hasFaultOfKind(kind: string, scenario: ScenarioPlan): boolean {
  return (
    expectedFor(scenario.initialize ?? {}, "initialize")?.kind === kind ||
    scenario.steps.some((step) => expectedFor(step, "step")?.kind === kind) ||
    specsOf(scenario).some((spec) => faultOf(spec)?.expects?.kind === kind)
  );
}

export const casesOfFault = (name: string): Plan[] =>
  catalogue.filter((fault) => fault.name === name).flatMap((fault) => casesOf(fault));

function casesOf({ name: fault, at, early, expects }: Fault, tier?: Tier): Plan[] {
  if (at === "reset") return [];
  if (at === "initialize") {
    const failing = startingWith({ fault });
    if (expects?.endsRun) return [stdio(failing, failing)];
    // A healthy scenario beside it may cost a launch, so only core faults get one. Without one, the
    // fault meets every initialize, so that a runtime which tries again must record it too.
    if (tier !== "core") return [stdio(failing)];
    const beforeHealthy = stdio(failing, [passing, ungraded]);
    return stalls({ fault }) ? [beforeHealthy] : [beforeHealthy, stdio(failing)];
  }
  const step: StepPlan = carriesResult({ fault }) ? { fault, ...passing } : { fault };
  if (early) step.inputPadding = UNREAD_INPUT_LETTERS;
  // A stalled runtime is seen to move on only if there is something to move on to.
  return stalls(step) ? both([step, ungraded], [passing]) : both([passing, step, ungraded]);
}

function expectationOf(call: Call): string {
  const subject = `${nameOf(call)}${descriptionOf(call)}`;
  const recorded = `recorded as ${call.allowed.join(" or ")}`;
  if (call.method === "step" || call.allowed.includes("ok")) return `${subject} is ${recorded}`;
  return `${subject} is followed by a new agent, or is ${recorded}`;
}

/** Judges whether the runtime waited too long at the call, or aborted at it. */
function heldUpAt(call: Call, record: RuntimeRecord): DraftViolation[] {
  const { aborted, launch } = record;
  if (waitedPastTimeout(call, record)) {
    const waited = `with a timeout of ${launch.timeoutMs / 1000} s, the runtime was still waiting after ${holdMs(launch.timeoutMs) / 1000} s`;
    const sequel = aborted ?? (call.reason && `it then recorded ${call.reason}`);
    const actual = sequel ? `${waited}; ${sequel}` : waited;
    const expected = `${expectationOf(call)}, and the run moves on in time`;
    // A runtime that did time out may give its agent some seconds to exit. Only long waits leave
    // room for ten.
    const provisional = call.reason === "timeout" && !launch.hasLongWaits;
    return [violatedAtFault(call, { expected, actual, cause: "not-in-time", provisional })];
  }
  if (!aborted || !call.expects) return [];
  const isLast = launch.plan.unreachable || lastFault(record) === call;
  return isLast ? [abort(call, expectationOf(call), aborted)] : [];
}

/** Judges how one call ended. */
export function classify(call: Call, record: RuntimeRecord): DraftVerdict[] {
  const { allowed, reason, expects } = call;
  if (expects?.negotiated && record.legacy) return [NOT_NEGOTIATED];
  const heldUp = heldUpAt(call, record);
  if (heldUp.length > 0 || record.aborted) return heldUp;

  const expected = expectationOf(call);
  if (lostReply(call, record)) {
    return [
      violatedAtFault(call, {
        expected,
        actual: "the runtime timed out, though the agent had answered at once",
        cause: "lost-reply",
        fix: LOST_REPLY,
        basicRule: "run/healthy-steps",
        provisional: !record.launch.hasLongWaits,
      }),
    ];
  }
  if (!wasPlayed(call, record)) {
    if (call.method !== "step") return [];
    const recorded = reason ? `is recorded as ${reason}` : "has no record";
    const actual = `it never reached an agent, and ${recorded}`;
    return [violatedAtFault(call, { expected, actual, detail: "unsent" })];
  }
  if (reason === undefined) {
    if (!record.givesReasons) return [NO_REASONS];
    return [
      violatedAtFault(call, { expected, actual: "it has no exit_reason", detail: "unrecorded" }),
    ];
  }
  if (allowed.includes(reason)) {
    const wasAgentSlow = reason === "timeout" && record.all[call.at]?.doubt === "slow agent";
    return [wasAgentSlow ? SLOW_AGENT : held];
  }

  const wentOn = record.all.some(
    ({ handshake, steps }) => handshake === call && steps.some(wasSent),
  );
  const actual = wentOn
    ? "that agent was sent a step all the same"
    : `it is recorded as ${preview(reason)}`;
  // On a busy machine, a runtime can wake to find both a late reply and its own timer.
  const tookLateReply = allowed.includes("timeout") && reason === "ok" && isTimed(call);
  // It can also miss a slow reply, even under long waits.
  const missedReply = reason === "timeout" && record.all[call.at]?.doubt !== undefined;
  const provisional = tookLateReply || missedReply;
  return [violatedAtFault(call, { expected, actual, detail: reason, provisional })];
}

const isTimed = ({ spec }: Call) =>
  faultOf(spec)?.actions.some((action) => action.do === "wait") ?? false;

function descriptionOf({ spec, expects, inAftermath }: Call): string {
  if (inAftermath) return ", which follows a fault,";
  const fault = faultOf(spec);
  if (fault) return `, at which the agent ${fault.summary},`;
  if (!expects || spec.result === undefined) return "";
  return `, whose result is ${preview(spec.result, 160)},`;
}
