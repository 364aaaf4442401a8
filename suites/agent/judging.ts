import type { AgentCheck } from "../../src/agent/check.js";
import { describe, isAnswered, isOpen, replyTo } from "../../src/agent/record/calls.js";
import { hasNoId } from "../../src/agent/record/pairing.js";
import type { Call, Exchange, Reply, AgentRecord } from "../../src/agent/record/record.js";
import { held, type Occurrence, type Verdict, type Violation } from "../../src/core/check.js";
import { preview } from "../../src/protocol/json.js";
import { INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR } from "../../src/protocol/rpc.js";
import { type SchemaName, schemaProblems } from "../../src/protocol/schemas.js";

export { ecp, jsonRpc, must, PRACTICE, should } from "../../src/core/check.js";

export const check = (declaration: AgentCheck): AgentCheck => declaration;

export type Complaint = Omit<Violation, "kind" | "at">;
/** True: the rule held. Undefined: this says nothing about it. */
export type Opinion = Complaint | true | undefined;
type Test<Thing> = (thing: Thing, record: AgentRecord) => boolean;
type Assess<Thing> = (thing: Thing, record: AgentRecord) => Opinion;

function judgeOf<Thing>(thingsIn: (record: AgentRecord) => Thing[], exchangeOf: (thing: Thing) => Exchange) {
  return (applies: Test<Thing>, assess: Assess<Thing>) => (record: AgentRecord) => {
    const verdicts: Verdict[] = [];
    for (const thing of thingsIn(record)) {
      const opinion = applies(thing, record) ? assess(thing, record) : undefined;
      if (opinion) verdicts.push(opinion === true ? held : { kind: "violated", at: exchangeOf(thing).at, ...opinion });
    }
    return verdicts;
  };
}

export const eachExchange = judgeOf<Exchange>(
  (record) => record.exchanges,
  (exchange) => exchange,
);
export const eachCall = judgeOf<Call>(
  (record) => record.calls,
  ({ exchange }) => exchange,
);
export const eachReply = judgeOf<Reply>(
  (record) => record.replies,
  ({ call }) => call.exchange,
);
export const always = (): boolean => true;

/** A trigger: the messages that pass the test. */
export function sent(test: Test<Exchange>): (record: AgentRecord) => Occurrence[] {
  return (record) =>
    record.exchanges
      .filter((exchange) => test(exchange, record))
      .map((exchange) => ({ at: exchange.at, settled: isSettled(exchange, record) }));
}

/** A trigger: the messages with a call that passes the test. */
export function called(test: Test<Call>): (record: AgentRecord) => Occurrence[] {
  return (record) =>
    record.calls
      .filter((call) => test(call, record))
      .map(({ exchange }) => ({ at: exchange.at, settled: isSettled(exchange, record) }));
}

/** The agent dealt with the message, and was seen to go on after it. */
export function isSettled(exchange: Exchange, { ending, exchanges }: AgentRecord): boolean {
  const hasOwnId = ({ id, replies: [reply] }: Call) => !id || !reply || hasNoId(reply) || reply.id?.key === id.key;
  if (
    !isAnswered(exchange) ||
    !exchange.calls.every(hasOwnId) ||
    (exchange.loss && exchange.message.hazards.length === 0)
  )
    return false;
  if (!ending || ending.excuse === exchange) return true;
  return exchanges.some(
    (later) => later.sentMs > exchange.sentMs && later.calls.some(({ replies }) => replies.length > 0),
  );
}

/** For a reply that the agent passed over. A crash or a stall is left to the rules about those. */
export function missing(call: Call, expected: string): Opinion {
  const { loss } = call.exchange;
  return isOpen(call) && loss?.cause === "unanswered"
    ? { expected, actual: loss.detail, provisional: loss.provisional, signature: "no reply", isSilence: true }
    : undefined;
}

export function repliesWithError(...codes: number[]): Assess<Call> {
  return (call) => {
    const reply = replyTo(call);
    if (reply?.members && codes.some((code) => code === reply.code)) return true;
    const expected = `error ${codes.join(" or ")} for ${describe(call.exchange)}`;
    if (!reply) return missing(call, expected);
    return reply.members && { expected, ...shown(reply), signature: reply.isError ? "another error" : "a result" };
  };
}

/** These three say that a call was not understood, which has a rule of its own. */
export function isMisread({ code }: Reply): boolean {
  return code === PARSE_ERROR || code === INVALID_REQUEST || code === METHOD_NOT_FOUND;
}

export const givesResult: Assess<Call> = (call) => {
  const reply = replyTo(call);
  if (!reply?.members || isMisread(reply)) return undefined;
  return !reply.isError || { expected: `a result for ${describe(call.exchange)}`, ...shown(reply) };
};

/** A reply's outcome, as the `actual` of a complaint. */
export function shown(reply: Reply): Pick<Complaint, "actual" | "offending"> {
  const [what, value] = reply.isError ? ["error", reply.members?.error] : ["the result", reply.result];
  return { actual: `${what} ${preview(value)}`, offending: memberIn(reply, reply.isError ? "code" : "result") };
}

/** The text of a member with this name, to mark in the record. */
export function memberIn({ frame }: Reply, name: string): string {
  const member = new RegExp(`"${name.replace(/\W/g, ".")}"\\s*:\\s*("(?:[^"\\\\]|\\\\.)*"|[\\w.+-]+|\\[\\]|\\{\\})?`);
  return member.exec(frame.text)?.[0] ?? frame.text;
}

export const resultOf = (method: string) => (reply: Reply) =>
  reply.call.method === method && reply.result !== undefined;

/** Holds a result to the part of its schema that `paths` matches. */
export function fitsSchema(schema: SchemaName, paths: RegExp): Assess<Reply> {
  return (reply) => {
    const problem = schemaProblems(schema, reply.result).find(({ path }) => paths.test(path));
    if (!problem) return true;
    const { path, expected, actual } = problem;
    const offending = memberIn(reply, path.split("/").findLast((name) => /\D/.test(name)) ?? "result");
    return {
      expected: `result${path.replaceAll("/", ".")} ${expected}`,
      actual,
      offending,
      signature: path.replace(/\d+/g, ""),
    };
  };
}
