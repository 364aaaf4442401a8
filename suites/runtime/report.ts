// The report, and the exit reasons of scenarios and of the run.
import { core, ecp, hardened, REFERENCE, skip, unsupported } from "../../src/core/check.js";
import { isArray, objectsIn, preview } from "../../src/protocol/json.js";
import { both, faulty, passing, stdio, ungraded } from "../../src/runtime/case/builders.js";
import { GRADED_RUN, HEALTHY_RUN, MIXED_RUN } from "../../src/runtime/case/runs.js";
import { NO_REASONS } from "../../src/runtime/check.js";
import { scenarioIn } from "../../src/runtime/record/outcomes.js";
import {
  abandonedIn,
  type Call,
  type Run,
  type RuntimeRecord,
  type Scenario,
  stepsOf,
} from "../../src/runtime/record/record.js";
import {
  admits,
  describeTally,
  loosely,
  sumOf,
  type Tally,
  tallyClaimed,
  tallyOwed,
} from "../../src/runtime/record/tally.js";
import { fitsSchema } from "./audit-check.js";
import { HALF_DECLARED } from "./capabilities.js";
import { casesOfFault } from "./classify.js";
import { check, checkWith, isViolation, type DraftVerdict } from "./define.js";
import { demand, ofFinishedRun, WHOLE_RUN } from "./judging.js";
import { SCORES } from "./scores.js";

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

/**
 * A runtime may count an initialize or a reset that failed as a failure of the run, though it went
 * on with another agent.
 */
const abandonedFaultyAgent = (scenarios: Scenario[]) =>
  abandonedIn({ scenarios }).some(({ expects }) => expects);

/**
 * Compares the report's passed and failed with the sum of the steps' tallies, each after `read`.
 */
