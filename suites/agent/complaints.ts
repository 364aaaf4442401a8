// The wording and the marks of what is wrong with a reply, shared by many checks.
import {
  describe,
  isMisreadCode,
  isOpen,
  isValidCall,
  replyTo,
} from "../../src/agent/record/calls.js";
import { errorOfStep } from "../../src/agent/record/errors.js";
import type { AgentRecord, Call, Exchange, Reply } from "../../src/agent/record/record.js";
import { errorCodesDueFor } from "../../src/agent/record/reply-rules.js";
import { STEP } from "../../src/protocol/ecp.js";
import { preview, shorten } from "../../src/protocol/json.js";
import { type SchemaName, schemaProblems } from "../../src/protocol/schemas.js";
import { type Assessment, type Complaint, type Seen, wentOnAfter } from "./judging.js";

/** The rules that silence and an exit break, whatever was sent. */
export const GETS_A_REPLY = "jsonrpc/reply";
export const STAYS_ALIVE = "session/stays-alive";

/** A line, body or event of the agent's that is wrong as a whole. */
export function badFrame(
  text: string,
  { cause, expected, prefix = "" }: Pick<Complaint, "cause" | "expected"> & { prefix?: string },
): Complaint {
  return { cause, expected, actual: prefix + shorten(text), offending: text };
}

/** For a reply that the agent left out. A crash or a stall is left to the rules about those. */
export function missingReply(call: Call, expected: string): Assessment {
  const { exchange } = call;
  const { loss } = exchange;
  if (!isOpen(call) || loss?.cause !== "unanswered") return undefined;
  const junk = exchange.http
    ? undefined
    : exchange.frames.find(({ answers }) => answers.length === 0);
  return {
    cause: "no-reply",
    expected,
    actual: junk ? `no JSON-RPC reply, only this on stdout: ${shorten(junk.text)}` : loss.detail,
    provisional: loss.provisional,
    basicRule: GETS_A_REPLY,
    ...httpError(exchange),
  };
}

/** For a missing reply that only a `hardened` rule asks for. The wait for such a reply is short. */
export function missingOptionalReply(
  { exchange }: Call,
  expected: string,
  record: AgentRecord,
): Assessment {
  if (!wentOnAfter(exchange, record) || exchange.isCrowded) return undefined;
  const { http } = exchange;
  if (http) {
    return {
      expected,
      actual: withoutReply(http.status),
      cause: "no-reply",
      ...httpError(exchange),
    };
  }
  return { expected, actual: "no reply", cause: "no-reply", provisional: !record.hasLongWaits };
}

const UNCAUGHT =
  "HTTP 500 usually means that an exception left the handler: catch it, and answer with a JSON-RPC error.";
const FRAMEWORK =
  "If it is your framework that refuses the body, take the body as raw bytes, with no model or JSON middleware, and parse it in your handler.";
const withoutReply = (status: number) => `HTTP ${status} with no JSON-RPC reply`;

/**
 * An HTTP error in place of a reply. The body is left to the record: it differs where the cause is
 * the same.
 */
export function httpError({ http, calls, frames: [body] }: Exchange): Partial<Complaint> {
  if (!http || http.status < 400 || body?.answers.length) return {};
  const { status } = http;
  const isBodyRefused = (status === 400 || status === 422) && !calls.every(isValidCall);
  const frameworkAdvice = isBodyRefused ? FRAMEWORK : undefined;
  return {
    actual: withoutReply(status),
    offending: body?.text,
    cause: "http-status",
    detail: String(status),
    advice: status === 500 ? UNCAUGHT : frameworkAdvice,
  };
}

/** Demands an error with one of these codes. */
export function repliesWithError(call: Call, codes: number[]): Assessment {
  const reply = replyTo(call);
  if (reply?.members && codes.some((code) => code === reply.code)) return true;
  const what = call.exchange.message.isBatch ? "an item of the batch" : describe(call.exchange);
  const expected = `error ${codes.join(" or ")} for ${what}`;
  if (!reply) return missingReply(call, expected);
  if (!reply.members) return undefined;
  return { expected, ...describeOutcome(reply) };
}

/** Demands the error that JSON-RPC names for such a call, if it names one. */
export function repliesWithDueError(call: Call): Assessment {
  const codes = errorCodesDueFor(call);
  return codes.length > 0 ? repliesWithError(call, codes) : undefined;
}

export function givesResult(call: Call): Assessment {
  const reply = replyTo(call);
  // That a call was not understood has a rule of its own.
  if (!reply?.members || isMisreadCode(reply.code)) return undefined;
  const expected = `a result for ${describe(call.exchange)}`;
  if (!reply.isError) return true;
  // An error that is not well formed breaks a rule of its own.
  const error = errorOfStep(call);
  if (call.method === STEP && !error) return undefined;
  return { expected, ...describeRefusal(reply), errorPattern: error?.pattern };
}

/** A reply that is not the one due, with its result or error in full. */
export function describeReply(reply: Reply): Seen {
  const { isError, code, members, result } = reply;
  const offending = memberIn(reply, isError ? "code" : "result");
  if (!isError) {
    return { actual: `the result ${preview(result)}`, offending, cause: "unexpected-result" };
  }
  return {
    actual: `error ${preview(members?.error)}`,
    offending,
    cause: "wrong-code",
    detail: preview(code, 20),
  };
}

/** An error where a result is due. */
export function describeRefusal(reply: Reply): Seen {
  return { ...describeReply(reply), cause: "error-reply" };
}

/** Like `describeReply`, but it gives only the error's code, or says only that it is a result. */
export function describeOutcome(reply: Reply): Seen {
  const seen = describeReply(reply);
  if (!reply.isError) return { ...seen, actual: "a result, as for a valid request" };
  if (typeof reply.code !== "number") return seen;
  return { ...seen, actual: `error ${preview(reply.code)}` };
}

/** A member of a reply is wrong, or missing. */
export function badMember(
  reply: Reply,
  name: string,
  { expected, actual, detail = name }: Pick<Complaint, "expected" | "actual" | "detail">,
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
    return badMember(reply, name, {
      expected: `${member} ${expected}`,
      actual: `${member} is ${actual}`,
      detail: member,
    });
  };
}
