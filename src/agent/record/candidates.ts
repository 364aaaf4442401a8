import type { Transport } from "../../protocol/ecp.js";
import { hasAnswer, isAnswered } from "./calls.js";
import { type Answer, type Frame, hasNoId, isErrorAnswer } from "./frame.js";
import { Matching } from "./matching.js";
import {
  extraReading,
  fragmentReading,
  lacksIdOfCall,
  type Reading,
  readingsOf,
} from "./pairing.js";
import type { Call, Exchange } from "./record.js";

/**
 * How many earlier messages of each sort can still be given a late answer:
 * - `unanswered`: those that have none yet.
 * - `unanswerable`: those that must get none. A few are enough, since such an answer breaks a rule
 *   whichever of them it is given to.
 * - `ambiguous`: those whose answer may be for another message.
 */
const REMEMBERED = { unanswered: 256, unanswerable: 8, ambiguous: 64 };

/**
 * The messages that a frame can still be the answer to, and the best matching of the frames so far
 * to them.
 */
export class Candidates {
  inFlight: Exchange[] = [];
  private byId = new Map<string, Call[]>();
  /** What was in flight before, to tell a second reply from a reply with a wrong id. */
  private previous = { inFlight: this.inFlight, byId: new Map<string, Call[]>() };
  /** Messages that are no longer waited for, but may still be given a late answer. */
  private earlier: Exchange[] = [];
  private earlierById = new Map<string, Call[]>();
  /** Whether one of them may have been answered since that list was last brought up to date. */
  private mayHaveLateAnswer = false;
  private readonly matching = new Matching<Reading>();

  constructor(private readonly transport: Transport) {}

  add(exchange: Exchange): void {
    this.inFlight.push(exchange);
    addCalls(this.byId, exchange);
  }

  /** Nothing that is in flight will be waited for any longer. */
  moveOn(): void {
    // Over HTTP, a response names its message.
    if (this.transport === "stdio") this.updateEarlier();
    this.previous = { inFlight: this.inFlight, byId: this.byId };
    this.inFlight = [];
    this.byId = new Map();
  }

  /**
   * The calls with the answer's id. Over HTTP, `within` is the exchange whose response holds it.
   */
  callsWithIdOf(answer: Answer, within: Exchange | undefined): Call[] {
    const key = answer.id?.key;
    if (key === undefined || hasNoId(answer)) return [];
    if (within) return within.calls.filter(({ id }) => id?.key === key);
    const late = this.earlierById.get(key) ?? [];
    this.mayHaveLateAnswer ||= late.length > 0;
    const open = [...(this.byId.get(key) ?? []), ...late];
    return open.length > 0 ? open : (this.previous.byId.get(key) ?? []);
  }

  /**
   * Finds the message that the frame answers, and may give earlier frames to other messages for it.
   * A frame that answers nothing goes to `latest`. In the result, `isAmbiguous` says that the frame
   * would be a legal answer to another message too.
   */
  match(frame: Frame, within: Exchange | undefined, latest: Exchange) {
    const named = frame.answers.map((answer) => this.callsWithIdOf(answer, within));
    // This runs for every reply, and `flat` and `flatMap` are slow.
    const namedCalls = ([] as Call[]).concat(...named);
    const readings = this.readingsFor(frame, namedCalls, within);
    const repeated = named.map((calls) => calls.at(-1));
    const otherwise =
      this.asFragment(frame, within) ??
      extraReading(frame, namedCalls.at(-1)?.exchange ?? latest, repeated);
    const { entry, moves } = this.matching.add(readings, otherwise);
    const reading = entry.chosen;
    const isElsewhere = ({ calls, isRefusal }: Reading) =>
      isRefusal !== reading.isRefusal || calls.some((call, at) => call !== reading.calls[at]);
    const isAmbiguous = entry.options.some((other) => other.isLegal && isElsewhere(other));
    const lacksId = !within && reading !== otherwise && lacksIdOfCall(reading);
    this.mayHaveLateAnswer ||= moves.length > 0 || !this.inFlight.includes(reading.exchange);
    return { reading, isAmbiguous, lacksId, moves };
  }

