// Which cases share a launch, and in what order launches start.
import { faultOf, type ReplySpec } from "../../fault-agents/reply-spec.js";
import { grouped, sum } from "../protocol/lists.js";
import {
  allowedBy,
  expectedFor,
  faultNameOf,
  outlivesInput,
  trickles,
  waitsIn,
} from "./case/model.js";
import { hasHandshakes, type Plan, specsOf } from "./case/plan.js";
import { MANY_HEALTHY_STEPS } from "./case/runs.js";
import type { RuntimeCheck } from "./check.js";
import { needsProcess } from "./launch/in-process.js";

/** How many timeouts a launch may have to wait for. Most runtimes wait for about half of them. */
const MOST_WAITS = 17;
/** About how many more timeouts a case costs. */
const EXTRA_WAITS = {
  /** If the runtime waits until the agent gives in, under long waits. */
  holding: 14,
  /** If it must end an agent that outlives its input. */
  outliving: 1,
};
/** A budget of this many timeouts is never spent. */
const AMPLE_BUDGET = 60;

export interface Case {
  plan: Plan;
  /** The checks that it was written for; none if it was generated. */
  owners: RuntimeCheck[];
}

/** What a case asks of its launch. */
interface Needs {
  case: Case;
  plan: Plan;
  /** Only cases of one kind share a launch. Undefined for a case that needs its own. */
  kind: "set-up" | "own process" | "waiting" | "quick" | undefined;
  waits: number;
  /** Set if its handshake may end the run. Cases with the same value can follow each other. */
  ending: string | undefined;
}

export function casesOf(checks: RuntimeCheck[]): Case[] {
  const all = checks.flatMap((check) => check.cases.map((plan) => ({ plan, check })));
  const same = grouped(all, ({ plan }) => JSON.stringify(plan));
  return same.map((group) => ({ plan: group[0].plan, owners: group.map(({ check }) => check) }));
}

/** The plan of a launch that the cases share. Undefined if there are none. */
export function merged(cases: Case[]): Plan | undefined {
  const plans = cases.map(({ plan }) => plan);
  if (plans.length === 0) return undefined;
  return plans.reduce((all, plan) => ({
    ...all,
    ...plan,
    scenarios: [...all.scenarios, ...plan.scenarios],
  }));
}

/** Packs the cases into few launches. Those that may take longest start first. */
export function batched(cases: Case[], countsEachStep: boolean): Case[][] {
  const batches: Needs[][] = [];
  const needs = cases.map((each) => needsOf(each, countsEachStep));
  for (const each of needs.toSorted((a, b) => turnToPlace(a) - turnToPlace(b))) {
    const [batch] = batches
      .filter((candidate) => fits(each, candidate))
      .sort((a, b) => costOfJoining(each, a) - costOfJoining(each, b));
    if (batch) batch.push(each);
    else batches.push([each]);
  }
  return batches
    .toSorted((a, b) => lengthOf(b) - lengthOf(a))
    .map((batch) => batch.map((each) => each.case));
}

/**
 * The cases with the most waits are hardest to place, and go first. Those that may end the run go
 * last, so that they find a launch that exists already.
 */
function turnToPlace({ ending, kind, waits }: Needs): number {
  if (!ending) return -waits;
  return kind === "own process" ? 1 : 2;
}

function costOfJoining(each: Needs, batch: Needs[]): number {
  // A launch with handshakes may have to be played again, so they had better be in few.
  if (hasHandshakes(each.plan) && batch.some(({ plan }) => hasHandshakes(plan))) return 0;
  return batch[0]?.kind === "set-up" ? Infinity : lengthOf(batch);
}

/**
 * Datasets, which a runtime may lack, go first. Waits go late, so that an abort wastes none. What
 * may end the run is last.
 */
export function inPlayingOrder(cases: Case[]): Case[] {
  const place = ({ plan }: Case) => {
    if (endsRun(plan)) return 4;
    // After another stall, a long wait could be for either.
    if (waitsIn(plan) > 0) return holdsOn(plan) ? 2 : 3;
    return plan.scenarios.some(({ dataset }) => dataset) ? 0 : 1;
  };
  return cases.toSorted((a, b) => place(a) - place(b));
}

/**
 * A timeout at such a case counts only under long waits, so it gets them from the start. A
 * generated case does not, since it is made small before anybody waits long for it.
 */
export function needsLongWaits({ plan, owners }: Case): boolean {
  if (owners.length === 0) return false;
  const isAskedFor = owners.some((owner) => owner.needsLongWaits);
  return isAskedFor || plan === MANY_HEALTHY_STEPS || holdsOn(plan);
}

