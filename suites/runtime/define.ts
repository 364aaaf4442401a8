// How a runtime check is declared, and the words in which its judge speaks.
import { blocked, held, type Verdict, type Violation } from "../../src/core/check.js";
import { preview, shorten } from "../../src/protocol/json.js";
import type { ScenarioPlan, StepPlan } from "../../src/runtime/case/plan.js";
import type { RuntimeCheck } from "../../src/runtime/check.js";
import type { Launch } from "../../src/runtime/record/launch.js";
import {
  type Call,
  callsOf,
  type Run,
  type RuntimeRecord,
  type Scenario,
  wasPlayed,
} from "../../src/runtime/record/record.js";
import { warningsIn } from "../../src/runtime/record/warnings.js";

export interface Declaration extends Omit<RuntimeCheck, "trigger" | "hasTrigger"> {
  /** Whether a scenario has the unusual thing that this check sends. Any violation that this causes is the check's. */
  trigger?: RuntimeCheck["hasTrigger"];
  /** Whether the runtime was seen to cope with the trigger, so that what else went wrong is another check's. */
  hasCoped?: (scenario: Scenario) => boolean;
}

export const NO_REASONS = blocked(
  "No exit_reason was found. Write an audit record, or give the report scenarios[].steps[] with status and exit_reason.",
);

export function check(declaration: Declaration): RuntimeCheck {
  const { judge, trigger, hasCoped } = declaration;
  return {
    ...declaration,
    hasTrigger: trigger,
    judge: judge && ((record) => judge(record).map((verdict) => weighed(verdict, record))),
    trigger:
      trigger &&
      ((record) =>
        record.scenarios
          .filter(({ plan }) => trigger(plan, record.plan))
          .map((scenario) => {
            const isSettled = (call: Call) => wasPlayed(call, record) && call.allowed.includes(call.reason ?? "");
            const settled = !record.aborted && callsOf({ scenarios: [scenario] }).every(isSettled);
            return { at: scenario.at, settled, hasCoped: hasCoped?.(scenario) };
          })),
  };
}

/** What a busy machine could explain must come again, and is never held against the runtime if we were slow. */
function weighed(verdict: Verdict, { all, launch }: RuntimeRecord): Verdict {
  if (verdict.kind !== "violated") return verdict;
  // Scenarios share a budget, so there a delay in one is felt in all.
  const doubts = all.flatMap(({ at, doubt }) =>
    doubt && (at === verdict.at || launch.plan.budget !== undefined) ? [doubt] : [],
  );
  if (launch.hasLongWaits && doubts.includes("slow agent"))
    return blocked("The fault agent itself was too slow on this machine; raise --runtime-timeout.");
  // A request of the control run that is served late takes a reply that was meant for the run itself.
  return doubts.length > 0 || launch.plan.twice ? { ...verdict, provisional: true } : verdict;
}

export const anyStep =
  (test: (step: StepPlan) => boolean) =>
  ({ steps }: ScenarioPlan): boolean =>
    steps.some(test);

export function violated(where: { at: number; key?: string }, expected: string, actual: string): Violation {
  return {
    kind: "violated",
    at: where.at,
    offending: where.key,
    cause: "bad-member",
    expected,
    actual: shorten(actual, 600),
  };
}

/** An abort is put down to the last fault that was played, which shrinking may then show to be innocent. */
export function abort(where: { at: number; key?: string }, expected: string, how: string): Violation {
  return { ...violated(where, expected, how), cause: "abort" };
}

/** Held if `ok`. */
export function demand(ok: boolean, where: { at: number; key?: string }, expected: string, actual: string): Verdict {
  return ok ? held : violated(where, expected, actual);
}

export const WHOLE_RUN = { at: 0 };

/** A judge of what a finished run wrote. */
export function ofRun(judge: (run: Run, record: RuntimeRecord) => Verdict[]): (record: RuntimeRecord) => Verdict[] {
  return (record) => (record.run && !record.aborted ? judge(record.run, record) : []);
}

/** How a launch ended, in words. */
export function endingOf({ exit, report }: Launch): string {
  const ending = `the runtime ${exit?.description ?? "had to be killed"}, and its report`;
  if (!report.value) return `${ending} ${report.problem}`;
  return `${ending} has ${preview(report.value.passed)} passed and ${preview(report.value.failed)} failed`;
}

/** For a plan that is run twice. `others` are the agents of the control run. */
export function warnsOnce(launch: Launch, others: string): Verdict {
  const warnings = warningsIn(launch);
  if (warnings.some(([, times]) => times === 1)) return held;
  const [line, times] = warnings[0] ?? [];
  const expected = `one line of output that the same run with ${others} does not have`;
  return violated(WHOLE_RUN, expected, times ? `${preview(line)} came ${times} times` : "there is none");
}

export function nameOf({ method, key, spec }: Call): string {
  return `${method === "step" ? `step ${key}` : "initialize"}${spec.fault ? ` (${spec.fault})` : ""}`;
}
