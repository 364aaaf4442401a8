// A run that is stopped from outside: by Ctrl-C, or by a CI system.
import { hardened, PRACTICE, skip } from "../../src/core/check.js";
import { faulty, passing, stdio } from "../../src/runtime/case/builders.js";
import { INTERRUPTS } from "../../src/runtime/case/set-ups.js";
import type { Launch } from "../../src/runtime/record/launch.js";
import { isStep } from "../../src/runtime/record/traffic.js";
import { checkWith, type DraftVerdict } from "./define.js";
import { demand, endingOf, type Mismatch } from "./judging.js";

/**
 * A scenario that ends well comes before the one that hangs, from whichever end a runtime begins.
 */
const cases = INTERRUPTS.map((interrupt) => ({
  ...stdio([passing], [faulty("hang-past-end-of-input")], [passing]),
  interrupt,
}));
const interruptCheck = checkWith({ cause: "abort", transport: "stdio", cases });

/** The step that hangs, during which the signal is sent. */
const HANGING_STEP = { at: 1, key: "2.1" };

/** Demands that something has come about after the signal, if one was sent. */
function afterSignal(launch: Launch, holds: boolean, mismatch: Mismatch): DraftVerdict[] {
  if (!launch.wasInterrupted) return [];
  const { interrupt = "" } = launch.plan;
  const expected = `after ${interrupt}, ${mismatch.expected}`;
  return [demand(holds, HANGING_STEP, { ...mismatch, expected, detail: interrupt })];
}

export const interruptChecks = [
  interruptCheck({
    id: "interrupt/ends-agent",
    cause: "left-running",
    rule: hardened(
      PRACTICE,
      "After SIGINT or SIGTERM to its process group, the runtime ends and leaves no agent running.",
    ),
    fix: "An agent in a session or group of its own does not get your signals: handle both, and end that group first.",
    judge: ({ launch }) => {
      const { exit, survivors } = launch;
      return afterSignal(launch, exit !== undefined && survivors.length === 0, {
        expected: "both end",
        actual: exit ? "the agent outlived the runtime" : "the runtime had to be killed",
        provisional: !exit,
      });
    },
  }),
  interruptCheck({
    id: "interrupt/not-a-pass",
    cause: "wrong-score",
    rule: hardened(PRACTICE, "An interrupted run is never reported as passed."),
    fix: "Exit with a status other than 0, and if you write a report, add a failed check for each step with no result.",
    judge: ({ launch }) => {
      const { exit, report } = launch;
      const isFailure = report.value ? report.value.failed !== 0 : exit?.code !== 0;
      return afterSignal(launch, isFailure, {
        expected: "a report with a failed check, or no report and an exit status other than 0",
        actual: endingOf(launch),
      });
    },
  }),
  interruptCheck({
    id: "interrupt/keeps-work",
    rule: hardened(PRACTICE, "An interrupted run still reports the scenarios that it finished."),
    fix: "On SIGINT and SIGTERM, fail the step in flight, record the rest as skipped, and write the report.",
    judge: ({ launch, received }) => {
      const hadFinishedOne = received.some((request) => isStep(request) && request.replied);
      if (launch.wasInterrupted && !hadFinishedOne) {
        return [skip("The runtime began with the scenario that hangs, so it had finished none.")];
      }
      return afterSignal(launch, Number(launch.report.value?.passed) > 0, {
        expected: "a report with the passed check of the scenario that had ended",
        actual: endingOf(launch),
      });
    },
  }),
];
