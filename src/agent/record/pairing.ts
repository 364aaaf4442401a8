// What it costs to take a frame for the answer to a message. If any pairing keeps every rule, the cheapest one does.
import { INITIALIZE, RESET, STEP, type Transport } from "../../protocol/ecp.js";
import { INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR } from "../../protocol/error-codes.js";
import { isObject } from "../../protocol/json.js";
import { isBinding, isUnknownCall, mayBeRefused } from "./calls.js";
import { type Answer, codeOf, type Frame, hasNoId, isErrorAnswer } from "./frame.js";
import { misreads } from "./initialize.js";
import { Matching, type Option } from "./matching.js";
import type { Call, Exchange } from "./record.js";

/** Each is more than any sum of those below it that can come about. */
const COST = {
  /** The answer is for no message, or is a second one. */
  extra: 10_000_000,
  /** The answer breaks a rule. It is just more than `notOwed`, so that settling a debt is no reason to break one. */
  illegal: 1_000_010,
  /** The message could have gone without an answer. */
  notOwed: 1_000_000,
  /**
   * The message is no longer in flight. With `notOwed` this is more than `illegal`, so that a wrong answer to a request
   * is not waited out. If the right one follows, it moves the other on.
   */
  late: 20,
  /** The answer breaks a `hardened` rule only. */
  notHardened: 1,
};

/** One way to read a frame. Its slot is a message, an item of a batch that is answered by itself, or one of its own. */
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

  // An old message that was ignored must not hide an error that names a fault of a later one, such as a notification.
  const doubt = isLate && hasNoId(answer) && !isFramingError(answer) ? COST.illegal : 0;
  const asAnswerTo = (call: Call, slot: object, cost: number): Reading => {
    const isLegal = isLegalAnswer(answer, call, transport);
    const misfit = isLegal ? doubt + hardenedCost(answer, call) : COST.illegal;
    return { slot, frame, exchange, calls: [call], isLegal, cost: cost + misfit };
  };
  if (!exchange.message.isBatch)
    return exchange.calls.map((call) => asAnswerTo(call, exchange, base));

  // SSE may carry each reply of a batch as an event of its own.
  const items = () =>
    exchange.calls.map((call) => asAnswerTo(call, call, COST.notOwed + COST.late + debtCost(call)));
  if (!isErrorAnswer(answer) || !hasNoId(answer)) return items();
  const calls = exchange.calls.slice(0, 1);
  const refusal = {
    slot: exchange,
    frame,
    exchange,
    calls,
    isRefusal: true,
    isLegal: true,
    cost: base + doubt,
  };
  return isLate ? [refusal] : [refusal, ...items()];
}

/** The frame as one more than was asked for: a second reply to `call`, or else a reply to nothing. */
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

function pairItems(answers: Answer[], exchange: Exchange, transport: Transport) {
  const matching = new Matching<Option & { call: Call | undefined; isLegal: boolean }>();
  const entries = answers.map((answer) => {
    const options = exchange.calls.map((call) => {
      const isLegal = exchange.message.isBatch && isLegalAnswer(answer, call, transport);
      const misfit = COST.illegal + (hasOwnId(answer, call) ? 0 : 1);
      return {
        slot: call,
        call,
        isLegal,
        cost: debtCost(call) + (isLegal ? hardenedCost(answer, call) : misfit),
      };
    });
    const repeated = hasNoId(answer)
      ? undefined
      : exchange.calls.findLast((call) => hasOwnId(answer, call));
    return {
      answer,
      ...matching.add(options, { slot: {}, call: repeated, isLegal: false, cost: COST.extra }),
    };
  });
  const calls = entries.map(({ entry }) => entry.chosen.call);
  const unanswered = exchange.calls.filter(
    (call) => call.owes === "reply" && !calls.includes(call),
  );
  return {
    calls,
    flaws: unanswered.length + entries.filter(({ entry }) => !entry.chosen.isLegal).length,
    notHardened: entries.filter(
      ({ answer, entry: { chosen } }) => chosen.call && hardenedCost(answer, chosen.call),
    ).length,
  };
}

