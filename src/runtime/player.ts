// How the engine plays a runtime's cases again.

import type { Player } from "../core/trial.js";
import { pause } from "../system/wait.js";
import { stepsIn } from "./case/model.js";
import type { Plan } from "./case/plan.js";
import { withoutTriggers } from "./case/without.js";
import type { RuntimeCheck } from "./check.js";
import { shrinkPlan } from "./fuzz/shrink.js";
import type { Launcher } from "./launch/launcher.js";
import { wasTooSlow } from "./record/doubt.js";
import type { RuntimeRecord } from "./record/record.js";

/** A saved case with more steps than this is shrunk. */
const MOST_READABLE_STEPS = 25;

export function runtimePlayer(
  launcher: Launcher,
  signal: AbortSignal,
): Player<Plan, RuntimeRecord> {
  return {
    async play(plan, wait) {
      return (await launcher.play(() => plan, { wait, urgent: true })) ?? "no-room";
    },
    stepsOf: stepsIn,
    whyVoid(record) {
      if (wasTooSlow(record.all, record.launch)) return "too-slow";
      return record.aborted === undefined ? undefined : "cut-short";
    },
    placeOf: (_record, { at, step }) => ({ at, step }),
    without: (shown, checks) =>
      withoutTriggers(shown.case, checks as RuntimeCheck[], shown.violation),
    isLong: (plan) => stepsIn(plan) > MOST_READABLE_STEPS,
    shrink: shrinkPlan,
    pause: (ms) => pause(ms, signal),
  };
}
