import type { AgentCheck } from "../../src/agent/check.js";
import { isAnswered, replyTo } from "../../src/agent/record/calls.js";
import { gatewayErrorOf, isGatewayError } from "../../src/agent/record/errors.js";
import { hasNoId } from "../../src/agent/record/frame.js";
import type { AgentRecord, Call, Exchange, Reply } from "../../src/agent/record/record.js";
import type { Occurrence, TieredRule, Untested, Verdict, Violation } from "../../src/core/check.js";
import { held, skip } from "../../src/core/check.js";
import { INITIALIZE, STEP } from "../../src/protocol/ecp.js";

type Declaration = Omit<AgentCheck, "tier"> & { rule: TieredRule };

/** Declares checks that have these members in common. */
export function checkWith(shared: Partial<AgentCheck>): (declaration: Declaration) => AgentCheck {
  return ({ rule: { tier, ...rule }, ...rest }) => ({ ...shared, ...rest, tier, rule });
}

export const check = checkWith({});
export const httpCheck = checkWith({ transport: "http" });
export const initializeCheck = checkWith({ method: INITIALIZE });
export const stepCheck = checkWith({ method: STEP });

export type Complaint = Omit<Violation, "kind" | "at">;
/** True: the rule held. Undefined: this says nothing about it. `Untested` gives the status of a rule that never holds. */
export type Opinion = Complaint | Untested | true | undefined;
type Test<Thing> = (thing: Thing, record: AgentRecord) => boolean;
export type Assess<Thing> = (thing: Thing, record: AgentRecord) => Opinion;

export type Seen = Omit<Complaint, "expected">;

/** For a rule about something optional, which this reply does not have. */
export const neverSeen = (what: string): Untested => skip(`Never seen: ${what}.`);

function judgeOf<Thing>(
  list: "exchanges" | "calls" | "replies",
  exchangeOf: (thing: Thing) => Exchange,
) {
  return (applies: Test<Thing>, assess: Assess<Thing>) => (record: AgentRecord) => {
    const verdicts: Verdict[] = [];
    for (const thing of record[list] as Thing[]) {
      const opinion = applies(thing, record) ? assess(thing, record) : undefined;
      const verdict = opinion && verdictOf(opinion, exchangeOf(thing));
      if (verdict) verdicts.push(verdict);
    }
    return verdicts;
  };
}

const ABOUT_CONTENT = ["wrong-code", "unexpected-result", "error-reply", "bad-member"];

/** On stdio, only its id shows that a reply belongs to a request. */
function hasForeignId({ http, message, calls: [call] }: Exchange): boolean {
  const reply = call && replyTo(call);
  if (http || message.isBatch || call?.kind !== "request" || !reply) return false;
  return !hasNoId(reply) && reply.id?.key !== call.id?.key;
}

function verdictOf(opinion: NonNullable<Opinion>, exchange: Exchange): Verdict | undefined {
  if (opinion === true) return held;
  if ("why" in opinion) return opinion;
  const { at, calls, http } = exchange;
  if (http && isGatewayError(exchange)) {
    const errorPattern = gatewayErrorOf(http.status).pattern;
    return violatedAt(at, { ...opinion, errorPattern, provisional: false });
  }
  if (ABOUT_CONTENT.includes(opinion.cause) && hasForeignId(exchange)) return undefined;
  // A reply that is still on its way may show that this one was for another message.
  const isAmbiguous = calls.some(({ replies }) => replies.some((reply) => reply.isAmbiguous));
  return violatedAt(at, isAmbiguous ? { ...opinion, provisional: true } : opinion);
}

export const violatedAt = (at: number, complaint: Complaint): Verdict => ({
  kind: "violated",
  at,
  ...complaint,
});

export const eachExchange = judgeOf<Exchange>("exchanges", (exchange) => exchange);
export const eachCall = judgeOf<Call>("calls", (call) => call.exchange);
export const eachReply = judgeOf<Reply>("replies", (reply) => reply.call.exchange);

/** Judges each result of this method. */
export const eachResult = (method: string, assess: Assess<Reply>) =>
  eachReply(resultOf(method), assess);

/** What a second reply holds does not matter, nor an answer to a notification: there must be none. */
export const resultOf = (method: string) => (reply: Reply) => {
  const { call, result } = reply;
  const isOwn = call.owes !== "nothing" && reply === replyTo(call);
  return call.method === method && result !== undefined && isOwn;
};

export const always = (): boolean => true;

/** A step of the user's manifest is ordinary whatever it holds, so what goes wrong there stays with its own rule. */
export const isFromManifest = ({ move }: Exchange): boolean => move.where !== undefined;

/** A trigger: the messages that pass the test. */
export function sent(test: Test<Exchange>): (record: AgentRecord) => Occurrence[] {
  return (record) =>
    record.exchanges
      .filter((exchange) => !isFromManifest(exchange) && test(exchange, record))
      .map((exchange) => ({ at: exchange.at, settled: isSettled(exchange, record) }));
}

/** A trigger: the messages with a call that passes the test. */
export function called(test: Test<Call>): (record: AgentRecord) => Occurrence[] {
  return (record) =>
    record.calls
      .filter((call) => !isFromManifest(call.exchange) && test(call, record))
      .map(({ exchange }) => ({ at: exchange.at, settled: isSettled(exchange, record) }));
}

/** The agent dealt with the message, and was seen to go on after it. */
export function isSettled(exchange: Exchange, { ending, exchanges }: AgentRecord): boolean {
  const hasOwnId = ({ id, replies: [reply] }: Call) =>
    !id || !reply || hasNoId(reply) || reply.id?.key === id.key;
  if (!isAnswered(exchange) || !exchange.calls.every(hasOwnId)) return false;
  if (isGatewayError(exchange)) return false;
  if (exchange.loss && exchange.message.hazards.length === 0) return false;
  if (!ending || ending.excuse === exchange) return true;
  return exchanges.some(
    (later) =>
      later.sentMs > exchange.sentMs && later.calls.some(({ replies }) => replies.length > 0),
  );
}
