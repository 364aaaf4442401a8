// Asks the model and the judges of runtimes what they make of a run, with no runtime behind it.
import { violationsOf } from "../../../src/core/judge.js";
import { isFatal, stepsUpToFailure } from "../../../src/runtime/case/model.js";
import { inputOf, stepKey } from "../../../src/runtime/case/plan.js";
import { hasTrigger } from "../../../src/runtime/check.js";
import { observe } from "../../../src/runtime/record/observe.js";
import { runtimeChecks } from "../../../suites/runtime/index.js";
import { handshakeKey } from "../../../fault-agents/script.js";
import { callOf } from "./agent-output.js";
import { checkThatFails, highest } from "./naming.js";

const checksOver = (transport) =>
  runtimeChecks.filter((check) => (check.transport ?? transport) === transport);

/** The checks whose trigger is in the plan. */
export const triggeredBy = (plan) =>
  checksOver(plan.transport).filter((check) => hasTrigger(check, plan));

/**
 * The journal of a runtime that gives each scenario a new agent, and leaves it at its first
 * failure.
 */
function journalOf(plan) {
  return plan.scenarios.flatMap(({ initialize = {}, steps }, agent) => {
    const sent = isFatal(initialize, "initialize") ? 0 : stepsUpToFailure({ steps });
    const calls = steps.slice(0, sent).map((step, index) => {
      const key = stepKey(agent, index);
      return { key, call: { ...callOf("step"), params: { input: inputOf(step, key) } } };
    });
    return [{ key: handshakeKey(agent), call: callOf("initialize") }, ...calls].flatMap(
      ({ key, call }, id) => [
        { event: "received", key, agent, at: 0, utf8: true, text: JSON.stringify({ ...call, id }) },
        { event: "replied", key, agent, at: 0 },
      ],
    );
  });
}

/** The record of such a runtime, if it writes these scenarios into its report. */
export function recordOf(plan, scenarios = []) {
  return observe({
    plan,
    journal: journalOf(plan),
    report: { value: { scenarios } },
    audit: undefined,
    command: "",
    manifest: { name: "", digest: "", target: "" },
    hasLongWaits: true,
    timeoutMs: Infinity,
    budgetMs: undefined,
    startedAt: 0,
    endedAt: 0,
    lagMs: 0,
    exit: { code: 0, description: "" },
    stderr: "",
    survivors: [],
  });
}

/**
 * The check that fails if the only step of the plan always gets this score. `own` wrote the case,
 * and wins a tie.
 */
export function checkFailedByScore(plan, passed, own) {
  const record = recordOf(plan, [{ steps: [{ exit_reason: "ok", checks: [{ passed }] }] }]);
  const checks = checksOver(plan.transport);
  const failed = checks
    .flatMap((rule) => violationsOf(rule, record))
    .filter(({ violation }) => violation.cause === "wrong-score")
    .map((found) => checkThatFails(checks, found, own));
  return failed.includes(own) ? own : highest(failed);
}
