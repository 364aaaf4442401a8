// What a judge says of a reply that is wrong or missing.
import {
  describe,
  isMisreadCode,
  isOpen,
  isValidCall,
  replyTo,
} from "../../src/agent/record/calls.js";
import { errorOfStep } from "../../src/agent/record/errors.js";
import type { AgentRecord, Call, Exchange, Reply } from "../../src/agent/record/record.js";
import { STEP } from "../../src/protocol/ecp.js";
import { preview, shorten } from "../../src/protocol/json.js";
import { type SchemaName, schemaProblems } from "../../src/protocol/schemas.js";
import { type Assess, type Complaint, isSettled, type Opinion, type Seen } from "./judging.js";

/** The rules that silence and an exit break, whatever was sent. */
export const GETS_A_REPLY = "jsonrpc/reply";
export const STAYS_ALIVE = "session/stays-alive";

/** `more` has whatever else a complaint may have. */
export function complaint(
  cause: Complaint["cause"],
  expected: string,
  actual: string,
  more?: Partial<Complaint>,
) {
  return { cause, expected, actual, ...more };
}

/** A line, body or event of the agent's that is wrong as a whole. */
export function badFrame(
  cause: Complaint["cause"],
  expected: string,
  text: string,
  before = "",
): Complaint {
  return { cause, expected, actual: before + shorten(text), offending: text };
}

/** For a reply that the agent passed over. A crash or a stall is left to the rules about those. */
export function missing(call: Call, expected: string): Opinion {
  const { exchange } = call;
  const { loss } = exchange;
  if (!isOpen(call) || loss?.cause !== "unanswered") return undefined;
  const { provisional, detail } = loss;
  const junk = exchange.http
    ? undefined
    : exchange.frames.find(({ answers }) => answers.length === 0);
  const actual = junk ? `no JSON-RPC reply, only this on stdout: ${shorten(junk.text)}` : detail;
  const silence = complaint("no-reply", expected, actual, { provisional, basicRule: GETS_A_REPLY });
  return { ...silence, ...httpError(exchange) };
}

/** For a reply that only a `hardened` rule asks for, so that nobody waited long for it. */
export function passedOver({ exchange }: Call, expected: string, record: AgentRecord): Opinion {
  if (!isSettled(exchange, record) || exchange.isCrowded) return undefined;
  const { http } = exchange;
  if (http)
    return {
      expected,
      actual: withoutReply(http.status),
      cause: "no-reply",
      ...httpError(exchange),
    };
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
  const isBodyRefused = (status === 400 || status === 422) && !calls.every(isValidCall);
  const advice = status === 500 ? UNCAUGHT : isBodyRefused ? FRAMEWORK : undefined;
  return {
    actual: withoutReply(status),
    offending: body?.text,
    cause: "http-status",
    detail: String(status),
    advice,
  };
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

export const givesResult: Assess<Call> = (call) => {
  const reply = replyTo(call);
  // That a call was not understood has a rule of its own.
  if (!reply?.members || isMisreadCode(reply.code)) return undefined;
  const expected = `a result for ${describe(call.exchange)}`;
  if (!reply.isError) return true;
  // An error that is not well formed breaks a rule of its own.
  const error = errorOfStep(call);
  if (call.method === STEP && !error) return undefined;
  return { expected, ...refused(reply), errorPattern: error?.pattern };
};

/** A reply that is not the one due, with its result or error in full. */
export function shown(reply: Reply): Seen {
  const { isError, code, members, result } = reply;
  const offending = memberIn(reply, isError ? "code" : "result");
  if (!isError)
    return { actual: `the result ${preview(result)}`, offending, cause: "unexpected-result" };
  return {
    actual: `error ${preview(members?.error)}`,
    offending,
    cause: "wrong-code",
    detail: preview(code, 20),
  };
}

/** An error where a result is due. */
export const refused = (reply: Reply): Seen => ({ ...shown(reply), cause: "error-reply" });

/** Only the error's code, or that it is a result, where the rest says nothing more. */
export function outcome(reply: Reply): Seen {
  if (reply.isError && typeof reply.code !== "number") return shown(reply);
  const actual = reply.isError
    ? `error ${preview(reply.code)}`
    : "a result, as for a valid request";
  return { ...shown(reply), actual };
}

/** A member of a reply is wrong, or missing. */
export function badMember(
  reply: Reply,
  name: string,
  expected: string,
  actual: string,
  detail = name,
): Complaint {
  return { cause: "bad-member", expected, actual, detail, offending: memberIn(reply, name) };
}

/** The text of a member with this name, to mark in the record. */
export function memberIn({ frame }: Reply, name: string): string {
  const member = new RegExp(
    `"${name.replace(/\W/g, ".")}"\\s*:\\s*("(?:[^"\\\\]|\\\\.)*"|[\\w.+-]+|\\[\\]|\\{\\})?`,
  );
  return member.exec(frame.text)?.[0] ?? frame.text;
}

/** Holds a result to the part of its schema that `paths` matches. */
export function fitsSchema(schema: SchemaName, paths: RegExp): (reply: Reply) => Complaint | true {
  return (reply) => {
    const problem = schemaProblems(schema, reply.result).find(({ path }) => paths.test(path));
    if (!problem) return true;
    const { path, expected, actual } = problem;
    const name = path.split("/").findLast((part) => /\D/.test(part)) ?? "result";
    const member = `result${path.replace(/\/\d+/g, "[]").replaceAll("/", ".")}`;
    return badMember(reply, name, `${member} ${expected}`, `${member} is ${actual}`, member);
  };
}
