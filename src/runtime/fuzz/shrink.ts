// Makes a failing plan smaller and plainer. Each attempt costs a launch, so the likeliest big steps
// come first.
import { faultOf } from "../../../fault-agents/reply-spec.js";
import {
  type Accepts,
  dropItems,
  leastCount,
  type Shrinking,
  shrinkJson,
} from "../../core/shrink.js";
import { times } from "../../protocol/lists.js";
import { isFromTable } from "../../text/pieces.js";
import { fails } from "../case/model.js";
import type { Grader, Plan, ScenarioPlan, StepPlan } from "../case/plan.js";
import { narrowTexts } from "./narrow-texts.js";

/** One part of the best plan so far. */
interface Part<Value> {
  get(): Value;
  /** Plays the plan with this in the part's place, and adopts it if it still breaks the rule. */
  attempt: Accepts<Value>;
}

export async function shrinkPlan(shrinking: Shrinking<Plan>): Promise<void> {
  const plan: Part<Plan> = {
    get: () => shrinking.best,
    attempt: async (candidate) => isPlayable(candidate) && shrinking.attempt(candidate),
  };
  const attemptScenarios = (scenarios: ScenarioPlan[]) => attemptWith(plan, { scenarios });

  for (const scenarios of likeliestCuts(shrinking)) if (await attemptScenarios(scenarios)) break;
  await dropItems(plan.get().scenarios, attemptScenarios);
  for (const scenario of scenariosOf(plan)) await dropSteps(scenario);
  await narrowTexts(shrinking);
  await shrinkSetUp(plan);
  for (const scenario of scenariosOf(plan)) await makeStepsPlain(scenario);
  for (const scenario of scenariosOf(plan)) await makeStepsSmall(scenario);
}

function isPlayable({ scenarios }: Plan): boolean {
  return scenarios.length > 0 && scenarios.every(({ steps }) => steps.length > 0);
}

function attemptWith<Value>(part: Part<Value>, change: Partial<Value>): Promise<boolean> {
  return part.attempt({ ...part.get(), ...change });
}

function scenariosOf(plan: Part<Plan>): Part<ScenarioPlan>[] {
  return plan.get().scenarios.map((_, at) => ({
    get: () => plan.get().scenarios[at] ?? { steps: [] },
    attempt: (other) => attemptWith(plan, { scenarios: plan.get().scenarios.with(at, other) }),
  }));
}

function stepsOf(scenario: Part<ScenarioPlan>): Part<StepPlan>[] {
  return scenario.get().steps.map((_, index) => ({
    get: () => scenario.get().steps[index] ?? {},
    attempt: (other) => attemptWith(scenario, { steps: scenario.get().steps.with(index, other) }),
  }));
}

/** The offending step alone, and then with more and more of what came before it. */
function likeliestCuts({ best, violation }: Shrinking<Plan>): ScenarioPlan[][] {
  const { at, step = Infinity } = violation;
  const scenario = best.scenarios[at];
  if (!scenario) return [];
  const steps = scenario.steps.slice(0, step + 1);
  const earlier = steps.slice(0, -1);
  const offending = steps.slice(-1);
  const ofScenario: ScenarioPlan[][] = [
    [{ steps: offending }],
    [{ steps: [...earlier.filter(fails).slice(0, 1), ...offending] }],
    [{ steps: [...earlier.map((each) => (fails(each) ? each : {})), ...offending] }],
    [{ ...scenario, steps }],
  ];
  if (at === 0) return ofScenario;

  const asManyPlainOnes = times(at + 1, () => ({ steps: [{}] }));
  const earlierFaults = best.scenarios
    .slice(0, at)
    .map((each) => ({ steps: [each.steps.find(fails) ?? {}] }));
  return [...ofScenario, asManyPlainOnes, [...earlierFaults, { steps: offending }]];
}

async function shrinkSetUp(plan: Part<Plan>): Promise<void> {
  const { budget, targetWords } = plan.get();
  if (budget !== undefined) await attemptWith(plan, { budget: undefined });
  if (!targetWords || (await attemptWith(plan, { targetWords: undefined }))) return;
  await shrinkValue(targetWords, (words) => attemptWith(plan, { targetWords: words as string[] }));
}

