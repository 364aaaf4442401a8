// Goes through a scenario's steps in order. How each may end depends on how the one before did.
import { isObject } from "../../protocol/json.js";
import { allowedBy, carriesResult, expectedFor, faultNameOf, pauses } from "../case/model.js";
import { inputOf, resultOf, stepKey, type StepPlan } from "../case/plan.js";
import type { Launch } from "./launch.js";
import type { ScenarioOutcome } from "./outcomes.js";
import { type Step, wasSent } from "./record.js";
import type { Received } from "./traffic.js";

type Situation = Step["situation"];

export type RequestsByKey = Map<string | undefined, Received[]>;

interface PlayedScenario {
  launch: Launch;
  at: number;
  outcome: ScenarioOutcome | undefined;
  byKey: RequestsByKey;
}

const OVER_BUDGET = ["max_duration_exceeded", "skipped"];

/** `first` is the situation that the scenario's handshake has left. */
export function observeSteps(scenario: PlayedScenario, first: Situation): Step[] {
  const { launch, at } = scenario;
  const steps: Step[] = [];
  for (const [index, spec] of (launch.plan.scenarios[at]?.steps ?? []).entries()) {
    const previous = steps.at(-1);
    const step = stepIfDue(scenario, spec, index);
    const situation = previous ? situationAfter(previous) : first;
    if (situation === "due" && previous) allowForAftermath(step, previous);

    step.situation = situation === "due" ? situationOfDueStep(step, previous, scenario) : situation;
    step.allowed = allowedInSituation(step, previous, launch);
    const result = resultOf(spec);
    if (isGraded(step) && isObject(result)) step.graded = result;
    steps.push(step);
  }
  return steps;
}

function stepIfDue(scenario: PlayedScenario, spec: StepPlan, index: number): Step {
  const { launch, at, byKey } = scenario;
  const key = stepKey(at, index);
  const outcome = scenario.outcome?.steps[index];
  const expects = expectedFor(spec, "step");
  return {
    method: "step",
    at,
    index,
    key,
    spec,
    allowed: allowedBy(expects, launch.plan.transport),
    received: byKey.get(key) ?? [],
    reason: outcome?.reason,
    situation: "due",
    outcome,
    expects,
    fault: faultNameOf(spec, "step"),
    inAftermath: false,
    input: inputOf(spec, key),
    graded: undefined,
  };
}

/** Some faults show only at the next step, as when the agent exits after its reply. */
function allowForAftermath(step: Step, { expects, fault }: Step): void {
  if (!expects?.next) return;
  const own = expects.next.includes("ok") ? step.allowed : [];
  step.allowed = [...new Set([...expects.next, ...own])];
  step.expects = expects;
  step.fault = fault;
  step.inAftermath = true;
}

function situationAfter(step: Step): Situation {
  const { situation, allowed, reason, inAftermath } = step;
  if (situation !== "due") return situation;
  if (!wasSent(step) && !inAftermath) return "open";
  if (wasAccepted(step)) return inAftermath ? "open" : "due";
  if (reason === undefined) return allowed.includes("ok") ? "open" : "after-failure";
  const mayFail = allowed.some((outcome) => outcome !== "ok");
  return reason !== "ok" && mayFail ? "after-failure" : "open";
}

/** The budget, or a paused agent, may excuse a step that was due. */
function situationOfDueStep(
  step: Step,
  previous: Step | undefined,
  { launch, at, byKey }: PlayedScenario,
): Situation {
  if (mayHaveSpentBudget(launch)) {
    if (wasCutOrHeldBack(step)) return "over-budget";
    // With no exit reason, nothing shows whether the last step that was sent was cut.
    const isLastSent = !byKey.has(stepKey(at, step.index + 1));
    if (step.reason === undefined && isLastSent) return "open";
  }
  const stoppedAtPause = !wasSent(step) && !step.inAftermath && pauses(previous?.spec);
  return stoppedAtPause ? "open" : "due";
}

function mayHaveSpentBudget({ budgetMs = Infinity, startedAt, endedAt }: Launch): boolean {
  return endedAt - startedAt >= budgetMs;
}

function wasCutOrHeldBack(step: Step): boolean {
  const { reason, allowed } = step;
  if (reason === "max_duration_exceeded") return true;
  const isAllowedFailure = reason !== undefined && reason !== "ok" && allowed.includes(reason);
  // A runtime may cut a call by shortening its timeout to what is left of the budget.
  return !isAllowedFailure && (reason === "timeout" || !wasSent(step));
}

function allowedInSituation(step: Step, previous: Step | undefined, launch: Launch): string[] {
  switch (step.situation) {
    case "due":
      return step.allowed;
    case "over-budget":
      return previous?.situation === "over-budget" ? OVER_BUDGET : [...OVER_BUDGET, "timeout"];
    case "after-failure":
      return mayHaveSpentBudget(launch) ? OVER_BUDGET : ["skipped"];
    default:
      return [];
  }
}

/** With no exit reason, that is known only if nothing else is allowed. */
function wasAccepted({ allowed, reason }: Step): boolean {
  if (!allowed.includes("ok")) return false;
  return reason === undefined ? allowed.length === 1 : reason === "ok";
}

function isGraded(step: Step): boolean {
  const isOwnReply = step.situation === "due" && !step.inAftermath && wasSent(step);
  return isOwnReply && carriesResult(step.spec) && wasAccepted(step);
}
