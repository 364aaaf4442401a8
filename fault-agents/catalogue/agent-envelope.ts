import { exit, hold, rewrite, send, sendError } from "../acts.js";
import { ANY, breaking, breakingStdio, NOT_JSON, NOTIFICATION, RESET, STEP, UNKNOWN } from "../agent-fault.js";

const replying = (pattern: RegExp, to: string) => [rewrite(pattern, to), send()];
const withId = (id: string) => replying(/"id":("(\\.|[^"\\])*"|[^,]*)/, `"id":${id}`);
const withCode = (from: number, to: number) => replying(new RegExp(`"code":${from}`), `"code":${to}`);
const CRASH = exit(1);
const NOT_UNDERSTOOD = sendError('{"code":-32700,"message":"Parse error"}', "null");

/** Faults in JSON and JSON-RPC, whatever the method. */
export const envelopeFaults = [
  ...breaking("jsonrpc/reply", ["never-answers-steps", "never answers a step", STEP, hold]),
  ...breakingStdio("session/stays-alive", ["dies-at-reset", "exits when it is reset", RESET, CRASH]),
  ...breaking(
    "json/valid-reply",
    ["writes-nan", "writes a bare NaN in a result", STEP, ...replying(/"status"/, '"score":NaN,"status"')],
    ["writes-single-quotes", "prints replies as Python prints a dict", ANY, ...replying(/"/g, "'")],
    [
      "writes-latin-1",
      "encodes its output as Latin-1",
      STEP,
      send('{"jsonrpc":"2.0","id":{id},"result":{"status":"done","logs":"caf{byte:E9}"}}'),
    ],
  ),
  ...breaking("jsonrpc/version-member", [
    "omits-jsonrpc",
    'leaves "jsonrpc" out of its replies',
    ANY,
    ...replying(/"jsonrpc":"2.0",/g, ""),
  ]),
  ...breaking("jsonrpc/result-or-error", [
    "null-error-beside-result",
    'puts "error": null beside each result',
    ANY,
    ...replying(/"result":/g, '"error":null,"result":'),
  ]),
  ...breaking("jsonrpc/error-object", [
    "error-without-message",
    "sends errors with no message",
    ANY,
    ...replying(/,"message":"[^"]*"/g, ""),
  ]),
  ...breaking(
    "jsonrpc/same-id",
    ["ids-as-strings", "turns numeric ids into strings", ANY, ...replying(/"id":(-?\d+)/g, '"id":"$1"')],
    ["null-id-on-errors", "loses the id on the error path", UNKNOWN, ...withId("null")],
  ),
  ...breaking("jsonrpc/one-reply", ["answers-steps-twice", "sends each step's reply twice", STEP, send(), send()]),
  ...breaking("jsonrpc/valid-call", [
    "lacks-reset",
    "has no agent/reset",
    RESET,
    ...replying(/"result":true/g, '"error":{"code":-32601,"message":"Method not found"}'),
  ]),
  ...breaking(
    "jsonrpc/unknown-method",
    ["unknown-method-wrong-code", "answers an unknown method with -32000", ANY, ...withCode(-32601, -32000)],
    ["unknown-method-ignored", "ignores an unknown method", UNKNOWN],
  ),
  ...breaking("jsonrpc/method-names", [
    "inherited-methods",
    "finds built-in members in its table of methods",
    /"method":"constructor"/,
    ...replying(/"error":.*/, '"result":{}}'),
  ]),
  ...breaking(
    "jsonrpc/parse-error",
    ["parse-error-wrong-code", "answers bad JSON with -32603", ANY, ...withCode(-32700, -32603)],
    ["ignores-bad-json", "ignores what is not JSON", NOT_JSON],
    ["dies-of-bad-json", "exits on what is not JSON", NOT_JSON, CRASH],
  ),
  ...breaking(
    "jsonrpc/invalid-request",
    ["dies-of-null", "exits on JSON that is not an object", /^(null|1|true|"text")$/, CRASH],
    [
      "serves-any-id",
      "serves a request whose id is an object",
      /"id":\{\}/,
      send('{"jsonrpc":"2.0","id":{},"result":true}'),
    ],
  ),
  ...breaking("jsonrpc/wrong-version", [
    "serves-version-1",
    "serves JSON-RPC 1.0",
    /"jsonrpc":"1.0"/,
    ...replying(/"error":.*/, '"result":true}'),
  ]),
  ...breakingStdio("jsonrpc/serves-after-parse-error", [
    "quits-after-parse-error",
    "answers a parse error, and then exits",
    NOT_JSON,
    send(),
    CRASH,
  ]),
  ...breaking("id/string", [
    "parses-string-ids",
    "turns a string of digits into a number",
    /"id":"\d+"/,
    ...replying(/"id":"(\d+)"/, '"id":$1'),
  ]),
  ...breaking(
    "id/integer",
    ["ids-in-32-bits", "keeps ids in 32 bits", /"id":\d{10,}/, ...withId("-2147483648")],
    ["zero-id-is-no-id", "takes id 0 for no id", /"id":0,/],
  ),
  ...breaking("id/unusual", ["empty-id-is-null", "answers an empty id with null", /"id":"",/, ...withId("null")]),
  ...breaking("id/any-number", [
    "rounds-huge-ids",
    "rounds ids to a double",
    /9007199254740993/,
    ...withId("9007199254740992"),
  ]),
  ...breaking("id/null", ["null-id-is-no-id", "takes a null id for no id", /"id":null/]),
  ...breaking("json/member-order", [
    "takes-first-id",
    'takes the first "id" in the text for the id',
    /^\{"params":\{"id":7/,
    ...withId("7"),
  ]),
  ...breaking("json/spaces", ["needs-compact-json", "finds no method after a space", /"method": "/, NOT_UNDERSTOOD]),
  ...breaking("json/whitespace", [
    "needs-leading-brace",
    'needs a message to begin with "{"',
    /^\s+\{/,
    NOT_UNDERSTOOD,
  ]),
  ...breaking("json/escapes", [
    "compares-raw-names",
    "compares method names before decoding them",
    /agent\\\//,
    sendError('{"code":-32601,"message":"Method not found"}'),
  ]),
  ...breaking("json/unknown-members", [
    "refuses-unknown-members",
    "refuses members that it does not know",
    /"trace"|"reason"|"constraints"/,
    sendError('{"code":-32602,"message":"Unknown field"}'),
  ]),
  ...breaking("json/nan", ["reads-nan", "reads NaN as a number", /:NaN/, ...withCode(-32700, -32601)]),
  ...breaking("json/bom", ["dies-of-bom", "exits on a byte order mark", /^\ufeff/, CRASH]),
  ...breaking("json/invalid-utf8", ["dies-of-bad-bytes", "exits on bytes that are not UTF-8", /\ufffd/, CRASH]),
  ...breaking("json/lone-surrogate", ["dies-of-lone-surrogate", "exits on half of a surrogate pair", /\\ud800/, CRASH]),
  ...breaking(
    "notification/no-reply",
    [
      "answers-notifications",
      "answers a notification that succeeds",
      NOTIFICATION,
      send('{"jsonrpc":"2.0","id":null,"result":true}'),
    ],
    [
      "answers-failed-notifications",
      "answers a notification that fails",
      /^\{"jsonrpc":"2\.0","method":"agent\/no-such-method"/,
      sendError('{"code":-32601,"message":"Method not found"}'),
    ],
  ),
  ...breaking("batch/empty", ["empty-batch-echoed", "answers [] with []", /^\[\]$/, send("[]")]),
  ...breaking("limits/large-message", [
    "buffer-of-4-kib",
    "cuts each message off at 4 KiB",
    /^.{4097}/s,
    NOT_UNDERSTOOD,
  ]),
  ...breaking("limits/deep-nesting", [
    "dies-at-depth-128",
    "exits on JSON deeper than 128 levels",
    /\[{128}|(\{"a":){128}/,
    CRASH,
  ]),
  ...breaking("limits/huge-message", ["dies-at-64-kib", "exits on a message over 64 KiB", /^.{65537}/s, CRASH]),
  ...breaking("limits/extreme-nesting", ["stack-overflow", "exits on JSON deeper than 1000 levels", /\[{1000}/, CRASH]),
];
