// text_match and tool_usage: replies that must pass, and near misses that must fail.
import { ecp, held, must, REFERENCE, should } from "../../src/core/check.js";
import { type JsonObject, preview } from "../../src/protocol/json.js";
import {
  contains,
  equals,
  giving,
  http,
  lacks,
  matches,
  on,
  saying,
  stdio,
  uses,
} from "../../src/runtime/case/builders.js";
import { hasNoText, needsExactText, needsSearch } from "../../src/runtime/case/graders.js";
import { type Grader, memberReadBy, type Plan, resultOf, type StepPlan } from "../../src/runtime/case/plan.js";
import { membersOf } from "../../src/runtime/record/outcomes.js";
import { type RuntimeRecord, type Step, stepsOf } from "../../src/runtime/record/record.js";
import { admits, describeTally, loosely, sumOf, type Tally, tallyOwed } from "../../src/runtime/record/tally.js";
import { hasForeignNames, isPlain } from "./accept.js";
import { anyStep, check, type Ruling, violated } from "./define.js";

const TEXT = "Order A100 is eligible for a refund.";
const CALLS = [
  { name: "lookup_order", arguments: { order_id: "A100", page: 2 } },
  { name: "check_policy", arguments: { days: 30, strict: true } },
  { name: "lookup_order", arguments: { order_id: "B200", region: "EU" } },
];

/** A scenario in which each grader has a step of its own. Hits and misses are kept apart, so that errors cannot cancel. */
const each = (members: JsonObject, ...graders: Grader[]): Plan =>
  stdio(graders.map((grader) => giving({ public_output: TEXT, ...members }, grader)));

/** Judges the steps that `concerns` takes: by the step's own counts, else by the totals of a run of such steps. */
function gradesRightly(concerns: (step: StepPlan) => boolean, owedBy: (step: Step) => Tally = tallyOwed) {
  const isOfConcern = (step: Step) => step.graded !== undefined && concerns(step.spec);
  return (record: RuntimeRecord): Ruling[] =>
    stepsOf(record).flatMap((step): Ruling[] => {
      if (record.aborted || !isOfConcern(step)) return [];
      const byTotals =
        !step.outcome?.checks && record.run && stepsOf(record.run).every(isOfConcern) ? record.run : undefined;
      const counts = byTotals?.report ?? step.outcome?.checks;
      if (!counts) return [];
      const owed = byTotals ? sumOf(stepsOf(byTotals).map(owedBy)) : owedBy(step);
      if (admits(owed, counts)) return [held];
      const what = byTotals ? "the run" : `${preview(step.spec.graders ?? [], 300)} on ${preview(step.graded, 300)}`;
      const actual = `${preview(counts.passed)} passed and ${preview(counts.failed)} failed`;
      const detail = Number(counts.failed) < owed.failed[0] ? "passed wrongly" : "failed wrongly";
      return [violated(step, `${what} gives ${describeTally(owed)}`, actual, detail)];
    });
}

type GraderTest = (grader: Grader, result: JsonObject) => boolean;

const anyGrader = (test: GraderTest) => (step: StepPlan) =>
  step.graders?.some((grader) => test(grader, membersOf(resultOf(step)))) ?? false;
const sole = (test: GraderTest) => (step: StepPlan) => step.graders?.length === 1 && anyGrader(test)(step);

/** If text stands under a foreign name, a pass belongs to the check about those. */
const findsNoText: GraderTest = (grader, result) => hasNoText(grader, result) && !hasForeignNames(result);
const condition =
  (name: string): GraderTest =>
  (grader) =>
    grader.type === "text_match" && grader.condition === name && memberReadBy(grader) === "public_output";
const readsContext = (grader: Grader) => ["evaluation_context", "private_thought"].includes(memberReadBy(grader));

