// What follows a step that gave no result.
import { core, ecp, held } from "../../src/core/check.js";
import { preview } from "../../src/protocol/json.js";
import {
  both,
  faulty,
  passing,
  startingWith,
  stdio,
  ungraded,
} from "../../src/runtime/case/builders.js";
import { lacks } from "../../src/runtime/case/graders.js";
import { isFatal } from "../../src/runtime/case/model.js";
import { MIXED_RUN } from "../../src/runtime/case/runs.js";
import { lastFault, neverBegan } from "../../src/runtime/record/progress.js";
import { gaveNoResult, type Step, stepsOf, wasSent } from "../../src/runtime/record/record.js";
import { sumOf, tallyOwed } from "../../src/runtime/record/tally.js";
import { turnOf, turnsBefore } from "../../src/runtime/record/turns.js";
import { checkWith, type DraftVerdict, type Judge, partCheck } from "./define.js";
import { abort, demand, eachRecordedStep, eachStep, nameOf, violated } from "./judging.js";

const PLAIN_FAULTS = ["crash", "error-reply", "missing-status"].map(faulty);
const HANG = stdio([passing, faulty("hang"), passing, ungraded], [passing]);

/**
 * Each plain fault on the first, a middle and the last step, and in the first and the last
 * scenario.
 */
const EVERY_POSITION = [
  ...PLAIN_FAULTS.flatMap((fault) => [
    ...both([fault, passing, ungraded], [passing, passing]),
    ...both([passing], [passing, fault, passing, passing]),
    ...both([passing, passing, fault], [passing]),
  ]),
  HANG,
];

/**
 * In the first two, every initialize fails, so that even a runtime which tries again has a scenario
 * that never begins.
 */
const FAILED_INITIALIZE = [
  ...both(startingWith(faulty("error-at-initialize"))),
  ...both(startingWith(faulty("error-at-initialize")), [passing, ungraded]),
];

const isUnstarted = ({ situation }: Step) => situation === "unstarted";
const isAfterFailure = ({ situation }: Step) => situation === "after-failure";

/** Judges whether each of these steps, which gave no result, adds a failed check. */
function addsFailedCheck(applies: (step: Step) => boolean): Judge {
  return eachStep(
    (step) => gaveNoResult(step) && applies(step),
    (step, { run }) => {
      const expected = `${nameOf(step)} gave no result, so it adds a failed check`;
      const checks = step.outcome?.checks;
      const detail = step.situation === "due" ? "failed step" : "skipped step";
      if (checks) {
        return demand(checks.failed > 0, step, {
          expected,
          actual: `it has ${checks.passed} passed and none failed`,
          detail,
        });
      }
      if (!run?.report) return undefined;
      const [least] = sumOf(stepsOf(run).map(tallyOwed)).failed;
      const actual = `the report counts ${preview(run.report.failed)} failed, where at least ${least} are due`;
      return demand(Number(run.report.failed) >= least, step, { expected, actual });
    },
  );
}

const eachAddsFailedCheck = addsFailedCheck(() => true);

const degradeCheck = checkWith({ cause: "wrong-reason", cases: EVERY_POSITION });

