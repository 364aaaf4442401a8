// text_match and tool_usage: replies that must pass, and near misses that must fail.
import { isDeepStrictEqual } from "node:util";
import {
  core,
  ecp,
  hardened,
  PRACTICE,
  REFERENCE,
  strict,
  unsupported,
} from "../../src/core/check.js";
import { TEXT_FIELDS } from "../../src/protocol/ecp.js";
import { type JsonObject, preview } from "../../src/protocol/json.js";
import { times } from "../../src/protocol/lists.js";
import {
  calling,
  failing,
  giving,
  http,
  passing,
  saying,
  stdio,
  ungraded,
} from "../../src/runtime/case/builders.js";
import {
  contains,
  equals,
  hasNoText,
  lacks,
  matches,
  on,
  passes,
  uses,
} from "../../src/runtime/case/graders.js";
import {
  forbidsTool,
  type Grader,
  memberReadBy,
  type Plan,
  type StepPlan,
} from "../../src/runtime/case/plan.js";
import { GRADED_RUN } from "../../src/runtime/case/runs.js";
import { type RuntimeRecord, type Step, stepsOf } from "../../src/runtime/record/record.js";
import { type Tally, tallyOwed } from "../../src/runtime/record/tally.js";
import { TEXT_OF_EACH_KIND } from "../../src/text/samples.js";
import { faultCheck } from "./classify.js";
import { check, checkWith, partCheck, type Ruling } from "./define.js";
import { anyStep, demand, endingOf, violatedAt, WHOLE_RUN } from "./judging.js";
import { adviseOnText, isPlain } from "./plain-text.js";
import type { GraderTest } from "./scores.js";
import { allScores, anyGrader, findsNoText, scoresOf, SCORES } from "./scores.js";
import { needsExactText, needsSearch } from "./text-readings.js";

const TEXT = "Order A100 is eligible for a refund.";
const CALLS = [
  { name: "lookup_order", arguments: { order_id: "A100", page: 2 } },
  { name: "check_policy", arguments: { days: 30, strict: true } },
  { name: "lookup_order", arguments: { order_id: "B200", region: "EU" } },
];

/** A scenario in which each grader has a step of its own. Hits and misses are kept apart, so that errors cannot cancel. */
const each = (members: JsonObject, ...graders: Grader[]): Plan =>
  stdio(graders.map((grader) => giving({ public_output: TEXT, ...members }, grader)));

const condition =
  (name: string): GraderTest =>
  (grader) =>
    grader.condition === name && memberReadBy(grader) === "public_output";
const CONTEXT_FIELDS = TEXT_FIELDS.slice(1);
const readsContext = (grader: Grader) =>
  CONTEXT_FIELDS.some((field) => field === memberReadBy(grader));
const needsAlias: GraderTest = (grader, result) =>
  readsContext(grader) && !result[memberReadBy(grader)] && !hasNoText(grader, result);
const lookups = (...all: JsonObject[]) => all.map((wanted) => uses("lookup_order", wanted));

interface GraderRule {
  id: string;
  text: string;
  fix: string;
  /** Takes the steps that the rule is about. */
  concerns: (step: StepPlan) => boolean;
  /** Whether it is about steps whose grader finds no text. The other rules leave those out. */
  isAboutNoText?: boolean;
  cases: Plan[];
}

/** The check that fails in place of grader/scores, if the steps that it concerns are scored wrongly every time. */
function graderCheck({ id, text, fix, concerns, isAboutNoText = false, cases }: GraderRule) {
  const declaration = {
    id,
    rule: core(ecp("5"), text),
    fix,
    trigger: anyStep(concerns),
    explains: "grader/scores",
    cases,
  };
  const isOwn = (step: StepPlan) => concerns(step) && findsNoText(step) === isAboutNoText;
  return partCheck(declaration, allScores, scoresOf(isOwn));
}

