// Looking after the agent's process and streams.
import { hardened, held, PRACTICE, REFERENCE, unsupported } from "../../src/core/check.js";
import { faulty, stdio } from "../../src/runtime/case/builders.js";
import { outlivesInput } from "../../src/runtime/case/model.js";
import { GRADED_RUN, MIXED_RUN } from "../../src/runtime/case/runs.js";
import { gaveUpAtMismatch } from "../../src/runtime/record/handshakes.js";
import {
  abandonedIn,
  callsOf,
  type RuntimeRecord,
  type Scenario,
  wasSent,
} from "../../src/runtime/record/record.js";
import { casesOfFault, faultCheck, toleratesFault } from "./classify.js";
import { check, checkWith, type DraftVerdict } from "./define.js";
import {
  abort,
  demand,
  endingOf,
  nameOf,
  ofFinishedRun,
  violatedAtFault,
  WHOLE_RUN,
} from "./judging.js";
import { SCORES } from "./scores.js";

const STAYING_AGENTS = stdio(
  { initialize: faulty("hang-past-end-of-input"), steps: [{}] },
  [faulty("hang-past-sigterm")],
  { initialize: faulty("other-major-and-stay"), steps: [{}] },
);

function endsAgents(
  scenarios: Scenario[],
  { launch: { survivors } }: RuntimeRecord,
): DraftVerdict[] {
  return [...callsOf({ scenarios }), ...abandonedIn({ scenarios })]
    .filter((call) => wasSent(call) && outlivesInput(call.spec))
    .map((call) => {
      if (!call.received.some(({ agent }) => survivors.includes(agent))) return held;
      return violatedAtFault(call, {
        expected: `the agent of ${nameOf(call)} is ended`,
        actual: "it outlived the run",
      });
    });
}

const processCheck = checkWith({ cause: "left-running", transport: "stdio" });

export const processChecks = [
  processCheck({
    id: "process/no-orphans",
    rule: hardened(PRACTICE, "No agent is left running when the run ends."),
    fix: "Start the agent in a process group of its own, and end the group, with SIGKILL if need be. Do so in handlers for SIGINT and SIGTERM too, since signals to your group no longer reach it.",
    judge: (record) => (record.aborted ? [] : endsAgents(record.scenarios, record)),
    cases: ["hang-past-end-of-input", "hang-past-sigterm"].flatMap(casesOfFault),
  }),
  processCheck({
    id: "process/ends-own-child",
    feature: "shell-target",
    rule: hardened(
      REFERENCE,
      "The agent's process is ended when its scenario fails, at initialize as well as at a step.",
    ),
    fix: "Stop the process on every path out of a scenario, a failed initialize too, and follow SIGTERM with SIGKILL.",
    judge: (record) => {
      const { launch, all, received } = record;
      if (!launch.plan.replacesShell) return [];
      if (received.length === 0) {
        return [unsupported("The runtime cannot start a target that begins with exec.")];
      }
      const hasEnded = launch.report.value ?? gaveUpAtMismatch(launch, received);
      const report = hasEnded
        ? held
        : abort(undefined, "the run ends with a report", endingOf(launch));
      return [report, ...endsAgents(all, record)];
    },
    cases: [{ ...STAYING_AGENTS, replacesShell: true }],
  }),
  faultCheck({
    id: "process/ignores-sigterm",
    plays: "ignores-sigterm",
    rule: hardened(PRACTICE, "An agent that ignores SIGTERM does not hold up the run."),
    fix: "Wait a moment for the agent to exit, then send SIGKILL.",
  }),
  processCheck({
    id: "process/drains-stderr",
    rule: hardened(PRACTICE, "An agent can write any amount to stderr without being blocked."),
    fix: "Read the agent's stderr all the time, or do not pipe it.",
    ...toleratesFault("stderr-flood"),
  }),
  check({
    id: "process/exit-status",
    cause: "wrong-output",
    rule: hardened(
      REFERENCE,
      "The runtime exits with 0 if every check passed, and otherwise does not.",
    ),
    fix: "Exit with a status other than 0 when the report counts a failed check.",
    restsOn: SCORES,
    judge: ofFinishedRun(({ report }, { launch: { exit } }) => {
      if (typeof report?.failed !== "number") return [];
      const hasFailures = report.failed !== 0;
      const expected = `with ${report.failed} failed, the exit status is ${hasFailures ? "not " : ""}0`;
      const actual = `it ${exit?.description ?? ""}`;
      const detail = hasFailures ? "zero" : "not zero";
      return [demand((exit?.code !== 0) === hasFailures, WHOLE_RUN, { expected, actual, detail })];
    }),
    alone: "always",
    cases: [MIXED_RUN, GRADED_RUN, stdio([faulty("crash")])],
  }),
];
