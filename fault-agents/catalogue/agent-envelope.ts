import { hold, send } from "../actions.js";
import {
  agentFaults,
  ANY,
  CRASH,
  NOT_JSON,
  NOTIFICATION,
  notification,
  RESET,
  STEP,
  UNKNOWN,
} from "../agent-fault.js";
import { altered, fail, NOT_UNDERSTOOD, sendDone, sendResult, succeeding } from "../replies.js";

const NOT_FOUND = fail(-32601, "Method not found");
const withId = (id: string) => altered(/"id":("(\\.|[^"\\])*"|[^,]*)/, `"id":${id}`);
const withCode = (from: number, to: number) =>
  altered(new RegExp(`"code":${from}`), `"code":${to}`);

/** Faults in JSON and JSON-RPC, whatever the method. */
export const envelopeFaults = agentFaults(
  ["never-answers-steps", "never answers a step", STEP, hold],
  [
    "writes-nan",
    "writes a bare NaN in a result",
    STEP,
    altered(/"status"/, '"score":NaN,"status"'),
  ],
  ["writes-single-quotes", "prints replies as Python prints a dict", ANY, altered(/"/g, "'")],
  ["writes-latin-1", "encodes its output as Latin-1", STEP, sendDone('"logs":"caf{byte:E9}"')],
  ["omits-jsonrpc", 'leaves "jsonrpc" out of its replies', ANY, altered(/"jsonrpc":"2.0",/g, "")],
  [
    "null-error-beside-result",
    'puts "error": null beside each result',
    ANY,
    altered(/"result":/g, '"error":null,"result":'),
  ],
  [
    "error-without-message",
    "sends errors with no message",
    ANY,
    altered(/,"message":"[^"]*"/g, ""),
  ],
  ["ids-as-strings", "turns numeric ids into strings", ANY, altered(/"id":(-?\d+)/g, '"id":"$1"')],
  ["null-id-on-errors", "loses the id on the error path", UNKNOWN, withId("null")],
  ["answers-steps-twice", "sends each step's reply twice", STEP, send(), send()],
  [
    "lacks-reset",
    "has no agent/reset",
    RESET,
    altered(/"result":true/g, '"error":{"code":-32601,"message":"Method not found"}'),
  ],
  [
    "unknown-method-wrong-code",
    "answers an unknown method with -32000",
    ANY,
    withCode(-32601, -32000),
  ],
  ["unknown-method-ignored", "ignores an unknown method", UNKNOWN],
  [
    "inherited-methods",
    "finds built-in members in its table of methods",
    /"method":"constructor"/,
    succeeding("{}"),
  ],
  ["parse-error-wrong-code", "answers bad JSON with -32603", ANY, withCode(-32700, -32603)],
  ["ignores-bad-json", "ignores what is not JSON", NOT_JSON],
  ["dies-of-bad-json", "exits on what is not JSON", NOT_JSON, CRASH],
  ["dies-of-null", "exits on JSON that is not an object", /^(null|1|true|"text")$/, CRASH],
  [
    "serves-any-id",
    "serves a request whose id is an object",
    /"id":\{\}/,
    sendResult("true", "{}"),
  ],
  ["serves-version-1", "serves JSON-RPC 1.0", /"jsonrpc":"1.0"/, succeeding("true")],
  [
    "parses-string-ids",
    "turns a string of digits into a number",
    /"id":"\d+"/,
    altered(/"id":"(\d+)"/, '"id":$1'),
  ],
  ["ids-in-32-bits", "keeps ids in 32 bits", /"id":\d{10,}/, withId("-2147483648")],
  ["zero-id-is-no-id", "takes id 0 for no id", /"id":0,/],
  ["empty-id-is-null", "answers an empty id with null", /"id":"",/, withId("null")],
  ["rounds-huge-ids", "rounds ids to a double", /9007199254740993/, withId("9007199254740992")],
  [
    "fractional-id-is-bad-json",
    "answers a fractional id with a parse error",
    /"id":1\.5/,
    NOT_UNDERSTOOD,
  ],
  ["null-id-is-no-id", "takes a null id for no id", /"id":null/],
  [
    "takes-first-id",
    'takes the first "id" in the text for the id',
    /^\{"params":\{"id":7/,
    withId("7"),
  ],
  ["needs-compact-json", "finds no method after a space", /"method": "/, NOT_UNDERSTOOD],
  ["needs-leading-brace", 'needs a message to begin with "{"', /^\s+\{/, NOT_UNDERSTOOD],
  ["compares-raw-names", "compares method names before decoding them", /agent\\\//, NOT_FOUND],
  [
    "refuses-unknown-members",
    "refuses members that it does not know",
    /"trace"|"reason"|"constraints"/,
    fail(-32602, "Unknown field"),
  ],
  ["reads-nan", "reads NaN as a number", /:NaN/, withCode(-32700, -32601)],
  ["dies-of-bom", "exits on a byte order mark", /^\ufeff/, CRASH],
  ["dies-of-bad-bytes", "exits on bytes that are not UTF-8", /\ufffd/, CRASH],
  ["dies-of-lone-surrogate", "exits on half of a surrogate pair", /\\ud800/, CRASH],
  [
    "answers-notifications",
    "answers a notification that succeeds",
    NOTIFICATION,
    sendResult("true", "null"),
  ],
  [
    "answers-failed-notifications",
    "answers a notification that fails",
    notification(UNKNOWN),
    NOT_FOUND,
  ],
  [
    "answers-bad-notifications",
    "answers a notification whose params are bad",
    notification(/"agent\/step","params":\{\}\}$/),
    fail(-32602, "Invalid params"),
  ],
  ["empty-batch-echoed", "answers [] with []", /^\[\]$/, send("[]")],
  ["buffer-of-4-kib", "cuts each message off at 4 KiB", /^.{4097}/s, NOT_UNDERSTOOD],
  ["dies-at-depth-128", "exits on JSON deeper than 128 levels", /\[{128}|(\{"a":){128}/, CRASH],
  ["dies-at-64-kib", "exits on a message over 64 KiB", /^.{65537}/s, CRASH],
  ["stack-overflow", "exits on JSON deeper than 1000 levels", /\[{1000}/, CRASH],

  { transport: "stdio" },
  ["dies-at-reset", "exits when it is reset", RESET, CRASH],
  ["quits-after-parse-error", "answers a parse error, and then exits", NOT_JSON, send(), CRASH],
);
