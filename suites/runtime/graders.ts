// text_match and tool_usage: replies that must pass, and near misses that must fail.
import { ecp, held, must, PRACTICE, should, skip, type Verdict } from "../../src/core/check.js";
import { type JsonObject, preview } from "../../src/protocol/json.js";
import { contains, equals, giving, lacks, matches, saying, stdio, uses } from "../../src/runtime/case/builders.js";
import type { Grader, Plan, StepPlan, TextField } from "../../src/runtime/case/plan.js";
import { membersOf } from "../../src/runtime/record/outcomes.js";
import { type RuntimeRecord, type Step, stepsOf, wasSent } from "../../src/runtime/record/record.js";
import { admits, describeTally, sumOf, tallyOwed } from "../../src/runtime/record/tally.js";
import { isPlain } from "./accept.js";
import { anyStep, check, type Declaration, violated } from "./define.js";

const TEXT = "Order A100 is eligible for a refund.";
const CALLS = [
  { name: "lookup_order", arguments: { order_id: "A100", page: 2 } },
  { name: "check_policy", arguments: { days: 30, strict: true } },
  { name: "lookup_order", arguments: { order_id: "B200", region: "EU" } },
];

const on = (field: TextField, grader: Grader): Grader => (grader.type === "text_match" ? { ...grader, field } : grader);
const fieldOf = (grader: Grader) => (grader.type === "text_match" && grader.field) || "public_output";

/** A scenario in which each grader has a step of its own. Hits and misses are kept apart, so that errors cannot cancel. */
const each = (members: JsonObject, ...graders: Grader[]): Plan =>
  stdio(graders.map((grader) => giving({ public_output: TEXT, ...members }, grader)));

/** Judges the steps whose graders `concerns` takes: by the step's own counts, else by the totals of a run of such steps. */
function gradesRightly(concerns: (graders: Grader[]) => boolean) {
  const isOfConcern = (step: Step) => step.graded !== undefined && concerns(step.spec.graders ?? []);
  return (record: RuntimeRecord): Verdict[] =>
    stepsOf(record).flatMap((step) => {
      if (record.aborted || !isOfConcern(step)) return [];
      const byTotals =
        !step.outcome?.checks && record.run && stepsOf(record.run).every(isOfConcern) ? record.run : undefined;
      const counts = byTotals?.report ?? step.outcome?.checks;
      if (!counts) return [];
      const owed = byTotals ? sumOf(stepsOf(byTotals).map(tallyOwed)) : tallyOwed(step);
      if (admits(owed, counts)) return [held];
      const what = byTotals ? "the run" : `${preview(step.spec.graders ?? [], 300)} on ${preview(step.graded, 300)}`;
      const actual = `${preview(counts.passed)} passed and ${preview(counts.failed)} failed`;
      return [violated(step, `${what} gives ${describeTally(owed)}`, actual)];
    });
}

const sole = (test: (grader: Grader) => boolean) => (graders: Grader[]) => graders.length === 1 && graders.every(test);
const condition = (name: string) =>
  sole((grader) => grader.type === "text_match" && grader.condition === name && fieldOf(grader) === "public_output");

function graderCheck(id: string, text: string, fix: string, concerns: (graders: Grader[]) => boolean, cases: Plan[]) {
  const trigger = anyStep(({ graders = [] }) => graders.some((grader) => concerns([grader])));
  return check({
    id,
    tier: "core",
    rule: must(ecp("5"), text),
    fix,
    judge: gradesRightly(concerns),
    trigger,
    alone: "by-totals",
    cases,
  });
}

