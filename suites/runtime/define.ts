// How a runtime check is declared, and the words in which its judge speaks.
import { blocked, type Check, type CheckInfo, held, type Verdict, type Violation } from "../../src/engine/check.js";
import { shorten } from "../../src/protocol/json.js";
import type { Plan, ScenarioPlan, StepPlan } from "../../src/protocol/runtime/plan.js";
import { type Call, callsOf, type Run, type Seen, wasPlayed } from "../../src/protocol/runtime/seen.js";

export interface Declaration extends CheckInfo {
  judge?: (seen: Seen) => Verdict[];
  /** Whether a scenario has the unusual thing that this check sends. Any breach that this provokes is the check's. */
  provokes?: (scenario: ScenarioPlan, plan: Plan) => boolean;
  /** Plans that are sure to exercise it. */
  cases: Plan[];
  /** `always`: its cases are about a run as a whole. `by-totals`: only if the runtime gives no counts for each step. */
  alone?: "always" | "by-totals";
}

export type RuntimeCheck = Declaration & Check<Seen>;

export const NO_REASONS = blocked(
  "No exit_reason was found. Write an audit record, or give the report scenarios[].steps[] with status and exit_reason.",
);

export function check(declaration: Declaration): RuntimeCheck {
  const { judge, provokes } = declaration;
  return {
    ...declaration,
    judge: judge && ((seen) => judge(seen).map((verdict) => weighed(verdict, seen))),
    stimulus:
      provokes &&
      ((seen) =>
        seen.scenarios
          .filter(({ plan }) => provokes(plan, seen.plan))
          .map((scenario) => {
            const isSettled = (call: Call) => wasPlayed(call, seen) && call.allowed.includes(call.reason ?? "");
            return { at: scenario.at, settled: !seen.aborted && callsOf({ scenarios: [scenario] }).every(isSettled) };
          })),
  };
}

/** What a busy machine could explain must come again, and is never held against the runtime if we were slow. */
function weighed(verdict: Verdict, { all, launch }: Seen): Verdict {
  if (verdict.kind !== "violated") return verdict;
  // Scenarios share a budget, so there a delay in one is felt in all.
  const doubts = all.flatMap(({ at, doubt }) =>
    doubt && (at === verdict.at || launch.plan.budget !== undefined) ? [doubt] : [],
  );
  if (launch.patient && doubts.includes("slow agent"))
    return blocked("The fault agent itself was too slow on this machine; raise --runtime-timeout.");
  return doubts.length > 0 ? { ...verdict, provisional: true } : verdict;
}

export const anyStep =
  (test: (step: StepPlan) => boolean) =>
  ({ steps }: ScenarioPlan): boolean =>
    steps.some(test);

export function violated(where: { at: number; key?: string }, expected: string, actual: string): Violation {
  return { kind: "violated", at: where.at, offending: where.key, expected, actual: shorten(actual, 600) };
}

/** An abort is put down to the last fault that was played, which shrinking may then show to be innocent. */
export function abort(where: { at: number; key?: string }, expected: string, how: string): Violation {
  return { ...violated(where, expected, how), manner: "aborted", symptom: "abort" };
}

/** Held if `ok`. */
export function demand(ok: boolean, where: { at: number; key?: string }, expected: string, actual: string): Verdict {
  return ok ? held : violated(where, expected, actual);
}

export const WHOLE_RUN = { at: 0 };

/** A judge of what a finished run wrote. */
export function ofRun(judge: (run: Run, seen: Seen) => Verdict[]): (seen: Seen) => Verdict[] {
  return (seen) => (seen.run && !seen.aborted ? judge(seen.run, seen) : []);
}

export function nameOf({ method, key, cue }: Call): string {
  return `${method === "step" ? `step ${key}` : "initialize"}${cue.fault ? ` (${cue.fault})` : ""}`;
}
