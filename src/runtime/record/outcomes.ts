// Reads what a runtime says happened, from its audit record and its report.
import { isArray, isObject, type JsonObject, membersOf, objectsIn } from "../../protocol/json.js";
import type { Launch } from "./launch.js";
import type { Scenario, Step } from "./record.js";

type Ending = ReturnType<typeof verdictIn>;
export type StepOutcome = Ending & { checks: { passed: number; failed: number } | undefined };
export type ScenarioOutcome = Ending & { steps: StepOutcome[] };

const text = (value: unknown) => (typeof value === "string" ? value : undefined);

export function auditOf({
  audit,
  report,
}: Pick<Launch, "audit" | "report">): JsonObject | undefined {
  const embedded = report.value?.audit;
  return (
    audit?.value ?? (isObject(embedded) && Object.keys(embedded).length > 0 ? embedded : undefined)
  );
}

const scenariosByNumber = new WeakMap<JsonObject, Map<number, JsonObject>>();

/** A scenario is found by the number in its name, since a parallel runtime may list them in any order. */
export function scenarioIn(
  document: JsonObject | undefined,
  index: number,
): JsonObject | undefined {
  if (document && !scenariosByNumber.has(document)) {
    const listed = objectsIn(document.scenarios);
    const numbers = listed.map(({ name }) =>
      Number(/\bscenario (\d+)/.exec(text(name) ?? "")?.[1]),
    );
    const numbered = listed.map((each, at) => [numbers[at] ?? NaN, each] as const);
    const entries = numbers.some(Boolean)
      ? numbered
      : listed.map((each, at) => [at + 1, each] as const);
    scenariosByNumber.set(document, new Map(entries.toReversed()));
  }
  return document && scenariosByNumber.get(document)?.get(index + 1);
}

/** Each step of the plan beside its entry in a report or an audit record, and its place in its scenario. */
export function entriesIn(
  document: JsonObject | undefined,
  { scenarios }: { scenarios: Scenario[] },
) {
  return scenarios.flatMap(({ at, steps }) => {
    const entries = objectsIn(scenarioIn(document, at)?.steps);
    return steps.flatMap((step, index): [Step, JsonObject, number][] =>
      entries[index] ? [[step, entries[index], index]] : [],
    );
  });
}

/** The audit record's word, else the report's. Undefined if neither lists the scenario. */
export function outcomeOf(launch: Launch, index: number): ScenarioOutcome | undefined {
  const [audited, reported] = [auditOf(launch), launch.report.value].map((document) =>
    scenarioIn(document, index),
  );
  if (!audited && !reported) return undefined;
  const [auditedSteps, reportedSteps] = [objectsIn(audited?.steps), objectsIn(reported?.steps)];
  const steps = Array.from(
    { length: Math.max(auditedSteps.length, reportedSteps.length) },
    (_, step) => {
      const [inAudit, inReport] = [auditedSteps[step], reportedSteps[step]];
      return { ...verdictIn(inAudit, inReport), checks: checksIn(inReport) ?? checksIn(inAudit) };
    },
  );
  return { ...verdictIn(audited, reported), steps };
}

function verdictIn(audited: JsonObject | undefined, reported: JsonObject | undefined) {
  return {
    // A report may have words of its own for a status, and those cannot be read.
    status:
      text(audited?.status) ??
      ["ok", "failed", "skipped"].find((status) => status === reported?.status),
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
