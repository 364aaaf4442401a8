import type { Cases } from "../../src/agent/check.js";
import { isLoneCall, replyTo } from "../../src/agent/record/calls.js";
import {
  isConfigured,
  isPlainInitialize,
  isSecondInitialize,
} from "../../src/agent/record/initialize.js";
import { paramsOf } from "../../src/agent/record/message.js";
import type { Call } from "../../src/agent/record/record.js";
import {
  core,
  ecp,
  hardened,
  jsonRpc,
  needsOption,
  PRACTICE,
  REFERENCE,
  strict,
} from "../../src/core/check.js";
import { CURRENT_VERSION, INITIALIZE, parseVersion } from "../../src/protocol/ecp.js";
import { METHOD_NOT_FOUND, PARSE_ERROR } from "../../src/protocol/error-codes.js";
import { isObject, membersOf, preview } from "../../src/protocol/json.js";
import { badMember, describeRefusal, fitsSchema, givesResult } from "./complaints.js";
import { called, eachCall, eachResult, initializeCheck, neverSeen } from "./judging.js";
import { wrongVersion } from "./version.js";

const isFirst = ({ exchange }: Call) => exchange.before.initializes === 0;
/** Another minor has a rule of its own. */
const offersCurrent = (call: Call) =>
  (paramsOf(call).protocol_version ?? CURRENT_VERSION) === CURRENT_VERSION;
const isUsual = (call: Call) => isPlainInitialize(call) && offersCurrent(call);

/** The config comes first and reuses the request's own names, to mislead a search of the text. */
const withConfig: Cases = ({ json, id }) => {
  const config = {
    id: 7,
    method: "nested",
    protocol_version: "7.7",
    options: [1.5, true, null, { note: "café {x}" }],
  };
  const params = { config, protocol_version: CURRENT_VERSION };
  return [[json({ jsonrpc: "2.0", method: INITIALIZE, params, id: id() })]];
};

const NOT_NEEDED = needsOption(
  "--manifest",
  "It takes a --manifest with a grader that reads tool calls or evaluation_context.",
);

const declaresNeeds = eachResult(INITIALIZE, (reply) => {
  const { needs } = reply.call.exchange.move;
  const { capabilities } = membersOf(reply.result);
  if (!needs || !isObject(capabilities)) return undefined;
  const missing = needs.filter((name) => !capabilities[name]).map((name) => `${preview(name)}: {}`);
  if (missing.length === 0) return true;
  return badMember(reply, "capabilities", {
    expected: `${missing.join(" and ")} in capabilities, for the manifest's graders`,
    actual: preview(capabilities),
  });
});

