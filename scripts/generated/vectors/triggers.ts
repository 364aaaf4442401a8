import { runtimeChecks } from "../../../suites/runtime/index.js";

/** The checks of runtimes whose trigger is in a plan of one scenario. */
export const triggeredBy = (plan) =>
  runtimeChecks.filter(
    ({ transport = plan.transport, hasTrigger }) =>
      transport === plan.transport && hasTrigger?.(plan.scenarios[0], plan),
  );
