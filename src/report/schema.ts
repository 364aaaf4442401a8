import * as z from "zod";
import { ROLES, TRANSPORTS } from "../protocol/ecp.js";
import { TIERS } from "./tiers.js";

const count = z.int().nonnegative();
const share = z.object({ played: count, of: count });
// Not `count`: an agent's figures can add up to more than a safe integer.
const tokens = z.object({ input: z.number(), output: z.number(), total: z.number() });
const tier = z.enum(TIERS);

const rule = z.object({
  level: z.enum(["MUST", "SHOULD"]),
  source: z.string().describe("The document and section, such as `JSON-RPC 2.0 §5.1`."),
  text: z.string(),
});

const agentRecord = z.object({
  kind: z.literal("agent"),
  transport: z.enum(TRANSPORTS),
  events: z.array(
    z.object({
      at_ms: z.number(),
      direction: z.enum(["sent", "received", "note"]),
      text: z
        .string()
        .describe("Long text keeps its head and tail; bytes that are not UTF-8 are written \\xNN."),
      offending: z
        .string()
        .optional()
        .describe("The part of `text` that provoked or shows the failure."),
      usual: z
        .literal(true)
        .optional()
        .describe("It went as with any sound agent, so an excerpt can leave it out."),
      delivery: z
        .literal(true)
        .optional()
        .describe("It is a note on how the message before it was sent."),
    }),
  ),
  stderr: z.string(),
  exit: z.string().nullable().describe("How the process ended, if it did so by itself."),
});

const recordedStep = z.object({
  number: count
    .optional()
    .describe("Its place in the scenario, from 1. A long scenario is kept only in part."),
  input: z.string(),
  fault: z.string().nullable(),
  allowed: z.array(z.string()).describe("The exit reasons that are allowed."),
  sent: z.boolean().describe("Whether the journal shows that the step reached an agent."),
  reply: z.string().optional().describe("What the fault agent sent or did in answer, shortened."),
  status: z.string().nullable(),
  exit_reason: z.string().nullable(),
  offending: z.boolean(),
});

const method = z.enum(["initialize", "step", "reset"]);

const runtimeRecord = z.object({
  kind: z.literal("runtime"),
  transport: z.enum(TRANSPORTS),
  command: z.string(),
  timeout_s: z.number(),
  setup: z
    .string()
    .nullable()
    .describe("What the plan does apart from its steps: a fault at initialize, a budget."),
  call: z
    .object({
      method,
      allowed: z.array(z.string()),
      recorded: z.string().nullable(),
      reply: recordedStep.shape.reply,
    })
    .optional()
    .describe("The call at which the check failed, with the exit reasons that it allows."),
  scenarios: z.array(
    z.object({
      name: z.string(),
      offending: z.literal(true).optional().describe("The check failed in this scenario."),
      initialize: z
        .string()
        .optional()
        .describe("What the fault agent sent or did at initialize, if not the usual."),
      exit_reason: z.string().nullable(),
      steps: z.array(recordedStep),
    }),
  ),
  journal: z.array(z.object({ at_ms: z.number(), agent: z.int(), text: z.string() })),
  stderr: z.string(),
  exit: z.string().nullable(),
});

const faultRow = z.object({
  fault: z.string(),
  at: method,
  transport: z.enum(TRANSPORTS),
  allowed: z.array(z.string()),
  recorded: z.string().nullable().describe("Null if the runtime recorded nothing."),
  check: z
    .string()
    .optional()
    .describe("The id of the check that fails for it, or else of the one that played it."),
  summary: z
    .string()
    .optional()
    .describe("What the fault agent does, in the words of the catalogue."),
  verdict: z
    .enum(["pass", "fail", "unjudged"])
    .optional()
    .describe("On this fault alone. It is `fail` for each fault that a failure names."),
  cause: z
    .string()
    .optional()
    .describe("How it failed, such as `wrong-reason`, `not-in-time` or `abort`."),
  message: z.string().optional().describe("What went wrong, or why it could not be judged."),
  scenario: runtimeRecord.shape.scenarios.element.optional().describe("The steps around it."),
});

const failure = z.object({
  expected: z.string(),
  actual: z.string(),
  cause: z
    .string()
    .optional()
    .describe("How the rule was broken, such as `crash`, `no-reply` or `wrong-code`."),
  detail: z
    .string()
    .optional()
    .describe("What sets it apart within its cause: an error code, a member, a reason."),
  fault: z.string().optional().describe("For a runtime: the name of the fault that it met."),
  seen: z
    .object({ times: count, of: count })
    .optional()
    .describe("In how many of how many tries it showed."),
  fix: z
    .string()
    .optional()
    .describe("The check's fix, with any advice that is true of this failure."),
  where: z
    .string()
    .optional()
    .describe("The scenario and step of a manifest or a recording at which it showed."),
  broke: z
    .object({ id: z.string(), rule, fix: z.string() })
    .optional()
    .describe("The general rule that was broken, when this check's trigger is what provoked it."),
  shown: z
    .enum(["alone", "in-company", "once", "unconfirmed"])
    .describe(
      "Whether the case shows it alone, only after other traffic, did not show it again, or could not be rerun.",
    ),
  record: z.discriminatedUnion("kind", [agentRecord, runtimeRecord]),
  case: z.string().describe("The saved case, relative to the report."),
  rerun: z.string().describe("A shell command that shows the failure again."),
});

