// The report as a whole: its form, its counts and its list of scenarios.
import { core, ecp, hardened, held, REFERENCE, skip, unsupported } from "../../src/core/check.js";
import { isArray, objectsIn, preview } from "../../src/protocol/json.js";
import { both, faulty, passing, stdio, ungraded } from "../../src/runtime/case/builders.js";
import { GRADED_RUN, HEALTHY_RUN, MIXED_RUN } from "../../src/runtime/case/runs.js";
import type { Written } from "../../src/runtime/record/launch.js";
import { scenarioIn } from "../../src/runtime/record/outcomes.js";
import { type Run, stepsOf } from "../../src/runtime/record/record.js";
import {
  admits,
  describeTally,
  loosely,
  sumOf,
  type Tally,
  tallyClaimed,
} from "../../src/runtime/record/tally.js";
import { fitsSchema } from "./audit-check.js";
import { HALF_DECLARED } from "./capabilities.js";
import { casesOfFault } from "./classify.js";
import { checkWith, type DraftVerdict, isViolation } from "./define.js";
import { abandonedFaultyAgent, demand, ofFinishedRun, violated, WHOLE_RUN } from "./judging.js";
import { SCORES } from "./scores.js";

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

/** The flaw that a report has if it repeats what each of these faults sends. */
const FLAW_FROM = { nan: "NaN", "huge-numbers": "Infinity", "invalid-utf8": "UTF-8" };

/** A flaw is put at the step whose fault sent such a value, if there is one. */
function isStrictJson(name: string, file: Written | undefined, run: Run): DraftVerdict[] {
  if (!file?.value) return [];
  const { flaw } = file;
  if (!flaw) return [held];
  const fault = Object.entries(FLAW_FROM).find(([, words]) => flaw.includes(words))?.[0];
  const step = stepsOf(run).find(({ spec }) => fault !== undefined && spec.fault === fault);
  const mismatch = { expected: `the ${name} is strict JSON`, actual: `it ${flaw}`, detail: name };
  return [violated(step ?? WHOLE_RUN, mismatch)];
}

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
  reportCheck({
    id: "report/strict-json",
    cause: "invalid-json",
    rule: hardened(
      "RFC 8259",
      "The report and the audit record are strict JSON, whatever an agent sent.",
    ),
    fix: "Refuse NaN and infinities in replies, or write them as null; write UTF-8 with no byte order mark.",
    judge: ofFinishedRun((run, { launch }) => [
      ...isStrictJson("report", launch.report, run),
      ...isStrictJson("audit", launch.audit, run),
    ]),
    alone: undefined,
    cases: Object.keys(FLAW_FROM).flatMap((fault) => both([passing, { fault }, ungraded])),
  }),
];
