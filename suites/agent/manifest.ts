import { REFERENCE, needsOption } from "../../src/core/check.js";
import { isObject, preview } from "../../src/protocol/json.js";
import { INITIALIZE } from "../../src/protocol/rpc.js";
import { badMember, check, eachReply, hardened, resultOf } from "./judging.js";

const NOT_NEEDED = needsOption(
  "--manifest",
  "It takes a --manifest with a grader that reads tool calls or evaluation_context.",
);

const declaresNeeds = eachReply(
  (reply) => resultOf(INITIALIZE)(reply) && reply.call.exchange.move.needs !== undefined,
  (reply) => {
    const capabilities = isObject(reply.result) ? reply.result.capabilities : undefined;
    if (!isObject(capabilities)) return undefined;
    const missing = reply.call.exchange.move.needs?.filter((name) => !capabilities[name]) ?? [];
    return (
      missing.length === 0 || {
        expected: `${missing.map((name) => `${preview(name)}: {}`).join(" and ")} in capabilities, for the manifest's graders`,
        actual: preview(capabilities),
        ...badMember(reply, "capabilities"),
      }
    );
  },
);

export const manifestChecks = [
  check({
    id: "initialize/needed-capabilities",
    method: INITIALIZE,
    rule: hardened(
      REFERENCE,
      "The agent declares the capabilities that the manifest's graders need. ECP only reserves them, but without them the reference runtime warns, or sends no step if require_capabilities is set.",
    ),
    fix: 'Declare what the agent reports, each as an object: "capabilities": {"tool_calls": {}, "evaluation_context": {}}.',
    judge: (record) => [...declaresNeeds(record), NOT_NEEDED],
  }),
];
