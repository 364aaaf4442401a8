import { isPlainInitialize, isSecondInitialize } from "../../src/agent/record/calls.js";
import { paramsOf } from "../../src/agent/record/message.js";
import type { Call } from "../../src/agent/record/record.js";
import { isObject, preview } from "../../src/protocol/json.js";
import { INITIALIZE } from "../../src/protocol/rpc.js";
import { CURRENT_VERSION } from "../../src/protocol/version.js";
import {
  called,
  check,
  eachCall,
  eachReply,
  ecp,
  fitsSchema,
  givesResult,
  memberIn,
  must,
  PRACTICE,
  resultOf,
  should,
} from "./judging.js";

const method = INITIALIZE;
const isFirst = ({ exchange }: Call) => exchange.before.initializes === 0;
/** Another minor has a rule of its own. */
const isUsual = (call: Call) =>
  isPlainInitialize(call) && (paramsOf(call).protocol_version ?? CURRENT_VERSION) === CURRENT_VERSION;

export const initializeChecks = [
  check({
    id: "initialize/answers",
    tier: "core",
    method,
    rule: must(ecp("3.1"), "An offer of version 1.0 is answered with a result."),
    fix: 'Answer agent/initialize with {"name": "my-agent", "protocol_version": "1.0", "capabilities": {}}.',
    judge: eachCall((call) => isUsual(call) && isFirst(call), givesResult),
  }),
  check({
    id: "initialize/name",
    tier: "core",
    method,
    rule: must(ecp("3.1"), "The result is an object with a name, a string that is not empty."),
    fix: 'Put the agent\'s display name in the result: "name": "my-agent".',
    judge: eachReply(resultOf(method), fitsSchema("initialize-result", /^(\/name)?$/)),
  }),
  check({
    id: "initialize/capabilities",
    tier: "core",
    method,
    rule: must(ecp("3.1"), "The result has capabilities, an object."),
    fix: 'Put "capabilities": {} in the result, even if there is nothing to declare.',
    judge: eachReply(resultOf(method), fitsSchema("initialize-result", /^\/capabilities/)),
  }),
  check({
    id: "initialize/config",
    tier: "core",
    method,
    rule: must(ecp("3.1"), "config is optional, and may be any object."),
    fix: "Treat a missing config as {}. Parse the whole message, so that names inside config are not taken for the envelope's.",
    trigger: called(
      (call) =>
        call.method === method &&
        call.params === "good" &&
        JSON.stringify(Object.keys(paramsOf(call).config ?? { absent: 0 })) !== "[]",
    ),
    firstCases: ({ initialize, json, id }) => {
      const config = {
        id: 7,
        method: "nested",
        protocol_version: "7.7",
        options: [1.5, true, null, { note: "café {x}" }],
      };
      const params = { config, protocol_version: CURRENT_VERSION };
      return [
        [json({ jsonrpc: "2.0", method, params, id: id() })],
        [initialize({ protocol_version: CURRENT_VERSION })],
      ];
    },
  }),
  check({
    id: "http/initialize-again",
    tier: "core",
    transport: "http",
    method,
    rule: must(ecp("6"), "Over HTTP every scenario begins with agent/initialize, so each one gives a result."),
    fix: "Let agent/initialize start afresh, however often it is called.",
    judge: eachCall((call) => isUsual(call) && !isFirst(call), givesResult),
  }),
  check({
    id: "initialize/again",
    tier: "strict",
    transport: "stdio",
    method,
    rule: must(ecp("3.1"), "A second agent/initialize gets a valid result, or an error."),
    fix: "Answer it like the first, or refuse it with an error. Either way, go on serving.",
    trigger: called((call) => call.method === method && !isFirst(call) && isSecondInitialize(call, "stdio")),
    cases: ({ initialize }) => [[initialize()]],
  }),
  check({
    id: "initialize/capability-values",
    tier: "hardened",
    method,
    rule: should(PRACTICE, "Each capability is mapped to an object. The reference runtime refuses other values."),
    fix: 'Write "capabilities": {"streaming": {}} in place of {"streaming": true}.',
    judge: eachReply(resultOf(method), (reply) => {
      const capabilities = isObject(reply.result) ? reply.result.capabilities : undefined;
      if (!isObject(capabilities)) return undefined;
      const [name, value] = Object.entries(capabilities).find(([, value]) => !isObject(value)) ?? [];
      return (
        name === undefined || {
          expected: `an object for the capability ${preview(name)}`,
          actual: preview(value),
          offending: memberIn(reply, name.slice(0, 100)),
        }
      );
    }),
  }),
];
