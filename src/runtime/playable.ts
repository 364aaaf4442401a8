import type { Settings } from "../core/context.js";
import { stepsIn } from "./case/model.js";
import type { Plan } from "./case/plan.js";
import type { Traits } from "./launch/launcher.js";

/** Why the plan does not apply to this runtime or to this run, if it does not. */
export function whyUnplayable(plan: Plan, traits: Traits, settings: Settings): string | undefined {
  if (settings.maxSteps === 0 && stepsIn(plan) > 0) return "It needs a step, and --max-steps is 0.";
  if (plan.budget !== undefined && !traits.takesBudget)
    return "The runtime takes no budget for the run, which ECP leaves optional.";
  return undefined;
}
