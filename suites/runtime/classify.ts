// The judge that every fault shares: the call ends, in time, with an exit reason that the model allows.
import { holdMs } from "../../fault-agents/actions.js";
import { catalogue } from "../../fault-agents/catalogue/index.js";
import type { Fault } from "../../fault-agents/fault.js";
import { faultOf } from "../../fault-agents/reply-spec.js";
import { held } from "../../src/core/check.js";
import { preview } from "../../src/protocol/json.js";
import type { Tier } from "../../src/report/tiers.js";
import { both, passing, startingWith, stdio, ungraded } from "../../src/runtime/case/builders.js";
import { carriesResult, expectedFor, stalls } from "../../src/runtime/case/model.js";
import { type Plan, specsOf } from "../../src/runtime/case/plan.js";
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
import { type Breach, check, type Declaration, NOT_NEGOTIATED, type Ruling } from "./define.js";
import { abort, nameOf, violatedAt } from "./judging.js";

/** More than a pipe or a socket pair holds. */
const UNREAD_INPUT_LETTERS = 1024 * 1024;

const LOST_REPLY =
  "Look for a race in reading replies: start to listen before you write the request, and keep any bytes that follow a line end for the next call.";

/** A check that plays one kind of fault. Each such fault of the catalogue at initialize or a step is a case; `cases` adds more. */
export function faultCheck(
  declaration: Omit<Declaration, "cases"> & { plays: string; cases?: Plan[] },
): RuntimeCheck {
  const { cases = [], trigger, ...info } = declaration;
  const faults = catalogue.filter(({ expects }) => expects?.kind === info.plays);
  const transport = faults[0]?.transport;
  const isOwn = ({ expects }: Call) => expects?.kind === info.plays;
  return check({
    ...(transport && faults.every((fault) => fault.transport === transport) && { transport }),
    ...info,
    cause: "wrong-reason",
    judge: (record) => [
      ...callsOf(record)
        .filter(isOwn)
        .flatMap((call) => classify(call, record)),
      ...abandonedIn(record)
        .filter(isOwn)
        .flatMap((call) => heldUpAt(call, record)),
      ...(info.judge?.(record) ?? []),
    ],
    trigger: (scenario, plan) =>
      expectedFor(scenario.initialize ?? {}, "initialize")?.kind === info.plays ||
      scenario.steps.some((step) => expectedFor(step, "step")?.kind === info.plays) ||
      specsOf(scenario).some((spec) => faultOf(spec)?.expects?.kind === info.plays) ||
      (trigger?.(scenario, plan) ?? false),
    cases: [...faults.flatMap((fault) => casesOf(fault, info.rule.tier)), ...cases],
  });
}

export const casesOfFault = (name: string): Plan[] =>
  catalogue.filter((fault) => fault.name === name).flatMap((fault) => casesOf(fault));

function casesOf({ name: fault, at, early, expects }: Fault, tier?: Tier): Plan[] {
  if (at === "reset") return [];
  if (at === "initialize") {
    const failing = startingWith({ fault });
    if (expects?.endsRun) return [stdio(failing, failing)];
    // A healthy scenario beside it may cost a launch, which only the plain faults are worth. Without one, the fault
    // meets every initialize, so that a runtime which tries again must record it too.
    if (tier !== "core") return [stdio(failing)];
    const beforeHealthy = stdio(failing, [passing, ungraded]);
    return stalls({ fault }) ? [beforeHealthy] : [beforeHealthy, stdio(failing)];
  }
  const padding = early && { inputPadding: UNREAD_INPUT_LETTERS };
  const step = { fault, ...(carriesResult({ fault }) && passing), ...padding };
  // A stalled runtime is seen to move on only if there is something to move on to.
  return stalls(step) ? both([step, ungraded], [passing]) : both([passing, step, ungraded]);
}

