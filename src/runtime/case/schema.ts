import * as z from "zod";
import { faultNamed } from "../../../fault-agents/catalogue/index.js";
import type { Method } from "../../../fault-agents/fault.js";
import { faultOf } from "../../../fault-agents/reply-spec.js";
import { TEXT_FIELDS, type Transport, TRANSPORTS } from "../../protocol/ecp.js";
import { preview, unlessThrown } from "../../protocol/json.js";
import { sum } from "../../protocol/lists.js";
import {
  type JudgeReply,
  type ManifestFlaw,
  CONDITIONS,
  INTERRUPTS,
  JUDGE_REPLIES,
  LIMIT_VARIABLES,
  LIMITS,
  MANIFEST_FLAWS,
  SAVED_FORMS,
} from "./set-ups.js";

const MOST = {
  scenarios: 500,
  steps: 2000,
  letters: 100_000,
  padding: 2 * 1024 * 1024,
  paddingInAll: 8 * 1024 * 1024,
};

const text = z.string().max(MOST.letters);
const padding = z.int().min(0).max(MOST.padding);
const json = z
  .unknown()
  .refine((value) => preview(value, MOST.letters + 1).length <= MOST.letters, "is too long");
const members = z.record(z.string().regex(/^[\w -]{1,100}$/), json);
/** Nothing in it could start a command, even under a runtime that loses the quotes. */
const targetWord = z.string().regex(/^[\w é日'"$%=+.,:/{}-]{0,200}$/);
const field = z.enum(TEXT_FIELDS).optional();

const textMatch = { type: z.literal("text_match"), field };
const isPattern = (source: string) => unlessThrown(() => new RegExp(source));
const pattern = z.string().min(1).max(200).refine(isPattern, "is not a regular expression");
const grader = z.union([
  z.strictObject({ ...textMatch, condition: z.enum(CONDITIONS), value: text }),
  z.strictObject({ ...textMatch, condition: z.literal("regex"), pattern }),
  z.strictObject({
    type: z.literal("tool_usage"),
    tool_name: text.min(1).optional(),
    condition: z.literal("not_called").optional(),
    arguments: members.optional(),
  }),
]);

const noSuchFault = (name: unknown) =>
  `there is no fault named ${preview(name)} for runtimes; see ecp-conformance fault-agent --list`;

const spec = z
  .strictObject({
    fault: z
      .string()
      .refine((name) => faultNamed(name)?.expects, { error: ({ input }) => noSuchFault(input) })
      .describe("The agent plays this fault of `fault-agent --list`."),
    error: json.describe("The agent replies with this error."),
    framing: z.strictObject({
      contentType: z.string().regex(/^(application\/json|text\/event-stream)[ -~]{0,100}$/i),
      lineEnd: z.enum(["\n", "\r\n", "\r"]).optional(),
      spread: z.boolean().optional(),
    }),
    result: json.describe("The agent replies with this result."),
    delay: z.number().min(0).max(0.6).describe("A share of the runtime's timeout."),
    cuts: z.array(z.int()).max(32).describe("Where the reply is split into writes."),
    escaped: z.boolean().describe("The reply is written with \\u escapes."),
  })
  .partial();

const step = spec
  .extend({
    input: text
      .regex(/^(?!\s*\d+\.\d)/, "begins like the number of a step")
      .describe(
        "The whole input, with no number in it. Its agent knows it by the step before, so it cannot be first.",
      ),
    text: text.describe("Ends the step's input."),
    inputPadding: padding.describe("How many letters of filler go before `text`."),
    outputPadding: padding.describe(
      "How many letters of filler go before the result's `public_output`.",
    ),
    graders: z.array(grader).max(100),
    constraints: members,
    judge: z
      .strictObject({ reply: z.enum(Object.keys(JUDGE_REPLIES) as JudgeReply[]), field })
      .describe(
        "In a plan with `llmJudge`, its only grader is an llm_judge on this field, whose model replies so.",
      ),
  })
  .partial();

const scenario = z.strictObject({
  name: text.optional().describe("Ends the scenario's name."),
  // Nothing on the wire names the scenario that an initialize is for.
  initialize: spec
    .optional()
    .describe(
      "The reply to the nth initialize of the launch, if this is the nth scenario. Any further initialize gets that of the last scenario.",
    ),
  steps: z
    .array(step)
    .min(1)
    .max(MOST.steps)
    .describe(
      "`{}` is a step that goes well. An input begins with its number, such as 1.2 for step 2 of scenario 1, by which the agent finds it here.",
    ),
  dataset: z
    .enum(["csv", "jsonl"])
    .optional()
    .describe("The steps are a file's rows, each with one `equals` grader."),
  savedAs: z.array(z.enum(SAVED_FORMS)).optional().describe("Quirks of the dataset's file."),
});

const flag = (meaning: string) => z.boolean().optional().describe(meaning);

/**
 * One launch of a runtime: what its manifest asks, and what the agents will do. A saved case holds
 * one.
 */
export const planSchema = z
  .strictObject({
    transport: z.enum(TRANSPORTS),
    scenarios: z.array(scenario).min(1).max(MOST.scenarios),
    resets: z
      .array(spec)
      .max(MOST.scenarios)
      .optional()
      .describe("The replies to the first resets of the launch, if the runtime sends any."),
    leastTimeout: z
      .int()
      .min(1)
      .max(60)
      .optional()
      .describe("The runtime is given a timeout of at least this many seconds."),
    budget: z
      .number()
      .positive()
      .max(1000)
      .optional()
      .describe("The run's budget, as a multiple of the timeout."),
    unreachable: flag(
      "The target is a command that does not exist, or a port that refuses connections.",
    ),
    twice: flag(
      "A control run comes first, on the same files, in which every agent answers initialize healthily.",
    ),
    targetWords: z
      .array(targetWord)
      .max(20)
      .optional()
      .describe("A command's quoted arguments, or a URL's query."),
    llmJudge: flag(
      "The manifest has llm_judge graders. Such a plan is played only with --llm-judge.",
    ),
    handwritten: flag(
      "The manifest has plain and block scalars, anchors, CR LF and a byte order mark.",
    ),
    variable: z
      .enum(LIMIT_VARIABLES)
      .optional()
      .describe("This limit is given in its variable, not by its flag."),
    zeroLimit: z.enum(LIMITS).optional().describe("This limit is given as 0."),
    replacesShell: flag(
      "The target begins with `exec`, so the agent is the very process that the runtime started.",
    ),
    interrupt: z
      .enum(INTERRUPTS)
      .optional()
      .describe("Goes to the runtime's process group during the step that hangs."),
    requireCapabilities: flag("The manifest's `require_capabilities`."),
    flaw: z
      .enum(Object.keys(MANIFEST_FLAWS) as ManifestFlaw[])
      .optional()
      .describe("What is wrong with the manifest."),
  })
  .superRefine(({ transport, scenarios, resets = [] }, context) => {
    const refuse = (message: string | undefined, ...path: (string | number)[]) => {
      if (message) context.addIssue({ code: "custom", path, message });
    };
    for (const [at, { initialize = {}, steps }] of scenarios.entries()) {
      refuse(misplaced(initialize, "initialize", transport), "scenarios", at, "initialize");
      for (const [index, each] of steps.entries()) {
        refuse(misplaced(each, "step", transport), "scenarios", at, "steps", index);
      }
    }
    for (const [index, each] of resets.entries()) {
      refuse(misplaced(each, "reset", transport), "resets", index);
    }
    const steps = scenarios.flatMap((each) => each.steps);
    const padded = sum(steps.map((each) => (each.inputPadding ?? 0) + (each.outputPadding ?? 0)));
    if (steps.length > MOST.steps) refuse(`has more than ${MOST.steps} steps`, "scenarios");
    if (padded > MOST.paddingInAll) {
      refuse(`has more than ${MOST.paddingInAll} letters of padding`, "scenarios");
    }
  });

/** Why the reply cannot be played at this method or on this transport, if it cannot. */
function misplaced(
  each: z.infer<typeof step>,
  method: Method,
  transport: Transport,
): string | undefined {
  if (each.input !== undefined && transport !== "stdio") return "input exists only over stdio";
  const fault = faultOf(each);
  if (fault?.transport && fault.transport !== transport) {
    return `${fault.name} exists only over ${fault.transport}`;
  }
  return fault?.at && fault.at !== method
    ? `${fault.name} exists only at agent/${fault.at}`
    : undefined;
}
