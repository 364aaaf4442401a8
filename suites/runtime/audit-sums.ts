// The audit record: its steps, and what it adds up from them.
import { isDeepStrictEqual } from "node:util";
import { held, skip } from "../../src/core/check.js";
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
import { auditCheck, memberIsOneOf } from "./audit-check.js";
import { firstDifference } from "./first-difference.js";
import { demand, violated, WHOLE_RUN } from "./judging.js";
import type { DraftVerdict } from "./define.js";
import { SCORES } from "./scores.js";

/**
 * The usage of each step that gave a result. Undefined if it is not known what every such step
 * sent.
 */
function usagesOf(run: Run): JsonObject[] | undefined {
  const answered = stepsOf(run).filter((step) => wasSent(step) && !gaveNoResult(step));
  const isKnown = answered.every(({ graded, spec }) => graded && spec.fault !== "float-count");
  return isKnown ? answered.map(({ graded }) => membersOf(graded?.usage)) : undefined;
}

/** Undefined if it is not known what the agent sent at this step. */
function toolCallsAt({ graded }: Step): number | undefined {
  if (!graded) return undefined;
  return isArray(graded.tool_calls) ? graded.tool_calls.length : 0;
}

function listsStep(step: Step, entry: JsonObject, place: number): DraftVerdict {
  const { index, input = step.input, tool_calls } = entry;
  const calls = toolCallsAt(step) ?? tool_calls;
  const isRight = index === place + 1 && (tool_calls ?? calls) === calls;
  // A record may leave the input out, or shorten a long one.
  const hasInput = input === null || input === step.input || step.input.length > 200;
  return demand(isRight && hasInput, step, {
    expected: `step ${step.key} has ${preview({ index: place + 1, input: step.input, tool_calls: calls })}`,
    actual: `it has ${preview({ index, input, tool_calls })}`,
  });
}

function sumsCount(audit: JsonObject, name: string, usages: JsonObject[]): DraftVerdict[] {
  const counts = usages.map((usage) => usage[name]).filter((count) => typeof count === "number");
  if (name === "total_tokens" && counts.length < usages.length) {
    // A runtime may or may not work out a total that a step lacks, so a mix says nothing.
    if (counts.length > 0) return [];
    const parts = usages.flatMap((usage) => [usage.input_tokens ?? 0, usage.output_tokens ?? 0]);
    const allowed = [sum(parts.map(Number)), 0, null, undefined];
    return [memberIsOneOf(audit, "usage.total_tokens", allowed)];
  }
  return counts.length > 0 ? [memberIsOneOf(audit, `usage.${name}`, [sum(counts)])] : [];
}

function equalsAuditFile(embedded: unknown, file: JsonObject): DraftVerdict {
  const difference = firstDifference(embedded, file);
  if (!difference) return held;
  const { path, one, other } = difference;
  return violated(WHOLE_RUN, {
    expected: "the report's audit equals the audit file",
    actual: `${["audit", ...path].join(".")} is ${preview(one)} in the report, and ${preview(other)} in the file`,
    detail: "audit",
  });
}

const summaryOf = (entry: JsonObject = {}) => [entry.status, entry.exit_reason, checksIn(entry)];

/** Compares what both the report and the audit record say of a step. */
function agreeOn(
  step: Step,
  reported: JsonObject,
  audited: JsonObject | undefined,
): DraftVerdict[] {
  const inReport = summaryOf(reported);
  const inAudit = summaryOf(audited);
  const repeated = [...inReport.keys()].filter(
    (at) => inReport[at] !== undefined && inAudit[at] !== undefined,
  );
  if (repeated.length === 0) return [];
  const agree = repeated.every((at) => isDeepStrictEqual(inReport[at], inAudit[at]));
  return [
    demand(agree, step, {
      expected: `step ${step.key} is ${preview(inReport)}, as in the report`,
      actual: `the audit record has ${preview(inAudit)}`,
    }),
  ];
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
        demand(entries.length >= owed, WHOLE_RUN, {
          expected: `${owed} steps are listed`,
          actual: `${entries.length} are`,
        }),
        ...entries.map(([step, entry, place]) => listsStep(step, entry, place)),
      ];
    },
    cases: [MIXED_RUN, TIMED_RUN],
  }),
  auditCheck({
    id: "audit/totals",
    restsOn: SCORES,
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
      // Whether a step that failed was executed can be read either way.
      const executed = [answered, count(wasSent), steps.length - withStatus("skipped")];
      return [
        memberIsOneOf(audit, "totals.scenarios", [run.scenarios.length, undefined]),
        memberIsOneOf(audit, "totals.steps_planned", [steps.length]),
        memberIsOneOf(audit, "totals.steps_executed", executed),
        memberIsOneOf(audit, "totals.steps_failed", [withStatus("failed"), lost, undefined]),
        memberIsOneOf(audit, "totals.steps_skipped", [withStatus("skipped"), undefined]),
        ...reported.map((name) =>
          memberIsOneOf(audit, `totals.checks_${name}`, [run.report?.[name], undefined]),
        ),
      ];
    },
  }),
  auditCheck({
    id: "audit/usage-sums",
    text: "usage holds the sums of the steps' token counts.",
    fix: "Add up each count over all steps of all scenarios, those before a failure too.",
    judge: (audit, run) => {
      const hasCount = (usage: JsonObject) =>
        USAGE_COUNTS.some((name) => typeof usage[name] === "number");
      const usages = usagesOf(run)?.filter(hasCount) ?? [];
      return USAGE_COUNTS.flatMap((name) => sumsCount(audit, name, usages));
    },
    cases: [MIXED_RUN, GRADED_RUN],
  }),
  auditCheck({
    id: "audit/usage-null",
    text: "usage is null when no step reported any, and zero when steps reported zero.",
    fix: "Keep track of whether any step had usage, apart from the sums.",
    judge: (audit, run) => {
      const usages = usagesOf(run);
      // An empty usage can be read as none, or as zero.
      const hasEmptyUsage = stepsOf(run).some(({ graded }) => isDeepStrictEqual(graded?.usage, {}));
      if (!usages || hasEmptyUsage) return [];
      const counts = usages.flatMap(Object.values);
      if (counts.length === 0) return [memberIsOneOf(audit, "usage", [null, undefined])];
      const isZero =
        counts.every((count) => count === 0) && usages.some((usage) => usage.input_tokens === 0);
      return isZero ? [memberIsOneOf(audit, "usage.input_tokens", [0])] : [];
    },
    cases: [HEALTHY_RUN, TIMED_RUN],
  }),
  auditCheck({
    id: "audit/matches-report",
    restsOn: SCORES,
    text: "The audit record and the report agree on each step's status, exit_reason and checks.",
    fix: "Build the audit record once, from the records that the report shows, and write the same one in both places.",
    judge: (audit, run) => {
      const { report = {} } = run;
      const audited = new Map(entriesIn(audit, run).map(([step, entry]) => [step, entry]));
      const steps = entriesIn(report, run).flatMap(([step, entry]) =>
        agreeOn(step, entry, audited.get(step)),
      );
      const verdicts =
        report.audit === undefined ? steps : [equalsAuditFile(report.audit, audit), ...steps];
      return [...verdicts, skip("The report repeats nothing of the audit record.")];
    },
    cases: [MIXED_RUN],
  }),
];
