// A runtime's report and audit record: their schemas, and totals that add up.
import { isArray, isObject, type JsonObject, membersOf } from "../protocol/json.js";
import { sum } from "../protocol/lists.js";
import { schemaProblems } from "../protocol/schemas.js";
import { fromSchema, itemsOf, type Problem } from "./problem.js";

/** What a total should be, and how a message names that. */
interface Sum {
  name: string;
  parts: unknown[];
}

/** Says nothing unless all the values are numbers: the schema reports those that are not. */
function mustAddUp(path: string, total: unknown, { name, parts }: Sum): Problem[] {
  if (typeof total !== "number" || !parts.every((part) => typeof part === "number")) return [];
  if (total === sum(parts)) return [];
  return [{ path, message: `is ${total}, but ${name} is ${sum(parts)}` }];
}

function sumOfMembers(object: JsonObject, keys: string[]): Sum {
  return { name: keys.join(" + "), parts: keys.map((key) => object[key]) };
}

export function reportProblems(report: JsonObject): Problem[] {
  const problems = schemaProblems("report", report).map(fromSchema);
  problems.push(...mustAddUp("/total", report.total, sumOfMembers(report, ["passed", "failed"])));
  const { audit } = report;
  if (audit === undefined || audit === null) return problems;

  const totals = membersOf(membersOf(audit).totals);
  for (const key of ["passed", "failed", "total"]) {
    const inAudit = { name: `/audit/totals/checks_${key}`, parts: [totals[`checks_${key}`]] };
    problems.push(...mustAddUp(`/${key}`, report[key], inAudit));
  }
  const ofAudit = auditProblems(audit).map(({ path, message }) => ({
    path: `/audit${path}`,
    message,
  }));
  return [...problems, ...ofAudit];
}

export function auditProblems(audit: unknown): Problem[] {
  const problems = schemaProblems("audit", audit).map(fromSchema);
  if (!isObject(audit) || !isObject(audit.totals) || !isArray(audit.scenarios)) return problems;
  const { totals } = audit;
  const checkTotal = (key: string, expected: Sum) =>
    problems.push(...mustAddUp(`/totals/${key}`, totals[key], expected));

  checkTotal("checks_total", sumOfMembers(totals, ["checks_passed", "checks_failed"]));
  // The specification does not say whether a step that failed was executed.
  const countsFailedAsExecuted =
    Number(totals.steps_executed) + Number(totals.steps_skipped) === totals.steps_planned;
  if (!countsFailedAsExecuted) {
    checkTotal(
      "steps_planned",
      sumOfMembers(totals, ["steps_executed", "steps_failed", "steps_skipped"]),
    );
  }
  checkTotal("scenarios", { name: "the number listed", parts: [audit.scenarios.length] });
  const passedPerStep = itemsOf({ path: "", object: audit }, "scenarios")
    .flatMap((scenario) => itemsOf(scenario, "steps"))
    .map(({ object }) => object.checks_passed);
  checkTotal("checks_passed", { name: "the sum over the steps", parts: passedPerStep });
  return problems;
}
