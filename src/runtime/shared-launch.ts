// Reads the record of a launch that several cases shared: which part is whose, and what it cannot
// tell apart.
import { holdMs } from "../../fault-agents/actions.js";
import { byHandshake, type Case, endsRun } from "./batching.js";
import { stalls, waitsAt, waitsIn } from "./case/model.js";
import { specsOf } from "./case/plan.js";
import { wasTooSlow } from "./record/doubt.js";
import { missedHandshake } from "./record/handshakes.js";
import { GIVING_IN_MS, neverBegan, waitedPastTimeout } from "./record/progress.js";
import { type Call, callsOf, type RuntimeRecord, wasSent } from "./record/record.js";

/** One case's part of a launch. */
export interface Part {
  case: Case;
  record: RuntimeRecord;
  /** The index of the first scenario after its own. */
  end: number;
  /** A busy machine could explain how it went. */
  isVoid: boolean;
}

export function partsOf(cases: Case[], whole: RuntimeRecord): Part[] {
  // Only the end of stderr is kept, which is most likely about another case and would mislead.
  const launch = { ...whole.launch, stderr: "" };
  let end = 0;
  return cases.map((each) => {
    const from = end;
    end += each.plan.scenarios.length;
    const scenarios = whole.scenarios.slice(from, end);
    const own = { ...whole, launch, plan: each.plan, scenarios, run: undefined };
    return {
      case: each,
      record: cases.length === 1 ? whole : own,
      end,
      isVoid: wasTooSlow(whole.all.slice(from, end), launch),
    };
  });
}

export function wasCutShort(record: RuntimeRecord): boolean {
  return (
    record.aborted !== undefined ||
    record.all.some((scenario) => !scenario.doubt && neverBegan(scenario, record))
  );
}

/**
 * The cases that did not meet what was planned for them because they shared the launch, in batches
 * that will do.
 */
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
  // A runtime that keeps its agent, or ends one too soon, leaves a handshake over for the next
  // scenario.
  const missedOne = missedHandshake(record);
  // Handshakes that fit only other scenarios may be a parallel runtime's order, or two faults that
  // hide each other.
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
  const arrivalOf = ({ received }: Call) => received[0]?.at ?? 0;
  const stallMs = holdMs(timeoutMs) - GIVING_IN_MS;
  const overlap = (a: Call, b: Call) => a !== b && Math.abs(arrivalOf(a) - arrivalOf(b)) < stallMs;
  const waitedFor = slow.filter((call) => waitedPastTimeout(call, record));
  return waitedFor.some(
    (call) => record.aborted !== undefined || slow.some((other) => overlap(call, other)),
  );
}

/**
 * A runtime that gives up at a handshake need not finish the scenarios that are under way, nor
 * write a report.
 */
function mayHaveLostEarlierCases(cases: Case[], { all, received }: RuntimeRecord): boolean {
  const earlier = cases.flatMap(({ plan }) => (endsRun(plan) ? [] : plan.scenarios));
  // The first number in a call's key is that of its scenario, counted from 1.
  const numbers = received.flatMap(({ key = "" }) => /\d+/.exec(key) ?? []).map(Number);
  const reachedEnding = numbers.some((number) => number > earlier.length);
  if (earlier.length === 0 || !reachedEnding) return false;
  const wereInOrder = numbers.every((number, index) => number >= (numbers[index - 1] ?? 0));
  const lacksOutcome = all.slice(0, earlier.length).some(({ outcome }) => !outcome?.steps.length);
  return !wereInOrder || lacksOutcome;
}
