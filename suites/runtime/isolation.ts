// One scenario never meets the state of another. Who served what, and in what order, is read from
// the journal.
import { core, ecp, held, strict } from "../../src/core/check.js";
import { times } from "../../src/protocol/lists.js";
import { both, faulty, http, passing, stdio } from "../../src/runtime/case/builders.js";
import type { StepPlan } from "../../src/runtime/case/plan.js";
import { HEALTHY_HTTP_RUN, HEALTHY_RUN } from "../../src/runtime/case/runs.js";
import {
  abandonedIn,
  type RuntimeRecord,
  type Scenario,
  type Step,
  wasSent,
} from "../../src/runtime/record/record.js";
import {
  historyOf,
  isInitialize,
  isReset,
  isStep,
  type Received,
  sinceLastStep,
} from "../../src/runtime/record/traffic.js";
import { servedBefore, turnsBefore } from "../../src/runtime/record/turns.js";
import { checkWith, type DraftVerdict, isViolation, type Judge } from "./define.js";
import { demand, type Place, violated } from "./judging.js";

/**
 * A runtime with several workers uses an agent again only if it has more scenarios than workers.
 */
const healthyScenarios = (count: number) => times(count, () => [passing]);

/** The failure comes first, and in the other case last, since a runtime may begin at either end. */
const AROUND_FAILURE = [
  stdio([faulty("error-reply")], ...healthyScenarios(7)),
  stdio(...healthyScenarios(7), [faulty("error-reply")]),
];

/** Its first step takes long enough for the calls of a parallel scenario to arrive meanwhile. */
const CONVERSATION: StepPlan[] = [{ ...passing, delay: 0.1 }, passing, passing];

const isOpening = (request: Received) => isInitialize(request) || isReset(request);

/** A judge of each scenario whose first step reached an agent. */
function eachStart(
  judge: (step: Step, request: Received, record: RuntimeRecord) => DraftVerdict | undefined,
): Judge {
  return (record) =>
    record.scenarios.flatMap(({ steps }) => {
      const step = steps.find(wasSent);
      const request = step?.received[0];
      if (!step || !request) return [];
      return judge(step, request, record) ?? [];
    });
}

/** Whether the agent was neither initialized nor reset between its last step and this one. */
function followsStep(request: Received, { received }: RuntimeRecord): boolean {
  const history = historyOf(request, received);
  return history.some(isStep) && !sinceLastStep(history).some(isOpening);
}

/**
 * Over HTTP: whether there was an initialize or a reset for each scenario so far, if not always
 * right before it.
 */
function hasEnoughOpenings(request: Received, record: RuntimeRecord): boolean {
  const { initializes, resets } = request.answered;
  const begun = turnsBefore(request, record).filter(({ scenario }) => scenario.steps.some(wasSent));
  return initializes + resets > begun.length;
}

function lacksOpening(request: Received, record: RuntimeRecord): boolean {
  return followsStep(request, record) && !hasEnoughOpenings(request, record);
}

function followsInitialize(request: Received, place: Place): DraftVerdict {
  return demand(request.answered.initializes > 0, place, {
    expected: `initialize is answered before step ${request.key ?? ""} is sent`,
    actual: "it was not",
  });
}

const initializesFirst = eachStart((step, request, record) => {
  // A step for an agent whose initialize failed breaks the rule about that failure.
  if (record.all[step.at]?.handshake?.expects) return undefined;
  const verdict = followsInitialize(request, step);
  const mayKeepState = record.plan.transport === "http" && servedBefore(request, record)?.failed;
  if (isViolation(verdict) || !mayKeepState) return verdict;
  const expected = `initialize or reset is answered before step ${step.key} is sent`;
  return demand(!lacksOpening(request, record), step, { expected, actual: "it was not" });
});

const leavesFailedAgent = eachStart((step, request, record) => {
  if (record.plan.transport !== "stdio") return undefined;
  // Where some initializes were tried again, it is not known at which of them a scenario failed.
  const isCertain = (scenario: Scenario) =>
    scenario.steps.some(wasSent) || abandonedIn({ scenarios: record.all }).length === 0;
  const previous = servedBefore(request, record);
  if (previous?.failed && isCertain(previous)) {
    const actual = `it got the process of scenario ${previous.at + 1}, which had failed`;
    return violated(
      { at: step.at },
      { expected: `scenario ${step.at + 1} gets a new process`, actual },
    );
  }
  return turnsBefore(request, record).some(({ scenario }) => scenario.failed) ? held : undefined;
});

