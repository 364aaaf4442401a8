import { CONTROL, HTTP_CONTROL } from "../../../suites/runtime/cases.js";
import type { RuntimeCheck } from "../../../suites/runtime/define.js";
import { runtimeChecks } from "../../../suites/runtime/index.js";
import { stepsIn } from "../../protocol/runtime/model.js";
import type { Plan } from "../../protocol/runtime/plan.js";
import { callsOf, type Seen, wasPlayed } from "../../protocol/runtime/seen.js";
import type { Context } from "../context.js";
import type { Launcher } from "./launcher.js";
import type { PackPlayer, Programme } from "./pack-player.js";
import { type Case, casesOf, isPlain, packed } from "./packing.js";

export const NO_BUDGET = "The runtime takes no budget for the run, which ECP leaves optional.";
const NO_STEPS = "It needs a step, and --max-steps is 0.";
const NO_HTTP = "The runtime did not get through a healthy run over HTTP.";

/** Plays the cases of every selected check. `speaksHttp` is asked only if one of them needs to know. */
export async function runScripted(
  context: Context,
  launcher: Launcher,
  player: PackPlayer,
  speaksHttp: () => Promise<boolean>,
): Promise<void> {
  const { ledger, settings, emit } = context;
  const whyNot = (plan: Plan) => {
    if (settings.maxSteps === 0 && stepsIn(plan) > 0) return NO_STEPS;
    return plan.budget !== undefined && !launcher.traits.takesBudget ? NO_BUDGET : undefined;
  };
  for (const check of runtimeChecks) {
    const [why] = check.cases.map(whyNot);
    if (why && check.cases.every(whyNot)) ledger.rule(check, "skip", why);
  }
  const cases = casesOf(runtimeChecks.filter((check) => ledger.isOpen(check))).filter(({ plan }) => !whyNot(plan));
  const overHttp = cases.some(({ plan }) => plan.transport === "http") && (await speaksHttp());

  const unplayed = cases.filter(({ plan }) => plan !== CONTROL && plan !== HTTP_CONTROL);
  const packs = packed(unplayed, launcher.traits.countsEachStep);
  let played = cases.length - unplayed.length;
  const programme: Omit<Programme, "inTurn"> = {
    origin: "scripted",
    open: (offered) => offered.filter(({ owners }) => owners.some((owner) => ledger.isOpen(owner))),
    onSeen: (seen) => noteFaults(seen, context),
    onUnplayed: (left) => block(left, "--max-steps left no room for all its cases."),
  };
  const block = (left: Case[], why: string, counts: (check: RuntimeCheck) => boolean = () => true) => {
    for (const check of left.flatMap(({ owners }) => owners).filter(counts)) ledger.rule(check, "blocked", why);
  };
  const play = async (pack: Case[], turn: Promise<unknown>) => {
    const inTurn: Programme["inTurn"] = (examine) => turn.then(examine);
    if (pack[0]?.plan.transport === "stdio" || overHttp) await player.play(pack, { ...programme, inTurn });
    else block(pack, NO_HTTP, (check) => check.cases.every(({ transport }) => transport === "http"));
    emit({ type: "progress", phase: "checking", detail: `${(played += pack.length)} of ${cases.length} cases` });
  };

  // A rule that plain cases break is to blame itself, so they are examined before the awkward ones.
  let plainAreDone: (all: Promise<unknown>) => void = () => undefined;
  const turn = new Promise((resolve) => (plainAreDone = resolve));
  const isPlainPack = packs.map((pack) => pack.every(({ plan }) => isPlain(plan)));
  const plays = packs.map((pack, index) => play(pack, isPlainPack[index] ? Promise.resolve() : turn));
  plainAreDone(Promise.allSettled(plays.filter((_, index) => isPlainPack[index])));
  await Promise.all(plays);
}

/** Enters each fault of the catalogue that was played in the report's table of faults. */
export function noteFaults(seen: Seen, { faults }: Context): void {
  const { transport } = seen.plan;
  for (const call of callsOf(seen)) {
    const fault = seen.plan.unreachable ? "unreachable" : call.cue.fault;
    if (!fault || call.inAftermath || !wasPlayed(call, seen)) continue;
    const row = { fault, at: call.method, transport, allowed: call.allowed, recorded: call.reason ?? null };
    const known = faults.findIndex(
      (other) => other.fault === fault && other.at === row.at && other.transport === transport,
    );
    if (known < 0) faults.push(row);
    else if (!row.allowed.includes(row.recorded ?? "")) faults[known] = row;
  }
  const nameOf = ({ fault, at, transport }: (typeof faults)[number]) => `${fault} ${at} ${transport}`;
  faults.sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
}
