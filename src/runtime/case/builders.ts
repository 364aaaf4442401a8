// Shorthand for writing plans.
import { faultNamed } from "../../../fault-agents/catalogue/index.js";
import type { ReplySpec } from "../../../fault-agents/reply-spec.js";
import { TEXT_FIELDS, TRANSPORTS, USAGE_COUNTS } from "../../protocol/ecp.js";
import type { JsonObject } from "../../protocol/json.js";
import { type Grader, PLAIN_OUTPUT, type Plan, type ScenarioPlan, type StepPlan, type TextField } from "./plan.js";

export const equals = (value: string): Grader => ({ type: "text_match", condition: "equals", value });
export const contains = (value: string): Grader => ({ type: "text_match", condition: "contains", value });
export const lacks = (value: string): Grader => ({ type: "text_match", condition: "does_not_contain", value });
export const matches = (pattern: string): Grader => ({ type: "text_match", condition: "regex", pattern });
export const uses = (tool_name?: string, wanted?: JsonObject): Grader => ({
  type: "tool_usage",
  ...(tool_name !== undefined && { tool_name }),
  ...(wanted && { arguments: wanted }),
});

export const on = (field: TextField, grader: Grader): Grader =>
  grader.type === "text_match" ? { ...grader, field } : grader;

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
export const saying = (public_output: string, ...graders: Grader[]): StepPlan => giving({ public_output }, ...graders);

/** A step whose result has a call of each of these tools. */
export const calling = (names: string[], ...graders: Grader[]): StepPlan =>
  giving(
    { public_output: "Done", tool_calls: names.map((name, n) => ({ name, arguments: { n: n + 1 } })) },
    ...graders,
  );

export const handshake = (members: JsonObject): ReplySpec => ({
  result: { name: "ecp-fault-agent", protocol_version: "1.0", capabilities: {}, ...members },
});
export const startingWith = (initialize: ReplySpec): ScenarioPlan => ({ initialize, steps: [passing, ungraded] });

/** Each argument is a scenario, or just its steps. */
export function stdio(...scenarios: (StepPlan[] | ScenarioPlan)[]): Plan {
  return { transport: "stdio", scenarios: scenarios.map((steps) => (Array.isArray(steps) ? { steps } : steps)) };
}

export function http(...scenarios: (StepPlan[] | ScenarioPlan)[]): Plan {
  return { ...stdio(...scenarios), transport: "http" };
}

/** The plan on each transport on which all its faults exist. */
export function both(...scenarios: (StepPlan[] | ScenarioPlan)[]): Plan[] {
  const plan = stdio(...scenarios);
  const specs = plan.scenarios.flatMap(({ initialize = {}, steps }) => [initialize, ...steps]);
  const exists = (transport: string) =>
    specs.every(({ fault }) => (faultNamed(fault)?.transport ?? transport) === transport);
  return TRANSPORTS.filter(exists).map((transport) => ({ ...plan, transport }));
}

export const times = <Item>(count: number, item: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => item(index));

/** The first launch of every run. */
export const HEALTHY_RUN: Plan = stdio([passing, passing]);
/** The first launch over HTTP. */
export const HEALTHY_HTTP_RUN: Plan = http([passing, passing]);

const costing = (usage: JsonObject) => giving({ public_output: PLAIN_OUTPUT, usage }, equals(PLAIN_OUTPUT));

/** One grader fails, beside one that two calls match: an extra point there hides it. The only usage has no total. */
export const GRADED_RUN: Plan = stdio([
  costing({ input_tokens: 12, output_tokens: 5 }),
  calling(["add", "add"], uses("add"), contains("something else")),
  passing,
]);

/** Passes, fails, loses a step and skips two: every count differs from every other. */
export const MIXED_RUN: Plan = stdio(
  [
    costing({ input_tokens: 100, output_tokens: 20, total_tokens: 125 }),
    { graders: [equals(PLAIN_OUTPUT), contains("well"), contains("ill"), lacks("wrong")] },
    costing({ input_tokens: 7, total_tokens: 7 }),
  ],
  [
    costing({ input_tokens: 1000, output_tokens: 300, total_tokens: 1300 }),
    faulty("error-reply"),
    costing({ input_tokens: 9 }),
    ungraded,
  ],
  [passing, costing({ output_tokens: 40, total_tokens: 41 })],
);

/** Has a higher minor version, tool calls, a slow step, usage of zero, and a step that is lost. */
export const TIMED_RUN: Plan = stdio({
  initialize: faulty("higher-minor"),
  steps: [
    calling(["a", "b", "a"]),
    { ...passing, delay: 0.2 },
    giving({ public_output: "Done", usage: { input_tokens: 0, output_tokens: 0, total_tokens: 0 } }),
    faulty("error-reply"),
    passing,
  ],
});

/** Legacy agents, after a control run of the same manifest with current ones. */
export const LEGACY_RUN: Plan = { ...http(...times(3, () => startingWith(faulty("versionless")))), twice: true };

/** Texts that trouble parsers, loggers, shells and templates. */
export const AWKWARD_TEXTS = [
  "café ñ Ω Привет 日本語 😀 e\u0301",
  "line one\nline two\r\nline three\n",
  'a "quoted" back\\slash\\n and a\ttab',
  "a\u2028b\u2029c\u0085d\u00a0e\ufeff",
  "\u0000\u0007\u001b[31m\u007f",
  "{x} {{y}} %s %d 100% $HOME ${PATH} `id` [/red] <b>&amp; # no: comment",
  "  padded  ",
];

/** Names that model providers and agent libraries give to what ECP names otherwise, by where they stand in a result. */
export const FOREIGN_NAMES = {
  text: ["output", "content", "text", "response", "reasoning"],
  calls: ["toolCalls", "tool_uses"],
  arguments: ["args", "input", "parameters"],
  counts: ["prompt_tokens", "completion_tokens", "inputTokens"],
};

/** An object that has the value under each of the names. */
export const under = (names: readonly string[], value: unknown): JsonObject =>
  Object.fromEntries(names.map((name) => [name, value]));

/** A value of each JSON type. */
export const EVERY_TYPE: unknown[] = [null, true, 7, "text", [], ["text"], {}];

/** Every place in a step's result, as a way to put a value there. */
export const PLACES: ((value: unknown) => JsonObject)[] = [
  ...["status", ...TEXT_FIELDS, "logs", "tool_calls", "usage"].map((name) => (value: unknown) => ({ [name]: value })),
  (value) => ({ tool_calls: [{ name: "first" }, value] }),
  (name) => ({ tool_calls: [{ name }] }),
  (value) => ({ tool_calls: [{ name: "search", arguments: value }] }),
  ...USAGE_COUNTS.map((name) => (value: unknown) => ({ usage: { [name]: value } })),
];
