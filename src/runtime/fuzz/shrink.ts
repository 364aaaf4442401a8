// Makes a failing plan smaller and plainer. Each attempt costs a launch, so the likeliest big steps come first.
import { faultOf } from "../../../fault-agents/reply-spec.js";
import {
  type Accepts,
  dropItems,
  leastCount,
  type Shrinking,
  shrinkJson,
} from "../../core/shrink.js";
import { isFromTable } from "../../text/pieces.js";
import { fails } from "../case/model.js";
import type { Plan, ScenarioPlan, StepPlan } from "../case/plan.js";
import { narrowTexts } from "./narrow-texts.js";

export async function shrinkPlan(shrinking: Shrinking<Plan>): Promise<void> {
  const attempt = (change: Partial<Plan>) => {
    const plan = { ...shrinking.best, ...change };
    const isPlayable =
      plan.scenarios.length > 0 && plan.scenarios.every(({ steps }) => steps.length > 0);
    return isPlayable ? shrinking.attempt(plan) : Promise.resolve(false);
  };
  const scenariosOf = () => shrinking.best.scenarios;
  const replace = (at: number) => (scenario: ScenarioPlan) =>
    attempt({ scenarios: scenariosOf().with(at, scenario) });

  await focus(shrinking, attempt);
  await narrowTexts(shrinking);
  await dropItems(scenariosOf(), (scenarios) => attempt({ scenarios }));
  if (shrinking.best.budget !== undefined) await attempt({ budget: undefined });
  if (shrinking.best.targetWords && !(await attempt({ targetWords: undefined })))
    await shrinkValue(shrinking.best.targetWords, (words) =>
      attempt({ targetWords: words as string[] }),
    );
  for (const pass of [dropSteps, plainSteps, smallSteps]) {
    for (let at = 0; at < scenariosOf().length; at++)
      await pass(() => scenariosOf()[at] ?? { steps: [] }, replace(at));
  }
}

/** Tries the offending step alone; failing that, drops what follows it and makes plain what comes before. */
async function focus(shrinking: Shrinking<Plan>, attempt: Accepts<Partial<Plan>>): Promise<void> {
  const { at, step } = shrinking.violation;
  const { scenarios } = shrinking.best;
  const scenario = scenarios[at];
  if (!scenario) return;
  const end = step === undefined ? scenario.steps.length : step + 1;
  const [before, upTo] = [scenarios.slice(0, at), scenario.steps.slice(0, end)];
  if (await attempt({ scenarios: [{ steps: upTo.slice(-1) }] })) return;
  const faultsOf = ({ steps }: ScenarioPlan) => [steps.find(fails) ?? {}];
  const candidates: ScenarioPlan[][] = [
    [{ steps: [...upTo.slice(0, -1).filter(fails).slice(0, 1), ...upTo.slice(-1)] }],
    [{ steps: upTo.map((step, index) => (fails(step) || index === end - 1 ? step : {})) }],
    [{ ...scenario, steps: upTo }],
    ...(at === 0 ? [] : [Array<ScenarioPlan>(at + 1).fill({ steps: [{}] })]),
    ...(at === 0
      ? []
      : [[...before.map((each) => ({ steps: faultsOf(each) })), { steps: upTo.slice(-1) }]]),
  ];
  for (const candidate of candidates) if (await attempt({ scenarios: candidate })) return;
}

async function dropSteps(
  current: () => ScenarioPlan,
  accepts: Accepts<ScenarioPlan>,
): Promise<void> {
  await dropItems(current().steps, (steps) => accepts({ ...current(), steps }));
  await dropMembers(current(), ["name", "initialize"], accepts);
  await dropItems(current().savedAs ?? [], (savedAs) => accepts({ ...current(), savedAs }));
}

/** Each trigger that stays costs an experiment, so nothing unusual stays that need not. */
async function plainSteps(
  current: () => ScenarioPlan,
  accepts: Accepts<ScenarioPlan>,
): Promise<void> {
  for (const [index, step] of current().steps.entries()) {
    const put = (plainer: StepPlan) =>
      accepts({ ...current(), steps: current().steps.with(index, plainer) });
    if (Object.keys(step).length === 0 || (await put({}))) continue;
    if (fails(step) && (step.fault === "error-reply" || (await put({ fault: "error-reply" }))))
      continue;
    const { result, graders } = step;
    if (!faultOf(step) && (await put({ result, graders })))
      await dropMembers<StepPlan>({ result, graders }, ["graders", "result"], put);
    else await dropMembers(step, Object.keys(step) as (keyof StepPlan)[], put);
  }
}

async function smallSteps(
  current: () => ScenarioPlan,
  accepts: Accepts<ScenarioPlan>,
): Promise<void> {
  for (const index of current().steps.keys()) {
    const step = () => current().steps[index] ?? {};
    const put = (change: StepPlan) =>
      accepts({ ...current(), steps: current().steps.with(index, { ...step(), ...change }) });
    await dropItems(
      step().graders ?? [],
      async (graders) => graders.length > 0 && put({ graders }),
    );
    for (const [place, grader] of (step().graders ?? []).entries()) {
      if (!("value" in grader)) continue;
      await shrinkValue(grader.value, (value) =>
        put({ graders: step().graders?.with(place, { ...grader, value: String(value) }) }),
      );
    }
    await shrinkValue(step().result, (result) => put({ result }));
    await shrinkValue(step().error, (error) => put({ error }));
    await shrinkValue(step().text, (text) => put({ text: String(text) }));
    await dropItems(step().cuts ?? [], async (cuts) => cuts.length > 0 && put({ cuts }));
    for (const name of ["inputPadding", "outputPadding"] as const) {
      await leastCount(step()[name] ?? 0, (fewer) => put({ [name]: fewer }));
    }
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
  return (
    await dropItems(Array.from(value), async (rest) => rest.length > 0 && accepts(rest.join("")))
  ).join("");
}
