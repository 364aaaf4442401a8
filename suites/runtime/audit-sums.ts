// The audit record: its steps, and what it adds up from them.
import { isDeepStrictEqual } from "node:util";
import { skip } from "../../src/core/check.js";
import { USAGE_COUNTS } from "../../src/protocol/ecp.js";
import { isArray, type JsonObject, membersOf, preview } from "../../src/protocol/json.js";
import { sum } from "../../src/protocol/lists.js";
import { GRADED_RUN, HEALTHY_RUN, MIXED_RUN, TIMED_RUN } from "../../src/runtime/case/runs.js";
import { checksIn, entriesIn } from "../../src/runtime/record/outcomes.js";
import {
  gaveNoResult,
  type Run,
  type Step,
  stepsOf,
  wasSent,
} from "../../src/runtime/record/record.js";
import { auditCheck, member } from "./audit.js";
import { demand, WHOLE_RUN } from "./judging.js";

/** The usage of each step that gave a result. Undefined if it is not known what every such step sent. */
function usagesOf(run: Run): JsonObject[] | undefined {
  const answered = stepsOf(run).filter((step) => wasSent(step) && !gaveNoResult(step));
  const isKnown = answered.every(({ graded, spec }) => graded && spec.fault !== "float-count");
  return isKnown ? answered.map(({ graded }) => membersOf(graded?.usage)) : undefined;
}

export const auditSumChecks = [
  auditCheck({
    id: "audit/steps",
    text: "The record lists every step, numbered from 1, with its input and its number of tool calls.",
    fix: "Build each entry from the step's own record.",
    judge: (audit, run) => {
      const entries = entriesIn(audit, run);
      const owed = stepsOf(run).filter(({ situation }) => situation !== "open").length;
      return [
        demand(
          entries.length >= owed,
          WHOLE_RUN,
          `${owed} steps are listed`,
          `${entries.length} are`,
        ),
        ...entries.map(([step, { index, input = step.input, tool_calls }, place]) => {
          const calls = isArray(step.graded?.tool_calls)
            ? step.graded.tool_calls.length
            : step.graded
              ? 0
              : tool_calls;
          const isRight = index === place + 1 && (tool_calls ?? calls) === calls;
          const hasInput = input === null || input === step.input || step.input.length > 200;
          const expected = `step ${step.key} has ${preview({ index: place + 1, input: step.input, tool_calls: calls })}`;
          return demand(
            isRight && hasInput,
            step,
            expected,
            `it has ${preview({ index, input, tool_calls })}`,
          );
        }),
      ];
    },
    cases: [MIXED_RUN, TIMED_RUN],
  }),
  auditCheck({
    id: "audit/totals",
    repeatsScores: true,
    text: "totals counts the scenarios, the steps by their status, and the checks.",
    fix: "Derive every total from the listed steps, and count skipped steps as planned.",
    judge: (audit, run) => {
      const steps = stepsOf(run);
      if (steps.some(({ outcome }) => !outcome)) return [];
      const count = (test: (step: Step) => boolean) => steps.filter(test).length;
      const withStatus = (status: string) => count(({ outcome }) => outcome?.status === status);
      const answered = count(({ reason }) => reason === "ok");
      const lost = count((step) => wasSent(step) && step.reason !== "ok");
      const reported = ["passed", "failed", "total"].filter(
        (name) => typeof run.report?.[name] === "number",
      );
      return [
        member(audit, "totals.scenarios", run.scenarios.length, undefined),
        member(audit, "totals.steps_planned", steps.length),
        // Whether a step that failed was executed can be read either way.
        member(
          audit,
          "totals.steps_executed",
          answered,
          count(wasSent),
          steps.length - withStatus("skipped"),
        ),
        member(audit, "totals.steps_failed", withStatus("failed"), lost, undefined),
        member(audit, "totals.steps_skipped", withStatus("skipped"), undefined),
        ...reported.map((name) =>
          member(audit, `totals.checks_${name}`, run.report?.[name], undefined),
        ),
      ];
    },
  }),
  auditCheck({
    id: "audit/usage-sums",
    text: "usage holds the sums of the steps' token counts.",
    fix: "Add up each count over all steps of all scenarios, those before a failure too.",
    judge: (audit, run) =>
      USAGE_COUNTS.flatMap((name) => {
        const usages =
          usagesOf(run)?.filter((usage) =>
            USAGE_COUNTS.some((count) => typeof usage[count] === "number"),
          ) ?? [];
        const counts = usages
          .map((usage) => usage[name])
          .filter((count) => typeof count === "number");
        // A missing total may or may not be derived.
        if (name === "total_tokens" && counts.length === 0 && usages.length > 0) {
          const parts = usages.flatMap(({ input_tokens, output_tokens }) => [
            input_tokens ?? 0,
            output_tokens ?? 0,
          ]);
          return [member(audit, "usage.total_tokens", sum(parts.map(Number)), 0, null, undefined)];
        }
        if (counts.length === 0 || (name === "total_tokens" && counts.length < usages.length))
          return [];
        return [member(audit, `usage.${name}`, sum(counts))];
      }),
    cases: [MIXED_RUN, GRADED_RUN],
  }),
  auditCheck({
    id: "audit/usage-null",
    text: "usage is null when no step reported any, and zero when steps reported zero.",
    fix: "Keep track of whether any step had usage, apart from the sums.",
    judge: (audit, run) => {
      const usages = usagesOf(run);
      const counts = usages?.flatMap(Object.values);
      if (!counts || stepsOf(run).some(({ graded }) => isDeepStrictEqual(graded?.usage, {})))
        return [];
      if (counts.length === 0) return [member(audit, "usage", null, undefined)];
      const isZero =
        counts.every((count) => count === 0) && usages?.some((usage) => usage.input_tokens === 0);
      return isZero ? [member(audit, "usage.input_tokens", 0)] : [];
    },
    cases: [HEALTHY_RUN, TIMED_RUN],
  }),
  auditCheck({
    id: "audit/matches-report",
    repeatsScores: true,
    text: "The audit record and the report agree on each step's status, exit_reason and checks.",
    fix: "Build the audit record once, from the records that the report shows, and write the same one in both places.",
    judge: (audit, run) => {
      const { report = {} } = run;
      const isSame = isDeepStrictEqual(report.audit, audit);
      const embedded = demand(
        isSame,
        WHOLE_RUN,
        "the report's audit equals the audit file",
        "they differ",
        "audit",
      );
      const audited = new Map(entriesIn(audit, run).map(([step, entry]) => [step, entry]));
      const summaryOf = (entry: JsonObject = {}) => [
        entry.status,
        entry.exit_reason,
        checksIn(entry),
      ];
      const steps = entriesIn(report, run).flatMap(([step, entry]) => {
        const [inReport, inAudit] = [summaryOf(entry), summaryOf(audited.get(step))];
        const repeated = [...inReport.keys()].filter(
          (at) => inReport[at] !== undefined && inAudit[at] !== undefined,
        );
        const agree = repeated.every((at) => isDeepStrictEqual(inReport[at], inAudit[at]));
        const expected = `step ${step.key} is ${preview(inReport)}, as in the report`;
        return repeated.length > 0
          ? demand(agree, step, expected, `the audit record has ${preview(inAudit)}`)
          : [];
      });
      const rulings = report.audit === undefined ? steps : [embedded, ...steps];
      return [...rulings, skip("The report repeats nothing of the audit record.")];
    },
    cases: [MIXED_RUN],
  }),
];
