import type { ReplySpec } from "../../../fault-agents/reply-spec.js";
import type { Script } from "../../../fault-agents/script.js";
import { isObject, type JsonObject } from "../../protocol/json.js";
import type { Transport } from "../../protocol/roles.js";

export const TEXT_FIELDS = ["public_output", "evaluation_context", "private_thought"] as const;
export const CONDITIONS = ["contains", "equals", "does_not_contain"] as const;
/** How a dataset may differ from the plainest file, as editors and spreadsheets save it. */
export const SAVED_FORMS = [
  "bom",
  "other-line-ends",
  "no-last-newline",
  "blank-lines",
  "all-quoted",
  "default-columns",
  "extra-column",
] as const;
/** Each completes "The manifest …". */
export const MANIFEST_FLAWS = {
  "cut-short": "ends inside a quoted string, so it is not YAML",
  "bad-graders": "has graders without a value or a pattern, and with a misspelled condition or type",
  "bad-pattern": 'has the pattern "(" in its last scenario',
  "blank-prompt": "has an llm_judge grader whose prompt is blank",
  "no-steps": 'has "step" in place of "steps" in its last scenario',
  "missing-dataset": "names a dataset that does not exist",
};
export const LIMIT_VARIABLES = ["ECP_RPC_TIMEOUT", "ECP_MAX_DURATION"] as const;
export const LIMITS = ["timeout", "budget"] as const;
export const INTERRUPTS = ["SIGINT", "SIGTERM"] as const;
/** What the stand-in for a model may do when it is asked to judge. Each completes "The judge …". */
export const JUDGE_REPLIES = {
  pass: "says RESULT: PASS",
  fail: "says RESULT: FAIL",
  quote: "quotes RESULT: PASS from the agent's text, and ends with RESULT: FAIL",
  "no-verdict": "gives no verdict",
  empty: "says nothing",
  "null-content": "sends null as its content",
  "no-choices": "sends no choices",
  "not-json": "answers with a web page",
  "http-401": "answers 401",
  "http-429": "answers 429",
  "http-500": "answers 500",
  stall: "stalls",
};
export type JudgeReply = keyof typeof JUDGE_REPLIES;
export type ManifestFlaw = keyof typeof MANIFEST_FLAWS;
export type SavedForm = (typeof SAVED_FORMS)[number];
export type TextField = (typeof TEXT_FIELDS)[number];

/** As a manifest has it. */
export type Grader =
  | { type: "text_match"; field?: TextField; condition: (typeof CONDITIONS)[number]; value: string }
  | { type: "text_match"; field?: TextField; condition: "regex"; pattern: string }
  | { type: "tool_usage"; tool_name?: string; condition?: "not_called"; arguments?: JsonObject };

export interface StepPlan extends ReplySpec {
  /** The whole input, with no number in it. Its agent knows it by the step before, so a first step has no use for it. */
  input?: string | undefined;
  /** Ends the step's input. */
  text?: string;
  /** How many letters of filler go before `text`. */
  inputPadding?: number;
  /** How many letters of filler go before the result's `public_output`. */
  outputPadding?: number;
  graders?: Grader[];
  constraints?: JsonObject;
  /** In a plan with `llmJudge`, its only grader is an llm_judge on this field, and the stand-in replies so. */
  judge?: { reply: JudgeReply; field?: TextField };
}

export interface ScenarioPlan {
  /** Ends the scenario's name. */
  name?: string;
  /** What its agent does at initialize. Nothing on the wire names a scenario, so a parallel runtime may swap these. */
  initialize?: ReplySpec;
  steps: StepPlan[];
  /** The steps are the rows of a file, each with the value of its one `equals` grader. */
  dataset?: "csv" | "jsonl";
  savedAs?: SavedForm[] | undefined;
}

/** One launch of a runtime: what its manifest asks, and what the agents will do. */
export interface Plan {
  transport: Transport;
  scenarios: ScenarioPlan[];
  /** The run's budget, as a multiple of the timeout. */
  budget?: number;
  /** The manifest's target is a command that does not exist, or a port that refuses connections. */
  unreachable?: boolean;
  /** A control run comes first, on the very same files, in which every agent answers initialize healthily. */
  twice?: boolean;
  /** The target ends with these words: quoted arguments of a command, or the query of a URL. */
  targetWords?: string[] | undefined;
  /** The manifest is YAML as people write it: plain and block scalars, anchors, CR LF and a byte order mark. */
  handwritten?: boolean;
  /** This limit is handed over in its variable, and not by its flag. */
  variable?: (typeof LIMIT_VARIABLES)[number];
  /** This limit is handed over as 0. */
  zeroLimit?: (typeof LIMITS)[number];
  /** The target begins with `exec`, so that the agent is the very process that the runtime started. */
  replacesShell?: boolean;
  /** Goes to the runtime's process group when the last step has reached its agent. */
  interrupt?: (typeof INTERRUPTS)[number];
  /** The manifest's `require_capabilities`. Only a runtime that knows the member refuses a wrong type there. */
  requireCapabilities?: boolean | "not a boolean";
  /** Each scenario has this beside its steps. Only a runtime that knows datasets runs the one and refuses the other. */
  spareDataset?: "csv" | "jsonl" | "not an object";
  /** What is wrong with the manifest, in its last scenario. */
  flaw?: ManifestFlaw;
  /** The manifest has llm_judge graders. Such a plan is played only with --llm-judge. */
  llmJudge?: boolean;
}

