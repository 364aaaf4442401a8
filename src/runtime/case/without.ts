// Takes triggers out of a plan, for the experiment that shows whether they cause a violation. All
// else must stay, or a trigger would be blamed for what went out with it. So it starts from empty
// steps, and puts back what it can.
import { faultNamed } from "../../../fault-agents/catalogue/index.js";
import type { Method } from "../../../fault-agents/fault.js";
import type { ReplySpec } from "../../../fault-agents/reply-spec.js";
import type { Place } from "../../core/trial.js";
import { type Transport, USAGE_COUNTS } from "../../protocol/ecp.js";
import { type JsonObject, membersOf, objectsIn } from "../../protocol/json.js";
import { isFromTable } from "../../text/pieces.js";
import { hasTrigger, type RuntimeCheck } from "../check.js";
import { stdio } from "./builders.js";
import { passes, uses } from "./graders.js";
import { expectedFor, fails, isFatal } from "./model.js";
import {
  type Grader,
  memberReadBy,
  type Plan,
  resultOf,
  type ScenarioPlan,
  type StepPlan,
} from "./plan.js";

/** The plainest fault with each outcome, at a step and at initialize. */
const PLAIN_FAULTS: Record<string, Partial<Record<Method, string>>> = {
  timeout: { step: "hang", initialize: "hang-at-initialize" },
  transport_error: { step: "crash", initialize: "crash-at-initialize" },
  protocol_error: { step: "missing-status", initialize: "error-at-initialize" },
};
/**
 * If a plan's length is the trigger, this many steps and scenarios stay on each side of the
 * violation.
 */
const NEIGHBOURS = 2;

export function withoutTriggers(whole: Plan, checks: RuntimeCheck[], where: Place): Plan {
  const { transport } = whole;
  const isClear = (plan: Plan) => !checks.some((check) => hasTrigger(check, plan));
  const isTooLong = !isClear(emptied(whole));
  const shortened = isTooLong ? scenariosAround(whole, where) : whole.scenarios;
  const scenarios = shortened.map((scenario) => ({
    ...scenario,
    steps: scenario.steps.flatMap((step) => withGradersApart(step, isClear)),
  }));

  const plan = new Draft(emptied({ transport, scenarios }), isClear);
  const restoreSetUp = () => {
    for (const member of membersApart({ ...whole, scenarios: undefined })) plan.add(member);
  };
  // Where a fault and the set-up are a trigger only together, the one that the violation is about
  // stays.
  if (!isAtFault(whole, where)) restoreSetUp();
  // Where two scenarios are a trigger only together, the one with the violation stays.
  const offending = isTooLong ? Math.min(where.at, NEIGHBOURS) : where.at;
  for (const at of new Set([offending, ...scenarios.keys()])) {
    const original = scenarios[at];
    const empty = plan.value.scenarios[at];
    if (!original || !empty) continue;
    const scenario = new Draft(empty, (changed) =>
      plan.add({ scenarios: plan.value.scenarios.with(at, changed) }),
    );
    restoreScenario(scenario, original, transport);
  }
  restoreSetUp();
  return plan.value;
}

function isAtFault({ scenarios }: Plan, { at, step }: Place): boolean {
  const spec = step === undefined ? undefined : scenarios[at]?.steps[step];
  return spec !== undefined && fails(spec);
}

/** A value to which members are added, for as long as `accepts` takes the outcome. */
class Draft<Value extends object> {
  constructor(
    public value: Value,
    private readonly accepts: (changed: Value) => boolean,
  ) {}

  /** Says whether the members were taken. */
  add(members: Partial<Value>): boolean {
    const changed = { ...this.value, ...members };
    const isAccepted = this.accepts(changed);
    if (isAccepted) this.value = changed;
    return isAccepted;
  }

  /** Adds the first of these that is taken. */
  addOneOf(choices: Partial<Value>[]): void {
    for (const members of choices) if (this.add(members)) return;
  }
}

/** A plan with as many scenarios and steps, and nothing else. */
function emptied({ transport, scenarios }: Plan): Plan {
  return { transport, scenarios: scenarios.map(({ steps }) => ({ steps: steps.map(() => ({})) })) };
}

/** The scenarios and steps near the violation, and the first failing step of each. */
function scenariosAround({ scenarios }: Plan, { at, step: place = 0 }: Place): ScenarioPlan[] {
  const isNear = (index: number, centre: number) => Math.abs(index - centre) <= NEIGHBOURS;
  return scenarios
    .filter((_, index) => isNear(index, at))
    .map((scenario) => {
      const failing = scenario.steps.find(fails);
      const steps = scenario.steps.filter(
        (step, index) => isNear(index, place) || step === failing,
      );
      return { ...scenario, steps };
    });
}

/** A step's graders stay, a step each, if only their number is the trigger. */
function withGradersApart(step: StepPlan, isClear: (plan: Plan) => boolean): StepPlan[] {
  const isClearStep = (each: StepPlan) => isClear(stdio([each]));
  const apart = (step.graders ?? []).map((grader) => ({ ...step, graders: [grader] }));
  return apart.length > 1 && !isClearStep(step) && apart.some(isClearStep) ? apart : [step];
}

