// A run that is stopped from outside: by Ctrl-C, or by a CI system.
import { hardened, PRACTICE, skip } from "../../src/core/check.js";
import { faulty, passing, stdio } from "../../src/runtime/case/builders.js";
import { INTERRUPTS } from "../../src/runtime/case/set-ups.js";
import type { Launch } from "../../src/runtime/record/launch.js";
import { isStep } from "../../src/runtime/record/traffic.js";
import { checkWith, type Judge } from "./define.js";
import { demand, endingOf } from "./judging.js";

/** A scenario that ends well comes before the one that hangs, from whichever end a runtime begins. */
const cases = INTERRUPTS.map((interrupt) => ({
  ...stdio([passing], [faulty("hang-past-end-of-input")], [passing]),
  interrupt,
}));
const interruptCheck = checkWith({ cause: "abort", transport: "stdio", cases });

/** Demands that what is `expected` after the signal has come about. */
function afterSignal(
  expected: string,
  isSo: (launch: Launch) => boolean,
  describe = endingOf,
): Judge {
  return ({ launch }) => {
    const { interrupt = "" } = launch.plan;
    if (!launch.wasInterrupted) return [];
    return [
      demand(
        isSo(launch),
        { at: 1, key: "2.1" },
        `after ${interrupt}, ${expected}`,
        describe(launch),
        interrupt,
      ),
    ];
  };
}

const bothEnd = afterSignal(
  "both end",
  ({ exit, survivors }) => !!exit && survivors.length === 0,
  ({ exit }) => (exit ? "the agent outlived the runtime" : "the runtime had to be killed"),
);

const reportsFinishedWork = afterSignal(
  "a report with the passed check of the scenario that had ended",
  ({ report }) => Number(report.value?.passed) > 0,
);

export const interruptChecks = [
  interruptCheck({
    id: "interrupt/ends-agent",
    cause: "left-running",
    rule: hardened(
      PRACTICE,
      "After SIGINT or SIGTERM to its process group, the runtime ends and leaves no agent running.",
    ),
    fix: "An agent in a session or group of its own does not get your signals: handle both, and end that group first.",
    judge: (record) =>
      bothEnd(record).map((ruling) => ({ ...ruling, provisional: !record.launch.exit })),
  }),
  interruptCheck({
    id: "interrupt/not-a-pass",
    cause: "wrong-score",
    rule: hardened(PRACTICE, "An interrupted run is never reported as passed."),
    fix: "Exit with a status other than 0, and if you write a report, add a failed check for each step with no result.",
    judge: afterSignal(
      "a report with a failed check, or no report and an exit status other than 0",
      ({ exit, report }) => (report.value ? report.value.failed !== 0 : exit?.code !== 0),
    ),
  }),
  interruptCheck({
    id: "interrupt/keeps-work",
    rule: hardened(PRACTICE, "An interrupted run still reports the scenarios that it finished."),
    fix: "On SIGINT and SIGTERM, fail the step in flight, record the rest as skipped, and write the report.",
    judge: (record) => {
      const hadFinishedOne = record.received.some((request) => isStep(request) && request.replied);
      if (hadFinishedOne || !record.launch.wasInterrupted) return reportsFinishedWork(record);
      return [skip("The runtime began with the scenario that hangs, so it had finished none.")];
    },
  }),
];
