// Which cases share a launch, and in what order launches start.
import { faultOf } from "../../fault-agents/reply-spec.js";
import { sum } from "../protocol/sum.js";
import { allowedBy, expectedFor, faultNameOf, outlivesInput, trickles, waitsIn } from "./case/model.js";
import { specsOf, type Plan } from "./case/plan.js";
import type { RuntimeCheck } from "./check.js";
import { needsProcess } from "./launch/in-process.js";

/** How many timeouts a conformant runtime may have to wait in one launch. Most wait for about half of them. */
const MOST_WAITS = 9;
/** About how many timeouts it adds to end an agent that outlives its input, and to play a case again with long waits. */
const LATER_WAITS = { outliving: 2, rerun: 4 };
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
  kind: "set-up" | "handshakes" | "own process" | "in process" | undefined;
  waits: number;
  /** Many runtimes wait for it until the agent gives in, and the verdicts of its launch wait with them. */
  isLong: boolean;
  /** Only one such case goes in a launch, since a runtime that bounds each read waits for every one of them. */
  trickles: boolean;
  /** It has no handshake and nothing above the core tier, so it is unlikely to call for a further launch. */
  isPlain: boolean;
  /** Set if its handshake may end the run. Cases with the same value can follow each other. */
  ending: string | undefined;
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
  const plans = cases.map(({ plan }) => plan);
  const joined = (all: Plan, plan: Plan) => ({ ...all, ...plan, scenarios: all.scenarios.concat(plan.scenarios) });
  return plans[0] && plans.reduce(joined);
}

export function hasTrigger({ hasTrigger }: RuntimeCheck, plan: Plan): boolean {
  return plan.scenarios.some((scenario) => hasTrigger?.(scenario, plan));
}

/** Packs the cases into few launches. Those that may take longest start first. */
export function batched(cases: Case[], checks: readonly RuntimeCheck[], countsEachStep: boolean): Case[][] {
  const batches: Needs[][] = [];
  const needs = cases.map((each) => needsOf(each, checks, countsEachStep));
  // What is hardest to place goes first. A case that may end the run then finds a launch that exists already.
  const turn = ({ ending, kind, isLong, trickles, waits }: Needs) =>
    ending ? (kind === "own process" ? 1 : 2) : isLong || trickles ? -2 * MOST_WAITS : -waits;
  for (const each of needs.toSorted((a, b) => turn(a) - turn(b))) {
    // The cases before one that ends the run may have to be played again, so they had better be few.
    const load = (batch: Needs[]) => (!each.ending ? waitsOf(batch) : batch.at(-1)?.ending ? 0 : batch.length);
    const [batch] = batches.filter((it) => fits(each, it)).sort((a, b) => load(a) - load(b));
    if (batch) batch.push(each);
    else batches.push([each]);
  }
  const lengthOf = (batch: Needs[]) => (batch[0]?.isLong ? 2 * MOST_WAITS : waitsOf(batch)) + batch.length / 100;
  return batches
    .toSorted((a, b) => lengthOf(b) - lengthOf(a))
    .map((batch) => inPlayingOrder(batch.map((each) => each.case)));
}

/** Datasets, which a runtime may lack, go first. Waits go late, so that an abort wastes none. What may end the run is last. */
export function inPlayingOrder(cases: Case[]): Case[] {
  const place = ({ plan }: Case) =>
    endsRun(plan) ? 3 : waitsIn(plan) > 0 ? 2 : plan.scenarios.some(({ dataset }) => dataset) ? 0 : 1;
  return cases.toSorted((a, b) => place(a) - place(b));
}

const waitsOf = (batch: Needs[]) => sum(batch.map(({ waits }) => waits));

function fits(each: Needs, batch: Needs[]): boolean {
  const [first] = batch;
  if (!each.kind || !first?.kind || first.plan.transport !== each.plan.transport) return false;
  if (each.ending) {
    const hasAgent = first.kind === "own process" || (first.kind !== "set-up" && each.kind !== "own process");
    return hasAgent && !first.isLong && [undefined, each.ending].includes(batch.at(-1)?.ending);
  }
  if (first.kind !== each.kind || waitsOf(batch) + each.waits > MOST_WAITS) return false;
  if (each.kind === "set-up") return batch.every(({ plan }) => setUpOf(each.plan).every((name) => !(name in plan)));
  if (first.isLong) return each.isPlain && each.waits === 0;
  return !each.isLong && !(each.trickles && batch.some(({ trickles }) => trickles));
}

function needsOf(each: Case, checks: readonly RuntimeCheck[], countsEachStep: boolean): Needs {
  const { plan } = each;
  const specs = plan.scenarios.flatMap(specsOf);
  const later =
    (specs.some(outlivesInput) ? LATER_WAITS.outliving : 0) +
    (each.owners.some(({ tolerates }) => tolerates) ? LATER_WAITS.rerun : 0);
  const holdsPipe = specs.map(faultOf).some((it) => it?.early ?? it?.actions.some((act) => act.do === "leave-child"));
  return {
    ...{ case: each, plan, kind: kindOf(each, countsEachStep), waits: waitsIn(plan) + later },
    isLong: holdsPipe || (plan.transport === "http" && specs.some(trickles)),
    trickles: specs.some(trickles),
    isPlain: !hasHandshakes(plan) && !checks.some((check) => check.tier !== "core" && hasTrigger(check, plan)),
    ending: endsRun(plan) ? (handshakeKeyOf(plan) ?? JSON.stringify(plan)) : undefined,
  };
}

function kindOf({ plan, owners }: Case, countsEachStep: boolean): Needs["kind"] {
  const setUp = setUpOf(plan);
  if (setUp.length > 0) return setUp.every((name) => changesNoOutcome(plan, name)) ? "set-up" : undefined;
  if (owners.some(({ alone }) => alone === "always" || (alone === "by-totals" && !countsEachStep))) return undefined;
  if (needsProcess(plan)) return "own process";
  return hasHandshakes(plan) ? "handshakes" : "in process";
}

const hasHandshakes = ({ scenarios }: Plan) => scenarios.some(({ initialize }) => initialize);
const setUpOf = (plan: Plan) => Object.keys(plan).filter((name) => name !== "transport" && name !== "scenarios");

/** Whether other cases end as they would without this member of the plan. */
function changesNoOutcome({ variable, budget = 0 }: Plan, name: string): boolean {
  if (name === "variable") return variable === "ECP_RPC_TIMEOUT";
  return name === "budget" ? budget >= AMPLE_BUDGET : name === "handwritten" || name === "targetWords";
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
  return scenarios.some(({ initialize }) => initialize && expectedFor(initialize, "initialize")?.endsRun);
}

/** Agents take their replies to initialize in turn. Where a runtime may swap them, only those with one outcome can share. */
export function byHandshake(cases: Case[]): Case[][] {
  const groups = new Map<string | Case, Case[]>();
  for (const each of cases) {
    const key = handshakeKeyOf(each.plan) ?? each;
    groups.set(key, [...(groups.get(key) ?? []), each]);
  }
  return [...groups.values()];
}

function handshakeKeyOf(plan: Plan): string | undefined {
  const { transport, scenarios } = plan;
  if (!hasHandshakes(plan)) return "healthy";
  const expects = expectedFor(scenarios[0]?.initialize ?? {}, "initialize");
  if (scenarios.length > 1) return undefined;
  return JSON.stringify([allowedBy(expects, transport), expects?.negotiated, expects?.endsRun]);
}
