// The judge that every fault shares: the call ends, in time, with an exit reason that the model allows.
import { holdMs } from "../../fault-agents/acts.js";
import { catalogue } from "../../fault-agents/catalogue/index.js";
import { faultOf } from "../../fault-agents/cue.js";
import type { Fault } from "../../fault-agents/fault.js";
import { held, skip, type Verdict } from "../../src/engine/check.js";
import { preview } from "../../src/protocol/json.js";
import { wasEscaped } from "../../src/protocol/runtime/progress.js";
import { carriesResult, rulingOn, stalls } from "../../src/protocol/runtime/model.js";
import { cuesOf, type Plan } from "../../src/protocol/runtime/plan.js";
import { type Call, callsOf, lastPlayed, type Seen, wasPlayed } from "../../src/protocol/runtime/seen.js";
import type { Tier } from "../../src/protocol/tiers.js";
import { both, greeted, passing, stdio, ungraded } from "./cases.js";
import { abort, check, type Declaration, nameOf, NO_REASONS, type RuntimeCheck, violated } from "./define.js";

/** More than a pipe or a socket pair holds. */
const UNREAD_INPUT_LETTERS = 1024 * 1024;

/** A check of the faults whose ruling names it. Each fault of the catalogue is a case; `cases` adds more. */
export function faultCheck({
  cases = [],
  provokes,
  ...info
}: Omit<Declaration, "cases"> & { cases?: Plan[] }): RuntimeCheck {
  const faults = catalogue.filter(({ ruling }) => ruling?.check === info.id);
  return check({
    ...info,
    judge: (seen) => [
      ...callsOf(seen).flatMap((call) => (call.ruling?.check === info.id ? classify(call, seen) : [])),
      ...(info.judge?.(seen) ?? []),
    ],
    provokes: (scenario, plan) =>
      rulingOn(scenario.initialize ?? {}, "initialize")?.check === info.id ||
      scenario.steps.some((step) => rulingOn(step, "step")?.check === info.id) ||
      cuesOf(scenario).some((cue) => faultOf(cue)?.ruling?.check === info.id) ||
      (provokes?.(scenario, plan) ?? false),
    cases: [...faults.flatMap((fault) => casesOf(fault, info.tier)), ...cases],
  });
}

export function casesOf({ name: fault, at, early, ruling }: Fault, tier?: Tier): Plan[] {
  if (at === "initialize") {
    if (ruling?.endsRun) return [stdio(greeted({ fault }), greeted({ fault }))];
    // With a healthy scenario beside it the case needs a launch of its own, which only the plain faults are worth.
    return [tier === "core" ? stdio(greeted({ fault }), [passing, ungraded]) : stdio(greeted({ fault }))];
  }
  const step = {
    fault,
    ...(carriesResult({ fault }) && passing),
    ...(early && { inputPadding: UNREAD_INPUT_LETTERS }),
  };
  // A stalled runtime is seen to move on only if there is something to move on to.
  return stalls(step) ? both([step, ungraded], [passing]) : both([passing, step, ungraded]);
}

export function classify(call: Call, seen: Seen): Verdict[] {
  const { allowed, reason, ruling } = call;
  if (ruling?.negotiated && seen.legacy)
    return [skip("The runtime offers no protocol version, so it negotiates none.")];
  const expected = `${nameOf(call)}${storyOf(call)} is recorded as ${allowed.join(" or ")}`;
  const broken = (manner: string, actual: string) => [{ ...violated(call, expected, actual), manner }];

  if (wasEscaped(call, seen)) {
    const [timeout, hold] = [seen.launch.timeoutMs, holdMs(seen.launch.timeoutMs)].map((ms) => ms / 1000);
    const outcome = seen.aborted ?? `it then recorded ${reason ?? "nothing"}`;
    const actual = `with a timeout of ${timeout ?? 0} s, the runtime was still waiting after ${hold ?? 0} s; ${outcome}`;
    return [{ ...violated(call, `${expected}, and the run moves on in time`, actual), manner: "escaped" }];
  }
  if (seen.aborted) {
    const isLast = seen.launch.plan.unreachable || lastPlayed(seen, (other) => !!other.ruling) === call;
    return ruling && isLast ? [abort(call, expected, seen.aborted)] : [];
  }
  if (!wasPlayed(call, seen)) {
    if (call.method === "initialize") return [];
    return broken("unsent", `it never reached an agent, and ${reason ? `is recorded as ${reason}` : "has no record"}`);
  }
  if (reason === undefined) return seen.givesReasons ? broken("unrecorded", "it has no exit_reason") : [NO_REASONS];
  if (allowed.includes(reason)) return [held];
  const wentOn = call.method === "initialize" && reason === "ok";
  const verdicts = broken(
    reason,
    wentOn ? "the runtime went on, or recorded ok" : `it is recorded as ${preview(reason)}`,
  );
  // A runtime that is kept off the processor can meet a late reply and its own timer at once.
  const mayBeLate = allowed.includes("timeout") && reason === "ok" && isTimed(call);
  return verdicts.map((verdict) => ({ ...verdict, provisional: mayBeLate }));
}

const isTimed = ({ cue }: Call) => faultOf(cue)?.acts.some((act) => act.do === "wait") ?? false;

function storyOf({ cue, ruling, inAftermath }: Call): string {
  if (inAftermath) return ", which follows a fault,";
  const fault = faultOf(cue);
  if (fault) return `, at which the agent ${fault.summary},`;
  return ruling && cue.result !== undefined ? `, whose result is ${preview(cue.result, 160)},` : "";
}
