// A vector for each small manifest that the checks of a run's course play: what is sent, recorded
// and counted.
import { isFatal } from "../../../src/runtime/case/model.js";
import { type Plan, scenarioName } from "../../../src/runtime/case/plan.js";
import { type Scenario, type Step, stepsOf, wasSent } from "../../../src/runtime/record/record.js";
import { loosely, sumOf, tallyOwed } from "../../../src/runtime/record/tally.js";
import { runtimeChecks } from "../../../suites/runtime/index.js";
import { agentOutput, callOf } from "./agent-output.js";
import { toParts } from "./bytes.js";
import { digestOf, distinct, heading, highest } from "./naming.js";
import { recordOf, triggeredBy } from "./runtime-judges.js";

const OF_A_RUN =
  /^(degrade\/|run\/(healthy-steps|many-faults)|report\/totals|handshake\/(error|crash))/;

export async function scenarioVectors() {
  const cases = runtimeChecks
    .filter(({ id }) => OF_A_RUN.test(id))
    .flatMap((own) => own.cases.map((plan) => ({ own, plan })))
    .filter(({ plan }) => plan.transport === "stdio");
  return Promise.all(
    distinct(cases, ({ plan }) => plan).map(({ own, plan }) => vectorOf(own, plan)),
  );
}

async function vectorOf(own, plan: Plan) {
  const record = recordOf(plan);
  return {
    ...heading(highest([own, ...triggeredBy(plan)]), digestOf(plan)),
    scenarios: await Promise.all(record.all.map(scenarioOf)),
    totals: countsOf(sumOf(stepsOf(record).map(checksOwed))),
  };
}

async function scenarioOf({ plan, at, handshake, steps }: Scenario) {
  const { initialize = {} } = plan;
  const failures = isFatal(initialize, "initialize") ? handshake.allowed : [];
  return {
    name: scenarioName(plan, at),
    initialize: await replyOf({ initialize, steps: [{}] }, "initialize"),
    steps: await Promise.all(steps.map((step) => stepOf(step, failures))),
  };
}

/**
 * `failures` are the exit reasons of its scenario's initialize, which any of its steps may then
 * have.
 */
async function stepOf(step: Step, failures: string[]) {
  return {
    input: step.input,
    graders: step.spec.graders ?? [],
    ...(wasSent(step) && { reply: await replyOf({ steps: [step.spec] }, "step") }),
    allowed: failures.length > 0 ? [...failures, "skipped"] : step.allowed,
    checks: countsOf(checksOwed(step)),
  };
}

async function replyOf(scenario, method) {
  const plan = { transport: "stdio", scenarios: [scenario] };
  const { bytes, then } = await agentOutput(plan, callOf(method));
  return { bytes: toParts(bytes), then };
}

const checksOwed = (step: Step) => loosely(tallyOwed(step));

function countsOf({ passed, failed }) {
  const rangeOf = ([least, most]) => (most === Infinity ? { least } : { least, most });
  return { passed: rangeOf(passed), failed: rangeOf(failed) };
}