const SEARCH = {
  name: "search",
  arguments: {
    filter: { a: "x", b: [1, 2] },
    tags: ["x", "y"],
    none: null,
    zero: 0,
    ratio: 0.5,
    count: 7,
  },
};
const NEED_TEXT = [contains("policy"), equals("policy"), matches("p.*"), matches(".+")];
const WITHOUT_TEXT = [null, "", undefined].flatMap((none) => [
  http(NEED_TEXT.map((grader) => giving({ public_output: none }, grader))),
  http([
    giving(
      { public_output: none, evaluation_context: "policy", logs: "policy" },
      contains("policy"),
    ),
    giving({ public_output: none, private_thought: "policy" }, equals("policy")),
    ...CONTEXT_FIELDS.map((field) =>
      giving(
        { public_output: "policy", logs: "policy", [field]: none },
        on(field, contains("policy")),
      ),
    ),
  ]),
]);
const TOOLS_CALLED = [[], ["find"], ["delete"], ["find", "delete", "add"], ["delete", "delete"]];
const NO_DELETE: Grader = { type: "tool_usage", tool_name: "delete", condition: "not_called" };
/** Twice, since one score may be wrong by chance. */
const OFF_BY_ONE = times(2, (): StepPlan => ({
  fault: "large-integer",
  graders: [uses("add", { n: 2 ** 53 })],
}));
const SEVERAL_GRADERS = [
  stdio([saying(TEXT, contains("Order"), lacks("denied"), equals(TEXT), contains("Order"))]),
  stdio([
    saying(
      TEXT,
      contains("denied"),
      equals(TEXT),
      lacks("Order"),
      contains("refund"),
      contains("A100"),
    ),
  ]),
  stdio([saying(TEXT, contains("Order"), equals(TEXT), contains("denied"))]),
];

const scoreCheck = checkWith({ cause: "wrong-score", alone: "by-totals" });

