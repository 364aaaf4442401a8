import { needsOption, skip, unsupported, type Untested } from "../core/check.js";
import type { Settings } from "../core/context.js";
import { stepsIn } from "./case/model.js";
import type { Plan } from "./case/plan.js";
import { placeholdersIn } from "./launch/command.js";
import type { Traits } from "./launch/launcher.js";

/** Why the plan does not apply to this runtime or to this run, if it does not. */
export function whyUnplayable(
  plan: Plan,
  traits: Traits,
  settings: Settings,
): Untested | undefined {
  const placeholders = placeholdersIn(settings.target);
  if (settings.maxSteps === 0 && stepsIn(plan) > 0) {
    return skip("It needs a step, and --max-steps is 0.");
  }
  if (plan.llmJudge && !settings.llmJudge) {
    return needsOption(
      "--llm-judge",
      "It needs --llm-judge, since an llm_judge grader could cost money.",
    );
  }
  if (plan.budget !== undefined && !traits.takesBudget) {
    // A refused flag says nothing of the variable, and a missing placeholder nothing of the
    // runtime.
    const untested = placeholders.length === 0 && !plan.variable ? unsupported : skip;
    return untested("The runtime takes no budget for the run, which ECP leaves optional.");
  }
  if (!plan.variable) return undefined;
  const needsFlag =
    plan.variable === "ECP_RPC_TIMEOUT"
      ? placeholders.includes("timeout")
      : placeholders.length > 0;
  if (!needsFlag) return undefined;
  return skip(
    `The target has a placeholder for this limit, so ${plan.variable} cannot take its place.`,
  );
}
