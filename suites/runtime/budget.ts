// The budget of a whole run.
import { core, ecp, hardened, held, REFERENCE, skip, strict } from "../../src/core/check.js";
import { preview } from "../../src/protocol/json.js";
import { faulty, http, passing, stdio, ungraded } from "../../src/runtime/case/builders.js";
import { expectedFor } from "../../src/runtime/case/model.js";
import type { Plan, StepPlan } from "../../src/runtime/case/plan.js";
import { NO_REASONS } from "../../src/runtime/check.js";
import {
  type RuntimeRecord,
  type Step,
  stepsOf,
  wasSent,
} from "../../src/runtime/record/record.js";
import {
  historyOf,
  isInitialize,
  isStep,
  sinceLastStep,
} from "../../src/runtime/record/traffic.js";
import { check, checkWith } from "./define.js";
import { demand, eachRecordedStep, ofFinishedRun, violated, WHOLE_RUN } from "./judging.js";
import { variableCheck, zeroCheck } from "./limit-checks.js";

/** A share of the timeout, for a runtime that learns from a timer that its budget is spent. */
const SLACK = 0.15;

/** The third reply comes well after a budget of one timeout, and the second well before. */
const OUTLASTING: StepPlan[] = [0.2, 0.5, 0.6].map((delay) => ({ ...passing, delay }));
const withBudget = (plan: Plan, budget = 1): Plan => ({ ...plan, budget });
const AFTER_FAULT = withBudget(
  http(
    [faulty("error-reply"), passing],
    [...OUTLASTING, passing, ungraded],
    [...OUTLASTING, ungraded],
  ),
);
const CASES = [AFTER_FAULT, withBudget(stdio(OUTLASTING, [passing], [ungraded]))];

const isOverBudget = ({ situation }: Step) => situation === "over-budget";
const overBudget = (record: RuntimeRecord) => stepsOf(record).filter(isOverBudget);

/**
 * The time of the last reply that the runtime had read when it chose to send the step. It chooses
 * to send a scenario's first step when it initializes or resets the agent, and since scenarios may
 * run side by side, a reply of any scenario counts then.
 */
function replyBefore(step: Step, { all, received }: RuntimeRecord): number {
  const [request] = step.received;
  if (!request) return 0;
  const own = all[step.at]?.steps ?? [];
  const isFirst = own[0] === step;
  const opening = isFirst ? sinceLastStep(historyOf(request, received))[0] : undefined;
  const chosenAt = opening ?? request;
  const steps = isFirst ? stepsOf({ scenarios: all }) : own;
  const replies = steps.flatMap((each) => each.received[0]?.replied ?? []);
  return Math.max(0, ...replies.filter(({ order }) => order < chosenAt.order).map(({ at }) => at));
}

const budgetCheck = checkWith({ feature: "max-duration", cause: "wrong-reason", cases: CASES });

