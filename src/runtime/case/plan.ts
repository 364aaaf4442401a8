import type { ReplySpec } from "../../../fault-agents/reply-spec.js";
import type { Script } from "../../../fault-agents/script.js";
import { isObject, type JsonObject } from "../../protocol/json.js";
import type { Transport } from "../../protocol/roles.js";

export const TEXT_FIELDS = ["public_output", "evaluation_context", "private_thought"] as const;
export const CONDITIONS = ["contains", "equals", "does_not_contain"] as const;
export type TextField = (typeof TEXT_FIELDS)[number];

/** As a manifest has it. */
export type Grader =
  | { type: "text_match"; field?: TextField; condition: (typeof CONDITIONS)[number]; value: string }
  | { type: "text_match"; field?: TextField; condition: "regex"; pattern: string }
  | { type: "tool_usage"; tool_name: string; arguments?: JsonObject };

export interface StepPlan extends ReplySpec {
  /** Ends the step's input. */
  text?: string;
  /** How many letters of filler go before `text`. */
  inputPadding?: number;
  /** How many letters of filler go before the result's `public_output`. */
  outputPadding?: number;
  graders?: Grader[];
  constraints?: JsonObject;
}

export interface ScenarioPlan {
  /** Ends the scenario's name. */
  name?: string;
  /** What its agent does at initialize. Nothing on the wire names a scenario, so a parallel runtime may swap these. */
  initialize?: ReplySpec;
  steps: StepPlan[];
  /** The steps are the rows of a file, each with the value of its one `equals` grader. */
  dataset?: "csv" | "jsonl";
}

/** One launch of a runtime: what its manifest asks, and what the agents will do. */
export interface Plan {
  transport: Transport;
  scenarios: ScenarioPlan[];
  /** The run's budget, as a multiple of the timeout. */
  budget?: number;
  /** The manifest's target is a command that does not exist, or a port that refuses connections. */
  unreachable?: boolean;
  /** The runtime is run on the very same files once before. */
  twice?: boolean;
}

export const PLAIN_OUTPUT = "All is well";

export const scenarioName = ({ name }: ScenarioPlan, index: number): string =>
  `scenario ${index + 1}${name ? ` ${name}` : ""}`;

export const stepKey = (scenario: number, step: number): string => `${scenario + 1}.${step + 1}`;

/** The key tells an agent which step this is, however a runtime orders its scenarios. */
export function inputOf(step: StepPlan, key: string): string {
  const { fault = step.error === undefined ? "answer" : "error", inputPadding = 0, text = "" } = step;
  const rest = "x".repeat(inputPadding) + text;
  return `${key} ${fault}${rest && ` ${rest}`}`;
}

export function resultOf(step: StepPlan): unknown {
  const { result = { status: "done", public_output: PLAIN_OUTPUT }, outputPadding } = step;
  if (!outputPadding || !isObject(result) || typeof result.public_output !== "string") return result;
  return { ...result, public_output: "x".repeat(outputPadding) + result.public_output };
}

export function specsOf({ initialize, steps }: ScenarioPlan): ReplySpec[] {
  return initialize ? [initialize, ...steps] : steps;
}

export function scriptOf({ scenarios }: Plan, timeoutMs: number): Script {
  const steps = scenarios.flatMap((scenario, at) =>
    scenario.steps.map((step, index): [string, ReplySpec] => {
      const { fault, error, framing, delay, cuts, escaped } = step;
      return [stepKey(at, index), { fault, error, framing, delay, cuts, escaped, result: resultOf(step) }];
    }),
  );
  const hasHandshakes = scenarios.some(({ initialize }) => initialize);
  const handshakes = hasHandshakes ? scenarios.map(({ initialize = {} }) => initialize) : [];
  return { timeoutMs, handshakes, steps: Object.fromEntries(steps) };
}
