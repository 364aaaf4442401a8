// Each way to read a frame as the answer to a message has a cost. If some pairing of frames with
// messages breaks no rule, the cheapest pairing breaks none, so an agent is never blamed by
// mistake.
import { INITIALIZE, RESET, STEP, type Transport } from "../../protocol/ecp.js";
import { isObject } from "../../protocol/json.js";
import { type Answer, codeOf, type Frame, hasNoId, isErrorAnswer } from "./frame.js";
import { misreads } from "./initialize.js";
import { Matching, type Option } from "./matching.js";
import type { Call, Exchange } from "./record.js";
import {
  acceptsNan,
  dropsNumberId,
  errorCodesDueFor,
  hasOwnId,
  isFramingError,
  mayHaveOtherId,
  servesWrongVersion,
} from "./reply-rules.js";

/** Each is more than any sum of those below it that can occur. */
const COST = {
  /** The answer is for no message, or is a second one. */
  extra: 10_000_000,
  /**
   * The answer breaks a rule. It is just above `notOwed`, so a legal reading wins over an owed one.
   */
  illegal: 1_000_010,
  /** The message could have gone without an answer. */
  notOwed: 1_000_000,
  /**
   * The message is no longer in flight. With `notOwed` this is more than `illegal`, so that a wrong
   * answer to a request is not waited out. If the right one follows, it moves the other on.
   */
  late: 20,
  /** The answer breaks a `hardened` rule only. */
  notHardened: 1,
};

/**
 * One way to read a frame. Its slot is a message, an item of a batch that is answered by itself, or
 * one of its own.
 */
export interface Reading extends Option {
  frame: Frame;
  exchange: Exchange;
  /** The call that each answer is for, if any. */
  calls: (Call | undefined)[];
  /** One error for a whole batch. */
  isRefusal?: boolean;
  isLegal: boolean;
}

/** The ways to take the frame for the answer to this message. */
export function readingsOf(
  frame: Frame,
  exchange: Exchange,
  isLate: boolean,
  transport: Transport,
): Reading[] {
  const [answer] = frame.answers;
  if (!answer) return [];
  // A message that has been given up on is blamed already.
  const isOwed = !exchange.loss && exchange.calls.some(({ owes }) => owes === "reply");
  const base = (isOwed ? 0 : COST.notOwed) + (isLate ? COST.late : 0);

  if (answer.inArray) {
    if (isLate && !exchange.message.isBatch) return [];
    const { calls, flaws, notHardened } = pairItems(frame.answers, exchange, transport);
    const cost = base + notHardened + (flaws > 0 ? COST.illegal + flaws : 0);
    return [{ slot: exchange, frame, exchange, calls, cost, isLegal: flaws === 0 }];
  }

  // An old message that was ignored must not hide an error that names a fault of a later one, such
  // as a notification.
  const mayBeForLater = isLate && hasNoId(answer) && !isFramingError(answer);
  const doubt = mayBeForLater ? COST.illegal : 0;
  const asAnswerTo = (call: Call, slot: object, cost: number): Reading => {
    const isLegal = isLegalAnswer(answer, call, transport);
    const misfit = isLegal ? doubt + hardenedCost(answer, call) : COST.illegal;
    return { slot, frame, exchange, calls: [call], isLegal, cost: cost + misfit };
  };
  if (!exchange.message.isBatch) {
    return exchange.calls.map((call) => asAnswerTo(call, exchange, base));
  }

  // SSE may carry each reply of a batch as an event of its own.
  const asAnswerToItem = (call: Call) =>
    asAnswerTo(call, call, COST.notOwed + COST.late + notOwedCost(call));
  if (!isErrorAnswer(answer) || !hasNoId(answer)) return exchange.calls.map(asAnswerToItem);
  const refusal = {
    slot: exchange,
    frame,
    exchange,
    calls: exchange.calls.slice(0, 1),
    isRefusal: true,
    isLegal: true,
    cost: base + doubt,
  };
  return isLate ? [refusal] : [refusal, ...exchange.calls.map(asAnswerToItem)];
}

