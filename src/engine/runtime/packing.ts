// Which cases share a launch, and in what order launches start.
import { faultOf } from "../../../fault-agents/cue.js";
import type { RuntimeCheck } from "../../../suites/runtime/define.js";
import { runtimeChecks } from "../../../suites/runtime/index.js";
import { allowedBy, rulingOn, waitsIn } from "../../protocol/runtime/model.js";
import { cuesOf, type Plan } from "../../protocol/runtime/plan.js";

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

export function provokes({ provokes }: RuntimeCheck, plan: Plan): boolean {
  return plan.scenarios.some((scenario) => provokes?.(scenario, plan));
}

/** Whether nothing in the plan is above the core tier. */
export function isPlain(plan: Plan): boolean {
  return !runtimeChecks.some((check) => check.tier !== "core" && provokes(check, plan));
}

/** Those that may take longest start first, then the plain ones, whose verdicts explain the rest; large before small. */
export function packed(cases: Case[], countsEachStep: boolean): Case[][] {
  const packs: Case[][] = [];
  const filling = new Map<string, Case[]>();
  for (const each of cases) {
    const key = companyOf(each, countsEachStep);
    const pack = key === undefined ? undefined : filling.get(key);
    const together = pack && merged([...pack, each]);
    if (
      together &&
      together.scenarios.length <= MOST_SCENARIOS[together.transport] &&
      waitsIn(together) <= MOST_WAITS
    ) {
      pack.push(each);
    } else {
      packs.push([each]);
      if (key !== undefined) filling.set(key, packs.at(-1) ?? []);
    }
  }
  const turn = ([first]: Case[]) =>
    !first || isEscapable(first.plan) ? 0 : (waitsIn(first.plan) > 0 ? 1 : 3) + (isPlain(first.plan) ? 0 : 1);
  return packs.toSorted((a, b) => turn(a) - turn(b) || b.length - a.length);
}

/** Cases with the same key may share a launch. Undefined for one that needs its own. */
function companyOf({ plan, owners }: Case, countsEachStep: boolean): string | undefined {
  const { transport, scenarios, ...setUp } = plan;
  const wantsAlone = owners.some(({ alone }) => alone === "always" || (alone === "by-totals" && !countsEachStep));
  const isSpecial = isEscapable(plan) || scenarios.some(({ dataset }) => dataset);
  if (wantsAlone || isSpecial || Object.keys(setUp).length > 0) return undefined;
  const [{ initialize } = {}] = scenarios;
  if (!initialize) return `${transport} ${String(isPlain(plan))} ${String(waitsIn(plan) > 0)}`;
  // Agents take their cues for initialize in turn, so only those with the same outcome can stand in for each other.
  const ruling = rulingOn(initialize, "initialize");
  if (scenarios.length > 1) return undefined;
  return `${transport} ${allowedBy(ruling, transport).join()} ${String(ruling?.negotiated)}`;
}

/** A careless runtime waits for these until the agent gives in. */
function isEscapable({ scenarios }: Plan): boolean {
  return scenarios.flatMap(cuesOf).some((cue) => {
    const fault = faultOf(cue);
    return fault?.early ?? fault?.acts.some((act) => act.do === "trickle" || act.do === "leave-child");
  });
}
