import { isLosslessNumber } from "lossless-json";
import { isLoneCall } from "../../src/agent/record/calls.js";
import { paramsOf } from "../../src/agent/record/message.js";
import type { Reply } from "../../src/agent/record/record.js";
import { core, ecp, hardened, PRACTICE, REFERENCE } from "../../src/core/check.js";
import { STEP, USAGE_COUNTS } from "../../src/protocol/ecp.js";
import { type JsonObject, membersOf, preview, shorten } from "../../src/protocol/json.js";
import { sum } from "../../src/protocol/lists.js";
import { badMember, fitsSchema } from "./complaints.js";
import { type Assessment, eachResult, neverSeen, stepCheck } from "./judging.js";

const NO_COUNTS = neverSeen("a token count");

const usageOf = ({ result }: Reply) => membersOf(membersOf(result).usage);
const countsIn = (usage: JsonObject) =>
  USAGE_COUNTS.map((name) => usage[name]).filter((count) => count !== undefined);
const isCount = (value: unknown): value is number => Number.isInteger(value) && Number(value) >= 0;

/** Judges each result that has a token count. */
const eachUsage = (assess: (usage: JsonObject, reply: Reply, input: string) => Assessment) =>
  eachResult(STEP, (reply, { input }) => {
    const usage = usageOf(reply);
    return countsIn(usage).length > 0 ? assess(usage, reply, input) : NO_COUNTS;
  });

const badUsage = (reply: Reply, expected: string) =>
  badMember(reply, "usage", { expected, actual: `usage ${preview(usageOf(reply))}` });

export const usageChecks = [
  stepCheck({
    id: "step/usage",
    rule: core(
      ecp("3.2"),
      "usage is null, or an object whose token counts are integers of at least 0.",
    ),
    fix: 'Send whole numbers, as in "usage": {"input_tokens": 12}, and leave out a count that you do not know.',
    judge: eachResult(STEP, (reply) => {
      const assessment = fitsSchema("step-result", /^\/usage/)(reply);
      if (assessment !== true) return assessment;
      return countsIn(usageOf(reply)).some(isCount) ? true : NO_COUNTS;
    }),
  }),
  stepCheck({
    id: "step/usage-not-null",
    rule: hardened(
      ecp("3.2"),
      "A token count is never null. ECP's schema allows null, but its prose does not.",
    ),
    fix: "Leave out a count that you do not know.",
    judge: eachUsage((usage, reply) =>
      countsIn(usage).includes(null) ? badUsage(reply, "no null among the counts") : true,
    ),
  }),
  stepCheck({
    id: "step/usage-not-zeros",
    rule: hardened(
      ecp("3.2"),
      "An agent that cannot count tokens leaves usage out, and does not send zeros.",
    ),
    fix: "Leave usage out unless you have real counts: a runtime takes zero for a real count. If this input truly costs no tokens, give one that does with --input.",
    judge: eachUsage((usage, reply, input) => {
      const counts = countsIn(usage).filter(isCount);
      if (counts.length === 0) return NO_COUNTS;
      if (counts.some((count) => count > 0)) return true;
      // Other inputs may be turned away, or answered from a cache, at no cost.
      const isPlain =
        paramsOf(reply.call).input === input && input !== "" && isLoneCall(reply.call);
      return isPlain
        ? badUsage(reply, "real counts, or no usage")
        : neverSeen("a token count for the plain step");
    }),
  }),
  stepCheck({
    id: "step/usage-digits",
    rule: hardened(
      REFERENCE,
      "A token count is written in digits alone: 12, and not 12.0, which the reference runtime refuses.",
    ),
    fix: "Convert each count to an integer type before you write it.",
    judge: eachUsage((usage, reply) => {
      const counted = USAGE_COUNTS.filter((name) => isCount(usage[name]));
      for (const name of counted) {
        const number = membersOf(reply.writtenUsage)[name];
        if (!isLosslessNumber(number) || !/[.eE]/.test(number.value)) continue;
        return badMember(reply, name, {
          expected: `"${name}": ${preview(usage[name])}`,
          actual: `"${name}": ${shorten(number.value)}`,
        });
      }
      return counted.length > 0 ? true : NO_COUNTS;
    }),
  }),
  stepCheck({
    id: "step/usage-total",
    rule: hardened(PRACTICE, "total_tokens is at least input_tokens plus output_tokens."),
    fix: "Take all three counts from the same model calls, those of this step, or leave total_tokens out.",
    judge: eachUsage(
      ({ input_tokens: input, output_tokens: output, total_tokens: total }, reply) => {
        const parts = [input, output].filter(isCount);
        if (!isCount(total) || parts.length === 0) {
          return neverSeen("total_tokens beside another count");
        }
        const least = sum(parts);
        return total >= least ? true : badUsage(reply, `total_tokens of at least ${least}`);
      },
    ),
  }),
];