export const degradeChecks = [
  degradeCheck({
    id: "degrade/no-abort",
    cause: "abort",
    rule: core(
      ecp("6"),
      "Whatever an agent does, the run goes on to its end and writes its report.",
    ),
    fix: "Catch every failure of a call, record it on the step, and go on with the next scenario.",
    judge: (record) => {
      const { run, all, aborted, launch } = record;
      if (!run) return [];
      const fault = launch.plan.unreachable ? all[0]?.handshake : lastFault(record);
      if (!fault) return [];
      if (!aborted) return [held];
      return [abort(fault, `the run ends with a report after ${nameOf(fault)}`, aborted)];
    },
    alone: "always",
    cases: [MIXED_RUN, stdio([faulty("crash")])],
  }),
  degradeCheck({
    id: "degrade/step-failed",
    rule: core(ecp("6"), "The step at which a fault occurs is recorded as failed."),
    fix: 'Give a step that was sent and gave no result the status "failed".',
    judge: eachRecordedStep(
      (step) => step.situation === "due" && wasSent(step) && gaveNoResult(step),
      (step) => {
        if (!step.allowed.includes(step.reason ?? "")) return undefined;
        // A record with an exit_reason and no status has said all that the specification names.
        const { status = "failed", reason } = step.outcome ?? {};
        return demand(status === "failed", step, {
          expected: `${nameOf(step)} is failed`,
          actual: `it is ${preview(status)}`,
          detail: reason,
        });
      },
    ),
  }),
  degradeCheck({
    id: "degrade/rest-not-sent",
    cause: "wrong-request",
    rule: core(ecp("6"), "After a step has failed, no later step of its scenario is sent."),
    fix: "Leave the scenario's loop at the first step that gives no result.",
    judge: (record) =>
      stepsOf(record)
        .filter((step) => isAfterFailure(step) && (wasSent(step) || !record.aborted))
        .map((step) =>
          demand(!wasSent(step), step, {
            expected: `step ${step.key} is not sent`,
            actual: "the agent received it",
          }),
        ),
  }),
  degradeCheck({
    id: "degrade/rest-skipped",
    rule: core(
      ecp("6"),
      "After a step has failed, the rest of its scenario is recorded as skipped.",
    ),
    fix: 'Record each remaining step, with "skipped" as its status and its exit_reason.',
    judge: eachRecordedStep(isAfterFailure, (step) => {
      if (wasSent(step)) return undefined;
      const { status = "skipped", reason } = step.outcome ?? {};
      const isSkipped =
        step.allowed.includes(reason ?? "") && (status === "skipped" || reason !== "skipped");
      const actual = step.outcome
        ? `it is ${preview({ status, exit_reason: reason })}`
        : "it is left out";
      return demand(isSkipped, step, {
        expected: `step ${step.key} is recorded as skipped`,
        actual,
      });
    }),
  }),
  degradeCheck({
    id: "degrade/next-scenario",
    cause: "wrong-request",
    rule: core(ecp("6"), "After a scenario has failed, the run continues with the next."),
    fix: "Handle a failure inside the loop over scenarios, not around it.",
    judge: (record) =>
      record.scenarios.flatMap((scenario): DraftVerdict[] => {
        if (record.aborted) return [];
        const actual = `none of its steps reached an agent; it is recorded as ${preview(scenario.outcome?.reason)}`;
        if (neverBegan(scenario, record)) {
          return [violated(scenario, { expected: `scenario ${scenario.at + 1} is run`, actual })];
        }
        const turn = turnOf(scenario);
        if (!turn || !scenario.steps.some(wasSent)) return [];
        const earlier = turnsBefore(turn.request, record);
        return earlier.some((other) => other.scenario.failed) ? [held] : [];
      }),
  }),
  degradeCheck({
    id: "degrade/failed-check",
    cause: "wrong-score",
    rule: core(
      ecp("6"),
      "A step that gives no result adds at least one failed check, even if it has no graders.",
    ),
    fix: "Add a failed check of your own to a step that gives no result, and do not run its graders on empty text.",
    judge: eachAddsFailedCheck,
    alone: "by-totals",
    cases: [
      ...PLAIN_FAULTS.flatMap((fault) => [
        stdio([fault]),
        stdio([{ ...fault, graders: [lacks("anything")] }]),
      ]),
      HANG,
    ],
  }),
  partCheck({
    id: "degrade/skipped-check",
    explains: "degrade/failed-check",
    rule: core(ecp("6"), "A step that is never sent adds at least one failed check too."),
    fix: "Add a failed check to each skipped step, so that a run which skipped steps cannot show a high pass rate.",
    trigger: ({ initialize = {}, steps }) =>
      isFatal(initialize, "initialize") || steps.slice(0, -1).some((it) => isFatal(it, "step")),
    judgeWhole: eachAddsFailedCheck,
    judgePart: addsFailedCheck(({ situation }) => situation !== "due"),
    cases: [
      stdio([faulty("error-reply"), ungraded, { graders: [lacks("anything")] }, passing]),
      ...FAILED_INITIALIZE,
    ],
  }),
  degradeCheck({
    id: "degrade/unstarted-scenario",
    rule: core(
      ecp("6"),
      "When an agent cannot be initialized, no step of its scenario is recorded as ok.",
    ),
    fix: "Record the scenario's steps as skipped, or the first as failed and the rest as skipped.",
    judge: eachRecordedStep(isUnstarted, (step) => {
      const isOk = step.reason === "ok" || step.outcome?.status === "ok";
      return demand(!isOk, step, {
        expected: `step ${step.key}, which was never sent, is not recorded as ok`,
        actual: "it is",
      });
    }),
    cases: FAILED_INITIALIZE,
  }),
];