export const initializeChecks = [
  initializeCheck({
    id: "initialize/answers",
    rule: core(
      ecp("3.1"),
      "An agent/initialize that offers version 1.0 gets a result, which names no other major version.",
    ),
    fix: 'Answer agent/initialize with a result such as {"name": "my-agent", "protocol_version": "1.0", "capabilities": {}}.',
    judge: eachCall(
      (call) => isUsual(call) && isFirst(call),
      (call) => {
        const reply = replyTo(call);
        const version = membersOf(reply?.result).protocol_version;
        if (!reply || (parseVersion(version)?.major ?? 1) === 1) return givesResult(call);
        const advice = "That is the version of the protocol, not of your agent.";
        return { ...wrongVersion(reply, `protocol_version "${CURRENT_VERSION}"`), advice };
      },
    ),
  }),
  initializeCheck({
    id: "initialize/name",
    rule: core(ecp("3.1"), "The result is an object with a name, a string that is not empty."),
    fix: 'Put the agent\'s display name in the result: "name": "my-agent".',
    judge: eachResult(INITIALIZE, fitsSchema("initialize-result", /^(\/name)?$/)),
  }),
  initializeCheck({
    id: "initialize/capabilities",
    rule: core(ecp("3.1"), "The result has capabilities, an object."),
    fix: 'Put "capabilities": {} in the result, even if there is nothing to declare.',
    judge: eachResult(INITIALIZE, fitsSchema("initialize-result", /^\/capabilities/)),
  }),
  initializeCheck({
    id: "initialize/config",
    rule: core(
      ecp("3.1"),
      "An initialize without config gives a result, and one with any object as its config gets a valid reply.",
    ),
    fix: "Treat a missing config as {}. Parse the whole message, so that names inside config are not mistaken for the request's own members.",
    trigger: called(
      (call) =>
        call.method === INITIALIZE &&
        call.params === "good" &&
        (paramsOf(call).config === undefined || isConfigured(call)),
    ),
    firstCases: (send) => [
      ...withConfig(send),
      [send.initialize({ protocol_version: CURRENT_VERSION })],
    ],
  }),
  initializeCheck({
    id: "initialize/unknown-config",
    rule: hardened(
      PRACTICE,
      "An initialize gives a result even if its config has members that the agent does not know.",
    ),
    fix: "Read the members of config that you know, and ignore the rest: a runtime may put anything there.",
    judge: eachCall(
      (call, { transport }) =>
        isConfigured(call) &&
        isLoneCall(call) &&
        offersCurrent(call) &&
        !isSecondInitialize(call, transport),
      (call) => {
        const reply = replyTo(call);
        // Those two codes are no refusal of the config, and have a rule of their own.
        if (!reply?.members || reply.code === PARSE_ERROR || reply.code === METHOD_NOT_FOUND) {
          return undefined;
        }
        if (!reply.isError) return true;
        return {
          expected: "a result for the request for agent/initialize",
          ...describeRefusal(reply),
        };
      },
    ),
    firstCases: withConfig,
  }),
  initializeCheck({
    id: "http/initialize-again",
    transport: "http",
    rule: core(
      ecp("6"),
      "Over HTTP every scenario begins with agent/initialize, so each one gives a result.",
    ),
    fix: "Let agent/initialize start afresh, however often it is called.",
    judge: eachCall((call) => isUsual(call) && !isFirst(call), givesResult),
  }),
  initializeCheck({
    id: "initialize/again",
    transport: "stdio",
    rule: strict(jsonRpc("5"), "A second agent/initialize gets a valid result, or an error."),
    fix: "Answer a second initialize like the first, or refuse it with an error. Either way, go on serving.",
    trigger: called(
      (call) => call.method === INITIALIZE && !isFirst(call) && isSecondInitialize(call, "stdio"),
    ),
    cases: ({ initialize }) => [[initialize()]],
  }),
  initializeCheck({
    id: "initialize/capability-values",
    rule: hardened(
      REFERENCE,
      "Each capability is mapped to an object. The reference runtime refuses other values.",
    ),
    fix: 'Map each capability that the agent has to {}, as in {"tool_calls": {}}, and leave out those that it lacks.',
    judge: eachResult(INITIALIZE, (reply) => {
      const { capabilities } = membersOf(reply.result);
      if (!isObject(capabilities)) return undefined;
      if (Object.keys(capabilities).length === 0) return neverSeen("a declared capability");
      const name = Object.keys(capabilities).find((each) => !isObject(capabilities[each]));
      if (name === undefined) return true;
      return badMember(reply, name.slice(0, 100), {
        expected: `an object for the capability ${preview(name)}`,
        actual: `the capability is ${preview(capabilities[name])}`,
      });
    }),
  }),
  initializeCheck({
    id: "initialize/needed-capabilities",
    rule: hardened(
      REFERENCE,
      "The agent declares the capabilities that the manifest's graders need. ECP only reserves them, but without them the reference runtime warns, or sends no step if require_capabilities is set.",
    ),
    fix: 'Declare what the agent reports, each as an object: "capabilities": {"tool_calls": {}, "evaluation_context": {}}.',
    judge: (record) => [...declaresNeeds(record), NOT_NEEDED],
  }),
];