function demandOf(call: Call): string {
  const subject = `${nameOf(call)}${descriptionOf(call)}`;
  const recorded = `recorded as ${call.allowed.join(" or ")}`;
  if (call.method === "step" || call.allowed.includes("ok")) return `${subject} is ${recorded}`;
  return `${subject} is followed by a new agent, or is ${recorded}`;
}

/** Judges whether the runtime waited too long at the call, or aborted at it. */
function heldUpAt(call: Call, record: RuntimeRecord): Breach[] {
  const { aborted, launch } = record;
  if (waitedPastTimeout(call, record)) {
    const waited = `with a timeout of ${launch.timeoutMs / 1000} s, the runtime was still waiting after ${holdMs(launch.timeoutMs) / 1000} s`;
    const sequel = aborted ?? (call.reason && `it then recorded ${call.reason}`);
    const actual = sequel ? `${waited}; ${sequel}` : waited;
    const expected = `${demandOf(call)}, and the run moves on in time`;
    // A runtime that did time out may give its agent some seconds to exit. Only long waits leave room for ten.
    const provisional = call.reason === "timeout" && !launch.hasLongWaits;
    return [{ ...violatedAt(call, expected, actual), cause: "not-in-time", provisional }];
  }
  if (!aborted || !call.expects) return [];
  const isLast = launch.plan.unreachable || lastFault(record) === call;
  return isLast ? [abort(call, demandOf(call), aborted)] : [];
}

export function classify(call: Call, record: RuntimeRecord): Ruling[] {
  const { allowed, reason, expects } = call;
  if (expects?.negotiated && record.legacy) return [NOT_NEGOTIATED];
  const expected = demandOf(call);
  const broken = (detail: string, actual: string): Breach[] => [
    violatedAt(call, expected, actual, detail),
  ];

  const heldUp = heldUpAt(call, record);
  if (heldUp.length > 0 || record.aborted) return heldUp;
  if (lostReply(call, record)) {
    const actual = "the runtime timed out, though the agent had answered at once";
    return [
      {
        ...violatedAt(call, expected, actual),
        cause: "lost-reply",
        fix: LOST_REPLY,
        basicRule: "run/healthy-steps",
        provisional: !record.launch.hasLongWaits,
      },
    ];
  }
  if (!wasPlayed(call, record)) {
    if (call.method !== "step") return [];
    return broken(
      "unsent",
      `it never reached an agent, and ${reason ? `is recorded as ${reason}` : "has no record"}`,
    );
  }
  if (reason === undefined)
    return record.givesReasons ? broken("unrecorded", "it has no exit_reason") : [NO_REASONS];
  if (allowed.includes(reason))
    return [
      reason === "timeout" && record.all[call.at]?.doubt === "slow agent" ? SLOW_AGENT : held,
    ];
  const wentOn = record.all.some(
    ({ handshake, steps }) => handshake === call && steps.some(wasSent),
  );
  const actual = wentOn
    ? "that agent was sent a step all the same"
    : `it is recorded as ${preview(reason)}`;
  // A runtime that is kept off the processor can meet a late reply and its own timer at once.
  const tookLateReply = allowed.includes("timeout") && reason === "ok" && isTimed(call);
  // It can also miss a slow reply, even under long waits.
  const missedReply = reason === "timeout" && record.all[call.at]?.doubt !== undefined;
  const provisional = tookLateReply || missedReply;
  return [{ ...violatedAt(call, expected, actual, reason), provisional }];
}

const isTimed = ({ spec }: Call) =>
  faultOf(spec)?.actions.some((action) => action.do === "wait") ?? false;

function descriptionOf({ spec, expects, inAftermath }: Call): string {
  if (inAftermath) return ", which follows a fault,";
  const fault = faultOf(spec);
  if (fault) return `, at which the agent ${fault.summary},`;
  return expects && spec.result !== undefined
    ? `, whose result is ${preview(spec.result, 160)},`
    : "";
}
