// A runtime's report and audit record: their schemas, and totals that add up.
import { isArray, isObject, type JsonObject, membersOf } from "../protocol/json.js";
import { sum } from "../protocol/lists.js";
import { schemaProblems } from "../protocol/schemas.js";
import { describe, itemsOf, type Problem } from "./problem.js";

/** Says nothing unless all the values are numbers: the schema reports those that are not. */
function mustAddUp(path: string, total: unknown, what: string, parts: unknown[]): Problem[] {
  if (typeof total !== "number" || !parts.every((part) => typeof part === "number")) return [];
  return total === sum(parts)
    ? []
    : [{ path, message: `is ${total}, but ${what} is ${sum(parts)}` }];
}

export function reportProblems(report: JsonObject): Problem[] {
  const { passed, failed, total, audit = null } = report;
  const totals = membersOf(membersOf(audit).totals);
  return [
    ...schemaProblems("report", report).map(describe),
    ...mustAddUp("/total", total, "passed + failed", [passed, failed]),
    ...["passed", "failed", "total"].flatMap((key) =>
      mustAddUp(`/${key}`, report[key], `/audit/totals/checks_${key}`, [totals[`checks_${key}`]]),
    ),
    ...(audit === null ? [] : auditProblems(audit)).map((problem) => ({
      ...problem,
      path: `/audit${problem.path}`,
    })),
  ];
}

export function auditProblems(audit: unknown): Problem[] {
  const problems = schemaProblems("audit", audit).map(describe);
  if (!isObject(audit) || !isObject(audit.totals) || !isArray(audit.scenarios)) return problems;
  const { totals } = audit;
  const valuesOf = (names: string[]) => names.map((name) => totals[name]);
  const sumOf = (total: string, ...parts: string[]) =>
    mustAddUp(`/totals/${total}`, totals[total], parts.join(" + "), valuesOf(parts));
  // The specification does not say whether a step that failed was executed.
  const failedAreExecuted =
    Number(totals.steps_executed) + Number(totals.steps_skipped) === totals.steps_planned;
  const passedPerStep = itemsOf(["", audit], "scenarios")
    .flatMap((scenario) => itemsOf(scenario, "steps"))
    .map(([, step]) => step.checks_passed);
  return [
    ...problems,
    ...sumOf("checks_total", "checks_passed", "checks_failed"),
    ...(failedAreExecuted
      ? []
      : sumOf("steps_planned", "steps_executed", "steps_failed", "steps_skipped")),
    ...mustAddUp("/totals/scenarios", totals.scenarios, "the number listed", [
      audit.scenarios.length,
    ]),
    ...mustAddUp(
      "/totals/checks_passed",
      totals.checks_passed,
      "the sum over the steps",
      passedPerStep,
    ),
  ];
}
