// Looking after the agent's process and streams.
import { catalogue } from "../../fault-agents/catalogue/index.js";
import { held, PRACTICE, REFERENCE, should, type Verdict } from "../../src/core/check.js";
import { preview } from "../../src/protocol/json.js";
import { failing, MIXED_RUN, passing, stdio, faulty } from "../../src/runtime/case/builders.js";
import { outlivesInput } from "../../src/runtime/case/model.js";
import { callsOf, type RuntimeRecord, wasSent } from "../../src/runtime/record/record.js";
import { casesOf, faultCheck } from "./classify.js";
import { check, type Declaration, demand, nameOf, NO_REASONS, ofRun, violated, WHOLE_RUN } from "./define.js";

const casesOfFault = (name: string) =>
  catalogue.filter((fault) => fault.name === name).flatMap((fault) => casesOf(fault));

/** The judge and cases for a fault that a runtime may time out on, and should rather take in its stride. */
export function toleratesFault(fault: string): Pick<Declaration, "judge" | "cases"> {
  const judge = (record: RuntimeRecord): Verdict[] =>
    callsOf(record).flatMap((call) => {
      if (record.aborted || call.spec.fault !== fault || !wasSent(call) || call.inAftermath) return [];
      if (call.reason === undefined) return [NO_REASONS];
      if (call.reason !== "timeout") return call.reason === "ok" ? [held] : [];
      return [{ ...violated(call, `${nameOf(call)} is recorded as ok`, "it timed out"), provisional: true }];
    });
  return { judge, cases: casesOfFault(fault) };
}

export const processChecks = [
  check({
    id: "process/no-orphans",
    tier: "hardened",
    transport: "stdio",
    rule: should(PRACTICE, "No agent is left running when the run ends."),
    fix: "Start the agent in a process group of its own, and end the group, with SIGKILL if need be. Do so in handlers for SIGINT and SIGTERM too, since signals to your group no longer reach it.",
    judge: (record) =>
      callsOf(record)
        .filter((call) => !record.aborted && wasSent(call) && outlivesInput(call.spec))
        .map((call) => {
          if (!call.received.some(({ agent }) => record.launch.survivors.includes(agent))) return held;
          return {
            ...violated(call, `the agent of ${nameOf(call)} is ended`, "it outlived the run"),
            provisional: true,
          };
        }),
    cases: ["hang-past-end-of-input", "hang-past-sigterm"].flatMap(casesOfFault),
  }),
  faultCheck({
    id: "process/ignores-sigterm",
    tier: "hardened",
    plays: "ignores-sigterm",
    transport: "stdio",
    rule: should(PRACTICE, "An agent that ignores SIGTERM does not hold up the run."),
    fix: "Wait a moment for the agent to exit, then send SIGKILL.",
  }),
  check({
    id: "process/drains-stderr",
    tier: "hardened",
    transport: "stdio",
    rule: should(PRACTICE, "An agent can write any amount to stderr without being blocked."),
    fix: "Read the agent's stderr all the time, or do not pipe it.",
    ...toleratesFault("stderr-flood"),
  }),
  check({
    id: "process/exit-status",
    tier: "hardened",
    rule: should(REFERENCE, "The runtime exits with 0 if every check passed, and otherwise does not."),
    fix: "Exit with a status other than 0 when the report counts a failed check.",
    judge: ofRun(({ report }, { launch: { exit } }) => {
      const hasFailures = report?.failed !== 0;
      const expected = `with ${preview(report?.failed)} failed, the exit status is ${hasFailures ? "not " : ""}0`;
      return [demand((exit?.code !== 0) === hasFailures, WHOLE_RUN, expected, `it ${exit?.description ?? ""}`)];
    }),
    alone: "always",
    cases: [MIXED_RUN, stdio([passing, failing, passing]), stdio([faulty("crash")])],
  }),
];
