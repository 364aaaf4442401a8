// The helpers for the judge and the trigger of a runtime check.
import { held } from "../../src/core/check.js";
import { preview, shorten } from "../../src/protocol/json.js";
import type { ScenarioPlan, StepPlan } from "../../src/runtime/case/plan.js";
import { NO_REASONS } from "../../src/runtime/check.js";
import type { Launch } from "../../src/runtime/record/launch.js";
import type { Call, Run, RuntimeRecord, Scenario, Step } from "../../src/runtime/record/record.js";
import { abandonedIn, stepsOf } from "../../src/runtime/record/record.js";
import { warningsIn } from "../../src/runtime/record/warnings.js";
import type { DraftVerdict, DraftViolation, Judge, RequestJudge } from "./define.js";

/** A trigger: a scenario with a step that passes the test. */
export function anyStep(test: (step: StepPlan) => boolean): (scenario: ScenarioPlan) => boolean {
  return ({ steps }) => steps.some(test);
}

/** Where a violation is: a scenario, one of its calls, or the `WHOLE_RUN`. */
export type Place = Pick<Call, "at"> & Partial<Pick<Step, "key" | "index">>;

export const WHOLE_RUN = { at: 0 };

/**
 * What is wrong there. Its `detail` tells apart the ways to break one rule, so it holds no time, id
 * or step number.
 */
export type Mismatch = Omit<DraftViolation, "kind" | "at" | "step" | "offending">;

export function violated({ at, key, index }: Place, mismatch: Mismatch): DraftViolation {
  const actual = shorten(mismatch.actual, 600);
  return { kind: "violated", at, step: index, offending: key, ...mismatch, actual };
}

/** For a rule about what a runtime makes of a fault. The violation names the call's fault. */
export function violatedAtFault(call: Call, mismatch: Mismatch): DraftViolation {
  return violated(call, { ...mismatch, fault: call.fault });
}

/**
 * The run ended with no report. `call` is the last fault that was played, which may prove innocent.
 */
export function abort(call: Call | undefined, expected: string, actual: string): DraftViolation {
  return violated(call ?? WHOLE_RUN, {
    expected,
    actual,
    fault: call?.fault,
    cause: "abort",
    basicRule: "degrade/no-abort",
  });
}

/** The rule held if `holds` is true, and else it is violated. */
export function demand(holds: boolean, place: Place, mismatch: Mismatch): DraftVerdict {
  return holds ? held : violated(place, mismatch);
}

/**
 * The judges of a check that needs nothing but the requests: one for launches, and one for
 * recordings.
 */
export function judgedByRequests(judgeRequests: RequestJudge) {
  const judge: Judge = ({ run, received }) => (run ? judgeRequests(received) : []);
  return { judge, judgeRequests };
}

/** A judge of what a finished run wrote. */
export function ofFinishedRun(judge: (run: Run, record: RuntimeRecord) => DraftVerdict[]): Judge {
  return (record) => (record.run && !record.aborted ? judge(record.run, record) : []);
}

/** A judge of each step that `applies` takes, in a run that ended with a report. */
export function eachStep(
  applies: (step: Step) => boolean,
  judge: (step: Step, record: RuntimeRecord) => DraftVerdict | undefined,
): Judge {
  return (record) => {
    if (record.aborted) return [];
    return stepsOf(record)
      .filter(applies)
      .flatMap((step) => judge(step, record) ?? []);
  };
}

/** A judge of each step that follows another. */
export function eachLaterStep(
  judge: (step: Step, before: Step, record: RuntimeRecord) => DraftVerdict | undefined,
): Judge {
  return (record) =>
    record.scenarios.flatMap(({ steps }) =>
      steps.flatMap((step, index) => {
        const before = steps[index - 1];
        if (!before) return [];
        return judge(step, before, record) ?? [];
      }),
    );
}

/** `eachStep`, for a rule about the exit reasons that the runtime recorded. */
export const eachRecordedStep: typeof eachStep = (applies, judge) =>
  eachStep(applies, (step, record) => (record.givesReasons ? judge(step, record) : NO_REASONS));

/**
 * A runtime may count an initialize or a reset that failed as a failure of the run, though it went
 * on with another agent.
 */
export const abandonedFaultyAgent = (scenarios: Scenario[]) =>
  abandonedIn({ scenarios }).some(({ expects }) => expects);

/** How a launch ended, in words. */
export function endingOf({ exit, report }: Launch): string {
  const ending = `the runtime ${exit?.description ?? "had to be killed"}, and its report`;
  if (!report.value) return `${ending} ${report.problem}`;
  return `${ending} has ${preview(report.value.passed)} passed and ${preview(report.value.failed)} failed`;
}

/**
 * Demands one warning, for a plan that is run twice. `others` describes the agents of the control
 * run.
 */
export function warnsOnce(launch: Launch, others: string): DraftVerdict {
  const warnings = warningsIn(launch);
  if (warnings.some(([, times]) => times === 1)) return held;
  const [line, times] = warnings[0] ?? [];
  const expected = `one line of output that the same run with ${others} does not have`;
  if (!times) {
    return violated(WHOLE_RUN, { expected, actual: "there is none", detail: "no warning" });
  }
  return violated(WHOLE_RUN, {
    expected,
    actual: `${preview(line)} came ${times} times`,
    detail: "repeated warning",
  });
}

export function nameOf({ method, key, fault }: Call): string {
  const name = method === "step" ? `step ${key}` : method;
  return fault ? `${name} (${fault})` : name;
}
