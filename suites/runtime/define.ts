// How a runtime check is declared, and the words in which its judge speaks.
import { blocked, held, unsupported, type Verdict, type Violation } from "../../src/core/check.js";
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

/** A verdict whose cause, if it is a violation and names none, is that of its check. */
export type Ruling = Exclude<Verdict, Violation> | Breach;
export type Breach = Omit<Violation, "cause"> & Partial<Pick<Violation, "cause">>;
export type Judge = (record: RuntimeRecord) => Ruling[];

export interface Declaration extends Omit<RuntimeCheck, "judge" | "trigger" | "hasTrigger"> {
  judge?: Judge | undefined;
  /** The cause of its violations. */
  cause?: Violation["cause"];
  /** Whether a scenario has the unusual thing that this check sends. Any violation that this causes is the check's. */
  trigger?: RuntimeCheck["hasTrigger"];
  /** Whether the runtime was seen to cope with the trigger, so that what else went wrong is another check's. */
  hasCoped?: (scenario: Scenario) => boolean;
}

export const NO_AUDIT = unsupported("The runtime writes no audit record.");
export const NOT_NEGOTIATED = unsupported("The runtime offers no protocol version, so it negotiates none.");
export const NO_REASONS = blocked(
  "No exit_reason was found. Write an audit record, or give the report scenarios[].steps[] with status and exit_reason.",
);

export function check(declaration: Declaration & (Pick<Violation, "cause"> | { judge?: never })): RuntimeCheck {
  const { judge, trigger } = declaration;
  const withCause = (ruling: Ruling) =>
    (ruling.kind === "violated" ? { cause: declaration.cause, ...ruling } : ruling) as Verdict;
  return {
    ...declaration,
    hasTrigger: trigger,
    judge: judge && ((record) => judge(record).map((ruling) => weighed(withCause(ruling), record))),
    trigger:
      trigger &&
      ((record) =>
        record.scenarios
          .filter(({ plan }) => trigger(plan, record.plan))
          .map((scenario) => {
            const isSettled = (call: Call) => wasPlayed(call, record) && call.allowed.includes(call.reason ?? "");
            const settled = !record.aborted && callsOf({ scenarios: [scenario] }).every(isSettled);
            return { at: scenario.at, settled };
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

interface Place {
  at: number;
  key?: string;
}

/** `detail` tells apart the ways to break one rule. Baselines name it, so it holds no time, id or step number. */
export function violated({ at, key }: Place, expected: string, actual: string, detail?: string): Breach {
  return { kind: "violated", at, offending: key, expected, actual: shorten(actual, 600), detail };
}

/** For a rule about what a runtime makes of a fault. */
export function violatedAt(call: Call, expected: string, actual: string, detail?: string): Breach {
  return { ...violated(call, expected, actual, detail), fault: call.fault };
}

/** An abort is put down to the last fault that was played, which shrinking may then show to be innocent. */
export function abort(call: Call | undefined, expected: string, how: string): Breach {
  return { ...violated(call ?? WHOLE_RUN, expected, how), fault: call?.fault, cause: "abort" };
}

/** Held if `ok`. */
export function demand(ok: boolean, where: Place, expected: string, actual: string, detail?: string): Ruling {
  return ok ? held : violated(where, expected, actual, detail);
}

export const WHOLE_RUN = { at: 0 };

/** A judge of what a finished run wrote. */
export function ofRun(judge: (run: Run, record: RuntimeRecord) => Ruling[]): Judge {
  return (record) => (record.run && !record.aborted ? judge(record.run, record) : []);
}

/** How a launch ended, in words. */
export function endingOf({ exit, report }: Launch): string {
  const ending = `the runtime ${exit?.description ?? "had to be killed"}, and its report`;
  if (!report.value) return `${ending} ${report.problem}`;
  return `${ending} has ${preview(report.value.passed)} passed and ${preview(report.value.failed)} failed`;
}

/** For a plan that is run twice. `others` are the agents of the control run. */
export function warnsOnce(launch: Launch, others: string): Ruling {
  const warnings = warningsIn(launch);
  if (warnings.some(([, times]) => times === 1)) return held;
  const [line, times] = warnings[0] ?? [];
  const expected = `one line of output that the same run with ${others} does not have`;
  if (!times) return violated(WHOLE_RUN, expected, "there is none", "no warning");
  return violated(WHOLE_RUN, expected, `${preview(line)} came ${times} times`, "repeated warning");
}

export function nameOf({ method, key, fault }: Call): string {
  return `${method === "step" ? `step ${key}` : "initialize"}${fault ? ` (${fault})` : ""}`;
}
