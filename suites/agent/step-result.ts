import { isLoneOwedStep } from "../../src/agent/record/errors.js";
import { paramsOf } from "../../src/agent/record/message.js";
import type { Reply } from "../../src/agent/record/record.js";
import { core, ecp, hardened, PRACTICE } from "../../src/core/check.js";
import { STEP, TEXT_FIELDS } from "../../src/protocol/ecp.js";
import { isArray, isObject, type JsonObject, membersOf } from "../../src/protocol/json.js";
import { badMember, fitsSchema, givesResult } from "./complaints.js";
import { eachCall, eachResult, isFromManifest, neverSeen, stepCheck } from "./judging.js";
import { misnamedIn } from "./misnamed.js";
import { usageChecks } from "./step-usage.js";

const TEXT_MEMBERS = [...TEXT_FIELDS, "logs"];

/** Holds an optional part of the result to its schema. A result without it is no evidence. */
const optionalPart = (paths: RegExp, what: string, isIn: (result: JsonObject) => boolean) =>
  eachResult(STEP, (reply: Reply) => {
    const assessment = fitsSchema("step-result", paths)(reply);
    if (assessment !== true) return assessment;
    return isIn(membersOf(reply.result)) ? true : neverSeen(what);
  });

export const stepResultChecks = [
  stepCheck({
    id: "step/answers",
    rule: core(
      ecp("3.2"),
      'A step whose input is "hello", or the text of --input, gives a result.',
    ),
    fix: "Fix the cause that the error names. If the agent needs a key or a service, supply it; if it needs a particular input, give one with --input.",
    judge: eachCall(isLoneOwedStep, (call, record) => {
      const assessment = givesResult(call);
      if (paramsOf(call).input === record.input) return assessment;
      // If other text is the cause of an error, step/everyday-result fails in its place.
      return assessment === true || isFromManifest(call.exchange) ? undefined : assessment;
    }),
  }),
  stepCheck({
    id: "step/status",
    rule: core(ecp("3.2"), 'The result is an object whose status is "done" or "paused".'),
    fix: 'Return an object such as {"status": "done", "public_output": "…"}. Report a failure as a JSON-RPC error, not as another status.',
    judge: eachResult(STEP, fitsSchema("step-result", /^(\/status)?$/)),
  }),
  stepCheck({
    id: "step/text-fields",
    rule: core(
      ecp("3.2"),
      "public_output, evaluation_context, private_thought and logs are each a string or null.",
    ),
    fix: "Turn the value into one string: join a list of lines or of a model's content blocks, and serialise an object.",
    judge: optionalPart(
      new RegExp(`^/(${TEXT_MEMBERS.join("|")})`),
      "a step result with text",
      (result) => TEXT_MEMBERS.some((name) => typeof result[name] === "string"),
    ),
  }),
  stepCheck({
    id: "step/tool-calls",
    rule: core(
      ecp("3.2"),
      "tool_calls is null, or an array of objects with a name and, optionally, an object of arguments.",
    ),
    fix: 'Write each call as {"name": "search", "arguments": {"query": "…"}}. Parse arguments that a model gave as a JSON string, and write {} if there are none.',
    judge: optionalPart(
      /^\/tool_calls/,
      "a tool call",
      ({ tool_calls: calls }) => isArray(calls) && calls.length > 0,
    ),
  }),
  ...usageChecks,
  stepCheck({
    id: "step/member-names",
    rule: hardened(
      PRACTICE,
      "A result uses ECP's names for its members, such as tool_calls and not toolCalls. A runtime ignores other names.",
    ),
    fix: "Rename the member, or send it under ECP's name too. A result has public_output, evaluation_context, logs, tool_calls and usage; a tool call has name and arguments; usage has input_tokens, output_tokens and total_tokens.",
    judge: eachResult(STEP, (reply) => {
      if (!isObject(reply.result)) return undefined;
      const misnamed = misnamedIn(reply.result);
      const [first] = misnamed;
      if (!first) {
        const hasOtherMembers = Object.keys(reply.result).length > 1;
        return hasOtherMembers ? true : neverSeen("a step result with more than a status");
      }
      return badMember(reply, first.name, {
        expected: misnamed.map(({ wanted }) => wanted).join(", "),
        actual: misnamed.map(({ found }) => found).join(", "),
      });
    }),
  }),
];
