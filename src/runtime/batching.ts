// Which cases share a launch, and in what order launches start.
import { faultOf } from "../../fault-agents/reply-spec.js";
import { allowedBy, expectedFor, waitsIn } from "./case/model.js";
import { specsOf, type Plan } from "./case/plan.js";
import type { RuntimeCheck } from "./check.js";

/** A launch with more takes long to play again after an abort. */
const MOST_SCENARIOS = { stdio: 40, http: 150 };
const MOST_WAITS = 7;

export interface Case {
  plan: Plan;
  /** The checks that it was written for; none if it was generated. */
  owners: RuntimeCheck[];
}

export function casesOf(checks: RuntimeCheck[]): Case[] {
  const cases = new Map<string, Case>();
  for (const check of checks) {
    for (const plan of check.cases) {
      const key = JSON.stringify(plan);
      cases.set(key, { plan, owners: [...(cases.get(key)?.owners ?? []), check] });
    }
  }
  return [...cases.values()];
}

export function merged(cases: Case[]): Plan | undefined {
  return cases[0] && { ...cases[0].plan, scenarios: cases.flatMap(({ plan }) => plan.scenarios) };
}

export function hasTrigger({ hasTrigger }: RuntimeCheck, plan: Plan): boolean {
  return plan.scenarios.some((scenario) => hasTrigger?.(scenario, plan));
}

/** Whether nothing in the plan is above the core tier. */
export function isPlain(plan: Plan, checks: readonly RuntimeCheck[]): boolean {
  return !checks.some((check) => check.tier !== "core" && hasTrigger(check, plan));
}

/** Those that may take longest start first, then the plain ones, whose verdicts explain the rest; large before small. */
export function batched(cases: Case[], checks: readonly RuntimeCheck[], countsEachStep: boolean): Case[][] {
  const batches: Case[][] = [];
  const filling = new Map<string, Case[]>();
  for (const each of cases) {
    const key = batchKeyOf(each, checks, countsEachStep);
    const batch = key === undefined ? undefined : filling.get(key);
    const together = batch && merged([...batch, each]);
    if (
      together &&
      together.scenarios.length <= MOST_SCENARIOS[together.transport] &&
      waitsIn(together) <= MOST_WAITS
    ) {
      batch.push(each);
    } else {
      batches.push([each]);
      if (key !== undefined) filling.set(key, batches.at(-1) ?? []);
    }
  }
  const turn = ([first]: Case[]) =>
    !first || isEscapable(first.plan) ? 0 : (waitsIn(first.plan) > 0 ? 1 : 3) + (isPlain(first.plan, checks) ? 0 : 1);
  return batches.toSorted((a, b) => turn(a) - turn(b) || b.length - a.length);
}

/** Cases with the same key may share a launch. Undefined for one that needs its own. */
function batchKeyOf(
  { plan, owners }: Case,
  checks: readonly RuntimeCheck[],
  countsEachStep: boolean,
): string | undefined {
  const { transport, scenarios, ...setUp } = plan;
  const wantsAlone = owners.some(({ alone }) => alone === "always" || (alone === "by-totals" && !countsEachStep));
  const isSpecial = isEscapable(plan) || scenarios.some(({ dataset }) => dataset);
  if (wantsAlone || isSpecial || Object.keys(setUp).length > 0) return undefined;
  const [{ initialize } = {}] = scenarios;
  if (!initialize) return `${transport} ${String(isPlain(plan, checks))} ${String(waitsIn(plan) > 0)}`;
  // Agents take their replies to initialize in turn, so only those with the same outcome can stand in for each other.
  const expects = expectedFor(initialize, "initialize");
  if (scenarios.length > 1) return undefined;
  return `${transport} ${allowedBy(expects, transport).join()} ${String(expects?.negotiated)}`;
}

/** A careless runtime waits for these until the agent gives in. */
function isEscapable({ scenarios }: Plan): boolean {
  return scenarios.flatMap(specsOf).some((spec) => {
    const fault = faultOf(spec);
    return fault?.early ?? fault?.actions.some((action) => action.do === "trickle" || action.do === "leave-child");
  });
}
