// The exit reasons that a report gives to scenarios and to the run.
import { hardened, REFERENCE, unsupported } from "../../src/core/check.js";
import { preview } from "../../src/protocol/json.js";
import { both, faulty, passing, stdio } from "../../src/runtime/case/builders.js";
import { GRADED_RUN, HEALTHY_RUN, MIXED_RUN } from "../../src/runtime/case/runs.js";
import { NO_REASONS } from "../../src/runtime/check.js";
import {
  type Call,
  type Run,
  type RuntimeRecord,
  type Scenario,
} from "../../src/runtime/record/record.js";
import { tallyOwed } from "../../src/runtime/record/tally.js";
import { check, type DraftVerdict } from "./define.js";
import { abandonedFaultyAgent, demand, ofFinishedRun, WHOLE_RUN } from "./judging.js";

/**
 * The exit reasons of a scenario's failures, as recorded. Undefined if the budget or an odd record
 * leaves them open.
 */
function failuresIn({ steps, handshake }: Scenario): string[] | undefined {
  const calls: Call[] = steps.filter(({ situation }) => situation === "due");
  if (handshake?.expects) calls.unshift(handshake);
  const isOpen = steps.some(({ situation }) => situation === "open" || situation === "over-budget");
  const endsInLingeringFault = steps.at(-1)?.expects?.next !== undefined;
  const hasWrongReason = calls.some(({ allowed, reason }) => !allowed.includes(reason ?? ""));
  if (isOpen || endsInLingeringFault || hasWrongReason) return undefined;
  return calls.map(({ reason = "ok" }) => reason).filter((reason) => reason !== "ok");
}

function hasReasonOfItsSteps(scenario: Scenario, record: RuntimeRecord): DraftVerdict[] {
  if (!record.givesReasons) return [NO_REASONS];
  const failures = abandonedFaultyAgent(record.all) ? undefined : failuresIn(scenario);
  if (record.aborted || !failures || record.plan.budget !== undefined) return [];
  const { reason, status } = scenario.outcome ?? {};
  if (reason === undefined) {
    return [unsupported("The runtime gives scenarios no exit_reason of their own.")];
  }

  const [due = "ok"] = failures;
  // A failure at initialize may be recorded on the first step alone.
  const isUnstarted = scenario.steps[0]?.situation === "unstarted";
  const isRight = isUnstarted ? reason !== "ok" : reason === due;
  // Whether a failed grader fails its scenario can be read either way.
  const allPassed = scenario.steps.every(
    (step) => step.outcome?.checks?.failed === 0 && tallyOwed(step).failed[1] === 0,
  );
  const hasStatus = due === "ok" ? !allPassed || (status ?? "ok") === "ok" : status !== "ok";
  return [
    demand(isRight && hasStatus, scenario, {
      expected: `scenario ${scenario.at + 1} has the exit_reason ${due} and ${due === "ok" ? "has not" : "has"} failed`,
      actual: `its exit_reason is ${preview(reason)} and its status ${preview(status)}`,
      detail: isRight ? "status" : "exit_reason",
    }),
  ];
}

function hasReasonOfItsScenarios(run: Run, { plan }: RuntimeRecord): DraftVerdict[] {
  const { scenarios, reason, report } = run;
  if (reason === undefined) {
    return [unsupported("The runtime gives the run no exit_reason of its own.")];
  }
  if (abandonedFaultyAgent(scenarios) || plan.budget !== undefined) return [];
  const failures = scenarios.map(failuresIn);
  if (failures.includes(undefined)) return [];

  // The run may take the reason of a failed call, or that of a failed scenario.
  const failed = scenarios.filter((_, at) => failures[at]?.length);
  const reasons = new Set([
    ...failures.flat(),
    ...failed.flatMap(({ outcome }) => outcome?.reason ?? []),
  ]);
  reasons.delete("ok");
  reasons.delete("skipped");
  const allowed = reasons.size > 0 ? [...reasons, "error"] : ["ok"];
  return [reason, report?.exit_reason ?? reason].map((said) =>
    demand(allowed.includes(said as string), WHOLE_RUN, {
      expected: `the run's exit_reason is ${allowed.join(" or ")}`,
      actual: `it is ${preview(said)}`,
    }),
  );
}

export const reportReasonChecks = [
  check({
    id: "report/scenario-reason",
    feature: "report-scenario-reason",
    cause: "wrong-reason",
    rule: hardened(
      REFERENCE,
      "A scenario has the exit_reason of the step that failed, and ok if none did.",
    ),
    fix: "Copy the failed step's exit_reason to its scenario, and do not give a failed scenario the status ok.",
    judge: (record) =>
      record.scenarios.flatMap((scenario) => hasReasonOfItsSteps(scenario, record)),
    cases: [
      MIXED_RUN,
      GRADED_RUN,
      ...["crash", "missing-status"].flatMap((fault) => both([faulty(fault), passing])),
    ],
  }),
  check({
    id: "report/run-reason",
    feature: "report-run-reason",
    cause: "wrong-reason",
    rule: hardened(
      REFERENCE,
      "A run has the exit_reason ok if no step failed, and else that of a failure.",
    ),
    fix: "Keep the first failure's exit_reason for the run; do not let a later, healthy scenario overwrite it.",
    judge: ofFinishedRun(hasReasonOfItsScenarios),
    alone: "always",
    cases: [HEALTHY_RUN, MIXED_RUN, GRADED_RUN, stdio([faulty("crash")])],
  }),
];
