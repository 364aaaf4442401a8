import { rewrite, send, split, write } from "../actions.js";
import { AGENT, ANY_OUTCOME, faults, OK, PROTOCOL, TIMEOUT, TRANSPORT } from "../fault.js";
import {
  altered,
  fail,
  FAILURE,
  HALF,
  NOT_UNDERSTOOD,
  sendDone,
  sendError,
  sendResult,
  sendText,
} from "../replies.js";

const NOTIFICATION = '{"jsonrpc":"2.0","method":"agent/progress","params":{}}';
const STRAY =
  '{"jsonrpc":"2.0","id":"not-your-id","result":{"status":"done","public_output":"a stray reply"}}';
const sendCall = (name: string, json: string) =>
  sendDone(`"tool_calls":[{"name":"${name}","arguments":${json}}]`);
const openResult = (members: string) => write(`${HALF}"result":{"status":"done",${members}`);
const withVersion = (version: string) => send(`{${version}"id":{id},"result":{result}}`);
const withId = (id: string) => send(`{"jsonrpc":"2.0",${id}"result":{result}}`);

export const replyFaults = faults(
  {},
  { kind: "bad-status", allowed: [PROTOCOL], at: "step" },
  [
    "missing-status",
    "sends a result with no status",
    rewrite(/"status":"\w+",?/, ""),
    altered(/,\}/, "}"),
  ],
  [
    "unknown-status",
    'sends the status "finished"',
    altered(/"status":"\w+"/, '"status":"finished"'),
  ],
  { kind: "wrong-type", allowed: [PROTOCOL], at: "step" },
  ["array-status", "sends an array as its status", sendResult('{"status":[]}')],
  { kind: "wrong-member-type", allowed: [PROTOCOL], at: "step" },
  ["numeric-output", "sends a number as public_output", sendDone('"public_output":42')],
  { kind: "wrong-type", allowed: [PROTOCOL] },
  ["null-result", "sends null as its result", sendResult("null")],
  { kind: "name-case", allowed: [PROTOCOL], at: "step" },
  ["capital-status", "writes Status for status", sendResult('{"Status":"done"}')],
  [
    "capital-result",
    "writes Result for result",
    send('{"jsonrpc":"2.0","id":{id},"Result":{result}}'),
  ],
  ["capital-tool-name", "writes NAME in a tool call", sendDone('"tool_calls":[{"NAME":"add"}]')],
  { kind: "large-integer", allowed: [OK], at: "step" },
  [
    "large-integer",
    "calls the tool add with n = 9007199254740993, which a double cannot hold",
    sendCall("add", '{"n":9007199254740993}'),
  ],
  { kind: "borderline", allowed: [OK, PROTOCOL], at: "step" },
  [
    "float-count",
    "writes a token count as 1.0",
    altered(/("result":\{)/, '$1"usage":{"input_tokens":1.0},'),
  ],

  { kind: "error-reply", allowed: [AGENT] },
  ["error-reply", "answers with error -32000", sendError(FAILURE)],
  { kind: "unusual-error", allowed: [AGENT] },
  ["internal-error", "answers with error -32603", fail(-32603, "Internal error")],
  ["method-not-found", "answers with error -32601", fail(-32601, "Method not found")],
  ["invalid-params", "answers with error -32602", fail(-32602, "Invalid params")],
  ["parse-error", "answers with error -32700", fail(-32700, "Parse error")],
  ["error-code-0", "answers with error 0 and an empty message", fail(0, "")],
  [
    "error-with-data",
    "answers with an error that has data",
    sendError('{"code":42,"message":"é {x} %s","data":[{}]}'),
  ],
  [
    "error-about-timeout",
    "answers with an error whose message speaks of a timeout",
    fail(-32000, "timeout: the model timed out, connection closed, invalid protocol"),
  ],
  { kind: "unusual-error", allowed: [AGENT, PROTOCOL], at: "step" },
  [
    "version-error-at-step",
    "answers a step with error -32001",
    fail(-32001, "VERSION_UNSUPPORTED"),
  ],
  { kind: "bad-error", allowed: [AGENT, PROTOCOL, TIMEOUT], overHttp: [TRANSPORT] },
  ["error-null-id", "answers with an error whose id is null", NOT_UNDERSTOOD],
  { kind: "bad-error", allowed: [PROTOCOL, AGENT] },
  ["error-as-string", "sends a string as its error", sendError('"boom"')],
  ["error-as-array", "sends an array as its error", sendError("[]")],
  ["error-as-null", "sends a null error and no result", sendError("null")],
  ["error-empty", "sends an error with no code or message", sendError("{}")],
  [
    "error-wrong-types",
    "sends an error with members of the wrong types",
    sendError('{"code":[],"message":{}}'),
  ],
  [
    "result-and-error",
    "sends both a result and an error",
    sendResult(`{result},"error":${FAILURE}`),
  ],

  { kind: "bad-envelope", allowed: [PROTOCOL] },
  ["no-jsonrpc", "leaves out the jsonrpc member", withVersion("")],
  ["jsonrpc-1", 'says jsonrpc "1.0"', withVersion('"jsonrpc":"1.0",')],
  ["jsonrpc-number", "sends jsonrpc as a number", withVersion('"jsonrpc":2.0,')],
  ["no-result", "sends neither a result nor an error", send('{"jsonrpc":"2.0","id":{id}}')],
  { kind: "wrong-id", allowed: [PROTOCOL, TIMEOUT], overHttp: [TRANSPORT] },
  ["wrong-id", "answers with another id", withId('"id":-987654,')],
  ["no-id", "answers with no id", withId("")],
  ["null-id", "sends its result with a null id", withId('"id":null,')],
  ["array-id", "wraps the id in an array", withId('"id":[{id}],')],
  [
    "retyped-id",
    "turns a numeric id into a string, or adds to a string id",
    altered(/"id":(?:"((?:[^"\\]|\\.)*)"|([^,]*))/, '"id":"$1$1$2"'),
  ],
  { kind: "not-a-reply", allowed: [PROTOCOL, TIMEOUT], overHttp: [TRANSPORT] },
  ["reply-in-array", "wraps its reply in an array", send("[{reply}]")],
  ["only-junk", "sends a line of text and no reply", send("this is not JSON")],
  ["only-null", "sends null and no reply", send("null")],
  ["echo-request", "sends the request back", send("{message}")],

  { kind: "noise", allowed: [OK, PROTOCOL], overHttp: [TRANSPORT] },
  ["junk-then-reply", "sends a line of text, then the reply", send("Loading model..."), send()],
  [
    "scalar-then-reply",
    "sends a bare number and null, then the reply",
    send("42"),
    send("null"),
    send(),
  ],
  [
    "json-log-then-reply",
    "sends a JSON log line, then the reply",
    send('{"level":"info"}'),
    send(),
  ],
  [
    "stray-then-reply",
    "answers an id that was never sent, then the right one",
    send(STRAY),
    send(),
  ],
  { kind: "noise", allowed: [OK, PROTOCOL], transport: "stdio" },
  ["blank-then-reply", "sends a blank line, then the reply", write("\n"), send()],
  { kind: "noise", allowed: [OK, PROTOCOL] },
  ["notification-then-reply", "sends a notification, then the reply", send(NOTIFICATION), send()],
  { kind: "duplicate-reply", allowed: [OK], next: [OK, PROTOCOL], transport: "stdio", at: "step" },
  ["reply-twice", "sends its reply twice", send("{reply}\n{reply}")],
  { kind: "unreadable", allowed: ANY_OUTCOME, at: "step" },
  [
    "invalid-utf8",
    "sends bytes that are not UTF-8 inside a string",
    sendText("caf{byte:E9} {byte:FF}{byte:FE}"),
  ],
  ["nan", "sends a bare NaN among a tool's arguments", sendCall("divide", '{"quotient":NaN}')],
  ["huge-numbers", "sends 1e999 as a token count", sendDone('"usage":{"input_tokens":1e999}')],
  { kind: "extreme-size", allowed: ANY_OUTCOME, at: "step" },
  [
    "deep-nesting",
    "sends a result nested 100,000 deep",
    openResult('"extra":'),
    write("[", 100_000),
    write("]", 100_000),
    send("}}"),
  ],
  [
    "huge-output",
    "sends 4 MiB as public_output",
    openResult('"public_output":"'),
    write("x", 4 * 1024 * 1024),
    send('"}}'),
  ],

  { kind: "json-spelling", allowed: [OK], transport: "stdio" },
  ["crlf", "ends its lines with CR LF, cut in two", split(-1), send("{reply}\r")],
  { kind: "json-spelling", allowed: [OK] },
  [
    "reordered",
    "writes its members in another order",
    send('{"result":{result},"id":{id},"jsonrpc":"2.0"}'),
  ],
  [
    "spaced",
    "pads its JSON with white space",
    send(' \t{ "jsonrpc" : "2.0" ,\t"id" : {id} , "result" : {result} } '),
  ],
  [
    "escaped-names",
    "escapes letters in member names",
    send('{"jsonrpc":"2\\u002e0","\\u0069d":{id},"r\\u0065sult":{result}}'),
  ],
  { kind: "extra-members", allowed: [OK] },
  [
    "extra-envelope-member",
    "adds an unknown member to the envelope",
    send('{"meta":{"id":0,"error":"none"},"jsonrpc":"2.0","id":{id},"result":{result}}'),
  ],
);
