// The helpers for the judge and the trigger of a runtime check.
import { held } from "../../src/core/check.js";
import { preview, shorten } from "../../src/protocol/json.js";
import type { ScenarioPlan, StepPlan } from "../../src/runtime/case/plan.js";
import { NO_REASONS } from "../../src/runtime/check.js";
import type { Launch } from "../../src/runtime/record/launch.js";
import type { Call, Run, RuntimeRecord, Scenario, Step } from "../../src/runtime/record/record.js";
import { stepsOf } from "../../src/runtime/record/record.js";
import { warningsIn } from "../../src/runtime/record/warnings.js";
import type { Breach, Judge, Ruling } from "./define.js";

export const anyStep =
  (test: (step: StepPlan) => boolean) =>
  ({ steps }: ScenarioPlan): boolean =>
    steps.some(test);

type Place = Pick<Call, "at"> & Partial<Pick<Step, "key" | "index">>;

/** `detail` tells apart the ways to break one rule. Baselines name it, so it holds no time, id or step number. */
export function violated(
  { at, key, index }: Place,
  expected: string,
  actual: string,
  detail?: string,
): Breach {
  return {
    kind: "violated",
    at,
    step: index,
    offending: key,
    expected,
    actual: shorten(actual, 600),
    detail,
  };
}

/** For a rule about what a runtime makes of a fault. */
export function violatedAt(call: Call, expected: string, actual: string, detail?: string): Breach {
  return { ...violated(call, expected, actual, detail), fault: call.fault };
}

/** An abort is put down to the last fault that was played, which shrinking may then show to be innocent. */
export function abort(call: Call | undefined, expected: string, how: string): Breach {
  return {
    ...violated(call ?? WHOLE_RUN, expected, how),
    fault: call?.fault,
    cause: "abort",
    basicRule: "degrade/no-abort",
  };
}

/** Held if `ok`. */
export function demand(
  ok: boolean,
  where: Place,
  expected: string,
  actual: string,
  detail?: string,
): Ruling {
  return ok ? held : violated(where, expected, actual, detail);
}

export const WHOLE_RUN = { at: 0 };

/** A judge of what a finished run wrote. */
export function ofRun(judge: (run: Run, record: RuntimeRecord) => Ruling[]): Judge {
  return (record) => (record.run && !record.aborted ? judge(record.run, record) : []);
}

/** A judge of each step that `applies` takes, in a run that ended with a report. */
export function eachStep(
  applies: (step: Step) => boolean,
  judge: (step: Step, record: RuntimeRecord) => Ruling | undefined,
): Judge {
  return (record) =>
    stepsOf(record).flatMap(
      (step) => (!record.aborted && applies(step) && judge(step, record)) || [],
    );
}

/** A judge of each step that follows another. */
export function eachLaterStep(
  judge: (step: Step, before: Step, record: RuntimeRecord) => Ruling | undefined,
): Judge {
  const pairsIn = ({ steps }: Scenario) =>
    steps.slice(1).map((step, index) => [step, steps[index] ?? step] as const);
  return (record) =>
    record.scenarios
      .flatMap(pairsIn)
      .flatMap(([step, before]) => judge(step, before, record) ?? []);
}

/** `eachStep`, for a rule about the exit reasons that the runtime recorded. */
export const eachRecordedStep: typeof eachStep = (applies, judge) =>
  eachStep(applies, (step, record) => (record.givesReasons ? judge(step, record) : NO_REASONS));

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
  return `${method === "step" ? `step ${key}` : method}${fault ? ` (${fault})` : ""}`;
}
