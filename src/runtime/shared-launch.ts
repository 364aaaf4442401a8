// Reads the record of a launch that several cases shared: which part is whose, and what it cannot tell apart.
import { holdMs } from "../../fault-agents/actions.js";
import { byHandshake, type Case, endsRun } from "./batching.js";
import { stalls, waitsAt, waitsIn } from "./case/model.js";
import { specsOf } from "./case/plan.js";
import { wasTooSlow } from "./record/doubt.js";
import { missedHandshake } from "./record/handshakes.js";
import { GIVING_IN_MS, neverBegan, waitedPastTimeout } from "./record/progress.js";
import { type Call, callsOf, type RuntimeRecord, wasSent } from "./record/record.js";

export interface Part {
  each: Case;
  part: RuntimeRecord;
  /** The index of the first scenario after its own. */
  end: number;
  /** A busy machine could explain how it went. */
  isVoid: boolean;
}

export function partsOf(cases: Case[], record: RuntimeRecord): Part[] {
  // Only the end of stderr is kept, which is most likely about another case and would mislead.
  const launch = { ...record.launch, stderr: "" };
  let end = 0;
  return cases.map((each) => {
    const from = end;
    end += each.plan.scenarios.length;
    const own = {
      launch,
      plan: each.plan,
      scenarios: record.scenarios.slice(from, end),
      run: undefined,
    };
    const part = cases.length === 1 ? record : { ...record, ...own };
    return {
      each,
      part,
      end,
      isVoid: wasTooSlow(record.all.slice(from, end), launch),
    };
  });
}

export function wasCutShort(record: RuntimeRecord): boolean {
  return (
    record.aborted !== undefined ||
    record.all.some((scenario) => !scenario.doubt && neverBegan(scenario, record))
  );
}

/** The cases that did not meet what was planned for them because they shared the launch, in batches that will do. */
export function toPlayApart(cases: Case[], record: RuntimeRecord, isSpoilt: boolean): Case[][] {
  if (cases.length === 1) return [];
  const singly = (some: Case[]) => some.map((each) => [each]);
  if (record.launch.lacksExtension) {
    const extended = cases.filter(
      ({ plan }) => plan.variable ?? plan.scenarios.some(({ dataset }) => dataset),
    );
    return [...singly(extended), cases.filter((each) => !extended.includes(each))];
  }

  if (isSpoilt) return singly(cases);
  // A runtime that keeps its agent, or ends one too soon, leaves a handshake over for the next scenario.
  const missedOne = missedHandshake(record);
  // Handshakes that fit only other scenarios may be a parallel runtime's order, or two faults that hide each other.
  const swappedSome = record.all.some(({ at, handshake }) => handshake && handshake.at !== at);
  if (missedOne || swappedSome || mayHaveLostEarlierCases(cases, record)) {
    const groups = byHandshake(cases);
    if (groups.length > 1) return groups;
    if (missedOne) return singly(cases);
  }

  const waiting = cases.filter(({ plan }) => waitsIn(plan) > 0);
  if (waiting.length < 2 || !hasWaitForSeveral(record)) return [];
  const stalling = waiting.filter(({ plan }) => plan.scenarios.flatMap(specsOf).some(stalls));
  return [
    ...singly(stalling),
    wasCutShort(record) ? cases.filter((each) => !stalling.includes(each)) : [],
  ];
}

/** A long wait for one agent looks like a wait for any other that stalls at the same time. */
function hasWaitForSeveral(record: RuntimeRecord): boolean {
  const { plan, timeoutMs } = record.launch;
  const slow = callsOf(record).filter(
    (call) => wasSent(call) && waitsAt(call.spec, plan.transport) > 0,
  );
  const overlap = (a: Call, b: Call) =>
    a !== b &&
    Math.abs((a.received[0]?.at ?? 0) - (b.received[0]?.at ?? 0)) <
      holdMs(timeoutMs) - GIVING_IN_MS;
  const waitedFor = slow.filter((call) => waitedPastTimeout(call, record));
  return waitedFor.some(
    (call) => record.aborted !== undefined || slow.some((other) => overlap(call, other)),
  );
}

/** A runtime that gives up at a handshake need not finish the scenarios that are under way, nor write a report. */
function mayHaveLostEarlierCases(cases: Case[], { all, received }: RuntimeRecord): boolean {
  const earlier = cases
    .filter(({ plan }) => !endsRun(plan))
    .flatMap(({ plan }) => plan.scenarios).length;
  const places = received.flatMap(({ key = "" }) => /\d+/.exec(key) ?? []).map(Number);
  if (earlier === 0 || !places.some((place) => place > earlier)) return false;
  const wereInTurn = places.every((place, index) => place >= (places[index - 1] ?? 0));
  return !wereInTurn || all.slice(0, earlier).some(({ outcome }) => !outcome?.steps.length);
}
