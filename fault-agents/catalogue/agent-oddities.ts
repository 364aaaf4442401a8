import { head, hold, JSON_BODY, rewrite, send, split, stderr, waitMs, write } from "../actions.js";
import { agentFaults, ANY, INITIALIZE, request, STEP, UNKNOWN } from "../agent-fault.js";
import { altered, fail, selecting, stream } from "../replies.js";

const REQUEST = request();
const requestFor = ({ source }: RegExp) => request(`:${source}`);

/** Agents that are odd, and within every MUST. */
export const oddities = agentFaults(
  ["odd-split-writes", "writes its replies in pieces", STEP, split(1, 20, -1), send()],
  [
    "odd-heavy-stderr",
    "writes 256 KiB to stderr at each step",
    STEP,
    stderr("working hard....", 16_384),
    send(),
  ],
  ["odd-slow", "takes a tenth of a second over each step", STEP, waitMs(100), send()],
  [
    "odd-legacy",
    "names no version, and takes any offer",
    INITIALIZE,
    altered(/"(result|error)":.*\}$/, '"result":{"name":"old","capabilities":{}}}'),
  ],
  [
    "odd-status-only",
    "answers a step with a status alone",
    STEP,
    altered(/"result":\{"status".*\}$/s, '"result":{"status":"paused"}}'),
  ],
  [
    "odd-extra-members",
    "adds members of its own",
    ANY,
    altered(/^\{"jsonrpc"/, '{"took_ms":1,"jsonrpc"'),
  ],
  [
    "odd-refuses-batches",
    "refuses every batch with one error",
    /^\[./,
    fail(-32600, "No batches", "null"),
  ],
  ["odd-own-version", "answers another major with its own version", /"99\.0"/, selecting("1.0")],

  { transport: "stdio" },
  ["odd-crlf", "ends its lines with CR LF", REQUEST, write("{reply}\r\n")],
  ["odd-answers-blank-lines", "answers a blank line with a parse error", /^\s*$/, send()],
  [
    "odd-initializes-once",
    "refuses a second initialize",
    { message: requestFor(INITIALIZE), from: 2 },
    fail(-32600, "Already initialized"),
  ],

  { transport: "http" },
  [
    "odd-sse",
    "answers as SSE, with comments, an event name and an empty event",
    REQUEST,
    stream(": hi\n\nid: 0\ndata:\n\nevent: message\ndata:{reply}\n\n"),
  ],
  [
    "odd-sse-crlf",
    "answers as SSE with a BOM and CR LF",
    REQUEST,
    stream("\ufeffdata: {reply}\r\n\r\n"),
  ],
  [
    "odd-sse-cr-left-open",
    "answers as SSE with CR, and leaves the stream open",
    requestFor(/"agent\/step"/),
    stream("data: {reply}\r\r"),
    hold,
  ],
  [
    "odd-sse-multi-line",
    "spreads a reply over several data lines",
    REQUEST,
    rewrite(/^\{/, "{\ndata: "),
    stream("data: {reply}\n\n"),
  ],
  [
    "odd-error-statuses",
    "sends -32601 with HTTP 404",
    requestFor(UNKNOWN),
    head(404, JSON_BODY),
    send(),
  ],
  ["odd-get-stream", "opens a stream for a GET", { head: /^GET/ }, stream(": open\n\n"), hold],
  ["odd-length-required", "answers a chunked body with 411", { head: /chunked/ }, head(411)],
);
