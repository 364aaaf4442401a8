import { hardened, needsOption, REFERENCE } from "../../src/core/check.js";
import { INITIALIZE } from "../../src/protocol/ecp.js";
import { isObject, membersOf, preview } from "../../src/protocol/json.js";
import { badMember } from "./complaints.js";
import { eachResult, initializeCheck } from "./judging.js";

const NOT_NEEDED = needsOption(
  "--manifest",
  "It takes a --manifest with a grader that reads tool calls or evaluation_context.",
);

const declaresNeeds = eachResult(INITIALIZE, (reply) => {
  const [{ needs }, { capabilities }] = [reply.call.exchange.move, membersOf(reply.result)];
  if (!needs || !isObject(capabilities)) return undefined;
  const missing = needs.filter((name) => !capabilities[name]).map((name) => `${preview(name)}: {}`);
  const expected = `${missing.join(" and ")} in capabilities, for the manifest's graders`;
  return missing.length === 0 || badMember(reply, "capabilities", expected, preview(capabilities));
});

export const manifestChecks = [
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
