// Shorthand for writing plans.
import { faultNamed } from "../../../fault-agents/catalogue/index.js";
import type { ReplySpec } from "../../../fault-agents/reply-spec.js";
import { TRANSPORTS } from "../../protocol/ecp.js";
import type { JsonObject } from "../../protocol/json.js";
import { contains, equals } from "./graders.js";
import {
  type Grader,
  PLAIN_OUTPUT,
  type Plan,
  type ScenarioPlan,
  specsOf,
  type StepPlan,
} from "./plan.js";

/** A healthy step with one grader, which passes. */
export const passing: StepPlan = { graders: [equals(PLAIN_OUTPUT)] };
export const failing: StepPlan = { graders: [contains("something else")] };
export const ungraded: StepPlan = {};
export const faulty = (fault: string): StepPlan => ({ fault });

/** A step whose result is `done`, with these members. */
export const giving = (members: JsonObject, ...graders: Grader[]): StepPlan => ({
  result: { status: "done", ...members },
  ...(graders.length > 0 && { graders }),
});
export const saying = (public_output: string, ...graders: Grader[]): StepPlan =>
  giving({ public_output }, ...graders);

/** A step whose result has a call of each of these tools. */
export const calling = (names: string[], ...graders: Grader[]): StepPlan =>
  giving(
    {
      public_output: "Done",
      tool_calls: names.map((name, n) => ({ name, arguments: { n: n + 1 } })),
    },
    ...graders,
  );

export const handshake = (members: JsonObject): ReplySpec => ({
  result: { name: "ecp-fault-agent", protocol_version: "1.0", capabilities: {}, ...members },
});
export const startingWith = (initialize: ReplySpec): ScenarioPlan => ({
  initialize,
  steps: [passing, ungraded],
});

/** Each argument is a scenario, or just its steps. */
export function stdio(...scenarios: (StepPlan[] | ScenarioPlan)[]): Plan {
  return {
    transport: "stdio",
    scenarios: scenarios.map((steps) => (Array.isArray(steps) ? { steps } : steps)),
  };
}

export function http(...scenarios: (StepPlan[] | ScenarioPlan)[]): Plan {
  return { ...stdio(...scenarios), transport: "http" };
}

/** The plan on each transport on which all its faults exist. */
export function both(...scenarios: (StepPlan[] | ScenarioPlan)[]): Plan[] {
  const plan = stdio(...scenarios);
  const specs = plan.scenarios.flatMap(specsOf);
  const exists = (transport: string) =>
    specs.every(({ fault }) => (faultNamed(fault)?.transport ?? transport) === transport);
  return TRANSPORTS.filter(exists).map((transport) => ({ ...plan, transport }));
}
