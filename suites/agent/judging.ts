// How a check of agents is declared, and the helpers for its judge and its trigger.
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

/** What a judge says is wrong. The helpers below add where. */
export type Complaint = Omit<Violation, "kind" | "at">;

/**
 * What a judge makes of one exchange, call or reply:
 * - `true`: the rule held.
 * - a `Complaint`: it was broken.
 * - `undefined`: this says nothing about the rule.
 * - `Untested`: the same, but it gives the check's status if nothing ever exercises the rule.
 */
export type Assessment = Complaint | Untested | true | undefined;
type Test<Subject> = (subject: Subject, record: AgentRecord) => boolean;
type Assess<Subject> = (subject: Subject, record: AgentRecord) => Assessment;

/** The part of a complaint that tells what the agent did. */
export type Seen = Omit<Complaint, "expected">;

/** For a rule about something optional, which this reply does not have. */
export const neverSeen = (what: string): Untested => skip(`Never seen: ${what}.`);

/** The rule held if there is evidence. Without it, nothing is known. */
export const heldIf = (hasEvidence: boolean): Assessment => (hasEvidence ? true : undefined);

/** Makes the helper that assesses each subject of a record to which a rule applies. */
function judgeOf<Subject>(
  subjectsOf: (record: AgentRecord) => Subject[],
  exchangeOf: (subject: Subject) => Exchange,
) {
  return (applies: Test<Subject>, assess: Assess<Subject>) => (record: AgentRecord) => {
    const verdicts: Verdict[] = [];
    for (const subject of subjectsOf(record)) {
      if (!applies(subject, record)) continue;
      const verdict = verdictOf(assess(subject, record), exchangeOf(subject));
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

function verdictOf(assessment: Assessment, exchange: Exchange): Verdict | undefined {
  if (assessment === true) return held;
  if (assessment === undefined || "why" in assessment) return assessment;
  const { at, calls, http } = exchange;
  if (http && isGatewayError(exchange)) {
    const errorPattern = gatewayErrorOf(http.status).pattern;
    return violatedAt(at, { ...assessment, errorPattern, provisional: false });
  }
  if (ABOUT_CONTENT.includes(assessment.cause) && hasForeignId(exchange)) return undefined;
  // A reply that is still on its way may show that this one was for another message.
  const isAmbiguous = calls.some(({ replies }) => replies.some((reply) => reply.isAmbiguous));
  return violatedAt(at, isAmbiguous ? { ...assessment, provisional: true } : assessment);
}

export const violatedAt = (at: number, complaint: Complaint): Verdict => ({
  kind: "violated",
  at,
  ...complaint,
});

export const eachExchange = judgeOf(
  ({ exchanges }) => exchanges,
  (exchange) => exchange,
);
export const eachCall = judgeOf(
  ({ calls }) => calls,
  (call) => call.exchange,
);
export const eachReply = judgeOf(
  ({ replies }) => replies,
  (reply) => reply.call.exchange,
);

/** Judges each result of this method. */
export const eachResult = (method: string, assess: Assess<Reply>) =>
  eachReply(resultOf(method), assess);

/** Takes the results of a method. A second reply, or one to a notification, has its own rule. */
export const resultOf = (method: string) => (reply: Reply) => {
  const { call, result } = reply;
  const isOwn = call.owes !== "nothing" && reply === replyTo(call);
  return call.method === method && result !== undefined && isOwn;
};

export const always = (): boolean => true;

/** A step of the user's manifest is never a trigger: a rule that it breaks fails its own check. */
export const isFromManifest = ({ move }: Exchange): boolean => move.where !== undefined;

/** A trigger: the messages that pass the test. */
export function sent(test: Test<Exchange>): (record: AgentRecord) => Occurrence[] {
  return (record) =>
    record.exchanges
      .filter((exchange) => !isFromManifest(exchange) && test(exchange, record))
      .map((exchange) => ({ at: exchange.at, countsAsPass: wentOnAfter(exchange, record) }));
}

/** A trigger: the messages with a call that passes the test. */
export function called(test: Test<Call>): (record: AgentRecord) => Occurrence[] {
  return (record) =>
    record.calls
      .filter((call) => !isFromManifest(call.exchange) && test(call, record))
      .map(({ exchange }) => ({ at: exchange.at, countsAsPass: wentOnAfter(exchange, record) }));
}

/** The agent dealt with the message, and was seen to go on after it. */
export function wentOnAfter(exchange: Exchange, { ending, exchanges }: AgentRecord): boolean {
  const hasNoOtherId = ({ id, replies: [reply] }: Call) =>
    !id || !reply || hasNoId(reply) || reply.id?.key === id.key;
  if (!isAnswered(exchange) || !exchange.calls.every(hasNoOtherId)) return false;
  if (isGatewayError(exchange)) return false;
  if (exchange.loss && exchange.message.hazards.length === 0) return false;
  if (!ending || ending.excuse === exchange) return true;
  return exchanges.some(
    (later) =>
      later.sentMs > exchange.sentMs && later.calls.some(({ replies }) => replies.length > 0),
  );
}
