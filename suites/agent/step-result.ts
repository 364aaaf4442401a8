import { isLoneCall } from "../../src/agent/record/calls.js";
import { paramsOf } from "../../src/agent/record/message.js";
import type { Reply } from "../../src/agent/record/record.js";
import { isObject, preview } from "../../src/protocol/json.js";
import { STEP } from "../../src/protocol/rpc.js";
import {
  check,
  eachCall,
  eachReply,
  ecp,
  fitsSchema,
  givesResult,
  memberIn,
  must,
  resultOf,
  should,
} from "./judging.js";

const method = STEP;
const COUNTS = ["input_tokens", "output_tokens", "total_tokens"];

const usageOf = ({ result }: Reply) => (isObject(result) && isObject(result.usage) ? result.usage : {});
const countsOf = (reply: Reply) => COUNTS.map((name) => usageOf(reply)[name]).filter((count) => count !== undefined);
const badUsage = (reply: Reply, expected: string) => ({
  expected,
  actual: preview(usageOf(reply)),
  offending: memberIn(reply, "usage"),
});

export const stepResultChecks = [
  check({
    id: "step/answers",
    tier: "core",
    method,
    rule: must(ecp("3.2"), "A plain step gives a result."),
    fix: "Read the error. If the agent needs a key or a service, supply it (--env); if it needs a particular input, give one with --input.",
    judge: eachCall(
      (call, { input }) =>
        call.method === method && isLoneCall(call) && call.exchange.before.isReady && paramsOf(call).input === input,
      givesResult,
    ),
  }),
  check({
    id: "step/status",
    tier: "core",
    method,
    rule: must(ecp("3.2"), 'The result is an object whose status is "done" or "paused".'),
    fix: 'Return {"status": "done", "public_output": "…"}. Report a failure as a JSON-RPC error, not as another status.',
    judge: eachReply(resultOf(method), fitsSchema("step-result", /^(\/status)?$/)),
  }),
  check({
    id: "step/text-fields",
    tier: "core",
    method,
    rule: must(ecp("3.2"), "public_output, evaluation_context, private_thought and logs are each a string or null."),
    fix: "Turn the value into one string: join a list of lines, and serialise an object.",
    judge: eachReply(
      resultOf(method),
      fitsSchema("step-result", /^\/(public_output|evaluation_context|private_thought|logs)/),
    ),
  }),
  check({
    id: "step/tool-calls",
    tier: "core",
    method,
    rule: must(
      ecp("3.2"),
      "tool_calls is null, or an array of objects with a name and, optionally, an object of arguments.",
    ),
    fix: 'Write each call as {"name": "search", "arguments": {"query": "…"}}. Parse arguments that a model gave as a JSON string.',
    judge: eachReply(resultOf(method), fitsSchema("step-result", /^\/tool_calls/)),
  }),
  check({
    id: "step/usage",
    tier: "core",
    method,
    rule: must(ecp("3.2"), "usage is null, or an object whose token counts are integers of at least 0."),
    fix: "Send whole numbers, and leave out a count that you do not know.",
    judge: eachReply(resultOf(method), fitsSchema("step-result", /^\/usage/)),
  }),
  check({
    id: "step/usage-not-null",
    tier: "hardened",
    method,
    rule: should(ecp("3.2"), "A token count is never null. The schema allows it, but the text does not."),
    fix: "Leave out a count that you do not know.",
    judge: eachReply(
      resultOf(method),
      (reply) => !countsOf(reply).includes(null) || badUsage(reply, "integers, or no such members"),
    ),
  }),
  check({
    id: "step/usage-not-zeros",
    tier: "hardened",
    method,
    rule: should(ecp("3.2"), "An agent that cannot count tokens leaves usage out, and does not send zeros."),
    fix: "Leave usage out unless you have real counts: a runtime tells zero from unknown.",
    judge: eachReply(
      (reply, { input }) => resultOf(method)(reply) && paramsOf(reply.call).input === input && input !== "",
      (reply) =>
        countsOf(reply).length === 0 ||
        countsOf(reply).some((count) => count !== 0) ||
        badUsage(reply, "real counts, or no usage"),
    ),
  }),
];
