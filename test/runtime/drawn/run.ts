// Plays the scenarios, in the design's order and with its number of workers.
import { Failure } from "../../../examples/runtime/failure.js";
import { answeredStep, scenarioRecord, unansweredStep } from "../../../examples/runtime/records.js";
import { readStepResult } from "../../../examples/runtime/results.js";
import { agentsFor } from "./agents.js";
import { budgetLeft, isHttp } from "./client.js";
import { hashOf } from "./design.js";
import { checksOf, failedChecksOf } from "./grading.js";

const SKIPPED = new Failure("skipped", "the scenario had failed");
const OVER_BUDGET = new Failure("max_duration_exceeded", "the budget is spent");
const OVERLAPPING_WORKERS = 4;

/** Adds each scenario's record to `run.scenarios` when it has ended. */
export async function playRun(run) {
  const { design } = run;
  const agents = agentsFor(run);
  const queue = inOrder(run.manifest.scenarios, design);
  const work = async () => {
    while (queue.length > 0) run.scenarios.push(await playScenario(queue.shift(), agents, run));
  };
  const overHttp = design.fault === "overlaps" ? OVERLAPPING_WORKERS : 1;
  await Promise.all(Array.from({ length: isHttp(run) ? overHttp : design.workers }, work));
  await agents.close();
}

function inOrder(scenarios, { order, seed }) {
  const placeOf = {
    manifest: () => 0,
    reversed: (scenario) => -scenarios.indexOf(scenario),
    shuffled: ({ name }) => hashOf(seed, name),
    "longest-first": ({ steps }) => -steps.length,
  }[order];
  return scenarios.toSorted((a, b) => placeOf(a) - placeOf(b));
}

async function playScenario({ name, steps }, agents, run) {
  const { design } = run;
  const { agent, failure } = await agentOrFailure(agents, run);
  if (failure) {
    const onFirstStep = design.failedStart === "on-first-step" || failure === OVER_BUDGET;
    const records = unrun(steps, onFirstStep ? failure : SKIPPED, design);
    return failedWith(failure, scenarioRecord(name, records));
  }
  const records = await playSteps(steps, agent, run);
  const record = scenarioRecord(name, records);
  const lastFailure = await agents.giveBack(agent, record.exit_reason !== "ok");
  return lastFailure ? failedWith(lastFailure, record) : record;
}

const failedWith = ({ reason }, record) => ({ ...record, status: "failed", exit_reason: reason });

async function agentOrFailure(agents, run) {
  if (run.stoppedBy) return { failure: run.stoppedBy };
  if (budgetLeft(run) <= 0) return { failure: OVER_BUDGET };
  const taken = await agents.take();
  if (taken.failure?.isMismatch && run.design.otherMajor === "abort") process.exit(1);
  if (taken.failure?.isMismatch && run.design.otherMajor === "stop") run.stoppedBy = SKIPPED;
  return taken;
}

async function playSteps(steps, agent, run) {
  const records = [];
  for (const [index, step] of steps.entries()) {
    const startedMs = performance.now();
    try {
      if (budgetLeft(run) <= 0) throw OVER_BUDGET;
      const result = readStepResult(await agent.call("agent/step", { input: step.input }));
      const checks = checksOf(step, result, run.design);
      records.push(answeredStep(step, result, performance.now() - startedMs, checks));
    } catch (failure) {
      const rest = unrun(steps.slice(index), failure, run.design, performance.now() - startedMs);
      return [...records, ...rest];
    }
  }
  return records;
}

/** The first of the steps gets the failure, and the others are skipped. */
function unrun(steps, failure, design, durationMs = 0) {
  const keepsReason = failure.reason === OVER_BUDGET.reason && design.afterBudget !== "skipped";
  return steps.map((step, index) => ({
    ...unansweredStep(step, index === 0 || keepsReason ? failure : SKIPPED, durationMs),
    checks: failedChecksOf(step, design),
  }));
}
