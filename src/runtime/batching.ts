// Which cases share a launch, and in what order launches start.
import { faultOf } from "../../fault-agents/reply-spec.js";
import { sum } from "../protocol/sum.js";
import { allowedBy, expectedFor, outlivesInput, waitsIn } from "./case/model.js";
import { specsOf, type Plan } from "./case/plan.js";
import type { RuntimeCheck } from "./check.js";
import { needsProcess } from "./launch/relay.js";

/** A launch with more takes long to play again after an abort. */
const MOST_SCENARIOS = 160;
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
  const turn = (batch: Case[]) => {
    if (batch.some(({ plan }) => isEscapable(plan) || outlastsRun(plan))) return 0;
    return (waitsOf(batch) > 0 ? 1 : 3) + (batch.every(({ plan }) => isPlain(plan, checks)) ? 0 : 1);
  };
  return grouped(cases, (each) => batchKeyOf(each, checks, countsEachStep))
    .flatMap(divided)
    .map((batch) => ({ batch, turn: turn(batch) }))
    .toSorted((a, b) => a.turn - b.turn || b.batch.length - a.batch.length)
    .map(({ batch }) => batch);
}

/** Agents take their replies to initialize in turn. Where a runtime may swap them, only those with one outcome can share. */
export function byHandshake(cases: Case[]): Case[][] {
  return grouped(cases, ({ plan }) => handshakeKeyOf(plan));
}

/** A case with no key is a group by itself. */
function grouped(cases: Case[], keyOf: (each: Case) => string | undefined): Case[][] {
  const groups = new Map<string | Case, Case[]>();
  for (const each of cases) {
    const key = keyOf(each) ?? each;
    groups.set(key, [...(groups.get(key) ?? []), each]);
  }
  return [...groups.values()];
}

const waitsOf = (cases: Case[]) => sum(cases.map(({ plan }) => waitsIn(plan)));
const scenariosOf = (cases: Case[]) => sum(cases.map(({ plan }) => plan.scenarios.length));

/** As few batches as the limits allow, with the waits spread evenly, and last: an abort then wastes none of them. */
function divided(cases: Case[]): Case[][] {
  const count = Math.ceil(Math.max(scenariosOf(cases) / MOST_SCENARIOS, waitsOf(cases) / MOST_WAITS));
  const quick = cases.filter(({ plan }) => waitsIn(plan) === 0);
  const waiting = cases.filter(({ plan }) => waitsIn(plan) > 0);
  // Neighbours stay together, since they tend to fail together.
  const size = Math.ceil(quick.length / count);
  const batches = Array.from({ length: count }, (_, index) => quick.slice(index * size, (index + 1) * size));
  for (const each of waiting) batches.toSorted((a, b) => waitsOf(a) - waitsOf(b))[0]?.push(each);
  return batches.filter((batch) => batch.length > 0);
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
  const handshakes = scenarios.flatMap(({ initialize }) => initialize ?? []);
  if (handshakes.some((spec) => expectedFor(spec, "initialize")?.endsRun)) return handshakeKeyOf(plan);
  if (handshakes.length > 0) return JSON.stringify([transport, isPlain(plan, checks), "handshakes"]);
  return JSON.stringify([transport, isPlain(plan, checks), needsProcess(plan), outlastsRun(plan)]);
}

function handshakeKeyOf({ transport, scenarios }: Plan): string | undefined {
  const expects = expectedFor(scenarios[0]?.initialize ?? {}, "initialize");
  if (scenarios.length > 1) return undefined;
  return JSON.stringify([transport, allowedBy(expects, transport), expects?.negotiated]);
}

/** An agent that a runtime leaves behind is waited for, and then again in the rerun that confirms it. */
function outlastsRun({ scenarios }: Plan): boolean {
  return scenarios.flatMap(specsOf).some(outlivesInput);
}

/** A careless runtime waits for these until the agent gives in. */
function isEscapable({ scenarios }: Plan): boolean {
  return scenarios.flatMap(specsOf).some((spec) => {
    const fault = faultOf(spec);
    return fault?.early ?? fault?.actions.some((action) => action.do === "trickle" || action.do === "leave-child");
  });
}
