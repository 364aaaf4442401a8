import { STEP } from "../../src/protocol/rpc.js";
import type { AgentCheck } from "../../src/agent/check.js";
import { describe, isAnswered, isMisreadCode, isOpen, isValidCall, replyTo } from "../../src/agent/record/calls.js";
import { hasNoId } from "../../src/agent/record/pairing.js";
import type { Call, Exchange, Reply, AgentRecord } from "../../src/agent/record/record.js";
import {
  blocked,
  held,
  type Occurrence,
  skip,
  type TieredRule,
  type Verdict,
  type Violation,
} from "../../src/core/check.js";
import { preview, shorten } from "../../src/protocol/json.js";
import { type SchemaName, schemaProblems } from "../../src/protocol/schemas.js";

export {
  core,
  ecp,
  hardened,
  jsonRpc,
  needsOption,
  PRACTICE,
  REFERENCE,
  strict,
  unsupported,
} from "../../src/core/check.js";

export function check({
  rule: { tier, ...rule },
  ...rest
}: Omit<AgentCheck, "tier"> & { rule: TieredRule }): AgentCheck {
  return { ...rest, tier, rule };
}

export type Complaint = Omit<Violation, "kind" | "at">;
/** True: the rule held. Undefined: this says nothing about it. The last two give the status of a rule that never holds. */
export type Opinion = Complaint | true | undefined | { skipped: string } | { blocked: string };
type Test<Thing> = (thing: Thing, record: AgentRecord) => boolean;
type Assess<Thing> = (thing: Thing, record: AgentRecord) => Opinion;

/** For a rule about something optional, which this reply does not have. */
export const neverSeen = (what: string): Opinion => ({ skipped: `Never seen: ${what}.` });

function judgeOf<Thing>(thingsIn: (record: AgentRecord) => Thing[], exchangeOf: (thing: Thing) => Exchange) {
  return (applies: Test<Thing>, assess: Assess<Thing>) => (record: AgentRecord) => {
    const verdicts: Verdict[] = [];
    for (const thing of thingsIn(record)) {
      const opinion = applies(thing, record) ? assess(thing, record) : undefined;
      if (opinion) verdicts.push(verdictOf(opinion, exchangeOf(thing)));
    }
    return verdicts;
  };
}

function verdictOf(opinion: NonNullable<Opinion>, { at, calls }: Exchange): Verdict {
  if (opinion === true) return held;
  if ("skipped" in opinion) return skip(opinion.skipped);
  if ("blocked" in opinion) return blocked(opinion.blocked);
  // A reply that is still on its way may show that this one was for another message.
  const isAmbiguous = calls.some(({ replies }) => replies.some((reply) => reply.isAmbiguous));
  return { kind: "violated", at, ...opinion, ...(isAmbiguous && { provisional: true }) };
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
  const { exchange } = call;
  const { loss } = exchange;
  if (!isOpen(call) || loss?.cause !== "unanswered") return undefined;
  const { provisional, detail } = loss;
  const junk = exchange.http ? undefined : exchange.frames.find(({ answers }) => answers.length === 0);
  const actual = junk ? `no JSON-RPC reply, only this on stdout: ${shorten(junk.text)}` : detail;
  return { expected, actual, cause: "no-reply", ...httpError(exchange), provisional };
}

/** For a reply that only a `hardened` rule asks for, so that nobody waited long for it. */
export function passedOver({ exchange }: Call, expected: string, record: AgentRecord): Opinion {
  if (!isSettled(exchange, record) || exchange.isCrowded) return undefined;
  const { http } = exchange;
  if (http) return { expected, actual: withoutReply(http.status), cause: "no-reply", ...httpError(exchange) };
  return { expected, actual: "no reply", cause: "no-reply", provisional: !record.hasLongWaits };
}

const UNCAUGHT =
  "HTTP 500 usually means that an exception left the handler: catch it, and answer with a JSON-RPC error.";
const FRAMEWORK =
  "If it is your framework that refuses the body, take the body as raw bytes, with no model or JSON middleware, and parse it in your handler.";
