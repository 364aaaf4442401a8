import { describe, isDeclined } from "../../src/agent/record/calls.js";
import type { AgentRecord, Call, Exchange } from "../../src/agent/record/record.js";
import { core, ecp, hardened, PRACTICE, strict, type Verdict } from "../../src/core/check.js";
import { shorten } from "../../src/protocol/json.js";
import { isEventStreamType, isJsonType } from "../../src/protocol/media-types.js";
import { badFrame, GETS_A_REPLY, httpError } from "./complaints.js";
import {
  type Assessment,
  called,
  type Complaint,
  eachExchange,
  httpCheck,
  neverSeen,
} from "./judging.js";
import { notifications, responses } from "./notifications.js";

const hasResult = ({ kind, replies }: Call) =>
  kind === "request" && replies[0]?.result !== undefined;
/**
 * A request that need not be answered may be refused in any way, but a result for it is a reply
 * like any other.
 */
const answersRequest = ({ calls }: Exchange) =>
  calls.some(
    (call) =>
      hasResult(call) ||
      (call.kind === "request" && call.owes === "reply" && call.replies.length > 0),
  );
const holdsOnly =
  (wanted: Call["kind"]) =>
  ({ calls, refusal }: Exchange) =>
    !refusal && calls.every(({ kind, owes }) => kind === wanted && owes === "nothing");

/** `sequel` goes on from "HTTP 404". */
function wrongStatus(status: number, expected: string, sequel = ""): Complaint {
  return {
    cause: "http-status",
    expected,
    actual: `HTTP ${status}${sequel}`,
    detail: String(status),
  };
}

function noResponse({ loss }: Exchange, expected: string): Assessment {
  if (loss?.cause !== "unanswered") return undefined;
  const { detail, provisional } = loss;
  return { cause: "no-reply", expected, actual: detail, provisional, basicRule: GETS_A_REPLY };
}

function isAccepted(exchange: Exchange): Assessment {
  if (isDeclined(exchange)) return undefined;
  const { http, frames } = exchange;
  const expected = `HTTP 202 and no body for ${describe(exchange)}`;
  if (!http) return noResponse(exchange, expected);
  if (http.status === 202 && http.bodyBytes === 0) return true;
  const text = frames[0]?.text;
  const body =
    http.bodyBytes === 0 ? "" : ` with the body ${shorten(text ?? "of an event stream")}`;
  return { ...wrongStatus(http.status, expected, body), offending: text, ...httpError(exchange) };
}

/** A judge of each reply that comes as SSE. */
function overSse(assess: (exchange: Exchange) => Assessment): (record: AgentRecord) => Verdict[] {
  const judge = eachExchange(
    (exchange) => exchange.http?.isSse === true && answersRequest(exchange),
    assess,
  );
  return (record) => {
    if (!record.exchanges.some(answersRequest)) return [];
    return [...judge(record), neverSeen("a reply sent as SSE")];
  };
}

export const httpResponseChecks = [
  httpCheck({
    id: "http/content-type",
    rule: core(ecp("2.2"), "A request is answered as application/json or as text/event-stream."),
    fix: "Set Content-Type: application/json on every response that holds a reply, errors included.",
    judge: eachExchange(answersRequest, ({ http }) => {
      const type = http?.contentType;
      if (isJsonType(type) || isEventStreamType(type)) return true;
      return {
        cause: "http-header",
        expected: "Content-Type: application/json or text/event-stream",
        actual: shorten(type ?? "no Content-Type"),
      };
    }),
  }),
  httpCheck({
    id: "http/result-status",
    rule: core("RFC 9110 §15", "A result comes with a status that means success."),
    fix: "Send a result with HTTP 200. Runtimes take any 3xx, 4xx or 5xx for a failure of the transport.",
    judge: eachExchange(
      // A batch may have the status of an error among its replies.
      ({ calls }) => calls.some(hasResult) && !calls.some(({ replies }) => replies[0]?.isError),
      ({ http }) => {
        if (!http) return undefined;
        return http.status < 300 ? true : wrongStatus(http.status, "HTTP 200");
      },
    ),
  }),
  httpCheck({
    id: "http/sse-event-closed",
    rule: core(`${ecp("2.2")}; HTML §9.2.6`, "A reply sent as SSE is a complete event."),
    fix: 'End the event with a blank line, "data: …\\n\\n", and flush. Clients drop an event that is never closed.',
    judge: overSse(({ frames }) => {
      const text = frames.find(({ flaw }) => flaw === "unclosed")?.text;
      if (text === undefined) return true;
      return badFrame(text, {
        cause: "no-reply",
        expected: "a blank line after the event",
        prefix: "none after ",
      });
    }),
  }),
  httpCheck({
    id: "http/notification-accepted",
    rule: strict(ecp("2.2"), "A POST that holds only notifications gets 202 and no body."),
    fix: 'If a message has a "method" and no "id", answer 202 with an empty body, not 200 or 204, even if the method fails or is unknown.',
    judge: eachExchange(holdsOnly("notification"), isAccepted),
    cases: notifications,
  }),
  httpCheck({
    id: "http/response-accepted",
    rule: strict(ecp("2.2"), "A POST that holds a JSON-RPC response gets 202 and no body."),
    fix: 'Answer 202 with an empty body if the message has "result" or "error" and no "method".',
    trigger: called(({ kind }) => kind === "response"),
    judge: eachExchange(holdsOnly("response"), isAccepted),
    cases: responses,
  }),
  httpCheck({
    id: "http/get",
    rule: strict(ecp("2.2"), "A GET of the endpoint gets an SSE stream, or 405."),
    fix: "Answer GET on the ECP path with 405 Method Not Allowed. Serve pages and health checks on other paths.",
    trigger: called(({ kind }) => kind === "get"),
    judge: eachExchange(holdsOnly("get"), (exchange) => {
      const { http } = exchange;
      const expected = "HTTP 405, or HTTP 200 with text/event-stream";
      if (!http) return noResponse(exchange, expected);
      if (http.status === 405 || (http.status === 200 && http.isSse)) return true;
      const type = shorten(http.contentType ?? "no Content-Type");
      return wrongStatus(http.status, expected, ` with ${type}`);
    }),
    cases: () => [[{ send: "", http: { method: "GET" } }]],
  }),
  httpCheck({
    id: "http/sse-only-replies",
    rule: hardened(
      PRACTICE,
      "Every SSE event with data holds a reply. ECP has no other messages, and a runtime may reject them.",
    ),
    fix: 'Use comments (": ping") to keep a stream alive, and send no "[DONE]" or progress events.',
    judge: overSse(({ frames }) => {
      const text = frames.find(({ answers }) => answers.length === 0)?.text;
      if (text === undefined) return true;
      return badFrame(text, { cause: "stray-output", expected: "only replies as data" });
    }),
  }),
];
