import { EVENT_STREAM, exit, head, ignore, JSON_BODY, rewrite, send, sendError, waitMs, write } from "../acts.js";
import { ANY, breakingHttp, breakingStdio, INITIALIZE, NOTIFICATION, RESET, RESPONSE, STEP } from "../agent-fault.js";

const CRASH = exit(1);
const BATCH = /^\[./;

export const transportFaults = [
  ...breakingStdio(
    "stdio/only-replies",
    ["banner-on-stdout", "prints a banner on stdout", INITIALIZE, write("Agent ready\n"), send()],
    ["logs-on-stdout", "logs each message on stdout", ANY, write("got {message}\n"), send()],
  ),
  ...breakingStdio("stdio/one-line", [
    "indents-replies",
    "pretty-prints its replies",
    ANY,
    rewrite(/^\{"jsonrpc":"2.0",(.*)\}$/, '{\n  "jsonrpc": "2.0",\n  $1\n}'),
    send(),
  ]),
  ...breakingStdio("stdio/crlf", [
    "rejects-crlf",
    "rejects a line that ends in CR LF",
    /\r$/,
    sendError('{"code":-32700,"message":"Parse error"}', "null"),
  ]),
  ...breakingStdio("stdio/blank-line", [
    "blank-line-is-the-end",
    "takes a blank line for the end of input",
    /^\s*$/,
    exit(0),
  ]),
  ...breakingStdio("stdio/response-object", ["dies-of-response", "exits on a response object", RESPONSE, CRASH]),
  ...breakingStdio("stdio/exits-at-end-of-input", [
    "outlives-input",
    "keeps running when its input ends",
    INITIALIZE,
    ignore("end-of-input"),
    send(),
  ]),
  ...breakingStdio("batch/over-stdio", ["dies-of-batch", "exits on a batch", BATCH, CRASH]),

  ...breakingHttp("batch/over-http", [
    "answers-half-a-batch",
    "answers only the first request of a batch",
    BATCH,
    rewrite(/\},\{"jsonrpc".*/, "}]"),
    send(),
  ]),
  ...breakingHttp("http/content-type", [
    "replies-as-text",
    "sends replies as text/plain",
    STEP,
    head(200, { "Content-Type": "text/plain" }),
    send(),
  ]),
  ...breakingHttp("http/result-status", [
    "result-with-500",
    "sends a result with HTTP 500",
    STEP,
    head(500, JSON_BODY),
    send(),
  ]),
  ...breakingHttp("http/sse-event-closed", [
    "never-closes-event",
    "ends an SSE event with one newline",
    STEP,
    head(200, EVENT_STREAM),
    write("data: {reply}\n"),
  ]),
  ...breakingHttp("http/sse-only-replies", [
    "ends-with-done",
    "ends its stream with a [DONE] event",
    STEP,
    head(200, EVENT_STREAM),
    write("data: {reply}\n\ndata: [DONE]\n\n"),
  ]),
  ...breakingHttp("http/notification-accepted", [
    "notification-gets-204",
    "answers a notification with 204",
    NOTIFICATION,
    head(204),
  ]),
  ...breakingHttp("http/response-accepted", [
    "response-gets-400",
    "answers a response object with 400",
    RESPONSE,
    head(400),
  ]),
  ...breakingHttp("http/get", [
    "get-serves-page",
    "serves a page for a GET",
    { head: /^GET/ },
    head(200, { "Content-Type": "text/html" }),
    send("<h1>Agent</h1>"),
  ]),
  ...breakingHttp("http/origin-optional", [
    "needs-origin",
    "refuses a request with no Origin",
    { head: /^(?![^]*\norigin:)/ },
    head(403),
  ]),
  ...breakingHttp("http/origin-validated", ["ignores-origin", "serves any Origin", { head: /\norigin:/ }, send()]),
  ...breakingHttp("http/equivalent-headers", [
    "matches-accept-as-text",
    "compares Accept as text",
    { head: /\naccept: text\/event-stream,/ },
    head(406),
  ]),
  ...breakingHttp("http/accept-anything", [
    "refuses-any-type",
    "refuses Accept: */*",
    { head: /\naccept: \*\/\*/ },
    head(406),
  ]),
  ...breakingHttp("http/body-line-breaks", [
    "reads-first-line",
    "reads only the first line of a body",
    /^\{\n/,
    sendError('{"code":-32700,"message":"Parse error"}', "null"),
  ]),
  ...breakingHttp("http/chunked-body", [
    "chunks-unread",
    "reads a chunked body as empty",
    { head: /chunked/ },
    sendError('{"code":-32700,"message":"Parse error"}', "null"),
  ]),
  ...breakingStdio("jsonrpc/reply", [
    "reset-outlasts-timeout",
    "takes a minute over a reset",
    RESET,
    waitMs(60_000),
    send(),
  ]),
];
