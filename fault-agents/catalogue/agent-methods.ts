import { agentFaults, CRASH, INITIALIZE, RESET, STEP } from "../agent-fault.js";
import { altered, NOT_UNDERSTOOD, selecting } from "../replies.js";

const adding = (members: string) => altered(/"status":"done"/g, `"status":"done",${members}`);
const counting = (members: string) => adding(`"usage":{${members}}`);
const declaring = (json: string) => altered(/"capabilities":\{\}/, `"capabilities":${json}`);
const naming = (version: string) =>
  altered(/"protocol_version":"1.0"/, `"protocol_version":${version}`);
const calling = (members: string) => adding(`"tool_calls":[{"name":"a",${members}}]`);
const failing = (code = -32000) =>
  altered(/"result":.*\}$/s, `"error":{"code":${code},"message":"Something went wrong"}}`);

/** Faults in ECP's own three methods. */
export const methodFaults = agentFaults(
  ["initialize-fails", "answers initialize with an error", INITIALIZE, failing()],
  ["empty-name", "gives an empty name", INITIALIZE, altered(/"name":"[^"]*"/, '"name":""')],
  ["capabilities-as-list", "gives its capabilities as an array", INITIALIZE, declaring("[]")],
  [
    "capabilities-as-flags",
    "maps a capability to true",
    INITIALIZE,
    declaring('{"streaming":true}'),
  ],
  [
    "needs-config",
    "exits if initialize has no config",
    /"params":\{"protocol_version":"1.0"\}/,
    CRASH,
  ],
  [
    "refuses-config",
    "refuses a config with a member that it does not know",
    /"config":\{"/,
    failing(-32602),
  ],
  [
    "names-package-version",
    "names its own version, 2.3, as the protocol's",
    INITIALIZE,
    naming('"2.3"'),
  ],
  ["three-part-version", "names version 1.0.0", INITIALIZE, naming('"1.0.0"')],
  ["echoes-minor", "claims any minor version that it is offered", /"1\.999"/, naming('"1.999"')],
  ["refuses-higher-minor", "refuses a higher minor version", /"1\.999"/, failing(-32001)],
  ["echoes-major", "claims any major version that it is offered", /"99\.0"/, selecting("99.0")],
  [
    "other-major-wrong-code",
    "refuses another major version with -32602",
    INITIALIZE,
    altered(/-32001/, "-32602"),
  ],
  [
    "needs-offer",
    "refuses a runtime that offers no version",
    /"params":\{"config":\{\}\}/,
    failing(-32602),
  ],
  ["names-no-version", "names no version", INITIALIZE, altered(/"protocol_version":"1.0",/, "")],
  ["steps-fail", "answers every step with an error", STEP, failing()],
  ["status-success", 'answers with the status "success"', STEP, altered(/"done"/g, '"success"')],
  ["logs-as-list", "sends logs as an array", STEP, adding('"logs":["one"]')],
  [
    "arguments-as-string",
    "sends a tool's arguments as a JSON string",
    STEP,
    calling('"arguments":"{}"'),
  ],
  [
    "unknown-count-is-minus-one",
    "sends -1 for a count that it does not know",
    STEP,
    counting('"total_tokens":-1'),
  ],
  [
    "unknown-count-is-null",
    "sends null for a count that it does not know",
    STEP,
    counting('"total_tokens":null'),
  ],
  [
    "unknown-count-is-zero",
    "sends zeros for counts that it does not know",
    STEP,
    counting('"input_tokens":0,"output_tokens":0'),
  ],
  ["count-as-float", "writes a count as 12.0", STEP, counting('"total_tokens":12.0')],
  [
    "total-below-parts",
    "leaves the output out of its total",
    STEP,
    counting('"input_tokens":9,"output_tokens":3,"total_tokens":9'),
  ],
  ["camel-case-members", "sends toolCalls", STEP, adding('"toolCalls":[{"name":"a"}]')],
  ["arguments-as-args", "sends a tool's arguments as args", STEP, calling('"args":{}')],
  [
    "provider-count-names",
    "sends prompt_tokens",
    STEP,
    counting('"prompt_tokens":9,"total_tokens":12'),
  ],
  [
    "raises-on-accents",
    "answers an input that is not ASCII with an error",
    /"input":"[^"]*[^ -~]/,
    failing(),
  ],
  ["ascii-only", "exits on an input that is not ASCII", /"input":"[^"]*[^ -~]/, CRASH],
  ["breaks-lines-at-u2028", "takes U+2028 for the end of a message", /\u2028/, NOT_UNDERSTOOD],
  [
    "third-step-has-no-status",
    "leaves out the status from its third step on",
    { message: STEP, from: 3 },
    altered(/"status":"done",/g, ""),
  ],
  ["broken-by-reset", "fails every step after a reset", { message: STEP, after: RESET }, failing()],
  [
    "reset-returns-null",
    "answers reset with null",
    RESET,
    altered(/"result":true/g, '"result":null'),
  ],
  ["reset-needs-params", "exits if reset has no params", /"agent\/reset"\}/, CRASH],
  [
    "dies-without-input",
    "exits on a step with no input",
    /"id":\d+,"method":"agent\/step"(,"params":\{\})?\}/,
    CRASH,
  ],
  ["bad-params-wrong-code", "answers bad params with -32603", STEP, altered(/-32602/g, "-32603")],
  { transport: "stdio" },
  [
    "dies-at-second-initialize",
    "exits at a second initialize",
    { message: INITIALIZE, from: 2 },
    CRASH,
  ],
  { transport: "http" },
  ["initializes-once", "refuses a second initialize", { message: INITIALIZE, from: 2 }, failing()],
);
