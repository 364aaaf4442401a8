// text_match: replies that must pass, and near misses that must fail.
import { ecp, hardened, REFERENCE, strict } from "../../src/core/check.js";
import { TEXT_FIELDS } from "../../src/protocol/ecp.js";
import { giving, http, saying, stdio } from "../../src/runtime/case/builders.js";
import { contains, equals, hasNoText, lacks, matches, on } from "../../src/runtime/case/graders.js";
import { type Grader, memberReadBy } from "../../src/runtime/case/plan.js";
import { TEXT_OF_EACH_KIND } from "../../src/text/samples.js";
import { graderCheck, scoreCheck, stepPerGrader, TEXT } from "./grader-check.js";
import { anyStep } from "./judging.js";
import { adviseOnText, isPlain } from "./plain-text.js";
import type { GraderTest } from "./scores.js";
import { anyGrader, findsNoText } from "./scores.js";
import { needsExactText, needsSearch } from "./text-readings.js";

function hasCondition(name: string): GraderTest {
  return (grader) => grader.condition === name && memberReadBy(grader) === "public_output";
}

const CONTEXT_FIELDS = TEXT_FIELDS.slice(1);
const readsContext = (grader: Grader) =>
  CONTEXT_FIELDS.some((field) => field === memberReadBy(grader));
const needsAlias: GraderTest = (grader, result) =>
  readsContext(grader) && !result[memberReadBy(grader)] && !hasNoText(grader, result);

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

export const textGraderChecks = [
  graderCheck({
    id: "grader/contains",
    text: "The condition contains passes if the value is part of the text.",
    fix: "Look for the value as it is: it is not a pattern.",
    concerns: anyGrader(hasCondition("contains")),
    cases: [
      stepPerGrader({}, ["Order", "A100 is", "refund.", TEXT].map(contains)),
      stepPerGrader({}, ["denied", "A1000", "A1.0", "Order is", `${TEXT} More`].map(contains)),
    ],
  }),
  graderCheck({
    id: "grader/equals",
    text: "The condition equals passes if the text is the value.",
    fix: "Compare the whole strings as they are, even if they look like numbers.",
    concerns: anyGrader(hasCondition("equals")),
    cases: [
      stdio([TEXT, "42", "true", "null"].map((text) => saying(text, equals(text)))),
      stepPerGrader({}, ["Denied", TEXT.slice(0, -1), TEXT.slice(1), `${TEXT}.`].map(equals)),
      stdio([saying("42.0", equals("42"))]),
    ],
  }),
  graderCheck({
    id: "grader/does-not-contain",
    text: "The condition does_not_contain passes if the value is not part of the text.",
    fix: "Make it the exact opposite of contains.",
    concerns: anyGrader(hasCondition("does_not_contain")),
    cases: [
      stepPerGrader({}, ["denied", "Order is", "A1.0"].map(lacks)),
      stepPerGrader({}, ["Order", "eligible", "refund.", TEXT].map(lacks)),
    ],
  }),
  graderCheck({
    id: "grader/regex",
    text: "The condition regex passes if the pattern matches the text, and fails if it matches no part of it.",
    fix: "Compile the grader's pattern as a regular expression; do not escape it.",
    concerns: anyGrader(hasCondition("regex")),
    cases: [
      stepPerGrader({}, [
        matches("^Order A[0-9]+ .*$"),
        matches(".*refund\\.$"),
        matches(".*(denied|eligible).*"),
        matches(".*A\\d{3} is.*"),
      ]),
      stepPerGrader({}, ["^A100.*", ".*A[0-9]{4}.*", "denied", ".*eligible$"].map(matches)),
    ],
  }),
  graderCheck({
    id: "grader/field",
    text: "A text grader reads the member that its field names, and public_output by default.",
    fix: "Choose the text by the grader's field, and never search the other members.",
    concerns: anyGrader(readsContext),
    cases: CONTEXT_FIELDS.flatMap((field) => {
      const onField = (...graders: Grader[]) =>
        stepPerGrader(
          { [field]: "Checked policy" },
          graders.map((grader) => on(field, grader)),
        );
      return [
        onField(contains("policy"), lacks("Order"), matches("^Ch.*")),
        onField(contains("Order"), equals(TEXT), lacks("policy")),
        stepPerGrader({ [field]: "Checked policy", logs: "policy" }, [
          contains("policy"),
          on("public_output", contains("policy")),
        ]),
      ];
    }),
  }),
  graderCheck({
    id: "grader/no-text",
    text: "If its field is null, absent or empty, a grader that looks for text fails.",
    fix: "Grade a missing text as an empty one. Do not pass it, leave the grader out, or read another member instead.",
    concerns: findsNoText,
    isAboutNoText: true,
    cases: WITHOUT_TEXT,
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
      stepPerGrader({}, [lacks("order")]),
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
      stepPerGrader({ private_thought: "Checked policy" }, [
        on("evaluation_context", contains("policy")),
      ]),
      stepPerGrader({ evaluation_context: "Checked policy" }, [
        on("private_thought", contains("policy")),
      ]),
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
];