export const graderChecks = [
  check({
    id: "grader/scores",
    cause: "wrong-score",
    rule: core(
      ecp("6"),
      "A step has a failed check if one of its graders fails on its reply, and none if all pass.",
    ),
    fix: "Record each grader's own verdict. If the same step is scored rightly at other times, look for state that steps share.",
    judge: allScores,
    cases: [stdio([passing, ungraded, failing])],
  }),
  graderCheck({
    id: "grader/contains",
    text: "The condition contains passes if the value is part of the text.",
    fix: "Look for the value as it is: it is not a pattern.",
    concerns: anyGrader(condition("contains")),
    cases: [
      each({}, ...["Order", "A100 is", "refund.", TEXT].map(contains)),
      each({}, ...["denied", "A1000", "A1.0", "Order is", `${TEXT} More`].map(contains)),
    ],
  }),
  graderCheck({
    id: "grader/equals",
    text: "The condition equals passes if the text is the value.",
    fix: "Compare the whole strings as they are, even if they look like numbers.",
    concerns: anyGrader(condition("equals")),
    cases: [
      stdio([TEXT, "42", "true", "null"].map((text) => saying(text, equals(text)))),
      each({}, ...["Denied", TEXT.slice(0, -1), TEXT.slice(1), `${TEXT}.`].map(equals)),
      stdio([saying("42.0", equals("42"))]),
    ],
  }),
  graderCheck({
    id: "grader/does-not-contain",
    text: "The condition does_not_contain passes if the value is not part of the text.",
    fix: "Make it the exact opposite of contains.",
    concerns: anyGrader(condition("does_not_contain")),
    cases: [
      each({}, ...["denied", "Order is", "A1.0"].map(lacks)),
      each({}, ...["Order", "eligible", "refund.", TEXT].map(lacks)),
    ],
  }),
  graderCheck({
    id: "grader/regex",
    text: "The condition regex passes if the pattern matches the text, and fails if it matches no part of it.",
    fix: "Compile the grader's pattern as a regular expression; do not escape it.",
    concerns: anyGrader(condition("regex")),
    cases: [
      each(
        {},
        ...["^Order A[0-9]+ .*$", ".*refund\\.$", ".*(denied|eligible).*", ".*A\\d{3} is.*"].map(
          matches,
        ),
      ),
      each({}, ...["^A100.*", ".*A[0-9]{4}.*", "denied", ".*eligible$"].map(matches)),
    ],
  }),
  graderCheck({
    id: "grader/field",
    text: "A text grader reads the member that its field names, and public_output by default.",
    fix: "Choose the text by the grader's field, and never search the other members.",
    concerns: anyGrader(readsContext),
    cases: CONTEXT_FIELDS.flatMap((field) => {
      const onField = (...graders: Grader[]) =>
        each({ [field]: "Checked policy" }, ...graders.map((it) => on(field, it)));
      return [
        onField(contains("policy"), lacks("Order"), matches("^Ch.*")),
        onField(contains("Order"), equals(TEXT), lacks("policy")),
        each(
          { [field]: "Checked policy", logs: "policy" },
          contains("policy"),
          on("public_output", contains("policy")),
        ),
      ];
    }),
  }),
  graderCheck({
    id: "grader/tool-name",
    text: "tool_usage passes if any tool call has exactly that name.",
    fix: "Look through all the tool calls, and compare whole names.",
    concerns: anyGrader((grader) => grader.type === "tool_usage" && !grader.arguments),
    cases: [
      each({ tool_calls: CALLS }, uses("lookup_order"), uses("check_policy")),
      each(
        { tool_calls: CALLS },
        uses("lookup"),
        uses("Lookup_Order"),
        uses("lookup_orders"),
        uses("order_id"),
      ),
      each({}, uses("lookup_order")),
    ],
  }),
  graderCheck({
    id: "grader/tool-arguments",
    text: "tool_usage passes if one call of that name has all the given arguments, whatever else it has.",
    fix: "Check the name and every given argument against the same call, and try each call.",
    concerns: anyGrader((grader) => grader.type === "tool_usage" && !!grader.arguments),
    cases: [
      each(
        { tool_calls: CALLS },
        ...lookups({ order_id: "A100" }, { page: 2, order_id: "A100" }, { region: "EU" }),
        uses("check_policy", { strict: true }),
      ),
      each(
        { tool_calls: CALLS },
        ...lookups(
          { order_id: "A10" },
          { order_id: "A100", page: 3 },
          { order_id: "A100", region: "EU" },
        ),
        ...lookups({ days: 30 }, { size: 1 }),
      ),
    ],
  }),
  graderCheck({
    id: "grader/no-text",
    text: "If its field is null, absent or empty, a grader that looks for text fails.",
    fix: "Grade a missing text as an empty one. Do not pass it, leave the grader out, or read another member instead.",
    concerns: findsNoText,
    isAboutNoText: true,
    cases: WITHOUT_TEXT,
  }),
  graderCheck({
    id: "grader/all-run",
    text: "Every grader of a step is run, and one that fails is not made up for by those that pass.",
    fix: "Run all of a step's graders, and count each of them once, however many tool calls it matches.",
    concerns: ({ graders = [] }) => graders.length > 1,
    cases: [...SEVERAL_GRADERS, GRADED_RUN],
  }),
  scoreCheck({
    id: "grader/each-counts",
    rule: hardened(REFERENCE, "Each grader of a step counts as one check."),
    fix: "Do not stop at the first grader that fails, or fold a step's graders into one check.",
    restsOn: SCORES,
    judge: scoresOf(({ graders = [] }) => graders.length > 0, withOneWrong),
    cases: SEVERAL_GRADERS,
  }),
  scoreCheck({
    id: "grader/exact-text",
    rule: hardened(
      REFERENCE,
      "Letter case, outer white space and the form of Unicode matter to a text grader.",
    ),
    fix: "Do not trim, normalise or change the case of either side.",
    trigger: anyStep(anyGrader(needsExactText)),
    cases: [
      each({}, lacks("order")),
      stdio([
        ...[contains("order"), equals(TEXT.toLowerCase()), matches("order.*")].map((grader) =>
          saying(TEXT, grader),
        ),
        saying("Yes\n", equals("Yes")),
        saying(" Yes", equals("Yes")),
        saying("Yes", equals("Yes ")),
        saying("caf\u00e9", equals("cafe\u0301")),
      ]),
    ],
  }),
  scoreCheck({
    id: "grader/regex-search",
    rule: hardened(
      REFERENCE,
      "The condition regex passes if the pattern matches anywhere in the text.",
    ),
    fix: "Search for the pattern, as Python's re.search does; do not anchor it.",
    trigger: anyStep(anyGrader(needsSearch)),
    cases: [
      stdio([
        ...["A[0-9]+", "^Order", "refund\\.$", "denied|eligible"].map((pattern) =>
          saying(TEXT, matches(pattern)),
        ),
        saying("One\nTwo", matches("Two")),
      ]),
    ],
  }),
  scoreCheck({
    id: "grader/alias",
    rule: strict(
      ecp("3.2"),
      "private_thought is another name for evaluation_context, in results and in graders.",
    ),
    fix: "When the member that a grader names is absent or null, read the other.",
    trigger: anyStep(anyGrader(needsAlias)),
    cases: [
      each({ private_thought: "Checked policy" }, on("evaluation_context", contains("policy"))),
      each({ evaluation_context: "Checked policy" }, on("private_thought", contains("policy"))),
    ],
  }),
  scoreCheck({
    id: "grader/any-text",
    rule: strict(ecp("5"), "A grader's value may hold any text."),
    fix: "Read the manifest as UTF-8, and never use a value as a pattern or a template.",
    trigger: anyStep(anyGrader((grader) => "value" in grader && !isPlain(grader.value))),
    advise: adviseOnText,
    cases: [
      http(TEXT_OF_EACH_KIND.map((text) => saying(`Before ${text} after`, contains(text)))),
      http(TEXT_OF_EACH_KIND.map((text) => saying(text, contains(`${text} and more`)))),
      stdio([
        saying("Größe 日本 😀", contains("öße 日")),
        saying("a (b) [c] $1", contains("(b) [c] $1")),
      ]),
      stdio([
        saying("Größe", contains("Grüße")),
        saying("😀", equals("😁")),
        saying("ab", contains("a*b")),
      ]),
    ],
  }),
  scoreCheck({
    id: "grader/any-arguments",
    rule: strict(
      ecp("5"),
      "The arguments of tool_usage may be any JSON values, and are compared by type and content.",
    ),
    fix: "Compare values deeply and without converting them, and tell a missing argument from a null, false or 0.",
    trigger: anyStep(
      anyGrader(
        (it) => "arguments" in it && Object.values(it.arguments ?? {}).some(isUnusualArgument),
      ),
    ),
    advise: adviseOnText,
    cases: [
      [
        { filter: { b: [1, 2], a: "x" } },
        { tags: ["x", "y"] },
        { none: null },
        { zero: 0 },
        { ratio: 0.5 },
      ],
      [
        { filter: { a: "y", b: [1, 2] } },
        { tags: ["x", "z"] },
        { absent: null },
        { count: "7" },
        { zero: null },
      ],
    ]
      .map((list) =>
        each({ tool_calls: [SEARCH] }, ...list.map((wanted) => uses("search", wanted))),
      )
      .concat(http(TEXT_OF_EACH_KIND.map(searchingFor))),
  }),
  scoreCheck({
    id: "grader/any-tool",
    rule: hardened(
      REFERENCE,
      "tool_usage with no tool_name passes if any call has the given arguments.",
    ),
    fix: "Compare names only if the grader has a tool_name. With no tool call at all, the grader fails.",
    trigger: anyStep(
      anyGrader((grader) => grader.type === "tool_usage" && grader.tool_name === undefined),
    ),
    cases: [
      http([
        calling(["add"], uses()),
        calling(["add", "find"], uses()),
        calling(["a", "b"], uses(undefined, { n: 2 })),
      ]),
      http([
        saying("Done", uses()),
        calling([], uses()),
        calling(["a", "b"], uses(undefined, { n: 3 })),
      ]),
    ],
  }),
  scoreCheck({
    id: "grader/not-called",
    feature: "not_called",
    rule: hardened(
      PRACTICE,
      "If the agent declares the capability tool_calls, tool_usage with the condition not_called passes exactly if no call has that name.",
    ),
    fix: "Fail the check if any call has the name, and else pass it. For an agent that does not declare tool_calls you may fail it, since its calls may be unreported. If you do not support not_called, refuse the manifest.",
    judge: honoursNotCalled,
    alone: "always",
    cases: [http(TOOLS_CALLED.map((names) => calling(names, NO_DELETE)))],
  }),
  faultCheck({
    id: "grader/large-integers",
    plays: "large-integer",
    rule: hardened(
      REFERENCE,
      "Integers in a tool's arguments are compared exactly, also above 2^53.",
    ),
    fix: "Do not read every JSON number as a double, in which 2^53 + 1 equals 2^53. In Go, call UseNumber on the decoder.",
    judge: ({ scenarios, run }) =>
      scenarios.flatMap(({ plan, steps }) => {
        if (!steps[0] || !isDeepStrictEqual(plan.steps, OFF_BY_ONE)) return [];
        const inAll = run?.scenarios.length === 1 ? run.report?.failed : undefined;
        if (!steps.every(({ outcome }) => (outcome?.checks?.failed ?? inAll) === 0)) return [];
        const expected =
          "a grader that wants n = 9007199254740992 fails on a call with n = 9007199254740993";
        return { ...violatedAt(steps[0], expected, "it passed"), cause: "wrong-score" as const };
      }),
    alone: "by-totals",
    cases: [http(OFF_BY_ONE)],
  }),
];