/** Whether the judges would pass it, as far as they tell one call from another. */
function isLegalAnswer(answer: Answer, call: Call, transport: Transport): boolean {
  if (!answer.members || call.owes === "nothing") return false;
  if (!hasOwnId(answer, call) && !hasNoId(answer) && !showsId(call, answer)) return false;
  if (!isErrorAnswer(answer))
    return hasOwnId(answer, call) && isResultOf(call, answer.members.result);
  if (call.owes === "maybe" || mayBeRefused(call.exchange)) return true;
  const code = codeOf(answer);
  if (call.kind === "unparsable") return parseErrorCodes(call).some((allowed) => allowed === code);
  if (call.kind !== "request") return code === INVALID_REQUEST;
  if (isUnknownCall(call)) return code === METHOD_NOT_FOUND && hasOwnId(answer, call);
  return !misreads(code, call, transport) && (hasOwnId(answer, call) || mayLackId(answer, call));
}

function isResultOf({ method, id }: Call, result: unknown): boolean {
  if (!id) return false;
  if (!isObject(result)) return method === RESET;
  return (method === STEP && "status" in result) || (method === INITIALIZE && "name" in result);
}

function debtCost({ owes }: Call): number {
  return owes === "reply" ? 0 : COST.notOwed;
}

function hardenedCost(answer: Answer, call: Call): number {
  const servesWrongVersion = call.kind === "wrong-version" && !isErrorAnswer(answer);
  const acceptsNan =
    call.exchange.message.hazards.includes("nan") && codeOf(answer) !== PARSE_ERROR;
  return servesWrongVersion || acceptsNan || dropsNumberId(answer, call) ? COST.notHardened : 0;
}

/** A fractional or very large id is neither echoed nor refused. */
export function dropsNumberId(answer: Answer, { id, owes, exchange }: Call): boolean {
  if (id?.type !== "number" || owes !== "reply" || mayBeRefused(exchange)) return false;
  // RFC 8259 §9 lets a parser limit the range of numbers.
  const isOutOfRange = codeOf(answer) === PARSE_ERROR && !Number.isFinite(Number(id.text));
  return (
    isErrorAnswer(answer) && hasNoId(answer) && codeOf(answer) !== INVALID_REQUEST && !isOutOfRange
  );
}

/** Such a frame may be a late copy, or an answer to a notification, with the call's own reply still to come. */
export function lacksIdOfCall({ isLegal, frame: { answers }, calls: [call] }: Reading): boolean {
  const [answer] = answers;
  if (isLegal || !answer || answer.inArray || call?.owes !== "reply" || hasOwnId(answer, call))
    return false;
  // A garbled reply may have an id that cannot be read, such as Infinity.
  return !hasNoId(answer) || (call.kind === "request" && answer.members !== undefined);
}

function hasOwnId({ id }: Answer, call: Call): boolean {
  return (id?.key ?? "null") === (call.id?.key ?? "null");
}

/** A message that is cut short may still show its id. */
export function showsId({ kind, exchange }: Call, { id }: Answer): boolean {
  return (
    kind === "unparsable" && id !== undefined && exchange.message.text.includes(`"id":${id.text}`)
  );
}

/** An error may have a null id if it says that the message could not be read, or if the message may be turned away. */
export function mayLackId(answer: Answer, call: Call): boolean {
  return isErrorAnswer(answer) && (isFramingError(answer) || !isBinding(call));
}

/** An empty HTTP body can also be read as no request at all. */
export function parseErrorCodes({ exchange }: Call): number[] {
  return exchange.message.text.trim() === "" ? [PARSE_ERROR, INVALID_REQUEST] : [PARSE_ERROR];
}

function isFramingError(answer: Answer): boolean {
  const code = codeOf(answer);
  return code === PARSE_ERROR || code === INVALID_REQUEST;
}
