// Text that means something to a library, in each place where a runtime meets text.
import { ecp, strict } from "../../src/core/check.js";
import { membersOf } from "../../src/protocol/json.js";
import {
  both,
  giving,
  handshake,
  http,
  passing,
  startingWith,
  stdio,
} from "../../src/runtime/case/builders.js";
import { equals } from "../../src/runtime/case/graders.js";
import { expectedFor, fails, stringsIn } from "../../src/runtime/case/model.js";
import type { StepPlan } from "../../src/runtime/case/plan.js";
import { joined } from "../../src/text/pieces.js";
import { ALL_TEXTS, MIXED_TEXTS, TEXT_OF_EACH_KIND } from "../../src/text/samples.js";
import { check } from "./define.js";
import { anyStep } from "./judging.js";
import { adviseOnText, isPlain } from "./plain-text.js";

const NON_ASCII = /[^\p{ASCII}]/u;

const hasOddText = (value: unknown) => !stringsIn(value).every(isPlain);

const inEachMember = (text: string): StepPlan =>
  giving(
    {
      public_output: text,
      evaluation_context: text,
      logs: text,
      tool_calls: [{ name: text, arguments: { [text]: text } }],
    },
    equals(text),
  );

const RESULTS: StepPlan[] = [
  ...ALL_TEXTS.map(inEachMember),
  ...ALL_TEXTS.filter((text) => NON_ASCII.test(text)).map((text) => ({
    ...inEachMember(text),
    escaped: true,
  })),
];

const erring = (text: string): StepPlan => ({ error: { code: -32000, message: text, data: text } });

export const textChecks = [
  check({
    id: "request/any-text",
    method: "agent/step",
    rule: strict(ecp("3.2"), "An input may hold any text, and it reaches the agent unchanged."),
    fix: "Read the manifest as UTF-8, build requests with a JSON serialiser, and treat an input as data wherever it goes.",
    trigger: anyStep(({ text = "", input }) => !isPlain(input ?? text) || input === ""),
    advise: adviseOnText,
    cases: [
      http(TEXT_OF_EACH_KIND.map((text) => ({ ...passing, text }))),
      // Only over stdio can an agent tell a step whose input does not begin with its number.
      stdio([passing, ...["", " ", ...ALL_TEXTS].map((input) => ({ ...passing, input }))]),
    ],
  }),
  check({
    id: "accept/any-text",
    method: "agent/step",
    rule: strict(
      ecp("3.2"),
      "A result may hold any text, raw or escaped, and it reaches the graders unchanged.",
    ),
    fix: "Decode replies as UTF-8, end lines only at a line feed, and treat an agent's text as data wherever it goes.",
    trigger: ({ initialize, steps }) =>
      hasOddText(membersOf(initialize?.result).name) ||
      steps.some(({ result }) => !expectedFor({ result }, "step") && hasOddText(result)),
    advise: adviseOnText,
    alone: "by-totals",
    cases: [...both(RESULTS), stdio(startingWith(handshake({ name: joined(MIXED_TEXTS) })))],
  }),
  check({
    id: "error/any-text",
    method: "agent/step",
    rule: strict(
      ecp("6"),
      "A step fails in the same way whatever text its error, or the result that is refused, holds.",
    ),
    fix: "Treat a failure's message as data wherever you print it or store it: it quotes the agent.",
    trigger: anyStep((step) => fails(step) && hasOddText([step.error, step.result])),
    advise: adviseOnText,
    // A scenario ends at its first failure, and over HTTP needs no process.
    cases: [
      ...TEXT_OF_EACH_KIND.map((text) => http([erring(text)])),
      ...MIXED_TEXTS.map((text) => stdio([erring(text)])),
      ...MIXED_TEXTS.map((status) => http([giving({ status })])),
    ],
  }),
];
