import type * as z from "zod";
import type { Role } from "../protocol/tiers.js";
import type { CheckInfo } from "./check.js";
import type { Conductor, Context } from "./context.js";

/** Each role's code loads only when it is asked for. */
export async function checksOf(role: Role): Promise<readonly CheckInfo[]> {
  if (role === "agent") return (await import("../../suites/agent/index.js")).agentChecks;
  return (await import("../../suites/runtime/index.js")).runtimeChecks;
}

export async function conductorFor(context: Context): Promise<Conductor<unknown>> {
  if (context.settings.role === "agent") return (await import("./agent/conductor.js")).conductAgent(context);
  return (await import("./runtime/conductor.js")).conductRuntime(context);
}

export async function caseSchemaOf(role: Role): Promise<z.ZodType> {
  if (role === "agent") return (await import("./agent/case-schema.js")).agentCaseSchema;
  return (await import("./runtime/plan-schema.js")).planSchema;
}
