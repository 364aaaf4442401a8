// Takes triggers out of a plan, for the experiment that shows whether they cause a violation. All else must stay,
// or a trigger would be blamed for what went out with it. So it starts from empty steps, and puts back what it can.
import { faultNamed } from "../../../fault-agents/catalogue/index.js";
import type { Method } from "../../../fault-agents/fault.js";
import type { ReplySpec } from "../../../fault-agents/reply-spec.js";
import type { Violation } from "../../core/check.js";
import { type Transport, USAGE_COUNTS } from "../../protocol/ecp.js";
import { type JsonObject, membersOf, objectsIn } from "../../protocol/json.js";
import { isFromTable } from "../../text/pieces.js";
import type { RuntimeCheck } from "../check.js";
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

type Keep<Part> = (part: Part) => boolean;

/** The plainest fault with each outcome, at a step and at initialize. */
const PLAIN_FAULTS: Record<string, Partial<Record<Method, string>>> = {
  timeout: { step: "hang", initialize: "hang-at-initialize" },
  transport_error: { step: "crash", initialize: "crash-at-initialize" },
  protocol_error: { step: "missing-status", initialize: "error-at-initialize" },
};
/** If a plan's length is the trigger, this many steps and scenarios stay on each side of the violation. */
const NEIGHBOURS = 2;

export function withoutTriggers(
  whole: Plan,
  checks: RuntimeCheck[],
  where: Pick<Violation, "at" | "step">,
): Plan {
  const { transport } = whole;
  const isClear = (plan: Plan) =>
    !checks.some((it) => plan.scenarios.some((each) => it.hasTrigger?.(each, plan)));
  const isClearStep = (step: StepPlan) => isClear(stdio([step]));
  const empty = (some: ScenarioPlan[]) => ({
    ...stdio(...some.map(({ steps }) => steps.map(() => ({})))),
    transport,
  });
  const place = where.step ?? 0;
  const isLong = !isClear(empty(whole.scenarios));
  const near = (index: number, centre: number) => !isLong || Math.abs(index - centre) <= NEIGHBOURS;

  // A step's graders stay, a step each, if only their number is the trigger.
  const split = (step: StepPlan) => {
    const singly = (step.graders ?? []).map((grader) => ({ ...step, graders: [grader] }));
    return singly.length > 1 && !isClearStep(step) && singly.some(isClearStep) ? singly : [step];
  };
  const scenarios = whole.scenarios.flatMap((scenario, at) => {
    const steps = scenario.steps.filter(
      (step, index, all) => near(index, place) || step === all.find(fails),
    );
    return near(at, where.at) ? [{ ...scenario, steps: steps.flatMap(split) }] : [];
  });

  let plan = empty(scenarios);
  const keep = (change: Partial<Plan>) =>
    isClear({ ...plan, ...change }) && !!(plan = { ...plan, ...change });
  for (const member of membersApart({ ...whole, scenarios: undefined })) keep(member);
  // Where two scenarios are a trigger only together, the one with the violation stays.
  for (const at of new Set([
    isLong ? Math.min(where.at, NEIGHBOURS) : where.at,
    ...scenarios.keys(),
  ])) {
    const { steps = [], initialize, ...rest } = scenarios[at] ?? {};
    const current = () => plan.scenarios[at] ?? { steps };
    const put = (change: object) =>
      keep({ scenarios: plan.scenarios.with(at, { ...current(), ...change }) });
    for (const member of membersApart(rest)) put(member);
    if (initialize && !put({ initialize }))
      put({ initialize: plainFaultLike(initialize, "initialize", transport) });
    for (const [index, step] of steps.entries())
      keepMostOf(step, transport, (kept) => put({ steps: current().steps.with(index, kept) }));
  }
  return plan;
}

/** Each member that is set, as an object of its own. */
function membersApart<Whole extends object>(whole: Whole): Partial<Whole>[] {
  return Object.entries(whole as JsonObject).flatMap(([name, value]) =>
    value === undefined ? [] : ({ [name]: value } as Whole),
  );
}

/** What follows a failure can be judged only if there still is one. */
function plainFaultLike(spec: ReplySpec, method: Method, transport: Transport): ReplySpec {
  if (!isFatal(spec, method) || expectedFor(spec, method)?.endsRun) return {};
  const fault = PLAIN_FAULTS[expectedFor(spec, method)?.allowed[0] ?? ""]?.[method];
  const exists = fault !== undefined && (faultNamed(fault)?.transport ?? transport) === transport;
  return { fault: exists ? fault : method === "step" ? "error-reply" : "error-at-initialize" };
}

function keepMostOf(step: StepPlan, transport: Transport, keepStep: Keep<StepPlan>): void {
  if (keepStep(step)) return;
  const { result, graders = [], ...rest } = step;
  let kept: StepPlan = {};
  const keep: Keep<StepPlan> = (change) =>
    keepStep({ ...kept, ...change }) && !!(kept = { ...kept, ...change });
  for (const member of membersApart(rest))
    if (!keep(member) && member.text) keep(inPlainLetters(member));
  // That padding is only there to be left unread.
  if (faultNamed(step.fault)?.early && !kept.fault) keep({ inputPadding: undefined });
  if (result !== undefined && !keep({ result }) && !fails(step)) {
    keep({ result: resultOf({}) });
    for (const member of [
      ...membersApart(knownPartsOf(result)),
      ...membersApart(membersOf(result)),
    ])
      [member, inPlainLetters(member)].some((it) =>
        keep({ result: { ...membersOf(kept.result), ...it } }),
      );
  }
  if (!fails(kept)) keep(plainFaultLike(step, "step", transport));

  const [before, after] = [membersOf(resultOf(step)), membersOf(resultOf(kept))];
  for (const grader of graders) {
    const alike = [grader, inPlainLetters(grader), ...plainGradersLike(grader, after)].filter(
      (it) => passes(it, after) === passes(grader, before),
    );
    alike.some((it) => keep({ graders: [...(kept.graders ?? []), it] }));
  }
}

/** What is left of a text without its symbols. Nothing is left of one from the table of text. */
export function plainPartOf(text: string): string {
  return isFromTable(text) ? "" : text.replace(/[^\w .,:?!'+-]/g, "").trim();
}

/** The value without the unusual characters of its texts. Their words stay, since one of those may be the cause. */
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
  const [{ name = "absent", arguments: given } = {}] = objectsIn(result.tool_calls);
  const wanted = grader.arguments ? [...membersApart(membersOf(given)), { absent: 1 }] : [];
  return [...wanted.map((each) => uses(String(name), each)), uses(String(name)), uses("absent")];
}