const clearsHealthyAgent = eachStart((step, request, record) => {
  const previous = servedBefore(request, record);
  if (previous?.failed) return undefined;
  if (!previous) return turnsBefore(request, record).length > 0 ? held : undefined;
  const isHttp = record.plan.transport === "http";
  const isCleared = isHttp
    ? !lacksOpening(request, record)
    : sinceLastStep(historyOf(request, record.received)).some(isReset);
  if (isCleared) return held;
  const expected = `scenario ${step.at + 1} gets ${isHttp ? "an initialize" : "a new process"} or an agent/reset`;
  const actual = `it went on with the agent as scenario ${previous.at + 1} had left it`;
  return violated({ at: step.at }, { expected, actual, ignoresTriggers: true });
});

/** The first call to the scenario's agent that is not its own, and came while it was under way. */
function intruderIn({ steps }: Scenario, { received }: RuntimeRecord): Received | undefined {
  const sent = steps.filter(wasSent);
  const first = sent[0]?.received[0];
  const last = sent.at(-1);
  const lastRequest = last?.received.at(-1);
  if (!first || !last || !lastRequest) return undefined;
  // The journal does not show when a runtime gave up on a call, so one that may have failed is over
  // at once.
  const wasAwaited = last.reason === "ok" && !last.expects;
  const end = (wasAwaited ? lastRequest.replied?.order : undefined) ?? lastRequest.order;
  const ownKeys = new Set(steps.map(({ key }) => key));
  return received.find(
    ({ agent, order, key }) =>
      agent === first.agent &&
      order > first.order &&
      order < end &&
      key !== undefined &&
      !ownKeys.has(key),
  );
}

const describe = (request: Received) =>
  isStep(request) ? `step ${request.key ?? ""}` : `an ${String(request.message?.method)}`;

const hasAgentToItself = eachStart((step, request, record) => {
  const scenario = record.all[step.at];
  if (!scenario || record.all.length === 1) return undefined;
  const expected = `scenario ${step.at + 1} has the agent to itself, from its initialize or reset to its last reply`;
  const broken = (actual: string) =>
    violated({ at: step.at }, { expected, actual, ignoresTriggers: true });
  const intruder = intruderIn(scenario, record);
  if (intruder) return broken(`${describe(intruder)} arrived in the middle of it`);
  if (record.plan.transport !== "http") return undefined;
  const isOvertaken = followsStep(request, record) && hasEnoughOpenings(request, record);
  return isOvertaken ? broken(`a step of another scenario came right before its first`) : held;
});

const isolationCheck = checkWith({ cause: "wrong-request" });

export const isolationChecks = [
  isolationCheck({
    id: "request/initialize-first",
    method: "agent/initialize",
    rule: core(
      ecp("3.1"),
      "An agent answers agent/initialize before its first step. After a failed scenario, it is initialized or reset.",
    ),
    fix: "Initialize the agent of every scenario, also over HTTP and after a failure, before its first step.",
    judge: initializesFirst,
    judgeRequests: (received) => {
      const first = received.find((request) => isStep(request) && request.key !== undefined);
      return first ? [followsInitialize(first, { at: 0, key: first.key, index: 0 })] : [];
    },
    cases: [
      HEALTHY_RUN,
      HEALTHY_HTTP_RUN,
      ...both([passing], [passing], [faulty("error-reply")], [passing]),
    ],
  }),
  isolationCheck({
    id: "degrade/fresh-agent",
    transport: "stdio",
    rule: core(ecp("6"), "The process of a scenario that failed serves no other scenario."),
    fix: "End the agent of a failed scenario, even if it is still alive, and start another. Do not put it back in a pool.",
    judge: leavesFailedAgent,
    cases: [
      ...AROUND_FAILURE,
      ...["missing-status", "hang"].map((fault) => stdio([passing], [faulty(fault)], [passing])),
    ],
  }),
  isolationCheck({
    id: "run/fresh-agent",
    rule: strict(
      ecp("6"),
      "A scenario never meets the state of an earlier one, even of one that went well.",
    ),
    fix: "Before each scenario, start and initialize the target anew, or send agent/reset. Over HTTP, initialize or reset it.",
    judge: clearsHealthyAgent,
    cases: both(...healthyScenarios(8)),
  }),
  isolationCheck({
    id: "run/no-overlap",
    rule: strict(
      ecp("6"),
      "An agent serves one scenario at a time: no call of another scenario comes between its calls.",
    ),
    fix: "ECP has no sessions, so a URL is one agent with one conversation. Play the scenarios of an HTTP target one after another, each right after its own initialize or reset. Run scenarios in parallel only over stdio, each on its own process.",
    judge: hasAgentToItself,
    cases: [http(CONVERSATION, CONVERSATION, CONVERSATION)],
  }),
];
