// Which agent served which scenario, and in what order. The manifest says neither, so both are read
// from the journal.
import { type RuntimeRecord, type Scenario, wasSent } from "./record.js";
import type { Received } from "./traffic.js";

/** A scenario on its agent. */
export interface Turn {
  scenario: Scenario;
  /** Its first step, or else the call at which it failed to begin. */
  request: Received;
}

export function turnOf(scenario: Scenario): Turn | undefined {
  const request = (scenario.steps.find(wasSent) ?? scenario.handshake)?.received[0];
  return request && { scenario, request };
}

// Several judges ask about every scenario, and a launch has hundreds.
const turnsByLaunch = new WeakMap<Scenario[], Turn[]>();

function turnsOf(all: Scenario[]): Turn[] {
  const turns =
    turnsByLaunch.get(all) ??
    all
      .flatMap((scenario) => turnOf(scenario) ?? [])
      .sort((a, b) => a.request.order - b.request.order);
  turnsByLaunch.set(all, turns);
  return turns;
}

/** The turns that began before the request arrived, on any agent, in their order. */
export function turnsBefore({ order }: Received, { all }: Pick<RuntimeRecord, "all">): Turn[] {
  return turnsOf(all).filter(({ request }) => request.order < order);
}

/** The scenario that the request's agent served last before it. */
export function servedBefore(
  request: Received,
  record: Pick<RuntimeRecord, "all">,
): Scenario | undefined {
  return turnsBefore(request, record).findLast((turn) => turn.request.agent === request.agent)
    ?.scenario;
}
