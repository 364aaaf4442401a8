// Agents that die, or were never there.
import { core, ecp, strict } from "../../src/core/check.js";
import { passing, stdio, ungraded } from "../../src/runtime/case/builders.js";
import { faultCheck } from "./classify.js";

const transport = "stdio";

export const crashChecks = [
  faultCheck({
    id: "crash/exit",
    plays: "crash",
    rule: core(
      ecp("6"),
      "A step at which the agent exits with an error has the exit_reason transport_error.",
    ),
    fix: "Record transport_error as soon as the agent's stdout ends, without waiting for the timeout.",
  }),
  faultCheck({
    id: "crash/any-death",
    plays: "death",
    rule: strict(
      ecp("6"),
      "An agent that exits with any status, or is killed, before its reply is complete fails the step.",
    ),
    fix: "Go by the missing reply, not by the exit status, and expect the last line to be cut short.",
  }),
  faultCheck({
    id: "crash/between-steps",
    plays: "death-between-steps",
    rule: strict(
      ecp("6"),
      "If an agent exits or closes its stdin between two steps, the second step fails.",
    ),
    fix: "Catch EPIPE when writing a request, and record it as a transport_error. Do not restart the agent.",
  }),
  faultCheck({
    id: "crash/closed-pipe",
    plays: "closed-pipe",
    rule: strict(
      ecp("6"),
      "An agent that closes a pipe and lives on is a transport_error or a timeout.",
    ),
    fix: "After the end of stdout, do not wait without limit for the process or for its stderr.",
  }),
  faultCheck({
    id: "crash/child-holds-pipes",
    plays: "child-holds-pipes",
    rule: strict(
      ecp("6"),
      "An agent that exits while its child holds the pipes is a transport_error or a timeout.",
    ),
    fix: "Never read stdout or stderr to its end without a deadline: a descendant can keep it open.",
  }),
  faultCheck({
    id: "crash/cannot-start",
    plays: "cannot-start",
    transport,
    rule: strict(
      ecp("6"),
      "A target that cannot be started fails each scenario with transport_error.",
    ),
    fix: "Start the agent inside the code that records a scenario's failure.",
    trigger: (_, plan) => plan.transport === transport && plan.unreachable === true,
    cases: [{ ...stdio([passing, ungraded], [ungraded]), unreachable: true }],
  }),
];
