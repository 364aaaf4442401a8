import {
  EVENT_STREAM,
  hangUp,
  head,
  hold,
  JSON_BODY,
  reset,
  send,
  sendError,
  sendResult,
  split,
  waitMs,
  write,
} from "../actions.js";
import { AGENT, type Fault, faults, OK, PROTOCOL, TIMEOUT, TRANSPORT } from "../fault.js";

const transport = "http";
const HTML = { "Content-Type": "text/html" };
const stream = head(200, EVENT_STREAM);
const HALF = '{"jsonrpc":"2.0","id":{id},';

export const httpFaults: Fault[] = [
  ...faults(
    { kind: "error-status", allowed: [TRANSPORT, PROTOCOL], transport },
    ["http-500", "answers 500 with a web page", head(500, HTML), send("<h1>Internal Server Error</h1>")],
    ["http-404", "answers 404", head(404, HTML), send("<h1>Not Found</h1>")],
    ["http-401", "answers 401 with no body", head(401)],
    ["http-503", "answers 503 with JSON that is no reply", head(503, JSON_BODY), send('{"detail":"overloaded"}')],
    ["http-500-with-result", "answers 500 with a healthy reply", head(500, JSON_BODY), send()],
    ["http-502-binary", "answers 502 with bytes that are not UTF-8", head(502, HTML), send("{byte:FF}{byte:FE}")],
  ),
  ...faults({ kind: "error-status", allowed: [TRANSPORT, PROTOCOL, AGENT], transport }, [
    "http-500-with-error",
    "answers 500 with an error reply",
    head(500, JSON_BODY),
    sendError('{"code":-32603,"message":"Internal error"}'),
  ]),
  ...faults(
    { kind: "no-http-reply", allowed: [TRANSPORT, PROTOCOL], transport },
    ["http-202", "answers a request with 202", head(202)],
    ["http-204", "answers a request with 204", head(204)],
    ["http-empty-body", "answers 200 with no body", head(200, JSON_BODY)],
    ["http-web-page", "answers 200 with a web page", head(200, HTML), send("<h1>Welcome</h1>")],
    ["http-half-json", "answers 200 with half a reply", send(HALF)],
  ),
  ...faults(
    { kind: "dropped-connection", allowed: [TRANSPORT], transport },
    ["http-close", "closes the connection with no response", hangUp],
    ["http-reset", "resets the connection", reset],
  ),
  ...faults(
    { kind: "dropped-connection", allowed: [TRANSPORT, PROTOCOL], transport },
    [
      "http-cut-body",
      "closes the connection short of its Content-Length",
      head(200, { ...JSON_BODY, "Content-Length": "4096" }),
      write(HALF),
      hangUp,
    ],
    ["http-cut-chunks", "resets the connection inside a chunked body", write(HALF), waitMs(20), reset],
  ),
  ...faults(
    { kind: "json-response", allowed: [OK], transport },
    ["http-charset", "names a charset", head(200, { "content-type": "application/json; charset=utf-8" }), send()],
    ["http-chunked", "sends its body in chunks", split(1, 30, -1), send()],
    ["http-connection-close", "keeps no connection alive", head(200, { ...JSON_BODY, Connection: "close" }), send()],
    [
      "http-pretty-json",
      "spreads its JSON over lines",
      send('{\r\n"jsonrpc": "2.0",\n\n"id": {id},\n"result": {result}\n}\n'),
    ],
  ),

  ...faults(
    { kind: "sse", allowed: [OK], transport },
    ["sse", "answers with an SSE event", stream, send()],
    [
      "sse-charset",
      "names a charset for its SSE",
      head(200, { "Content-Type": "text/event-stream; charset=utf-8" }),
      send(),
    ],
    ["sse-no-space", "writes no space after data:", stream, write("data:{reply}\n\n")],
    ["sse-in-pieces", "cuts an SSE event across writes", stream, split(3, 20, -1), send()],
    [
      "sse-comments",
      "puts comments around its SSE data",
      stream,
      write(": hi\n\n: data: no\ndata: {reply}\n: bye\n\n"),
    ],
    [
      "sse-fields",
      "adds event, id and retry fields",
      stream,
      write("retry: 500\nevent: message\ndata: {reply}\nid: 7\n\n"),
    ],
    [
      "sse-multi-line",
      "spreads its reply over data lines",
      stream,
      write(`data: ${HALF}\ndata:\ndata: "result":{result}}\n\n`),
    ],
  ),
  ...faults(
    { kind: "sse-line-ends", allowed: [OK], transport },
    ["sse-crlf", "ends SSE lines with CR LF", stream, write(": hi\r\n\r\ndata: {reply}\r\n\r\n")],
    ["sse-cr", "ends SSE lines with CR", stream, write(": hi\r\rdata: {reply}\r\r: bye\r")],
    [
      "sse-crlf-cut",
      "cuts a CR LF in two between data lines",
      stream,
      write(`data: ${HALF}\r`),
      waitMs(20),
      write('\ndata: "result":{result}}\r\n\r\n'),
    ],
  ),
  ...faults({ kind: "sse-utf8", allowed: [OK], transport, at: "step" }, [
    "sse-utf8",
    'answers "café" in an SSE stream that names no charset',
    stream,
    sendResult('{"status":"done","public_output":"café"}'),
  ]),
  ...faults({ kind: "sse-bom", allowed: [OK], transport }, [
    "sse-bom",
    "starts its SSE stream with a byte order mark",
    stream,
    write("\uFEFFdata: {reply}\n\n"),
  ]),
  ...faults({ kind: "sse-separators", allowed: [OK], transport, at: "step" }, [
    "sse-u2028",
    "has a raw U+2028, U+2029 and U+0085 in its SSE data",
    stream,
    sendResult('{"status":"done","public_output":"a\u2028b\u2029c\u0085d"}'),
  ]),
  ...faults(
    { kind: "noise", allowed: [OK, PROTOCOL, TRANSPORT], transport },
    ["sse-empty-event", "sends an empty SSE event, then the reply", stream, write("id: 1\ndata:\n\n"), send()],
    [
      "sse-crlf-two-events",
      "sends its reply twice, in SSE events with CR LF line ends",
      stream,
      write("data: {reply}\r\n\r\ndata: {reply}\r\n\r\n"),
    ],
  ),
  ...faults(
    { kind: "no-http-reply", allowed: [TRANSPORT, PROTOCOL], transport },
    ["sse-no-reply", "ends its SSE stream with no reply", stream, write(": nothing to say\n\n")],
    ["sse-cut-event", "ends its SSE stream inside an event", stream, write(`data: ${HALF}`)],
  ),
  ...faults({ kind: "unusual-error", allowed: [AGENT], transport }, [
    "sse-error",
    "sends an error reply as an SSE event",
    stream,
    sendError('{"code":-32000,"message":"fault agent: failing on purpose"}'),
  ]),
  ...faults({ kind: "sse-left-open", allowed: [OK, TIMEOUT], transport }, [
    "sse-left-open",
    "leaves its SSE stream open after the reply",
    stream,
    send(),
    hold,
  ]),
];