/**
 * The frame as one more than was asked for: a second reply to `call`, or else a reply to nothing.
 */
export function extraReading(frame: Frame, exchange: Exchange, calls: Reading["calls"]): Reading {
  return { slot: {}, frame, exchange, calls, cost: COST.extra, isLegal: false };
}

/** A reader with a fixed buffer sees many broken messages in one long line, and may answer each. */
export function fragmentReading(frame: Frame, exchange: Exchange): Reading {
  return {
    slot: {},
    frame,
    exchange,
    calls: exchange.calls.slice(0, 1),
    cost: COST.notOwed + 2,
    isLegal: true,
  };
}

/** Pairs the replies in an array with the items of a batch. */
function pairItems(answers: Answer[], exchange: Exchange, transport: Transport) {
  const matching = new Matching<Option & { call: Call | undefined; isLegal: boolean }>();
  const paired = answers.map((answer) => {
    const options = exchange.calls.map((call) => {
      const isLegal = exchange.message.isBatch && isLegalAnswer(answer, call, transport);
      const illegalCost = COST.illegal + (hasOwnId(answer, call) ? 0 : 1);
      const cost = notOwedCost(call) + (isLegal ? hardenedCost(answer, call) : illegalCost);
      return { slot: call, call, isLegal, cost };
    });
    const repeated = hasNoId(answer)
      ? undefined
      : exchange.calls.findLast((call) => hasOwnId(answer, call));
    const asExtra = { slot: {}, call: repeated, isLegal: false, cost: COST.extra };
    return { answer, entry: matching.add(options, asExtra).entry };
  });

  const calls = paired.map(({ entry }) => entry.chosen.call);
  const unanswered = exchange.calls.filter(
    (call) => call.owes === "reply" && !calls.includes(call),
  );
  const illegal = paired.filter(({ entry }) => !entry.chosen.isLegal);
  const notHardened = paired.filter(({ answer, entry }) => {
    const { call } = entry.chosen;
    return call !== undefined && hardenedCost(answer, call) > 0;
  });
  return { calls, flaws: unanswered.length + illegal.length, notHardened: notHardened.length };
}

/** Whether it keeps those MUSTs that tell one call's reply from another's. */
function isLegalAnswer(answer: Answer, call: Call, transport: Transport): boolean {
  if (!answer.members || call.owes === "nothing") return false;
  if (!hasOwnId(answer, call) && !mayHaveOtherId(answer, call)) return false;
  if (!isErrorAnswer(answer)) return looksLikeResultOf(call, answer.members.result);
  const code = codeOf(answer);
  const due = errorCodesDueFor(call);
  return due.length > 0 ? due.some((each) => each === code) : !misreads(code, call, transport);
}

/** Only enough to tell the results of the three methods apart. Their schemas are checked later. */
function looksLikeResultOf({ method, id }: Call, result: unknown): boolean {
  if (!id) return false;
  if (!isObject(result)) return method === RESET;
  return (method === STEP && "status" in result) || (method === INITIALIZE && "name" in result);
}

function notOwedCost({ owes }: Call): number {
  return owes === "reply" ? 0 : COST.notOwed;
}

function hardenedCost(answer: Answer, call: Call): number {
  const breaksRule =
    servesWrongVersion(answer, call) || acceptsNan(answer, call) || dropsNumberId(answer, call);
  return breaksRule ? COST.notHardened : 0;
}

/**
 * Whether the frame is read as the reply to a call, though it lacks that call's id. It may really
 * be a late copy or an answer to a notification, with the call's own reply still to come.
 */
export function lacksIdOfCall({ isLegal, frame, calls: [call] }: Reading): boolean {
  const [answer] = frame.answers;
  if (isLegal || !answer || answer.inArray) return false;
  if (call?.owes !== "reply" || hasOwnId(answer, call)) return false;
  // A garbled reply may have an id that cannot be read, such as Infinity.
  return !hasNoId(answer) || (call.kind === "request" && answer.members !== undefined);
}
