import type * as z from "zod";
import type { ReplySpec } from "../../../fault-agents/reply-spec.js";
import type { Script } from "../../../fault-agents/script.js";
import type { TEXT_FIELDS } from "../../protocol/ecp.js";
import { isObject, membersOf } from "../../protocol/json.js";
import type { planSchema } from "./schema.js";

export type TextField = (typeof TEXT_FIELDS)[number];

export type Plan = z.infer<typeof planSchema> & Probe;
export type ScenarioPlan = z.infer<typeof planSchema>["scenarios"][number];
export type StepPlan = ScenarioPlan["steps"][number];
/** As a manifest has it. */
export type Grader = NonNullable<StepPlan["graders"]>[number];

/**
 * Members that only a runtime which has the extension refuses. They test no rule, so no saved case
 * has them.
 */
interface Probe {
  /** `require_capabilities` is not a boolean. */
  mistypesRequirement?: boolean;
  /** Each scenario has this beside its steps. */
  spareDataset?: "csv" | "jsonl" | "not an object";
}

export const forbidsTool = ({ graders = [] }: StepPlan): boolean =>
  graders.some((it) => it.condition === "not_called");

/**
 * Whether ECP leaves the course of the whole run open, so that only the checks written for the plan
 * judge it.
 */
export function isOutsideEcp(plan: Plan): boolean {
  const { interrupt, flaw, llmJudge, zeroLimit, replacesShell } = plan;
  return (
    plan.requireCapabilities !== undefined ||
    plan.scenarios.some(({ steps }) => steps.some(forbidsTool)) ||
    [interrupt, flaw, llmJudge, zeroLimit, replacesShell].some(Boolean)
  );
}

export const hasHandshakes = ({ scenarios }: Plan): boolean =>
  scenarios.some(({ initialize }) => initialize);

export const PLAIN_OUTPUT = "All is well";

export const scenarioName = ({ name }: ScenarioPlan, index: number): string =>
  `scenario ${index + 1}${name ? ` ${name}` : ""}`;

export const stepKey = (scenario: number, step: number): string => `${scenario + 1}.${step + 1}`;

/** The key tells an agent which step this is, however a runtime orders its scenarios. */
export function inputOf(step: StepPlan, key: string): string {
  if (step.input !== undefined && !key.endsWith(".1")) return step.input;
  const { inputPadding = 0, text = "" } = step;
  const label = step.fault ?? (step.error === undefined ? "answer" : "error");
  const rest = "x".repeat(inputPadding) + text;
  return rest === "" ? `${key} ${label}` : `${key} ${label} ${rest}`;
}

export const promptOf = (key: string): string => `Criterion ${key}: is the text polite?`;

export function queryOf(words: string[]): string {
  const escaped = words.map((word) => encodeURIComponent(word).replaceAll("'", "%27"));
  return `?${escaped.map((word, index) => `w${index}=${word}`).join("&")}`;
}

export function resultOf(step: StepPlan): unknown {
  const { result = { status: "done", public_output: PLAIN_OUTPUT }, outputPadding } = step;
  if (!outputPadding || !isObject(result) || typeof result.public_output !== "string") {
    return result;
  }
  return { ...result, public_output: "x".repeat(outputPadding) + result.public_output };
}

export function specsOf({ initialize, steps }: ScenarioPlan): ReplySpec[] {
  return initialize ? [initialize, ...steps] : steps;
}

/** Every reply that the plan has, at any method. */
export const allSpecsOf = ({ scenarios, resets = [] }: Plan): ReplySpec[] => [
  ...scenarios.flatMap(specsOf),
  ...resets,
];

export const keyedStepsOf = ({ scenarios }: Plan): [key: string, step: StepPlan][] =>
  scenarios.flatMap(({ steps }, at) =>
    steps.map((step, index): [string, StepPlan] => [stepKey(at, index), step]),
  );

export function scriptOf(plan: Plan, timeoutMs: number): Script {
  const all = keyedStepsOf(plan);
  const steps = all.map(([key, step]): [string, ReplySpec] => {
    const { fault, error, framing, delay, cuts, escaped } = step;
    return [key, { fault, error, framing, delay, cuts, escaped, result: resultOf(step) }];
  });
  const handshakes = hasHandshakes(plan)
    ? plan.scenarios.map(({ initialize = {} }) => initialize)
    : [];
  const unnumbered = all.filter(([, { input }]) => input !== undefined).map(([key]) => key);
  const results = all.map(([, { result }]) => membersOf(result));
  const used = [
    ...capabilitiesFor(results.flatMap((result) => Object.keys(result))),
    ...capabilitiesNeededBy(plan),
  ];
  const capabilities = Object.fromEntries(used.map((name) => [name, {}]));
  return {
    timeoutMs,
    handshakes,
    resets: plan.resets ?? [],
    capabilities,
    steps: Object.fromEntries(steps),
    unnumbered,
  };
}

/** The reference runtime's names for the capabilities to give these members of a result. */
function capabilitiesFor(members: string[]): string[] {
  const names = new Set(
    members.map((name) => (name === "private_thought" ? "evaluation_context" : name)),
  );
  return ["tool_calls", "evaluation_context", "usage"].filter((name) => names.has(name));
}

export function capabilitiesNeededBy(plan: Plan): string[] {
  return capabilitiesFor(
    keyedStepsOf(plan).flatMap(([, { graders = [] }]) => graders.map(memberReadBy)),
  );
}

export function memberReadBy(grader: Grader): TextField | "tool_calls" {
  return grader.type === "tool_usage" ? "tool_calls" : (grader.field ?? "public_output");
}