  /** The ways to read the frame. If its ids name calls, it is for those, unless they are over. */
  private readingsFor(frame: Frame, named: Call[], within: Exchange | undefined): Reading[] {
    const isMisnamed = !within && this.hasIdOfEarlierCall(frame, named);
    const fitsAnyCall = named.length === 0 || isMisnamed;
    const isNamed = ({ calls }: Reading) => calls.some((call) => call && named.includes(call));
    const readings: Reading[] = [];
    for (const exchange of within ? [within] : this.exchangesFor(named, isMisnamed)) {
      const isLate = !within && !this.inFlight.includes(exchange);
      for (const reading of readingsOf(frame, exchange, isLate, this.transport)) {
        if (fitsAnyCall || isNamed(reading)) readings.push(reading);
      }
    }
    return readings;
  }

  /**
   * Whether the frame names a call that is over, and is no copy of that call's reply. It may then
   * be the reply to a call in flight, under the wrong id.
   */
  private hasIdOfEarlierCall(frame: Frame, named: Call[]): boolean {
    if (named.length === 0 || named.some(({ exchange }) => this.isOpen(exchange))) return false;
    return !named.some(({ replies }) => replies.some((reply) => reply.frame.text === frame.text));
  }

  private isOpen(exchange: Exchange): boolean {
    return this.inFlight.includes(exchange) || this.earlier.includes(exchange);
  }

  /** The open messages that hold these calls, or all if there are none. */
  private exchangesFor(named: Call[], isMisnamed: boolean): Exchange[] {
    if (isMisnamed) return this.inFlight.filter((exchange) => !isAnswered(exchange));
    if (named.length === 0) return [...this.inFlight, ...this.earlier];
    const exchanges = new Set(named.map(({ exchange }) => exchange));
    return [...exchanges].filter((exchange) => this.isOpen(exchange));
  }

  /**
   * The frame as an error for one piece of a recent message that the agent could not read whole.
   */
  private asFragment(frame: Frame, within: Exchange | undefined): Reading | undefined {
    const isErrorWithoutId = (answer: Answer) =>
      isErrorAnswer(answer) && hasNoId(answer) && !answer.inArray;
    if (!frame.answers.every(isErrorWithoutId)) return undefined;
    const recent = within ? [within] : [...this.previous.inFlight, ...this.inFlight];
    const hazardous = recent.findLast(({ message }) => message.hazards.length > 0);
    return hazardous && fragmentReading(frame, hazardous);
  }

  private updateEarlier(): void {
    // Most messages are plainly answered, and leave the earlier ones as they are.
    const isPlain = (exchange: Exchange) => hasAnswer(exchange) && !hasAmbiguousReply(exchange);
    if (!this.mayHaveLateAnswer && this.inFlight.every(isPlain)) {
      for (const exchange of this.inFlight) this.matching.close(exchange);
      return;
    }
    const exchanges = [...this.earlier, ...this.inFlight];
    const silent = exchanges.filter((exchange) => !hasAnswer(exchange));
    const unanswered = [
      ...silent.filter(mayBeAnswered).slice(-REMEMBERED.unanswered),
      ...silent.filter((exchange) => !mayBeAnswered(exchange)).slice(-REMEMBERED.unanswerable),
    ];
    // An answer can only move if some message is left without one.
    const ambiguous =
      unanswered.length > 0 ? exchanges.filter(hasAmbiguousReply).slice(-REMEMBERED.ambiguous) : [];
    const kept = new Set([...unanswered, ...ambiguous]);
    for (const exchange of exchanges) if (!kept.has(exchange)) this.matching.close(exchange);
    this.earlier = exchanges.filter((exchange) => kept.has(exchange));
    this.earlierById = new Map();
    for (const exchange of this.earlier) addCalls(this.earlierById, exchange);
    this.mayHaveLateAnswer = false;
  }
}

function addCalls(byId: Map<string, Call[]>, { calls }: Exchange): void {
  for (const call of calls) {
    if (call.id && call.id.type !== "null") {
      byId.set(call.id.key, [...(byId.get(call.id.key) ?? []), call]);
    }
  }
}

/** Any batch may be refused as a whole. */
function mayBeAnswered({ message, calls }: Exchange): boolean {
  return message.isBatch || calls.some(({ owes }) => owes !== "nothing");
}

function hasAmbiguousReply({ refusal, calls }: Exchange): boolean {
  return (
    refusal?.isAmbiguous ?? calls.some(({ replies }) => replies.some((reply) => reply.isAmbiguous))
  );
}
