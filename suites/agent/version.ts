import type { AgentCheck } from "../../src/agent/check.js";
import { isLoneCall, isPlainInitialize, isSecondInitialize } from "../../src/agent/record/calls.js";
import { paramsOf } from "../../src/agent/record/message.js";
import type { Reply, AgentRecord } from "../../src/agent/record/record.js";
import { isObject, preview } from "../../src/protocol/json.js";
import { INITIALIZE, VERSION_UNSUPPORTED } from "../../src/protocol/rpc.js";
import { parseVersion } from "../../src/protocol/version.js";
import {
  badMember,
  called,
  check,
  core,
  eachReply,
  ecp,
  hardened,
  isMisread,
  PRACTICE,
  refused,
  resultOf,
  shown,
  strict,
  unsupported,
} from "./judging.js";

const method = INITIALIZE;
/** No version with a part this high exists, so an agent that selects one is only echoing the offer. */
const UNREAL = 50;

const exempt: AgentCheck["exempt"] = ({ isLegacy }) =>
  isLegacy && unsupported("The agent names no version, so it speaks legacy 0.1.");
const offerOf = ({ call }: Reply) => parseVersion(paramsOf(call).protocol_version);
const namedIn = ({ result }: Reply) => (isObject(result) ? result.protocol_version : undefined);
const selected = (reply: Reply) => ({
  actual: `protocol_version ${preview(namedIn(reply))}`,
  ...badMember(reply, "protocol_version"),
});
const negotiates = (reply: Reply, { transport }: AgentRecord) =>
  reply.call.method === method &&
  isLoneCall(reply.call) &&
  !isSecondInitialize(reply.call, transport) &&
  !isMisread(reply);

export const versionChecks = [
  check({
    id: "version/format",
    method,
    exempt,
    feature: "version-negotiation",
    rule: core(ecp("3.1"), 'protocol_version is a string of the form "MAJOR.MINOR".'),
    fix: 'Send "1.0": the version of the protocol, not of your package, as a string with two parts and no leading zeros.',
    judge: eachReply(
      (reply) => resultOf(method)(reply) && namedIn(reply) !== undefined,
      (reply) =>
        parseVersion(namedIn(reply)) !== undefined || {
          expected: 'a protocol_version such as "1.0"',
          ...selected(reply),
        },
    ),
  }),
  check({
    id: "version/lower-minor",
    method,
    exempt,
    feature: "version-negotiation",
    rule: strict(ecp("3.1"), "Offered version 1.x, the agent selects the lower of that and its own."),
    fix: 'If the offer has your major version, answer with the lower of the two minors, compared as numbers. An agent that speaks 1.0 answers any 1.x with "1.0".',
    trigger: called((call) => {
      const offer = call.method === method ? parseVersion(paramsOf(call).protocol_version) : undefined;
      return offer?.major === 1 && offer.minor > 0;
    }),
    judge: eachReply(
      (reply, record) => negotiates(reply, record) && offerOf(reply)?.major === 1,
      (reply) => {
        const [offered = 0, chosen] = [offerOf(reply)?.minor, parseVersion(namedIn(reply))];
        const expected = `the lower of 1.${offered} and the agent's own version 1.x`;
        if (reply.isError)
          return offered > 0 && isPlainInitialize(reply.call) ? { expected, ...refused(reply) } : undefined;
        if (!chosen || (offered === 0 && chosen.major !== 1)) return undefined;
        if (chosen.major !== 1 || chosen.minor > Math.min(offered, UNREAL)) return { expected, ...selected(reply) };
        // An offer of 1.0 leaves no choice to get right.
        return offered > 0 || undefined;
      },
    ),
    firstCases: ({ initialize }) => [[initialize({ protocol_version: "1.999", config: {} })]],
  }),
  check({
    id: "version/other-major",
    method,
    exempt,
    feature: "version-negotiation",
    rule: core(ecp("3.1"), "Offered another major version, the agent answers error -32001, or names its own version."),
    fix: 'If a version is offered and its major is not yours, answer with the error {"code": -32001, "message": "VERSION_UNSUPPORTED"}.',
    judge: eachReply(
      (reply, record) => negotiates(reply, record) && (offerOf(reply)?.major ?? 1) !== 1,
      (reply) => {
        const expected = "error -32001, or a result with the agent's own version";
        const isConfigured = Object.keys(paramsOf(reply.call).config ?? {}).length > 0;
        if (reply.isError)
          return reply.code === VERSION_UNSUPPORTED || (isConfigured ? undefined : { expected, ...shown(reply) });
        const chosen = parseVersion(namedIn(reply));
        if (namedIn(reply) === undefined) return { expected, ...selected(reply) };
        return chosen && (chosen.major < UNREAL || { expected, ...selected(reply) });
      },
    ),
    firstCases: ({ initialize }) => [[initialize({ protocol_version: "99.0", config: {} })]],
  }),
  check({
    id: "version/no-offer",
    method,
    rule: hardened(
      PRACTICE,
      "A legacy runtime, which offers no version, gets a result. ECP §3.1 promises this only for ECP's own SDK.",
    ),
    fix: "Treat protocol_version as optional in the params, and answer with your own version.",
    trigger: called(
      (call) => call.method === method && call.params === "good" && paramsOf(call).protocol_version === undefined,
    ),
    firstCases: ({ initialize }) => [[initialize({ config: {} })]],
  }),
  check({
    id: "version/named",
    method,
    rule: hardened(ecp("3.1"), "The agent names its protocol version. One that does not is taken for legacy 0.1."),
    fix: 'Add "protocol_version": "1.0" to the result of agent/initialize.',
    judge: eachReply(
      (reply) => resultOf(method)(reply) && isObject(reply.result) && offerOf(reply)?.major === 1,
      (reply) =>
        namedIn(reply) !== undefined || {
          expected: '"protocol_version": "1.0" in the result',
          actual: "result.protocol_version is missing",
          offending: reply.frame.text,
          cause: "bad-member",
        },
    ),
  }),
];
