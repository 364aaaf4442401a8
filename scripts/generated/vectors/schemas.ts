// The formats of the files. docs/vectors.md sends its readers to these descriptions.
import * as z from "zod";
import { ANY_OUTCOME } from "../../../fault-agents/fault.js";
import { INITIALIZE, RESET, STEP, TRANSPORTS } from "../../../src/protocol/ecp.js";
import { TIERS } from "../../../src/report/tiers.js";

export const VECTORS_VERSION = 1;

const object = z.record(z.string(), z.unknown());
const transport = z.enum(TRANSPORTS);
const bytes = z
  .array(
    z.union([
      z.object({
        text: z.string(),
        times: z.int().min(2).optional().describe("How often the text is repeated."),
      }),
      z.object({ base64: z.string() }),
    ]),
  )
  .describe("The parts, joined: each text as UTF-8, and each base64 decoded.");

const fileOf = (title, members) =>
  z
    .object({
      vectors_version: z.literal(VECTORS_VERSION),
      vectors: z.array(
        z.object({
          name: z.string().describe("Unique in the file."),
          check: z.string().describe("The id of the check whose rule it tests."),
          tier: z.enum(TIERS),
          feature: z
            .string()
            .optional()
            .describe("It concerns only implementations that have this optional feature."),
          ...members,
        }),
      ),
    })
    .meta({ title: `ecp-conformance test vectors: ${title}` });

const replies = fileOf("replies that a runtime reads", {
  transport,
  call: z
    .object({
      jsonrpc: z.literal("2.0"),
      id: z.int(),
      method: z.enum([INITIALIZE, STEP, RESET]),
      params: object,
    })
    .describe(
      "The request that the runtime has just sent. A step follows an initialize that went well, and a reset a scenario that did.",
    ),
  status: z.int().optional().describe("Of the HTTP response. Without it, no response begins."),
  headers: z.record(z.string(), z.string()).optional(),
  bytes,
  then: z
    .enum(["silence", "end", "cut"])
    .describe(
      "After the bytes: nothing more comes; the agent exits or the response ends; the connection is dropped.",
    ),
  allowed: z.array(z.enum(ANY_OUTCOME)).min(1).describe("The exit reasons that the call may get."),
  public_output: z
    .string()
    .optional()
    .describe("If the exit reason is ok, the graders must be given this text."),
});

const graders = fileOf("graders", {
  grader: object.describe("As in a manifest."),
  result: object.describe("A legal result of agent/step."),
  capabilities: object
    .optional()
    .describe("What the agent declared at initialize. Without it, that makes no difference."),
  passes: z.boolean(),
  grader_json: z
    .string()
    .optional()
    .describe("The grader as JSON text, with its large integers as numbers."),
  result_json: z
    .string()
    .optional()
    .describe("The result as JSON text, with its large integers as numbers."),
});

const reply = z.object({
  bytes,
  then: z
    .enum(["silence", "end"])
    .describe("After the bytes: nothing more comes; the agent exits."),
});
const count = z.object({ least: z.int(), most: z.int().optional() });
const counts = z.object({ passed: count, failed: count }).describe("How many checks there may be.");

const scenarios = fileOf("whole runs of a manifest", {
  scenarios: z.array(
    z.object({
      name: z.string(),
      initialize: reply.describe("How this scenario's agent answers each initialize."),
      steps: z.array(
        z.object({
          input: z.string(),
          graders: z.array(object).describe("As in a manifest."),
          reply: reply.optional().describe("Without it, the step must not be sent."),
          allowed: z
            .array(z.enum([...ANY_OUTCOME, "skipped"]))
            .min(1)
            .describe("The exit reasons that the step may get."),
          checks: counts,
        }),
      ),
    }),
  ),
  totals: counts,
});

const id = z
  .string()
  .optional()
  .describe("The reply's id, as JSON text. Without it, any id will do.");
const range = z
  .array(z.int())
  .length(2)
  .optional()
  .describe("The least and the most. Without it, any number.");
const single = z
  .discriminatedUnion("reply", [
    z.object({
      reply: z.literal("result"),
      id,
      method: z
        .enum([INITIALIZE, STEP, RESET])
        .optional()
        .describe("The result is a legal one of this method."),
      version: z
        .object({ required: z.boolean(), major: range, minor: range })
        .optional()
        .describe("What protocol_version the result may name."),
    }),
    z.object({
      reply: z.literal("error"),
      id,
      codes: z.array(z.int()).min(1).optional().describe("The error has one of these codes."),
      except_codes: z
        .array(z.int())
        .min(1)
        .optional()
        .describe("The error has none of these codes."),
    }),
  ])
  .meta({ id: "single-reply" });

const requests = fileOf("requests that an agent answers", {
  transport,
  before: z
    .array(z.string())
    .describe("Messages that a new agent is given first. Its replies to them are not judged."),
  bytes,
  allowed: z
    .array(
      z.union([
        single,
        z.object({ reply: z.literal("none") }),
        z.object({
          reply: z.literal("array"),
          items: z
            .array(z.array(single).min(1))
            .min(1)
            .describe("For each reply, in any order, what it may be."),
        }),
      ]),
    )
    .min(1)
    .describe("The answer must match one of these."),
});

export const vectorSchemas = { replies, graders, scenarios, requests };