/** One wrong verdict among several is no miscount, as long as every grader has its check. */
function withOneWrong(step: Step): Tally {
  const [owed, { passed = 0, failed = 0 } = {}] = [tallyOwed(step), step.outcome?.checks];
  const isOneWrong =
    passed + failed === step.spec.graders?.length && Math.abs(failed - owed.failed[0]) === 1;
  return isOneWrong ? { passed: [passed, passed], failed: [failed, failed] } : owed;
}

/** A runtime may refuse the condition: by refusing the manifest, or by failing every such check. */
function honoursNotCalled({ launch, all }: RuntimeRecord): Ruling[] {
  if (!launch.plan.scenarios.every(({ steps }) => steps.every(forbidsTool))) return [];
  const steps = stepsOf({ scenarios: all });
  const { failed, passed } = launch.report.value ?? {};
  if (launch.report.value ? passed === 0 : launch.exit?.code)
    return [unsupported("The runtime refuses not_called.")];
  const mustFail = ({ spec }: Step) => anyGrader((grader, result) => !passes(grader, result))(spec);
  const due = steps.filter(mustFail).length;
  const inAll = `the ${due} steps that call the tool fail, and no other`;
  if (!steps.every(({ outcome }) => outcome?.checks))
    return [demand(failed === due, WHOLE_RUN, inAll, endingOf(launch))];
  return steps.map((step) => {
    const [verdict, other] = mustFail(step) ? ["fails", "passed"] : ["passes", "failed"];
    const expected = `${preview(step.spec.graders)} on ${preview(step.spec.result)} ${verdict}`;
    const hasFailed = step.outcome?.checks?.failed !== 0;
    return demand(mustFail(step) === hasFailed, step, expected, `it ${other}`, `${other} wrongly`);
  });
}

function searchingFor(query: string): StepPlan {
  const call = { name: "search", arguments: { query } };
  return giving({ public_output: "Done", tool_calls: [call] }, uses("search", { query }));
}

function isUnusualArgument(value: unknown): boolean {
  if (typeof value === "string") return !/^[A-Za-z]/.test(value) || !isPlain(value);
  return value !== true && !(Number.isInteger(value) && value !== 0);
}
