import type { Player } from "../core/trial.js";
import { passing, stdio, times } from "./case/builders.js";
import { stepsIn } from "./case/model.js";
import type { Plan, ScenarioPlan, StepPlan } from "./case/plan.js";
import type { RuntimeCheck } from "./check.js";
import { shrinkPlan } from "./fuzz/shrink.js";
import type { RuntimeRecord } from "./record/record.js";

/** Enough to meet, all but surely, a fault that loses one reply in a hundred. */
const HEALTHY_STEPS = stdio(times(600, () => passing));

export function runtimePlayer(playAlone: Player<Plan, RuntimeRecord>["playAlone"]): Player<Plan, RuntimeRecord> {
  return {
    playAlone,
    shrink: shrinkPlan,
    without: (plan, triggers) => (triggers as RuntimeCheck[]).reduce(withoutTrigger, plan),
    stepsOf: stepsIn,
    repeatsFor: () => 2,
    healthyCase: HEALTHY_STEPS,
  };
}

/** Tries ever larger changes, and takes the first that leaves no scenario with the trigger. */
function withoutTrigger(plan: Plan, { hasTrigger }: RuntimeCheck): Plan {
  const has = (each: Plan) => each.scenarios.some((scenario) => hasTrigger?.(scenario, each));
  const bare: Plan = { transport: plan.transport, scenarios: plan.scenarios };
  const eachScenario = (change: (scenario: ScenarioPlan) => ScenarioPlan): Plan => ({
    ...plan,
    scenarios: plan.scenarios.map((scenario) => (hasTrigger?.(scenario, plan) ? change(scenario) : scenario)),
  });
  const isClear = (step: StepPlan) => !has({ ...bare, scenarios: [{ steps: [step] }] });
  const plainer = (step: StepPlan) =>
    [step, { fault: step.fault }, { result: step.result, graders: step.graders }].find(isClear) ?? passing;
  const candidates = [
    plan,
    bare,
    eachScenario((scenario) => ({ ...scenario, steps: scenario.steps.map(plainer) })),
    eachScenario(({ steps }) => ({ steps: steps.map(plainer) })),
    { ...bare, scenarios: plan.scenarios.slice(0, 1).map(({ steps }) => ({ steps: steps.slice(0, 2).map(plainer) })) },
  ];
  return candidates.find((candidate) => !has(candidate)) ?? { ...bare, scenarios: [{ steps: [passing] }] };
}