function graderCheck(id: string, text: string, fix: string, test: GraderTest, cases: Plan[]) {
  return check({
    id,
    tier: "core",
    rule: must(ecp("5"), text),
    fix,
    cause: "wrong-score",
    judge: gradesRightly(sole((grader, result) => test(grader, result) && !findsNoText(grader, result))),
    trigger: anyStep(anyGrader(test)),
    alone: "by-totals",
    cases,
  });
}

const failsOnNoText = gradesRightly(sole(findsNoText));
const runsAll = gradesRightly(
  ({ graders }) => graders?.length !== 1,
  (step) => loosely(tallyOwed(step)),
);
const countsEach = gradesRightly(({ graders = [] }) => graders.length > 1);

const NEED_TEXT = [contains("policy"), equals("policy"), matches("p.*"), matches(".+")];
const SEVERAL_GRADERS = [
  stdio([saying(TEXT, contains("Order"), lacks("denied"), equals(TEXT), contains("Order"))]),
  stdio([saying(TEXT, contains("denied"), equals(TEXT), lacks("Order"), contains("refund"), contains("A100"))]),
  stdio([saying(TEXT, contains("Order"), equals(TEXT), contains("denied"))]),
];

export const graderChecks = [
  graderCheck(
    "grader/contains",
    "The condition contains passes if the value is part of the text.",
    "Look for the value as it is: it is not a pattern.",
    condition("contains"),
    [
      each({}, ...["Order", "A100 is", "refund.", TEXT].map(contains)),
      each({}, ...["denied", "A1000", "A1.0", "Order is", `${TEXT} More`].map(contains)),
    ],
  ),
  graderCheck(
    "grader/equals",
    "The condition equals passes if the text is the value.",
    "Compare the whole strings as they are: numbers are text.",
    condition("equals"),
    [
      stdio([TEXT, "42", "true", "null"].map((text) => saying(text, equals(text)))),
      each({}, ...["Denied", TEXT.slice(0, -1), TEXT.slice(1), `${TEXT}.`].map(equals)),
      stdio([saying("42.0", equals("42"))]),
    ],
  ),
  graderCheck(
    "grader/does-not-contain",
    "The condition does_not_contain passes if the value is not part of the text.",
    "Make it the exact opposite of contains.",
    condition("does_not_contain"),
    [
      each({}, ...["denied", "Order is", "A1.0"].map(lacks)),
      each({}, ...["Order", "eligible", "refund.", TEXT].map(lacks)),
    ],
  ),
  graderCheck(
    "grader/regex",
    "The condition regex passes if the pattern matches the text, and fails if it matches no part of it.",
    "Compile the grader's pattern as a regular expression; do not escape it.",
    condition("regex"),
    [
      each({}, ...["^Order A[0-9]+ .*$", ".*refund\\.$", ".*(denied|eligible).*", ".*A\\d{3} is.*"].map(matches)),
      each({}, ...["^A100.*", ".*A[0-9]{4}.*", "denied", ".*eligible$"].map(matches)),
    ],
  ),
  graderCheck(
    "grader/field",
    "A text grader reads the member that its field names, and public_output by default.",
    "Choose the text by the grader's field, and never search the other members.",
    readsContext,
    (["evaluation_context", "private_thought"] as const).flatMap((field) => [
      each(
        { [field]: "Checked policy" },
        on(field, contains("policy")),
        on(field, lacks("Order")),
        on(field, matches("^Ch.*")),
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
    (grader) => grader.type === "tool_usage" && !grader.arguments,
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
    (grader) => grader.type === "tool_usage" && !!grader.arguments,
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
  check({
    id: "grader/no-text",
    tier: "core",
    cause: "wrong-score",
    rule: must(ecp("5"), "If its field is null, absent or empty, a grader that looks for text fails."),
    fix: "Grade a missing text as an empty one. Do not pass it, leave the grader out, or read another member instead.",
    judge: (record) => failsOnNoText(record).map((verdict) => ({ ...verdict, isRulesOwn: true })),
    alone: "by-totals",
    cases: [null, "", undefined].flatMap((none) => [
      http(NEED_TEXT.map((grader) => giving({ public_output: none }, grader))),
      http([
        giving({ public_output: none, evaluation_context: "policy", logs: "policy" }, contains("policy")),
        giving({ public_output: none, private_thought: "policy" }, equals("policy")),
        ...(["evaluation_context", "private_thought"] as const).map((field) =>
          giving({ public_output: "policy", logs: "policy", [field]: none }, on(field, contains("policy"))),
        ),
      ]),
    ]),
  }),
  check({
    id: "grader/all-run",
    tier: "core",
    cause: "wrong-score",
    rule: must(ecp("6"), "Every grader of a step is run: it has a failed check if one of them fails, and else none."),
    fix: "Run all of a step's graders, and let any that fails count.",
    judge: runsAll,
    alone: "by-totals",
    cases: SEVERAL_GRADERS,
  }),
  check({
    id: "grader/each-counts",
    tier: "hardened",
    cause: "wrong-score",
    rule: should(REFERENCE, "Each grader of a step counts as one check."),
    fix: "Do not stop at the first grader that fails, or fold a step's graders into one check.",
    judge: (record) => (runsAll(record).some(({ kind }) => kind === "violated") ? [] : countsEach(record)),
    alone: "by-totals",
    cases: SEVERAL_GRADERS,
  }),
  check({
    id: "grader/exact-text",
    tier: "hardened",
    rule: should(REFERENCE, "Letter case, outer white space and the form of Unicode matter to a text grader."),
    fix: "Do not trim, normalise or change the case of either side.",
    trigger: anyStep(anyGrader(needsExactText)),
    alone: "by-totals",
    cases: [
      each({}, lacks("order")),
      stdio([
        ...[contains("order"), equals(TEXT.toLowerCase()), matches("order.*")].map((grader) => saying(TEXT, grader)),
        saying("Yes\n", equals("Yes")),
        saying(" Yes", equals("Yes")),
        saying("Yes", equals("Yes ")),
        saying("caf\u00e9", equals("cafe\u0301")),
      ]),
    ],
  }),
  check({
    id: "grader/regex-search",
    tier: "hardened",
    rule: should(REFERENCE, "The condition regex passes if the pattern matches anywhere in the text."),
    fix: "Search for the pattern, as Python's re.search does; do not anchor it.",
    trigger: anyStep(anyGrader(needsSearch)),
    alone: "by-totals",
    cases: [
      stdio([
        ...["A[0-9]+", "^Order", "refund\\.$", "denied|eligible"].map((pattern) => saying(TEXT, matches(pattern))),
        saying("One\nTwo", matches("Two")),
      ]),
    ],
  }),
  check({
    id: "grader/alias",
    tier: "strict",
    rule: must(ecp("3.2"), "private_thought is another name for evaluation_context, in results and in graders."),
    fix: "When the member that a grader names is absent or null, read the other.",
    trigger: anyStep(
      anyGrader(
        (grader, result) => readsContext(grader) && !result[memberReadBy(grader)] && !hasNoText(grader, result),
      ),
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
    rule: must(ecp("5"), "A grader's value may hold any text."),
    fix: "Read the manifest as UTF-8, and never use a value as a pattern or a template.",
    trigger: anyStep(({ graders = [] }) => graders.some((grader) => "value" in grader && !isPlain(grader.value))),
    alone: "by-totals",
    cases: [
      stdio([saying("Größe 日本 😀", contains("öße 日")), saying("a (b) [c] $1", contains("(b) [c] $1"))]),
      stdio([saying("Größe", contains("Grüße")), saying("😀", equals("😁")), saying("ab", contains("a*b"))]),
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
];

function isUnusualArgument(value: unknown): boolean {
  if (typeof value === "string") return !/^[A-Za-z]/.test(value) || !isPlain(value);
  return value !== true && !(Number.isInteger(value) && value !== 0);
}