const checkResult = z.object({
  id: z.string(),
  name: z.string(),
  method: z.string(),
  passed: z.boolean(),
  message: z.string(),
  tier,
  status: z.enum(["pass", "fail", "skip", "blocked", "error"]),
  rule,
  exercised: count.describe("How often the rule was put to the test."),
  feature: z
    .string()
    .optional()
    .describe("The optional feature that the check needs of the target."),
  unsupported: z
    .literal(true)
    .optional()
    .describe("It was skipped because the target lacks that feature."),
  option: z.string().optional().describe("It was skipped, and this option would test it."),
  ...failure.partial().shape,
  fix: z.string(),
  more: z.array(failure).optional().describe("Further, different failures of this check."),
  known: z
    .object({ reason: z.string(), flaky: z.boolean() })
    .optional()
    .describe("Its entry in the baseline."),
  repeats: z.object({ passed: count, of: count, flaky: z.boolean() }).optional(),
});

const errorReply = z.object({
  code: z.number(),
  message: z.string().describe("One of the messages. Others differ in numbers or quoted text."),
  count,
  input: z.string().describe("The input of one step that drew it."),
  outcome: z
    .enum(["chance", "steady", "allowed", "unsettled"])
    .describe(
      "`chance`: the same step did not draw it every time. `steady`: it did, and the step must give a result. `allowed`: the step need not give a result. `unsettled`: the step could not be tried again.",
    ),
  check: z.string().optional().describe("The id of the check that fails for it, if one does."),
  case: z
    .string()
    .optional()
    .describe("A saved case that draws it every time, relative to the report."),
  occasion: z
    .enum(["overlap", "later-step"])
    .optional()
    .describe(
      "Set if the input alone may not draw the error. `overlap`: the step was sent together with other requests. `later-step`: the saved case sends other steps before it.",
    ),
  rerun: z.string().optional().describe("A shell command that plays that case."),
});

export const reportSchema = z
  .object({
    report_version: z.literal(1),
    tool: z.object({ name: z.string(), version: z.string() }),
    check_set: z
      .string()
      .describe("Changes whenever a check is added, removed or moved to another tier."),
    platform: z.object({ os: z.string(), arch: z.string(), node: z.string() }),
    mode: z.enum(["suite", "fuzz", "replay", "analyze"]),
    role: z.enum(ROLES),
    target: z.string(),
    label: z
      .string()
      .nullable()
      .describe("What to call the target: --label, or the name that it gave."),
    transport: z.enum([...TRANSPORTS, "both"]).describe("A runtime is tested on both."),
    protocol_version: z
      .string()
      .nullable()
      .describe("0.1 for a legacy target; null if it never said."),
    seed: z.int(),
    required: tier,
    grade: z
      .enum([...TIERS, "none"])
      .nullable()
      .describe("Null for a fuzz, replay or narrowed run."),
    incomplete: z
      .string()
      .nullable()
      .describe("Why the run could not judge all that was required."),
    exit_code: z.literal([0, 1, 3]),
    conformant: z
      .boolean()
      .describe("The run is complete, `total` is above 0, and all of those checks passed."),
    passed: count,
    failed: count,
    total: count.describe("The checks that apply, up to the required tier."),
    started_at: z.string(),
    duration_ms: z.number(),
    cost: z.object({
      launches: count,
      steps: count,
      messages: count,
      tokens: tokens.optional().describe("The sums of what an agent's steps gave as `usage`."),
    }),
    set_aside: count
      .optional()
      .describe("Doubts about time that did not hold up when the case was played again."),
    held_back: z
      .array(z.string())
      .optional()
      .describe("What a default limit kept from being sent, and how to lift it."),
    warnings: z.array(z.string()),
    coverage: z
      .object({ cases: z.record(z.string(), count), messages: z.record(z.string(), count) })
      .optional()
      .describe("Generated cases and their messages, by kind."),
    evidence: z
      .object({
        members: z.array(z.string()).describe("The members that step results had."),
        statuses: z.array(z.string()),
        tools: z.array(z.string()).describe("The names of the tools that were called."),
        steps: z
          .object({ valid: count, errors: count })
          .describe("Valid steps, and those that drew an error reply."),
        manifest: z.object({ file: z.string(), scenarios: share, steps: share }).nullable(),
      })
      .optional()
      .describe("For an agent: what the verdict rests on."),
    error_replies: z
      .array(errorReply)
      .optional()
      .describe("For an agent: each distinct error that a valid step drew."),
    overhead: z
      .object({ launch_ms: z.number(), step_ms: z.number() })
      .optional()
      .describe("For a runtime: its own time against an instant agent. A figure, never a verdict."),
    stale_baseline: z
      .array(
        z.object({
          id: z.string(),
          why: z.string(),
          feature: z.string().optional().describe("The feature that was lost."),
        }),
      )
      .optional()
      .describe(
        "Where the baseline no longer holds: an entry that passes or names no check, or a lost feature. Each fails the run.",
      ),
    faults: z
      .array(faultRow)
      .optional()
      .describe("For a runtime: each fault played, with the allowed and the recorded exit_reason."),
    checks: z.array(checkResult),
  })
  .meta({ title: "ecp-conformance report" });

export type Report = z.infer<typeof reportSchema>;
export type Evidence = NonNullable<Report["evidence"]>;
export type CheckResult = z.infer<typeof checkResult>;
export type ErrorReply = z.infer<typeof errorReply>;
export type Tokens = z.infer<typeof tokens>;
export type Failure = z.infer<typeof failure>;
export type FaultRow = z.infer<typeof faultRow>;
export type ScenarioView = RuntimeRecordView["scenarios"][number];
export type AgentRecordView = z.infer<typeof agentRecord>;
export type RuntimeRecordView = z.infer<typeof runtimeRecord>;