function datasetCheck(dataset: "csv" | "jsonl"): Declaration {
  const rows: StepPlan[] = [
    { ...saying("Paris", equals("Paris")), text: "Capital of France?" },
    { ...saying("Lyon", equals("Nice")), text: 'With a comma, "quotes" and é' },
    { ...saying("One, two", equals("One, two")), text: "Two\nlines" },
  ];
  return {
    id: `dataset/${dataset}`,
    tier: "hardened",
    rule: should(
      PRACTICE,
      `Each row of a ${dataset.toUpperCase()} dataset is a step, whose output must equal the row's.`,
    ),
    fix: "Find the source beside the manifest, read it with a real parser, and take the columns by their names.",
    judge: ({ plan, scenarios }) => {
      if (!plan.scenarios.some((scenario) => scenario.dataset === dataset)) return [];
      return stepsOf({ scenarios }).some(wasSent)
        ? [held]
        : [skip("The runtime has no datasets, which ECP does not require.")];
    },
    trigger: (scenario) => scenario.dataset === dataset,
    cases: [stdio({ dataset, steps: rows })],
  };
}

export const graderChecks = [
  graderCheck(
    "grader/contains",
    "The condition contains passes if the value is part of the text.",
    "Look for the value as it is: case matters, and it is not a pattern.",
    condition("contains"),
    [
      each({}, ...["Order", "A100 is", "refund.", TEXT].map(contains)),
      each({}, ...["order", "A1000", "A1.0", "Order is", `${TEXT} More`].map(contains)),
    ],
  ),
  graderCheck(
    "grader/equals",
    "The condition equals passes if the text is the value.",
    "Compare the whole strings as they are: case matters, and numbers are text.",
    condition("equals"),
    [
      stdio([TEXT, "42", "true", "null"].map((text) => saying(text, equals(text)))),
      each({}, ...[TEXT.toLowerCase(), TEXT.slice(0, -1), TEXT.slice(1), `${TEXT}.`].map(equals)),
      stdio([saying("42.0", equals("42"))]),
    ],
  ),
  graderCheck(
    "grader/does-not-contain",
    "The condition does_not_contain passes if the value is not part of the text.",
    "Make it the exact opposite of contains.",
    condition("does_not_contain"),
    [
      each({}, ...["denied", "order", "A1.0"].map(lacks)),
      each({}, ...["Order", "eligible", "refund.", TEXT].map(lacks)),
    ],
  ),
  graderCheck(
    "grader/regex",
    "The condition regex passes if the pattern matches anywhere in the text.",
    "Search for the grader's pattern; do not anchor it, escape it or ignore case.",
    condition("regex"),
    [
      each({}, ...["A[0-9]+", "^Order", "refund\\.$", "denied|eligible", "A\\d{3} is"].map(matches)),
      each({}, ...["^A100", "A[0-9]{4}", "order", "eligible$"].map(matches)),
    ],
  ),
  graderCheck(
    "grader/field",
    "A text grader reads the member that its field names, and public_output by default.",
    "Choose the text by the grader's field, and never search the other members.",
    sole((grader) => fieldOf(grader) !== "public_output"),
    (["evaluation_context", "private_thought"] as const).flatMap((field) => [
      each(
        { [field]: "Checked policy" },
        on(field, contains("policy")),
        on(field, lacks("Order")),
        on(field, matches("^Ch")),
      ),
      each(
        { [field]: "Checked policy" },
        on(field, contains("Order")),
        on(field, equals(TEXT)),
        on(field, lacks("policy")),
      ),
      each({ [field]: "Checked policy", logs: "policy" }, contains("policy"), on("public_output", contains("policy"))),
    ]),
  ),
  graderCheck(
    "grader/tool-name",
    "tool_usage passes if any tool call has exactly that name.",
    "Look through all the tool calls, and compare whole names.",
    sole((grader) => grader.type === "tool_usage" && !grader.arguments),
    [
      each({ tool_calls: CALLS }, uses("lookup_order"), uses("check_policy")),
      each({ tool_calls: CALLS }, uses("lookup"), uses("Lookup_Order"), uses("lookup_orders"), uses("order_id")),
      each({}, uses("lookup_order")),
    ],
  ),
  graderCheck(
    "grader/tool-arguments",
    "tool_usage passes if one call of that name has all the given arguments, whatever else it has.",
    "Check the name and every given argument against the same call, and try each call.",
    sole((grader) => grader.type === "tool_usage" && !!grader.arguments),
    [
      each(
        { tool_calls: CALLS },
        ...[{ order_id: "A100" }, { page: 2, order_id: "A100" }, { region: "EU" }].map((wanted) =>
          uses("lookup_order", wanted),
        ),
        uses("check_policy", { strict: true }),
      ),
      each(
        { tool_calls: CALLS },
        ...[
          { order_id: "A10" },
          { order_id: "A100", page: 3 },
          { order_id: "A100", region: "EU" },
          { days: 30 },
          { size: 1 },
        ].map((wanted) => uses("lookup_order", wanted)),
      ),
    ],
  ),
  graderCheck(
    "grader/each-counts",
    "Every grader of a step is run and counts as one check, and a step without graders fails none.",
    "Do not stop at the first grader that fails, or fold a step's graders into one check.",
    (graders) => graders.length !== 1,
    [
      stdio([saying(TEXT, contains("Order"), lacks("denied"), matches("A1"), contains("Order"))]),
      stdio([saying(TEXT, contains("denied"), equals(TEXT), lacks("Order"), contains("refund"), contains("A100"))]),
    ],
  ),
  check({
    id: "grader/alias",
    tier: "strict",
    rule: must(ecp("3.2"), "private_thought is another name for evaluation_context, in results and in graders."),
    fix: "When the member that a grader names is absent or null, read the other.",
    trigger: anyStep(({ graders = [], result }) =>
      graders.map(fieldOf).some((field) => field !== "public_output" && typeof membersOf(result)[field] !== "string"),
    ),
    alone: "by-totals",
    cases: [
      each({ private_thought: "Checked policy" }, on("evaluation_context", contains("policy"))),
      each({ evaluation_context: "Checked policy" }, on("private_thought", contains("policy"))),
    ],
  }),
  check({
    id: "grader/any-text",
    tier: "strict",
    rule: must(ecp("5"), "A grader's value may hold any text, and is compared character for character."),
    fix: "Do not trim, normalise or re-encode either side.",
    trigger: anyStep(({ graders = [] }) => graders.some((grader) => "value" in grader && !isPlain(grader.value))),
    alone: "by-totals",
    cases: [
      stdio([
        saying("Größe 日本 😀", contains("öße 日")),
        saying("a (b) [c] $1", contains("(b) [c] $1")),
        saying("One\nTwo", matches("Two")),
      ]),
      stdio([
        saying("Größe", contains("Grüße")),
        saying("😀", equals("😁")),
        saying("caf\u00e9", equals("cafe\u0301")),
      ]),
      stdio([
        saying("Yes\n", equals("Yes")),
        saying(" Yes", equals("Yes")),
        saying("Yes", equals("Yes ")),
        saying("ab", contains("a*b")),
      ]),
    ],
  }),
  check({
    id: "grader/any-arguments",
    tier: "strict",
    rule: must(ecp("5"), "The arguments of tool_usage may be any JSON values, and are compared by type and content."),
    fix: "Compare values deeply and without converting them, and tell a missing argument from a null, false or 0.",
    trigger: anyStep(({ graders = [] }) =>
      graders.some((grader) => "arguments" in grader && Object.values(grader.arguments ?? {}).some(isUnusualArgument)),
    ),
    alone: "by-totals",
    cases: [
      [{ filter: { b: [1, 2], a: "x" } }, { tags: ["x", "y"] }, { none: null }, { zero: 0 }, { ratio: 0.5 }],
      [{ filter: { a: "y", b: [1, 2] } }, { tags: ["x", "z"] }, { absent: null }, { count: "7" }, { zero: null }],
    ].map((list) => {
      const given = { filter: { a: "x", b: [1, 2] }, tags: ["x", "y"], none: null, zero: 0, ratio: 0.5, count: 7 };
      return each(
        { tool_calls: [{ name: "search", arguments: given }] },
        ...list.map((wanted) => uses("search", wanted)),
      );
    }),
  }),
  check(datasetCheck("csv")),
  check(datasetCheck("jsonl")),
];

function isUnusualArgument(value: unknown): boolean {
  if (typeof value === "string") return !/^[A-Za-z]/.test(value) || !isPlain(value);
  return value !== true && !(Number.isInteger(value) && value !== 0);
}