const withoutReply = (status: number) => `HTTP ${status} with no JSON-RPC reply`;

/** An HTTP error in place of a reply. The body is left to the record: it differs where the cause is the same. */
export function httpError({ http, calls, frames: [body] }: Exchange): Partial<Complaint> {
  if (!http || http.status < 400 || body?.answers.length) return {};
  const { status } = http;
  const complaint = {
    actual: withoutReply(status),
    offending: body?.text,
    cause: "http-status" as const,
    detail: String(status),
  };
  if (status === 500) return { ...complaint, advice: UNCAUGHT };
  const isBodyRefused = (status === 400 || status === 422) && !calls.every(isValidCall);
  return isBodyRefused ? { ...complaint, advice: FRAMEWORK } : complaint;
}

export function repliesWithError(...codes: number[]): Assess<Call> {
  return (call) => {
    const reply = replyTo(call);
    if (reply?.members && codes.some((code) => code === reply.code)) return true;
    const what = call.exchange.message.isBatch ? "an item of the batch" : describe(call.exchange);
    const expected = `error ${codes.join(" or ")} for ${what}`;
    if (!reply) return missing(call, expected);
    return reply.members && { expected, ...outcome(reply) };
  };
}

/** That a call was not understood has a rule of its own. */
export const isMisread = ({ code }: Reply): boolean => isMisreadCode(code);

export const givesResult: Assess<Call> = (call) => {
  const reply = replyTo(call);
  if (!reply?.members || isMisread(reply)) return undefined;
  const expected = `a result for ${describe(call.exchange)}`;
  return !reply.isError || { expected, ...refused(reply), mustBeSteady: call.method === STEP };
};

type Seen = Omit<Complaint, "expected">;

/** A reply that is not the one due, with its result or error in full. */
export function shown(reply: Reply): Seen {
  const { isError, code, members, result } = reply;
  const offending = memberIn(reply, isError ? "code" : "result");
  if (!isError) return { actual: `the result ${preview(result)}`, offending, cause: "unexpected-result" };
  return { actual: `error ${preview(members?.error)}`, offending, cause: "wrong-code", detail: preview(code, 20) };
}

/** An error where a result is due. */
export const refused = (reply: Reply): Seen => ({ ...shown(reply), cause: "error-reply" });

/** Only the error's code, or that it is a result, where the rest says nothing more. */
export function outcome(reply: Reply): Seen {
  if (reply.isError && typeof reply.code !== "number") return shown(reply);
  const actual = reply.isError ? `error ${preview(reply.code)}` : "a result, as for a valid request";
  return { ...shown(reply), actual };
}

/** A member of a reply is wrong, or missing. */
export const badMember = (reply: Reply, name: string, detail = name) =>
  ({ cause: "bad-member", detail, offending: memberIn(reply, name) }) as const;

/** The text of a member with this name, to mark in the record. */
export function memberIn({ frame }: Reply, name: string): string {
  const member = new RegExp(`"${name.replace(/\W/g, ".")}"\\s*:\\s*("(?:[^"\\\\]|\\\\.)*"|[\\w.+-]+|\\[\\]|\\{\\})?`);
  return member.exec(frame.text)?.[0] ?? frame.text;
}

/** What an answer to a notification holds does not matter, since there must be none. */
export const resultOf = (method: string) => (reply: Reply) =>
  reply.call.method === method && reply.result !== undefined && reply.call.owes !== "nothing";

/** Holds a result to the part of its schema that `paths` matches. */
export function fitsSchema(schema: SchemaName, paths: RegExp): (reply: Reply) => Complaint | true {
  return (reply) => {
    const problem = schemaProblems(schema, reply.result).find(({ path }) => paths.test(path));
    if (!problem) return true;
    const { path, expected, actual } = problem;
    const name = path.split("/").findLast((part) => /\D/.test(part)) ?? "result";
    const member = `result${path.replace(/\/\d+/g, "[]").replaceAll("/", ".")}`;
    return { expected: `${member} ${expected}`, actual: `${member} is ${actual}`, ...badMember(reply, name, member) };
  };
}