/** In timeouts. Starting an agent and playing a case takes about a tenth of one. */
const lengthOf = (batch: Needs[]) => waitsOf(batch) + batch.length / 10;
const waitsOf = (batch: Needs[]) => sum(batch.map(({ waits }) => waits));

function fits(each: Needs, batch: Needs[]): boolean {
  const [first] = batch;
  if (!each.kind || !first?.kind || first.plan.transport !== each.plan.transport) return false;
  if (each.ending) {
    const hasRightAgent =
      first.kind === "own process" || (first.kind !== "quick" && each.kind !== "own process");
    const lastEnding = batch.at(-1)?.ending;
    return hasRightAgent && (lastEnding === undefined || lastEnding === each.ending);
  }
  if (first.kind !== each.kind || waitsOf(batch) + each.waits > MOST_WAITS) return false;
  const setUp = setUpOf(each.plan);
  return !batch.some(({ plan }) => setUp.some((name) => name in plan));
}

function needsOf(each: Case, countsEachStep: boolean): Needs {
  const { plan } = each;
  const holding = holdsOn(plan) ? EXTRA_WAITS.holding : 0;
  const outliving = plan.scenarios.flatMap(specsOf).some(outlivesInput) ? EXTRA_WAITS.outliving : 0;
  const ending = endsRun(plan) ? (handshakeKeyOf(plan) ?? JSON.stringify(plan)) : undefined;
  return {
    case: each,
    plan,
    kind: kindOf(each, countsEachStep),
    // A usual timeout is about a second.
    waits: waitsIn(plan) * (plan.leastTimeout ?? 1) + holding + outliving,
    ending,
  };
}

/** Whether it has a fault at which many runtimes wait until the agent gives in. */
function holdsOn({ scenarios, transport }: Plan): boolean {
  return scenarios.flatMap(specsOf).some(transport === "http" ? trickles : holdsPipe);
}

function holdsPipe(spec: ReplySpec): boolean {
  const fault = faultOf(spec);
  if (!fault) return false;
  return fault.early ?? fault.actions.some((action) => action.do === "leave-child");
}

function kindOf(each: Case, countsEachStep: boolean): Needs["kind"] {
  const { plan, owners } = each;
  const asks = (wanted: RuntimeCheck["alone"]) => owners.some(({ alone }) => alone === wanted);
  const setUp = setUpOf(plan);
  if (!setUp.every((name) => changesNoOutcome(plan, name))) return undefined;
  // Its wait may be as long as all the other launches together, so nothing is put before or after.
  if (holdsOn(plan)) return undefined;
  if (setUp.length > 0 || needsLongWaits(each)) return "set-up";
  if (asks("always") || (asks("by-totals") && !countsEachStep)) return undefined;
  if (needsProcess(plan) || owners.some(({ needsFastAgent }) => needsFastAgent)) {
    return "own process";
  }
  return hasHandshakes(plan) || waitsIn(plan) > 0 ? "waiting" : "quick";
}

/** The names of the plan's members that apply to its launch as a whole. */
export const setUpOf = (plan: Plan): string[] =>
  Object.keys(plan).filter((name) => name !== "transport" && name !== "scenarios");

/** Whether other cases end as they would without this member of the plan. */
function changesNoOutcome({ variable, budget = 0 }: Plan, name: string): boolean {
  if (name === "variable") return variable === "ECP_RPC_TIMEOUT";
  if (name === "budget") return budget >= AMPLE_BUDGET;
  return name === "handwritten" || name === "targetWords";
}

export function faultNamesIn({ scenarios }: Plan): string[] {
  return scenarios
    .flatMap(({ initialize = {}, steps }) => [
      faultNameOf(initialize, "initialize"),
      ...steps.map((step) => faultNameOf(step, "step")),
    ])
    .filter((name) => name !== undefined);
}

export function endsRun({ scenarios }: Plan): boolean {
  return scenarios.some(
    ({ initialize }) => initialize && expectedFor(initialize, "initialize")?.endsRun,
  );
}

/**
 * Agents take their replies to initialize in turn. Where a runtime may swap them, only those with
 * one outcome can share.
 */
export function byHandshake(cases: Case[]): Case[][] {
  return grouped(cases, (each) => handshakeKeyOf(each.plan) ?? each);
}

function handshakeKeyOf(plan: Plan): string | undefined {
  const { transport, scenarios } = plan;
  if (!hasHandshakes(plan)) return "healthy";
  const expects = expectedFor(scenarios[0]?.initialize ?? {}, "initialize");
  if (scenarios.length > 1) return undefined;
  return JSON.stringify([allowedBy(expects, transport), expects?.negotiated, expects?.endsRun]);
}
