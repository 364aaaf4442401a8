// The checks that the timeout and the budget of a run both have.
import { hardened, held, REFERENCE, skip, unsupported } from "../../src/core/check.js";
import { membersOf } from "../../src/protocol/json.js";
import type { Plan } from "../../src/runtime/case/plan.js";
import { auditOf } from "../../src/runtime/record/outcomes.js";
import { type Scenario, wasSent } from "../../src/runtime/record/record.js";
import { check } from "./define.js";
import { demand, endingOf, WHOLE_RUN } from "./judging.js";

/**
 * A check that a limit holds when it comes in its variable. The rules for that limit judge the run.
 */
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
      if (launch.lacksExtension) {
        return [
          unsupported(`${variable} has no effect, and the runtime's --help does not name it.`),
        ];
      }
      // A run that failed in some other way, as by a timeout at initialize, has not met the limit.
      const metLimit = ({ steps, doubt }: Scenario) =>
        doubt !== "slow agent" &&
        steps.some(wasSent) &&
        steps.some((step) => step.situation === "over-budget" || step.expects);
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
    feature: zeroLimit === "budget" ? "max-duration" : undefined,
    cause: "bad-member",
    rule: hardened(
      REFERENCE,
      `A ${zeroLimit} of 0 is refused or replaced, since a limit must be above 0.`,
    ),
    fix: "Refuse a limit that is not a number above 0, with an exit status other than 0.",
    judge: ({ launch }) => {
      if (launch.plan.zeroLimit !== zeroLimit) return [];
      const expected = `a ${zeroLimit} of 0 is refused, or replaced`;
      if (!launch.report.value) {
        return [
          demand(Boolean(launch.exit?.code), WHOLE_RUN, { expected, actual: endingOf(launch) }),
        ];
      }
      const audit = auditOf(launch);
      if (!audit) return [skip("There is no audit record.")];
      return [
        demand(membersOf(audit.limits)[member] !== 0, WHOLE_RUN, {
          expected,
          actual: `limits.${member} is 0`,
        }),
      ];
    },
    cases: [plan],
  });
}
