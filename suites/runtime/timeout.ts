// The timeout of a call: it fires, not early, and nothing that the agent does can put it off.
import { core, ecp, strict } from "../../src/core/check.js";
import { times } from "../../src/protocol/lists.js";
import { both, faulty, http, passing, stdio } from "../../src/runtime/case/builders.js";
import { faultCheck } from "./classify.js";
import { check } from "./define.js";
import { variableCheck, zeroCheck } from "./limit-checks.js";

const ONE_DEADLINE =
  "Set one deadline for the whole call, from before the write until the reply is parsed.";

export const timeoutChecks = [
  faultCheck({
    id: "timeout/hang",
    plays: "hang",
    rule: core(
      ecp("6"),
      "A step that gets no reply within the timeout has the exit_reason timeout.",
    ),
    fix: "Wait for each reply no longer than the timeout given, then record timeout and end the agent.",
  }),
  faultCheck({
    id: "timeout/late-reply",
    plays: "late-reply",
    rule: strict(ecp("6"), "A reply that comes after the timeout does not count."),
    fix: "Use the timeout as given, in seconds, with no retry and no extra allowance.",
  }),
  faultCheck({
    id: "timeout/not-early",
    plays: "slow-reply",
    rule: strict(ecp("6"), "Each call gets the whole timeout: a reply at 60% of it is in time."),
    fix: "Start the clock anew for each call, and cancel it when the reply arrives.",
    trigger: ({ steps }, { budget }) => budget === undefined && steps.some(({ delay }) => delay),
    cases: [
      ...both(times(2, () => ({ ...passing, fault: "slow-reply" }))),
      stdio({ initialize: { delay: 0.3 }, steps: [faulty("slow-reply")] }),
    ],
  }),
  check({
    id: "timeout/no-hidden-limit",
    rule: strict(
      ecp("6"),
      "No shorter limit takes the place of the timeout: under one of 10 s, a reply after 6 s is in time.",
    ),
    fix: "Your HTTP library probably has a limit of its own, such as the 5 s of httpx, which ends the call before your timeout does. Turn off its limits for reading and for the whole response, or set them to the timeout.",
    trigger: (_, { leastTimeout }) => leastTimeout !== undefined,
    cases: [{ ...http([{ ...passing, fault: "slow-reply" }]), leastTimeout: 10 }],
  }),
  faultCheck({
    id: "timeout/trickled-output",
    plays: "trickled-output",
    rule: strict(
      ecp("6"),
      "The timeout bounds the whole call, even if bytes or other lines keep coming.",
    ),
    fix: ONE_DEADLINE,
  }),
  faultCheck({
    id: "timeout/unread-input",
    plays: "unread-input",
    rule: strict(
      ecp("6"),
      "The timeout also bounds writing a request that the agent does not read.",
    ),
    fix: "Write the request under the call's deadline: a write to a full pipe blocks.",
  }),
  faultCheck({
    id: "timeout/outlives-input",
    plays: "outlives-input",
    rule: strict(
      ecp("6"),
      "After a timeout the run moves on, even if the agent does not exit when its stdin closes.",
    ),
    fix: "Do not wait without limit for an agent to exit; kill it.",
  }),
  faultCheck({
    id: "timeout/trickled-response",
    plays: "trickled-response",
    rule: strict(
      ecp("6"),
      "The timeout bounds the whole HTTP response, even if bytes or SSE comments keep coming.",
    ),
    fix: `A socket's timeout bounds only one read. ${ONE_DEADLINE}`,
  }),
  variableCheck("timeout/variable", {
    ...http([{ ...passing, fault: "late-reply" }, passing]),
    variable: "ECP_RPC_TIMEOUT",
  }),
  zeroCheck("timeout/zero", { ...http([passing]), zeroLimit: "timeout" }, "rpc_timeout_s"),
];