function addsUp(run: Run, read: (claimed: Tally) => Tally): DraftVerdict[] {
  const { passed, failed } = run.report ?? {};
  if (typeof passed !== "number" || typeof failed !== "number") return [];
  const due = sumOf(stepsOf(run).map((step) => read(tallyClaimed(step))));
  if (abandonedFaultyAgent(run.scenarios)) due.failed[1] = Infinity;
  const actual = `${passed} passed and ${failed} failed`;
  return [
    demand(admits(due, { passed, failed }), WHOLE_RUN, { expected: describeTally(due), actual }),
  ];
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
    (it) => it.outcome?.checks?.failed === 0 && tallyOwed(it).failed[1] === 0,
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

/** The flaw that a report has if it repeats what each of these faults sends. */
const FLAW_FROM = { nan: "NaN", "huge-numbers": "Infinity", "invalid-utf8": "UTF-8" };

const reportCheck = checkWith({ cause: "wrong-score", alone: "always", cases: [MIXED_RUN] });

export const reportChecks = [
  reportCheck({
    id: "report/schema",
    cause: "bad-member",
    rule: core(
      ecp("8"),
      "The report has manifest, passed, failed, total and scenarios, of the right types.",
    ),
    fix: "Mend the members that are named. To list every problem, give a report of yours to: ecp-conformance validate",
    judge: ofFinishedRun(({ report }) => [fitsSchema("report", report)]),
    cases: [HEALTHY_RUN, MIXED_RUN],
  }),
  reportCheck({
    id: "report/totals",
    rule: core(
      ecp("6"),
      "Each step that has a failed check adds to the report's failed, and no other step does.",
    ),
    fix: "Count the failed checks of all steps, failed and skipped steps too. Do not work failed out from a sum of scores.",
    restsOn: SCORES,
    judge: ofFinishedRun((run) => addsUp(run, loosely)),
    cases: [HEALTHY_RUN, MIXED_RUN, GRADED_RUN, stdio([faulty("crash")])],
  }),
  reportCheck({
    id: "report/counts-checks",
    rule: hardened(REFERENCE, "passed and failed count checks, not steps."),
    fix: "Count each check of each step once.",
    restsOn: SCORES,
    judge: ofFinishedRun((run) => {
      // Counts that are wrong even for whole steps break report/totals.
      if (addsUp(run, loosely).some(isViolation)) return [];
      return addsUp(run, (claimed) => claimed);
    }),
  }),
  reportCheck({
    id: "report/total-is-sum",
    rule: hardened(REFERENCE, "The report's total is passed plus failed."),
    fix: "Write the sum of passed and failed as total.",
    judge: ofFinishedRun(({ report: { passed, failed, total } = {} }) => {
      if (typeof passed !== "number" || typeof failed !== "number" || typeof total !== "number") {
        return [];
      }
      return [
        demand(total === passed + failed, WHOLE_RUN, {
          expected: `total is ${passed} + ${failed}`,
          actual: `it is ${total}`,
        }),
      ];
    }),
    cases: [MIXED_RUN, GRADED_RUN],
  }),
  reportCheck({
    id: "report/nothing-invented",
    feature: "report-scenarios",
    cause: "bad-member",
    rule: hardened(
      REFERENCE,
      "The report lists no more scenarios and steps than the manifest has.",
    ),
    fix: "Record each scenario and each step once, on one path through the code.",
    judge: ofFinishedRun(({ report, scenarios }) => {
      const listed = isArray(report?.scenarios) ? report.scenarios.length : 0;
      if (listed === 0) return [unsupported("The report lists no scenarios.")];
      return [
        demand(listed <= scenarios.length, WHOLE_RUN, {
          expected: `${scenarios.length} scenarios`,
          actual: `the report lists ${listed}`,
        }),
        ...scenarios.map(({ at, steps }) => {
          const count = objectsIn(scenarioIn(report, at)?.steps).length;
          const expected = `${steps.length} steps in scenario ${at + 1}`;
          return demand(count <= steps.length, { at }, { expected, actual: `it lists ${count}` });
        }),
      ];
    }),
  }),
  reportCheck({
    id: "report/nothing-left-out",
    cause: "bad-member",
    rule: hardened(
      REFERENCE,
      "A run that ends at a refused version or capability still lists each scenario once.",
    ),
    fix: "When a version or a capability ends the run, record that scenario and each one after it.",
    judge: ({ launch: { plan, report }, all }) => {
      const mayGiveUp =
        plan.requireCapabilities === true ||
        all.some(({ handshake }) => handshake?.expects?.endsRun);
      if (!mayGiveUp) return [];
      if (!report.value) return [skip("The runtime writes no report when it gives up a run.")];
      const listed = objectsIn(report.value.scenarios);
      if (listed.length === 0) return [skip("The report lists no scenarios.")];
      const isWhole =
        listed.length === all.length && all.every(({ at }) => scenarioIn(report.value, at));
      const names = preview(listed.map(({ name }) => name));
      return [
        demand(isWhole, WHOLE_RUN, {
          expected: `each of the ${all.length} scenarios is listed once`,
          actual: `it lists ${names}`,
        }),
      ];
    },
    alone: undefined,
    cases: [HALF_DECLARED, ...casesOfFault("other-major")],
  }),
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
  reportCheck({
    id: "report/run-reason",
    feature: "report-run-reason",
    cause: "wrong-reason",
    rule: hardened(
      REFERENCE,
      "A run has the exit_reason ok if no step failed, and else that of a failure.",
    ),
    fix: "Keep the first failure's exit_reason for the run; do not let a later, healthy scenario overwrite it.",
    judge: ofFinishedRun(({ scenarios, reason, report }, record) => {
      if (reason === undefined) {
        return [unsupported("The runtime gives the run no exit_reason of its own.")];
      }
      const failures = scenarios.map(failuresIn);
      if (abandonedFaultyAgent(scenarios)) return [];
      if (failures.includes(undefined) || record.plan.budget !== undefined) return [];
      const recorded = scenarios.flatMap(({ outcome }, at) =>
        failures[at]?.length ? (outcome?.reason ?? []) : [],
      );
      const reasons = [...new Set([...failures.flat(), ...recorded])].filter(
        (each) => each !== "ok" && each !== "skipped",
      );
      const allowed = reasons.length > 0 ? [...reasons, "error"] : ["ok"];
      const expected = `the run's exit_reason is ${allowed.join(" or ")}`;
      return [reason, report?.exit_reason ?? reason].map((said) =>
        demand(allowed.includes(said as string), WHOLE_RUN, {
          expected,
          actual: `it is ${preview(said)}`,
        }),
      );
    }),
    cases: [HEALTHY_RUN, MIXED_RUN, GRADED_RUN, stdio([faulty("crash")])],
  }),
  reportCheck({
    id: "report/strict-json",
    cause: "invalid-json",
    rule: hardened(
      "RFC 8259",
      "The report and the audit record are strict JSON, whatever an agent sent.",
    ),
    fix: "Refuse NaN and infinities in replies, or write them as null; write UTF-8 with no byte order mark.",
    judge: ofFinishedRun(({ scenarios }, { launch }) =>
      (["report", "audit"] as const).flatMap((name) => {
        const file = launch[name];
        if (!file?.value) return [];
        const { flaw = "" } = file;
        const [fault] = Object.entries(FLAW_FROM).find(([, words]) => flaw.includes(words)) ?? [];
        const step = stepsOf({ scenarios }).find(
          ({ spec }) => fault !== undefined && spec.fault === fault,
        );
        return demand(!flaw, step ?? WHOLE_RUN, {
          expected: `the ${name} is strict JSON`,
          actual: `it ${flaw}`,
          detail: name,
        });
      }),
    ),
    alone: undefined,
    cases: Object.keys(FLAW_FROM).flatMap((fault) => both([passing, { fault }, ungraded])),
  }),
];
