import { exit, head, JSON_BODY, send, STAY, waitMs, write } from "../actions.js";
import {
  agentFaults,
  ANY,
  CRASH,
  INITIALIZE,
  NOTIFICATION,
  RESET,
  RESPONSE,
  STEP,
} from "../agent-fault.js";
import { altered, NOT_UNDERSTOOD, sendAs, stream } from "../replies.js";

const BATCH = /^\[./;

export const transportFaults = agentFaults(
  { transport: "stdio" },
  ["banner-on-stdout", "prints a banner on stdout", INITIALIZE, write("Agent ready\n"), send()],
  ["logs-on-stdout", "logs each message on stdout", ANY, write("got {message}\n"), send()],
  [
    "indents-replies",
    "pretty-prints its replies",
    ANY,
    altered(/^\{"jsonrpc":"2.0",(.*)\}$/, '{\n  "jsonrpc": "2.0",\n  $1\n}'),
  ],
  ["rejects-crlf", "rejects a line that ends in CR LF", /\r$/, NOT_UNDERSTOOD],
  ["blank-line-is-the-end", "takes a blank line for the end of input", /^\s*$/, exit(0)],
  ["dies-of-response", "exits on a response object", RESPONSE, CRASH],
  ["outlives-input", "keeps running when its input ends", INITIALIZE, STAY, send()],
  ["dies-of-batch", "exits on a batch", BATCH, CRASH],
  ["reset-outlasts-timeout", "takes a minute over a reset", RESET, waitMs(60_000), send()],

  { transport: "http" },
  [
    "answers-half-a-batch",
    "answers only the first request of a batch",
    BATCH,
    altered(/\},\{"jsonrpc".*/, "}]"),
  ],
  ["replies-as-text", "sends replies as text/plain", STEP, sendAs("text/plain")],
  ["result-with-500", "sends a result with HTTP 500", STEP, head(500, JSON_BODY), send()],
  ["never-closes-event", "ends an SSE event with one newline", STEP, stream("data: {reply}\n")],
  [
    "ends-with-done",
    "ends its stream with a [DONE] event",
    STEP,
    stream("data: {reply}\n\ndata: [DONE]\n\n"),
  ],
  ["notification-gets-204", "answers a notification with 204", NOTIFICATION, head(204)],
  ["response-gets-400", "answers a response object with 400", RESPONSE, head(400)],
  [
    "get-serves-page",
    "serves a page for a GET",
    { head: /^GET/ },
    sendAs("text/html", "<h1>Agent</h1>"),
  ],
  ["needs-origin", "refuses a request with no Origin", { head: /^(?![^]*\norigin:)/ }, head(403)],
  ["ignores-origin", "serves any Origin", { head: /\norigin:/ }, send()],
  [
    "matches-accept-as-text",
    "compares Accept as text",
    { head: /\naccept: text\/event-stream,/ },
    head(406),
  ],
  ["refuses-any-type", "refuses Accept: */*", { head: /\naccept: \*\/\*/ }, head(406)],
  ["reads-first-line", "reads only the first line of a body", /^\{\n/, NOT_UNDERSTOOD],
  ["chunks-unread", "reads a chunked body as empty", { head: /chunked/ }, NOT_UNDERSTOOD],
);
