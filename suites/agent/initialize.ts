import type { Cases } from "../../src/agent/check.js";
import {
  isConfigured,
  isLoneCall,
  isPlainInitialize,
  isSecondInitialize,
  replyTo,
} from "../../src/agent/record/calls.js";
import { paramsOf } from "../../src/agent/record/message.js";
import type { Call } from "../../src/agent/record/record.js";
import { isObject, preview } from "../../src/protocol/json.js";
import { INITIALIZE, METHOD_NOT_FOUND, PARSE_ERROR } from "../../src/protocol/rpc.js";
import { CURRENT_VERSION, parseVersion } from "../../src/protocol/version.js";
import {
  badMember,
  called,
  check,
  core,
  eachCall,
  eachReply,
  ecp,
  fitsSchema,
  givesResult,
  hardened,
  jsonRpc,
  neverSeen,
  PRACTICE,
  REFERENCE,
  refused,
  resultOf,
  strict,
} from "./judging.js";

const method = INITIALIZE;
const isFirst = ({ exchange }: Call) => exchange.before.initializes === 0;
/** Another minor has a rule of its own. */
const offersCurrent = (call: Call) => (paramsOf(call).protocol_version ?? CURRENT_VERSION) === CURRENT_VERSION;
const isUsual = (call: Call) => isPlainInitialize(call) && offersCurrent(call);

/** Its names are those of the envelope and of params, and come first, to mislead a search of the text. */
const withConfig: Cases = ({ json, id }) => {
  const config = { id: 7, method: "nested", protocol_version: "7.7", options: [1.5, true, null, { note: "café {x}" }] };
  return [[json({ jsonrpc: "2.0", method, params: { config, protocol_version: CURRENT_VERSION }, id: id() })]];
};

export const initializeChecks = [
  check({
    id: "initialize/answers",
    method,
    rule: core(
      ecp("3.1"),
      "An agent/initialize that offers version 1.0 gets a result, which names no other major version.",
    ),
    fix: 'Answer agent/initialize with a result such as {"name": "my-agent", "protocol_version": "1.0", "capabilities": {}}.',
    judge: eachCall(
      (call) => isUsual(call) && isFirst(call),
      (call, record) => {
        const reply = replyTo(call);
        const version = isObject(reply?.result) ? reply.result.protocol_version : undefined;
        if (!reply || (parseVersion(version)?.major ?? 1) === 1) return givesResult(call, record);
        return {
          expected: `protocol_version "${CURRENT_VERSION}"`,
          actual: `protocol_version ${preview(version)}`,
          ...badMember(reply, "protocol_version"),
          advice: "That is the version of the protocol, not of your agent.",
        };
      },
    ),
  }),
  check({
    id: "initialize/name",
    method,
    rule: core(ecp("3.1"), "The result is an object with a name, a string that is not empty."),
    fix: 'Put the agent\'s display name in the result: "name": "my-agent".',
    judge: eachReply(resultOf(method), fitsSchema("initialize-result", /^(\/name)?$/)),
  }),
  check({
    id: "initialize/capabilities",
    method,
    rule: core(ecp("3.1"), "The result has capabilities, an object."),
    fix: 'Put "capabilities": {} in the result, even if there is nothing to declare.',
    judge: eachReply(resultOf(method), fitsSchema("initialize-result", /^\/capabilities/)),
  }),
  check({
    id: "initialize/config",
    method,
    rule: core(
      ecp("3.1"),
      "An initialize without config gives a result, and one with any object as its config gets a valid reply.",
    ),
    fix: "Treat a missing config as {}. Parse the whole message, so that names inside config are not mistaken for the request's own members.",
    trigger: called(
      (call) =>
        call.method === method && call.params === "good" && (paramsOf(call).config === undefined || isConfigured(call)),
    ),
    firstCases: (send) => [...withConfig(send), [send.initialize({ protocol_version: CURRENT_VERSION })]],
  }),
  check({
    id: "initialize/unknown-config",
    method,
    rule: hardened(
      PRACTICE,
      "An initialize gives a result even if its config has members that the agent does not know.",
    ),
    fix: "Read the members of config that you know, and ignore the rest: a runtime may put anything there.",
    judge: eachCall(
      (call, { transport }) =>
        isConfigured(call) && isLoneCall(call) && offersCurrent(call) && !isSecondInitialize(call, transport),
      (call) => {
        const reply = replyTo(call);
        // Those two codes are no refusal of the config, and have a rule of their own.
        if (!reply?.members || reply.code === PARSE_ERROR || reply.code === METHOD_NOT_FOUND) return undefined;
        return !reply.isError || { expected: "a result for the request for agent/initialize", ...refused(reply) };
      },
    ),
    firstCases: withConfig,
  }),
  check({
    id: "http/initialize-again",
    transport: "http",
    method,
    rule: core(ecp("6"), "Over HTTP every scenario begins with agent/initialize, so each one gives a result."),
    fix: "Let agent/initialize start afresh, however often it is called.",
    judge: eachCall((call) => isUsual(call) && !isFirst(call), givesResult),
  }),
  check({
    id: "initialize/again",
    transport: "stdio",
    method,
    rule: strict(jsonRpc("5"), "A second agent/initialize gets a valid result, or an error."),
    fix: "Answer a second initialize like the first, or refuse it with an error. Either way, go on serving.",
    trigger: called((call) => call.method === method && !isFirst(call) && isSecondInitialize(call, "stdio")),
    cases: ({ initialize }) => [[initialize()]],
  }),
  check({
    id: "initialize/capability-values",
    method,
    rule: hardened(REFERENCE, "Each capability is mapped to an object. The reference runtime refuses other values."),
    fix: 'Map each capability that the agent has to {}, as in {"tool_calls": {}}, and leave out those that it lacks.',
    judge: eachReply(resultOf(method), (reply) => {
      const capabilities = isObject(reply.result) ? reply.result.capabilities : undefined;
      if (!isObject(capabilities)) return undefined;
      if (Object.keys(capabilities).length === 0) return neverSeen("a declared capability");
      const [name, value] = Object.entries(capabilities).find(([, value]) => !isObject(value)) ?? [];
      return (
        name === undefined || {
          expected: `an object for the capability ${preview(name)}`,
          actual: `the capability is ${preview(value)}`,
          ...badMember(reply, name.slice(0, 100)),
        }
      );
    }),
  }),
];
