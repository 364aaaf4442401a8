// The timeout of a call: it fires, not early, and nothing that the agent does can put it off.
import {
  core,
  ecp,
  hardened,
  held,
  REFERENCE,
  skip,
  strict,
  unsupported,
} from "../../src/core/check.js";
import { membersOf } from "../../src/protocol/json.js";
import { times } from "../../src/protocol/lists.js";
import { both, faulty, http, passing, stdio } from "../../src/runtime/case/builders.js";
import type { Plan } from "../../src/runtime/case/plan.js";
import { auditOf } from "../../src/runtime/record/outcomes.js";
import { type Scenario, wasSent } from "../../src/runtime/record/record.js";
import { faultCheck } from "./classify.js";
import { check } from "./define.js";
import { demand, endingOf, WHOLE_RUN } from "./judging.js";

const ONE_DEADLINE =
  "Set one deadline for the whole call, from before the write until the reply is parsed.";

/** A check that a limit holds when it comes in its variable. The rules for that limit judge the run. */
export function variableCheck(id: string, plan: Plan & Required<Pick<Plan, "variable">>) {
  const { variable } = plan;
  return check({
    id,
    feature: variable,
    cause: "not-in-time",
    rule: hardened(REFERENCE, `If its flag is not given, the limit is taken from ${variable}.`),
    fix: `Read ${variable} as seconds when the flag is absent, as your --help says that you do.`,
    trigger: (_, played) => played.variable === variable,
    judge: ({ launch, run, all }) => {
      if (launch.plan.variable !== variable) return [];
      if (launch.lacksExtension)
        return [
          unsupported(`${variable} has no effect, and the runtime's --help does not name it.`),
        ];
      // A run that failed in some other way, as by a timeout at initialize, has not met the limit.
      const metLimit = ({ steps, doubt }: Scenario) =>
        doubt !== "slow agent" &&
        steps.some(wasSent) &&
        steps.some((it) => it.situation === "over-budget" || it.expects);
      return run?.report?.failed && all.some(metLimit) ? [held] : [];
    },
    cases: [plan],
  });
}

/** A check that a limit of 0, which an audit record cannot hold, is not put in force. */
export function zeroCheck(
  id: string,
  plan: Plan & Required<Pick<Plan, "zeroLimit">>,
  member: string,
) {
  const { zeroLimit } = plan;
  return check({
    id,
    ...(zeroLimit === "budget" && { feature: "max-duration" }),
    cause: "bad-member",
    rule: hardened(
      REFERENCE,
      `A ${zeroLimit} of 0 is refused or replaced, since a limit must be above 0.`,
    ),
    fix: "Refuse a limit that is not a number above 0, with an exit status other than 0.",
    judge: ({ launch }) => {
      if (launch.plan.zeroLimit !== zeroLimit) return [];
      const expected = `a ${zeroLimit} of 0 is refused, or replaced`;
      if (!launch.report.value)
        return [demand(Boolean(launch.exit?.code), WHOLE_RUN, expected, endingOf(launch))];
      const audit = auditOf(launch);
      if (!audit) return [skip("There is no audit record.")];
      return [
        demand(membersOf(audit.limits)[member] !== 0, WHOLE_RUN, expected, `limits.${member} is 0`),
      ];
    },
    cases: [plan],
  });
}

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