export const budgetChecks = [
  budgetCheck({
    id: "budget/stops-steps",
    cause: "wrong-request",
    rule: core(ecp("6"), "Once the run's budget is spent, no further step is sent."),
    fix: "Take one deadline at the start of the run, and look at it before every step of every scenario.",
    judge: (record) => {
      const { plan, budgetMs, timeoutMs } = record.launch;
      const sent = stepsOf(record).filter(wasSent);
      if (plan.budget === undefined || budgetMs === undefined) return [];
      // The runtime's clock started no later than its first step.
      const deadline = Math.min(...sent.map(({ received }) => received[0]?.at ?? 0)) + budgetMs;
      const latest = deadline + SLACK * timeoutMs;
      const late = sent
        .filter(({ received }) => (received[0]?.at ?? 0) > latest)
        .find((step) => replyBefore(step, record) > latest);
      if (!late) return overBudget(record).length > 0 && !record.aborted ? [held] : [];
      const overMs = replyBefore(late, record) - deadline;
      const actual = `it was sent at least ${overMs} ms after a budget of ${budgetMs / 1000} s was spent`;
      return [
        violated(late, { expected: `step ${late.key} is not sent`, actual, provisional: true }),
      ];
    },
  }),
  budgetCheck({
    id: "budget/steps-recorded",
    rule: core(
      ecp("6"),
      "A step that the budget leaves no time for is recorded as max_duration_exceeded or skipped.",
    ),
    fix: "Record every remaining step of every remaining scenario, though none of them runs.",
    judge: eachRecordedStep(isOverBudget, (step) => {
      if (wasSent(step) && step.reason === "ok") return undefined;
      const isRecorded = step.allowed.includes(step.reason ?? "") && step.outcome?.status !== "ok";
      const actual = `its exit_reason is ${preview(step.reason)} and its status ${preview(step.outcome?.status)}`;
      return demand(isRecorded, step, {
        expected: `step ${step.key} is recorded as max_duration_exceeded or skipped`,
        actual,
      });
    }),
  }),
  budgetCheck({
    id: "budget/run-recorded",
    rule: hardened(
      REFERENCE,
      "A run whose budget kept steps from being sent has the exit_reason max_duration_exceeded.",
    ),
    fix: "Give the run this exit_reason when the budget is spent, even if a step had failed before.",
    judge: ofFinishedRun(({ reason }, record) => {
      if (overBudget(record).every(wasSent)) return [];
      const reasons = record.all.map(({ outcome }) => outcome?.reason);
      // The run's own exit_reason is optional; without it, a scenario or a step must say so.
      const said =
        reason === undefined
          ? [...reasons, ...overBudget(record).map((step) => step.reason)]
          : [reason];
      if (!record.givesReasons && reason === undefined) return [NO_REASONS];
      const expected = "the run's exit_reason is max_duration_exceeded";
      return [
        demand(said.includes("max_duration_exceeded"), WHOLE_RUN, {
          expected,
          actual: `it is ${preview(reason)}`,
        }),
      ];
    }),
  }),
  budgetCheck({
    id: "budget/no-new-agent",
    cause: "wrong-request",
    rule: hardened(REFERENCE, "Once the run's budget is spent, no further agent is initialized."),
    fix: "Look at the deadline before starting a scenario's agent, not only before its steps.",
    judge: ofFinishedRun(({ scenarios }, { received }) => {
      const unrun = scenarios.filter(
        ({ steps: [first] }) => first?.situation === "over-budget" && !wasSent(first),
      );
      const lastStep = received.findLastIndex(isStep);
      // The budget may run out while one agent starts, or before any step while several do.
      const late = received.slice(lastStep + 1).filter(isInitialize).length;
      if (unrun.length < 2 || (lastStep < 0 && late > 1)) {
        return [skip("The budget never kept two scenarios from running.")];
      }
      return [
        demand(late < 2, WHOLE_RUN, {
          expected: "no agent is started for a scenario that is not run",
          actual: `${late} were`,
          provisional: true,
        }),
      ];
    }),
  }),
  budgetCheck({
    id: "budget/not-early",
    rule: core(ecp("6"), "A run that stays within its budget is not cut short."),
    fix: "Read the budget as seconds, counted from the start of the run.",
    judge: ofFinishedRun((run, { launch }) => {
      const { plan, budgetMs } = launch;
      const tookMs = launch.endedAt - launch.startedAt;
      if (plan.budget === undefined || budgetMs === undefined || tookMs >= budgetMs) return [];
      const reasons = [run.reason, ...stepsOf(run).map((step) => step.reason)];
      return [
        demand(!reasons.includes("max_duration_exceeded"), WHOLE_RUN, {
          expected: `a budget of ${budgetMs / 1000} s is not spent`,
          actual: `it says max_duration_exceeded, though it ended after ${tookMs} ms`,
        }),
      ];
    }),
    cases: [withBudget(stdio([{ ...passing, delay: 0.3 }, passing], [passing]), 60)],
  }),
  check({
    id: "budget/with-faults",
    feature: "max-duration",
    rule: strict(
      ecp("6"),
      "The budget and the timeout are independent: each holds in a run that also has faults.",
    ),
    fix: "Keep the run's deadline apart from the state of any one scenario.",
    trigger: ({ steps }, { budget }) =>
      budget !== undefined && steps.some((step) => expectedFor(step, "step")),
    cases: [AFTER_FAULT],
  }),
  variableCheck("budget/variable", {
    ...withBudget(http([...OUTLASTING, passing])),
    variable: "ECP_MAX_DURATION",
  }),
  zeroCheck(
    "budget/zero",
    { ...withBudget(http([passing])), zeroLimit: "budget" },
    "max_duration_s",
  ),
];
