// A run that is stopped from outside: by Ctrl-C, or by a CI system.
import { PRACTICE, type Violation } from "../../src/core/check.js";
import { faulty, passing, stdio } from "../../src/runtime/case/builders.js";
import { INTERRUPTS, type Plan } from "../../src/runtime/case/plan.js";
import type { Launch } from "../../src/runtime/record/launch.js";
import type { RuntimeRecord } from "../../src/runtime/record/record.js";
import { check, type Declaration, demand, endingOf, hardened, type Ruling } from "./define.js";

const CASES = INTERRUPTS.map((interrupt): Plan => ({
  ...stdio([passing], [faulty("hang-past-end-of-input")]),
  interrupt,
}));
const HANGING_STEP = { at: 1, key: "2.1" };

function interruptCheck(
  declaration: Pick<Declaration, "id" | "rule" | "fix"> & Pick<Violation, "cause">,
  judge: (launch: Launch, signal: string) => Ruling,
) {
  return check({
    ...declaration,
    transport: "stdio",
    judge: ({ launch }: RuntimeRecord) => (launch.wasInterrupted ? [judge(launch, launch.plan.interrupt ?? "")] : []),
    cases: CASES,
  });
}

export const interruptChecks = [
  interruptCheck(
    {
      id: "interrupt/ends-agent",
      cause: "left-running",
      rule: hardened(
        PRACTICE,
        "After SIGINT or SIGTERM to its process group, the runtime ends and leaves no agent running.",
      ),
      fix: "An agent in a session or group of its own does not get your signals: handle both, and end that group first.",
    },
    ({ exit, survivors }, signal) => {
      const actual = exit ? "the agent outlived the runtime" : "the runtime had to be killed";
      const verdict = demand(
        !!exit && survivors.length === 0,
        HANGING_STEP,
        `after ${signal}, both end`,
        actual,
        signal,
      );
      return { ...verdict, provisional: !exit };
    },
  ),
  interruptCheck(
    {
      id: "interrupt/not-a-pass",
      cause: "wrong-score",
      rule: hardened(PRACTICE, "An interrupted run is never reported as passed."),
      fix: "Exit with a status other than 0, and if you write a report, add a failed check for each step with no result.",
    },
    (launch, signal) => {
      const { exit, report } = launch;
      const isFailure = report.value ? report.value.failed !== 0 : exit?.code !== 0;
      const expected = `after ${signal}, a report with a failed check, or no report and an exit status other than 0`;
      return demand(isFailure, HANGING_STEP, expected, endingOf(launch), signal);
    },
  ),
  interruptCheck(
    {
      id: "interrupt/keeps-work",
      cause: "abort",
      rule: hardened(PRACTICE, "An interrupted run still reports the scenarios that it finished."),
      fix: "On SIGINT and SIGTERM, fail the step in flight, record the rest as skipped, and write the report.",
    },
    (launch, signal) => {
      const expected = `after ${signal}, a report with the passed check of scenario 1`;
      return demand(Number(launch.report.value?.passed) > 0, HANGING_STEP, expected, endingOf(launch), signal);
    },
  ),
];
