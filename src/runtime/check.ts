import { blocked, type Check, type Verdict } from "../core/check.js";
import type { Plan, ScenarioPlan } from "./case/plan.js";
import type { Received } from "./record/traffic.js";
import type { RuntimeRecord } from "./record/record.js";

export const NO_REASONS = blocked(
  "The outcomes of steps could not be read. Write an audit record (if the runtime names that file itself, give --audit-glob), or give the report scenarios[].steps[] with status, exit_reason and checks[].passed.",
);

export const SLOW_AGENT = blocked(
  "The fault agent itself was too slow on this machine; raise --runtime-timeout.",
);

export interface RuntimeCheck extends Check<RuntimeRecord> {
  /**
   * Judges a recording, which has a scenario's requests but no plan or report. Without it,
   * `analyze` skips the check.
   */
  judgeRequests?: ((received: Received[]) => Verdict[]) | undefined;
  /** The kind of fault that it plays and judges. */
  plays?: string;
  /** The fault that must end as ok here, though its own check allows more. */
  tolerates?: string;
  /** On a busy machine, a short timeout could run out before the runtime has met its fault. */
  needsLongWaits?: true;
  /**
   * Its cases get an agent in a process of its own, which answers faster than one in this process.
   */
  needsFastAgent?: true;
  /** Its trigger, as a test of the plan alone. */
  hasTrigger?: ((scenario: ScenarioPlan, plan: Plan) => boolean) | undefined;
  /** Plans that are sure to exercise it. */
  cases: Plan[];
  /**
   * `always`: its cases are about a run as a whole. `by-totals`: only if the runtime gives no
   * counts for each step.
   */
  alone?: "always" | "by-totals";
}

export function hasTrigger(check: RuntimeCheck, plan: Plan): boolean {
  return plan.scenarios.some((scenario) => check.hasTrigger?.(scenario, plan));
}
