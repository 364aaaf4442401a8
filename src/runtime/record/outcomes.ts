// Reads what a runtime says happened, from its audit record and its report.
import { isArray, isObject, type JsonObject, membersOf, objectsIn } from "../../protocol/json.js";
import { times } from "../../protocol/lists.js";
import { memoize } from "../../protocol/memoize.js";
import type { Launch } from "./launch.js";

interface Ending {
  status: string | undefined;
  reason: string | undefined;
}

export type StepOutcome = Ending & { checks: { passed: number; failed: number } | undefined };
export type ScenarioOutcome = Ending & { steps: StepOutcome[] };

const text = (value: unknown) => (typeof value === "string" ? value : undefined);

/** The audit record's own file, else the one in the report. */
export function auditOf(launch: Pick<Launch, "audit" | "report">): JsonObject | undefined {
  if (launch.audit?.value) return launch.audit.value;
  const embedded = launch.report.value?.audit;
  return isObject(embedded) && Object.keys(embedded).length > 0 ? embedded : undefined;
}

/** The entry of a report or an audit record for the scenario with this index. */
export function scenarioIn(
  document: JsonObject | undefined,
  index: number,
): JsonObject | undefined {
  return document && scenariosByNumber(document).get(index + 1);
}

/**
 * A parallel runtime may list scenarios in any order, so each is known by the number in its name.
 * If no name has one, it is known by its place.
 */
const scenariosByNumber = memoize((document: JsonObject): Map<number, JsonObject> => {
  const listed = objectsIn(document.scenarios);
  const numberOf = ({ name }: JsonObject) => Number(/\bscenario (\d+)/.exec(text(name) ?? "")?.[1]);
  const areNumbered = listed.some(numberOf);
  const scenarios = new Map<number, JsonObject>();
  for (const [at, scenario] of listed.entries()) {
    const number = areNumbered ? numberOf(scenario) : at + 1;
    if (!scenarios.has(number)) scenarios.set(number, scenario);
  }
  return scenarios;
});

/** Each step, beside its entry in a report or an audit record and its index in its scenario. */
export function entriesIn<Step>(
  document: JsonObject | undefined,
  { scenarios }: { scenarios: { at: number; steps: Step[] }[] },
) {
  return scenarios.flatMap(({ at, steps }) => {
    const entries = objectsIn(scenarioIn(document, at)?.steps);
    return steps.flatMap((step, index): [Step, JsonObject, number][] =>
      entries[index] ? [[step, entries[index], index]] : [],
    );
  });
}

/** What the audit record says, else the report. Undefined if neither lists the scenario. */
export function outcomeOf(launch: Launch, index: number): ScenarioOutcome | undefined {
  const audited = scenarioIn(auditOf(launch), index);
  const reported = scenarioIn(launch.report.value, index);
  if (!audited && !reported) return undefined;
  const auditedSteps = objectsIn(audited?.steps);
  const reportedSteps = objectsIn(reported?.steps);
  const steps = times(Math.max(auditedSteps.length, reportedSteps.length), (step) => ({
    ...endingIn(auditedSteps[step], reportedSteps[step]),
    checks: checksIn(reportedSteps[step]) ?? checksIn(auditedSteps[step]),
  }));
  return { ...endingIn(audited, reported), steps };
}

function endingIn(audited: JsonObject | undefined, reported: JsonObject | undefined): Ending {
  // A report may have words of its own for a status, and those cannot be read.
  const reportedStatus = ["ok", "failed", "skipped"].find((status) => status === reported?.status);
  return {
    status: text(audited?.status) ?? reportedStatus,
    reason: text(audited?.exit_reason) ?? text(reported?.exit_reason),
  };
}

export function checksIn(step: JsonObject | undefined): StepOutcome["checks"] {
  const { checks, checks_passed: passed, checks_total: total } = step ?? {};
  if (isArray(checks) && checks.every((check) => typeof membersOf(check).passed === "boolean")) {
    const failed = objectsIn(checks).filter((check) => !check.passed).length;
    return { passed: checks.length - failed, failed };
  }
  return typeof passed === "number" && typeof total === "number"
    ? { passed, failed: total - passed }
    : undefined;
}

export function runReasonOf(launch: Launch): string | undefined {
  return text(auditOf(launch)?.exit_reason) ?? text(launch.report.value?.exit_reason);
}
