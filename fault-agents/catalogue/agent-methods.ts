import { exit, rewrite, send, sendError } from "../acts.js";
import { breaking, breakingHttp, breakingStdio, INITIALIZE, RESET, STEP } from "../agent-fault.js";

const replying = (pattern: RegExp, to: string) => [rewrite(pattern, to), send()];
const adding = (members: string) => replying(/"status":"done"/g, `"status":"done",${members}`);
const naming = (version: string) => replying(/"protocol_version":"1.0"/, `"protocol_version":${version}`);
const greeting = (version: string) =>
  replying(/"error":.*/, `"result":{"name":"a","capabilities":{},"protocol_version":"${version}"}}`);
const failing = (code = -32000) =>
  replying(/"result":.*\}$/, `"error":{"code":${code},"message":"Something went wrong"}}`);
const CRASH = exit(1);

/** Faults in ECP's own three methods. */
export const methodFaults = [
  ...breaking("initialize/answers", ["initialize-fails", "answers initialize with an error", INITIALIZE, ...failing()]),
  ...breaking("initialize/name", [
    "empty-name",
    "gives an empty name",
    INITIALIZE,
    ...replying(/"name":"[^"]*"/, '"name":""'),
  ]),
  ...breaking("initialize/capabilities", [
    "capabilities-as-list",
    "gives its capabilities as an array",
    INITIALIZE,
    ...replying(/"capabilities":\{\}/, '"capabilities":[]'),
  ]),
  ...breaking("initialize/capability-values", [
    "capabilities-as-flags",
    "maps a capability to true",
    INITIALIZE,
    ...replying(/"capabilities":\{\}/, '"capabilities":{"streaming":true}'),
  ]),
  ...breaking("initialize/config", [
    "needs-config",
    "exits if initialize has no config",
    /"params":\{"protocol_version":"1.0"\}/,
    CRASH,
  ]),
  ...breakingStdio("initialize/again", [
    "dies-at-second-initialize",
    "exits at a second initialize",
    { message: INITIALIZE, from: 2 },
    CRASH,
  ]),
  ...breakingHttp("http/initialize-again", [
    "initializes-once",
    "refuses a second initialize",
    { message: INITIALIZE, from: 2 },
    ...failing(),
  ]),
  ...breaking("version/format", ["three-part-version", "names version 1.0.0", INITIALIZE, ...naming('"1.0.0"')]),
  ...breaking(
    "version/lower-minor",
    ["echoes-minor", "claims any minor version that it is offered", /"1\.999"/, ...naming('"1.999"')],
    ["refuses-higher-minor", "refuses a higher minor version", /"1\.999"/, ...failing(-32001)],
  ),
  ...breaking(
    "version/other-major",
    ["echoes-major", "claims any major version that it is offered", /"99\.0"/, ...greeting("99.0")],
    [
      "other-major-wrong-code",
      "refuses another major version with -32602",
      INITIALIZE,
      ...replying(/-32001/, "-32602"),
    ],
  ),
  ...breaking("version/no-offer", [
    "needs-offer",
    "refuses a runtime that offers no version",
    /"params":\{"config":\{\}\}/,
    ...failing(-32602),
  ]),
  ...breaking("version/named", [
    "names-no-version",
    "names no version",
    INITIALIZE,
    ...replying(/"protocol_version":"1.0",/, ""),
  ]),
  ...breaking("step/answers", ["steps-fail", "answers every step with an error", STEP, ...failing()]),
  ...breaking("step/status", [
    "status-success",
    'answers with the status "success"',
    STEP,
    ...replying(/"done"/g, '"success"'),
  ]),
  ...breaking("step/text-fields", ["logs-as-list", "sends logs as an array", STEP, ...adding('"logs":["one"]')]),
  ...breaking("step/tool-calls", [
    "arguments-as-string",
    "sends a tool's arguments as a JSON string",
    STEP,
    ...adding('"tool_calls":[{"name":"a","arguments":"{}"}]'),
  ]),
  ...breaking("step/usage", [
    "unknown-count-is-minus-one",
    "sends -1 for a count that it does not know",
    STEP,
    ...adding('"usage":{"total_tokens":-1}'),
  ]),
  ...breaking("step/usage-not-null", [
    "unknown-count-is-null",
    "sends null for a count that it does not know",
    STEP,
    ...adding('"usage":{"total_tokens":null}'),
  ]),
  ...breaking("step/usage-not-zeros", [
    "unknown-count-is-zero",
    "sends zeros for counts that it does not know",
    STEP,
    ...adding('"usage":{"input_tokens":0,"output_tokens":0}'),
  ]),
  ...breaking("step/everyday-text", [
    "ascii-only",
    "exits on an input that is not ASCII",
    /"input":"[^"]*[^ -~]/,
    CRASH,
  ]),
  ...breaking("step/any-text", [
    "breaks-lines-at-u2028",
    "takes U+2028 for the end of a message",
    /\u2028/,
    sendError('{"code":-32700,"message":"Parse error"}', "null"),
  ]),
  ...breaking("step/repeated", [
    "third-step-has-no-status",
    "leaves out the status from its third step on",
    { message: STEP, from: 3 },
    ...replying(/"status":"done",/g, ""),
  ]),
  ...breaking("step/after-reset", [
    "broken-by-reset",
    "fails every step after a reset",
    { message: STEP, after: RESET },
    ...failing(),
  ]),
  ...breaking("reset/returns-true", [
    "reset-returns-null",
    "answers reset with null",
    RESET,
    ...replying(/"result":true/g, '"result":null'),
  ]),
  ...breaking("reset/without-params", [
    "reset-needs-params",
    "exits if reset has no params",
    /"agent\/reset"\}/,
    CRASH,
  ]),
  ...breaking("params/some-reply", [
    "dies-without-input",
    "exits on a step with no input",
    /"id":\d+,"method":"agent\/step"(,"params":\{\})?\}/,
    CRASH,
  ]),
  ...breaking("params/invalid-code", [
    "bad-params-wrong-code",
    "answers bad params with -32603",
    STEP,
    ...replying(/-32602/g, "-32603"),
  ]),
];
