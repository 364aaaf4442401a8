import { isLoneCall, isMisreadCode } from "../../src/agent/record/calls.js";
import {
  isConfigured,
  isPlainInitialize,
  isSecondInitialize,
} from "../../src/agent/record/initialize.js";
import { paramsOf } from "../../src/agent/record/message.js";
import type { AgentRecord, Reply } from "../../src/agent/record/record.js";
import { core, ecp, hardened, PRACTICE, strict, unsupported } from "../../src/core/check.js";
import { INITIALIZE, parseVersion } from "../../src/protocol/ecp.js";
import { VERSION_UNSUPPORTED } from "../../src/protocol/error-codes.js";
import { isObject, membersOf, preview } from "../../src/protocol/json.js";
import { badMember, describeRefusal, describeReply } from "./complaints.js";
import { called, checkWith, eachReply, eachResult, heldIf, initializeCheck } from "./judging.js";

/**
 * No version with a part this high exists, so an agent that selects one is only echoing the offer.
 */
const UNREAL = 50;

const negotiationCheck = checkWith({
  method: INITIALIZE,
  feature: "version-negotiation",
  exempt: ({ isLegacy }) =>
    isLegacy && unsupported("The agent names no version, so it speaks legacy 0.1."),
});
const offerOf = ({ call }: Reply) => parseVersion(paramsOf(call).protocol_version);
const namedIn = ({ result }: Reply) => membersOf(result).protocol_version;

export const wrongVersion = (reply: Reply, expected: string) =>
  badMember(reply, "protocol_version", {
    expected,
    actual: `protocol_version ${preview(namedIn(reply))}`,
  });
/** Whether the reply says something about how the agent negotiates. */
const negotiates = (reply: Reply, { transport }: AgentRecord) =>
  reply.call.method === INITIALIZE &&
  isLoneCall(reply.call) &&
  !isSecondInitialize(reply.call, transport) &&
  !isMisreadCode(reply.code);

export const versionChecks = [
  negotiationCheck({
    id: "version/format",
    rule: core(ecp("3.1"), 'protocol_version is a string of the form "MAJOR.MINOR".'),
    fix: 'Send "1.0": the version of the protocol, not of your package, as a string with two parts and no leading zeros.',
    judge: eachResult(INITIALIZE, (reply) => {
      if (namedIn(reply) === undefined) return undefined;
      if (parseVersion(namedIn(reply))) return true;
      return wrongVersion(reply, 'a protocol_version such as "1.0"');
    }),
  }),
  negotiationCheck({
    id: "version/lower-minor",
    rule: strict(
      ecp("3.1"),
      "Offered version 1.x, the agent selects the lower of that and its own.",
    ),
    fix: 'If the offer has your major version, answer with the lower of the two minors, compared as numbers. An agent that speaks 1.0 answers any 1.x with "1.0".',
    trigger: called((call) => {
      if (call.method !== INITIALIZE) return false;
      const offer = parseVersion(paramsOf(call).protocol_version);
      return offer?.major === 1 && offer.minor > 0;
    }),
    judge: eachReply(
      (reply, record) => negotiates(reply, record) && offerOf(reply)?.major === 1,
      (reply) => {
        const offered = offerOf(reply)?.minor ?? 0;
        const chosen = parseVersion(namedIn(reply));
        const expected = `the lower of 1.${offered} and the agent's own version 1.x`;
        if (reply.isError) {
          const refusesMinor = offered > 0 && isPlainInitialize(reply.call);
          return refusesMinor ? { expected, ...describeRefusal(reply) } : undefined;
        }
        if (!chosen || (offered === 0 && chosen.major !== 1)) return undefined;
        if (chosen.major !== 1 || chosen.minor > Math.min(offered, UNREAL)) {
          return wrongVersion(reply, expected);
        }
        // An offer of 1.0 leaves no choice to get right.
        return heldIf(offered > 0);
      },
    ),
    firstCases: ({ initialize }) => [[initialize({ protocol_version: "1.999", config: {} })]],
  }),
  negotiationCheck({
    id: "version/other-major",
    rule: core(
      ecp("3.1"),
      "Offered another major version, the agent answers error -32001, or names its own version.",
    ),
    fix: 'If a version is offered and its major is not yours, answer with the error {"code": -32001, "message": "VERSION_UNSUPPORTED"}.',
    judge: eachReply(
      (reply, record) => negotiates(reply, record) && (offerOf(reply)?.major ?? 1) !== 1,
      (reply) => {
        const expected = "error -32001, or a result with the agent's own version";
        if (reply.isError) {
          if (reply.code === VERSION_UNSUPPORTED) return true;
          // The error may be about the config, and not about the version.
          return isConfigured(reply.call) ? undefined : { expected, ...describeReply(reply) };
        }
        if (namedIn(reply) === undefined) return wrongVersion(reply, expected);
        const chosen = parseVersion(namedIn(reply));
        if (!chosen) return undefined;
        return chosen.major < UNREAL ? true : wrongVersion(reply, expected);
      },
    ),
    firstCases: ({ initialize }) => [[initialize({ protocol_version: "99.0", config: {} })]],
  }),
  initializeCheck({
    id: "version/no-offer",
    rule: hardened(
      PRACTICE,
      "A legacy runtime, which offers no version, gets a result. ECP §3.1 promises this only for ECP's own SDK.",
    ),
    fix: "Treat protocol_version as optional in the params, and answer with your own version.",
    trigger: called(
      (call) =>
        call.method === INITIALIZE &&
        call.params === "good" &&
        paramsOf(call).protocol_version === undefined,
    ),
    firstCases: ({ initialize }) => [[initialize({ config: {} })]],
  }),
  initializeCheck({
    id: "version/named",
    rule: hardened(
      ecp("3.1"),
      "The agent names its protocol version. One that does not is taken for legacy 0.1.",
    ),
    fix: 'Add "protocol_version": "1.0" to the result of agent/initialize.',
    judge: eachResult(INITIALIZE, (reply) => {
      if (!isObject(reply.result) || offerOf(reply)?.major !== 1) return undefined;
      if (namedIn(reply) !== undefined) return true;
      return {
        cause: "bad-member",
        expected: '"protocol_version": "1.0" in the result',
        actual: "result.protocol_version is missing",
        offending: reply.frame.text,
      };
    }),
  }),
];