async function dropSteps(scenario: Part<ScenarioPlan>): Promise<void> {
  await dropItems(scenario.get().steps, (steps) => attemptWith(scenario, { steps }));
  await dropMembers(scenario.get(), ["name", "initialize"], scenario.attempt);
  await dropItems(scenario.get().savedAs ?? [], (savedAs) => attemptWith(scenario, { savedAs }));
}

/** Each trigger that stays costs an experiment, so nothing unusual stays that need not. */
async function makeStepsPlain(scenario: Part<ScenarioPlan>): Promise<void> {
  for (const step of stepsOf(scenario)) await makePlain(step.get(), step.attempt);
}

async function makePlain(step: StepPlan, attempt: Accepts<StepPlan>): Promise<void> {
  const names = Object.keys(step) as (keyof StepPlan)[];
  if (names.length === 0 || (await attempt({}))) return;
  if (step.fault === "error-reply") return;
  if (fails(step) && (await attempt({ fault: "error-reply" }))) return;

  const graded: StepPlan = { result: step.result, graders: step.graders };
  if (!faultOf(step) && (await attempt(graded))) {
    await dropMembers(graded, ["graders", "result"], attempt);
  } else {
    await dropMembers(step, names, attempt);
  }
}

async function makeStepsSmall(scenario: Part<ScenarioPlan>): Promise<void> {
  for (const step of stepsOf(scenario)) {
    const attempt = (change: StepPlan) => attemptWith(step, change);
    await shrinkGraders(step);
    const { result, error, text, cuts = [], inputPadding = 0, outputPadding = 0 } = step.get();
    await shrinkValue(result, (smaller) => attempt({ result: smaller }));
    await shrinkValue(error, (smaller) => attempt({ error: smaller }));
    await shrinkValue(text, (smaller) => attempt({ text: String(smaller) }));
    await dropItems(cuts, async (fewer) => fewer.length > 0 && attempt({ cuts: fewer }));
    await leastCount(inputPadding, (less) => attempt({ inputPadding: less }));
    await leastCount(outputPadding, (less) => attempt({ outputPadding: less }));
  }
}

async function shrinkGraders(step: Part<StepPlan>): Promise<void> {
  const current = () => step.get().graders ?? [];
  const attempt = async (graders: Grader[]) => graders.length > 0 && attemptWith(step, { graders });
  await dropItems(current(), attempt);
  for (const [index, grader] of current().entries()) {
    if (!("value" in grader)) continue;
    await shrinkValue(grader.value, (value) =>
      attempt(current().with(index, { ...grader, value: String(value) })),
    );
  }
}

async function dropMembers<Value extends object>(
  value: Value,
  names: (keyof Value)[],
  accepts: Accepts<Value>,
) {
  const present = names.filter((name) => value[name] !== undefined);
  const without = (kept: (keyof Value)[]) => {
    const isKept = (name: keyof Value) => kept.includes(name) || !names.includes(name);
    return Object.fromEntries(
      Object.entries(value).filter(([name]) => isKept(name as keyof Value)),
    ) as Value;
  };
  await dropItems(present, (kept) => accepts(without(kept)));
}

/** A result or an error keeps the members that make it plain. */
const shrinkValue = (value: unknown, accepts: Accepts<unknown>) =>
  shrinkJson(value, accepts, {
    keeps: ["status", "public_output", "code", "message"],
    shrinkRest: shrinkText,
  });

async function shrinkText(value: unknown, accepts: Accepts<unknown>): Promise<unknown> {
  if (typeof value !== "string" || /^\w{0,6}$/.test(value)) return value;
  if (await accepts("text")) return "text";
  if (isFromTable(value)) return value;
  const acceptsLetters = async (letters: string[]) =>
    letters.length > 0 && accepts(letters.join(""));
  const kept = await dropItems(Array.from(value), acceptsLetters);
  return kept.join("");
}