function restoreScenario(draft: Draft<ScenarioPlan>, original: ScenarioPlan, transport: Transport) {
  const { steps, initialize, ...rest } = original;
  for (const member of membersApart(rest)) draft.add(member);
  if (initialize) {
    const plainer = plainFaultLike(initialize, "initialize", transport);
    draft.addOneOf([{ initialize }, { initialize: plainer }]);
  }
  for (const [index, originalStep] of steps.entries()) {
    const step = new Draft<StepPlan>({}, (changed) =>
      draft.add({ steps: draft.value.steps.with(index, changed) }),
    );
    restoreStep(step, originalStep, transport);
  }
}

function restoreStep(draft: Draft<StepPlan>, original: StepPlan, transport: Transport): void {
  if (draft.add(original)) return;
  const { result, graders = [], ...rest } = original;
  for (const member of membersApart(rest)) {
    const hasText = "text" in member || "error" in member;
    draft.addOneOf(hasText ? [member, inPlainLetters(member)] : [member]);
  }
  // That padding is only there to be left unread.
  if (faultNamed(original.fault)?.early && !draft.value.fault) {
    draft.add({ inputPadding: undefined });
  }
  if (result !== undefined && !draft.add({ result })) {
    if (fails(original)) restoreWrongResult(draft, result);
    else restoreResult(draft, result);
  }
  if (!fails(draft.value)) draft.add(plainFaultLike(original, "step", transport));
  for (const grader of graders) restoreGrader(draft, grader, membersOf(resultOf(original)));
}

/** It must stay wrong in the same way, or another rule would judge it. */
function restoreWrongResult(draft: Draft<StepPlan>, result: unknown): void {
  const plainer = { result: inPlainLetters(result) };
  const kind = expectedFor({ result }, "step")?.kind;
  if (fails(plainer) && expectedFor(plainer, "step")?.kind === kind) draft.add(plainer);
}

function restoreResult(draft: Draft<StepPlan>, result: unknown): void {
  draft.add({ result: resultOf({}) });
  for (const member of [knownPartsOf(result), membersOf(result)].flatMap(membersApart)) {
    const kept = membersOf(draft.value.result);
    const choices = [member, inPlainLetters(member)];
    draft.addOneOf(choices.map((choice) => ({ result: { ...kept, ...choice } })));
  }
}

/**
 * Adds the grader, or a plainer one, that has the same verdict as it had on the original result.
 */
function restoreGrader(draft: Draft<StepPlan>, grader: Grader, originalResult: JsonObject): void {
  const { graders = [] } = draft.value;
  const result = membersOf(resultOf(draft.value));
  const choices = [grader, inPlainLetters(grader), ...plainGradersLike(grader, result)].filter(
    (choice) => passes(choice, result) === passes(grader, originalResult),
  );
  draft.addOneOf(choices.map((choice) => ({ graders: [...graders, choice] })));
}

/** Each member that is set, as an object of its own. */
function membersApart<Whole extends object>(whole: Whole): Partial<Whole>[] {
  return Object.entries(whole as JsonObject).flatMap(([name, value]) =>
    value === undefined ? [] : ({ [name]: value } as Whole),
  );
}

/** What follows a failure can be judged only if there still is one. */
function plainFaultLike(spec: ReplySpec, method: Method, transport: Transport): ReplySpec {
  const expects = expectedFor(spec, method);
  if (!expects || !isFatal(spec, method) || expects.endsRun) return {};
  const fault = PLAIN_FAULTS[expects.allowed[0] ?? ""]?.[method];
  const exists = fault !== undefined && (faultNamed(fault)?.transport ?? transport) === transport;
  if (exists) return { fault };
  return { fault: method === "step" ? "error-reply" : "error-at-initialize" };
}

/** What is left of a text without its symbols. Nothing is left of one from the table of text. */
export function plainPartOf(text: string): string {
  return isFromTable(text) ? "" : text.replace(/[^\w .,:?!'+-]/g, "").trim();
}

/**
 * The value without the unusual characters of its texts. Their words stay, since one of those may
 * be the cause.
 */
function inPlainLetters<Value>(value: Value): Value {
  const plain = (name: string, each: unknown) =>
    typeof each === "string" && each && name !== "pattern" ? plainPartOf(each) || "a" : each;
  return JSON.parse(JSON.stringify(value, plain)) as Value;
}

/** A result's tool calls and usage with ECP's own members only. */
function knownPartsOf(result: unknown): JsonObject {
  const { tool_calls: calls, usage } = membersOf(result);
  const counts = Object.entries(membersOf(usage)).filter(([name]) =>
    USAGE_COUNTS.some((count) => count === name),
  );
  const known = objectsIn(calls).map(({ name, arguments: given = { n: 1 } }) => ({
    name,
    arguments: given,
  }));
  return { tool_calls: calls && known, usage: usage && Object.fromEntries(counts) };
}

/** Graders of the same kind, of which some pass on this result and some fail. */
function plainGradersLike(grader: Grader, result: JsonObject): Grader[] {
  if (grader.type === "text_match") {
    const text = result[memberReadBy(grader)];
    if ("pattern" in grader) return [".+", "absent"].map((pattern) => ({ ...grader, pattern }));
    return [typeof text === "string" ? text : "", "absent"].map((value) => ({ ...grader, value }));
  }
  const [call = {}] = objectsIn(result.tool_calls);
  const name = typeof call.name === "string" ? call.name : "absent";
  const given = membersApart(membersOf(call.arguments));
  const wanted = grader.arguments ? [...given, { absent: 1 }] : [];
  return [...wanted.map((each) => uses(name, each)), uses(name), uses("absent")];
}