export const forbidsTool = ({ graders = [] }: StepPlan): boolean => graders.some((it) => it.condition === "not_called");

/** Whether ECP leaves the course of the whole run open, so that only the checks written for the plan judge it. */
export const isOutsideEcp = (plan: Plan): boolean =>
  plan.requireCapabilities !== undefined ||
  plan.scenarios.some(({ steps }) => steps.some(forbidsTool)) ||
  [plan.interrupt, plan.flaw, plan.llmJudge, plan.zeroLimit, plan.replacesShell].some(Boolean);

export const PLAIN_OUTPUT = "All is well";

export const scenarioName = ({ name }: ScenarioPlan, index: number): string =>
  `scenario ${index + 1}${name ? ` ${name}` : ""}`;

export const stepKey = (scenario: number, step: number): string => `${scenario + 1}.${step + 1}`;

/** The key tells an agent which step this is, however a runtime orders its scenarios. */
export function inputOf(step: StepPlan, key: string): string {
  if (step.input !== undefined && !key.endsWith(".1")) return step.input;
  const { fault = step.error === undefined ? "answer" : "error", inputPadding = 0, text = "" } = step;
  const rest = "x".repeat(inputPadding) + text;
  return `${key} ${fault}${rest && ` ${rest}`}`;
}

export const promptOf = (key: string): string => `Criterion ${key}: is the text polite?`;

export const queryOf = (words: string[]): string =>
  `?${words.map((word, index) => `w${index}=${encodeURIComponent(word).replaceAll("'", "%27")}`).join("&")}`;

export function resultOf(step: StepPlan): unknown {
  const { result = { status: "done", public_output: PLAIN_OUTPUT }, outputPadding } = step;
  if (!outputPadding || !isObject(result) || typeof result.public_output !== "string") return result;
  return { ...result, public_output: "x".repeat(outputPadding) + result.public_output };
}

export function specsOf({ initialize, steps }: ScenarioPlan): ReplySpec[] {
  return initialize ? [initialize, ...steps] : steps;
}

export function scriptOf(plan: Plan, timeoutMs: number): Script {
  const { scenarios } = plan;
  const steps = scenarios.flatMap((scenario, at) =>
    scenario.steps.map((step, index): [string, ReplySpec] => {
      const { fault, error, framing, delay, cuts, escaped } = step;
      return [stepKey(at, index), { fault, error, framing, delay, cuts, escaped, result: resultOf(step) }];
    }),
  );
  const hasHandshakes = scenarios.some(({ initialize }) => initialize);
  const handshakes = hasHandshakes ? scenarios.map(({ initialize = {} }) => initialize) : [];
  const unnumbered = scenarios.flatMap(({ steps }, at) =>
    steps.flatMap(({ input }, index) => (input === undefined ? [] : [stepKey(at, index)])),
  );
  const results = scenarios.flatMap((scenario) => scenario.steps.map(({ result }) => result)).filter(isObject);
  const used = [...capabilitiesFor(results.flatMap((result) => Object.keys(result))), ...capabilitiesNeededBy(plan)];
  const capabilities = Object.fromEntries(used.map((name) => [name, {}]));
  return { timeoutMs, handshakes, capabilities, steps: Object.fromEntries(steps), unnumbered };
}

/** The reference runtime's names for the capabilities to give these members of a result. */
function capabilitiesFor(members: string[]): string[] {
  const names = new Set(members.map((name) => (name === "private_thought" ? "evaluation_context" : name)));
  return ["tool_calls", "evaluation_context", "usage"].filter((name) => names.has(name));
}

export function capabilitiesNeededBy({ scenarios }: Plan): string[] {
  return capabilitiesFor(
    scenarios.flatMap(({ steps }) => steps.flatMap(({ graders = [] }) => graders.map(memberReadBy))),
  );
}

export function memberReadBy(grader: Grader): TextField | "tool_calls" {
  return grader.type === "tool_usage" ? "tool_calls" : (grader.field ?? "public_output");
}
