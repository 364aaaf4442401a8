// Which agent served which scenario, and in what order. The manifest says neither, so both are read
// from the journal.
import { memoize } from "../../protocol/memoize.js";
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
const turnsOf = memoize((all: Scenario[]): Turn[] =>
  all
    .flatMap((scenario) => turnOf(scenario) ?? [])
    .sort((a, b) => a.request.order - b.request.order),
);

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
