// Agents that die, or were never there.
import { ecp, must } from "../../src/core/check.js";
import { passing, stdio, ungraded } from "../../src/runtime/case/builders.js";
import { faultCheck } from "./classify.js";

const transport = "stdio";

export const crashChecks = [
  faultCheck({
    id: "crash/exit",
    tier: "core",
    plays: "crash",
    rule: must(ecp("6"), "A step at which the agent exits with an error has the exit_reason transport_error."),
    fix: "Take the end of the agent's stdout for a transport_error at once, without waiting for the timeout.",
  }),
  faultCheck({
    id: "crash/any-death",
    tier: "strict",
    plays: "death",
    rule: must(
      ecp("6"),
      "An agent that exits with any status, or is killed, before its reply is complete fails the step.",
    ),
    fix: "Go by the missing reply, not by the exit status, and expect the last line to be cut short.",
  }),
  faultCheck({
    id: "crash/between-steps",
    tier: "strict",
    plays: "death-between-steps",
    rule: must(ecp("6"), "When an agent has gone between two steps, the second fails."),
    fix: "Catch EPIPE when writing a request, and record it as a transport_error. Do not restart the agent.",
  }),
  faultCheck({
    id: "crash/closed-pipe",
    tier: "strict",
    plays: "closed-pipe",
    rule: must(ecp("6"), "An agent that closes a pipe and lives on is a transport_error or a timeout."),
    fix: "After the end of stdout, do not wait without limit for the process or for its stderr.",
  }),
  faultCheck({
    id: "crash/child-holds-pipes",
    tier: "strict",
    plays: "child-holds-pipes",
    rule: must(ecp("6"), "An agent that exits while its child holds the pipes is a transport_error or a timeout."),
    fix: "Never read stdout or stderr to its end without a deadline: a descendant can keep it open.",
  }),
  faultCheck({
    id: "crash/cannot-start",
    tier: "strict",
    plays: "cannot-start",
    transport,
    rule: must(ecp("6"), "A target that cannot be started fails each scenario with transport_error."),
    fix: "Start the agent inside the code that records a scenario's failure.",
    trigger: (_, plan) => plan.transport === transport && !!plan.unreachable,
    cases: [{ ...stdio([passing, ungraded], [ungraded]), unreachable: true }],
  }),
];
