// What a report shows of each step. Its shape is free, so a member is judged only where the report
// has it.
import { isDeepStrictEqual } from "node:util";
import { hardened, REFERENCE, unsupported } from "../../src/core/check.js";
import {
  isArray,
  isObject,
  type JsonObject,
  membersOf,
  objectsIn,
  preview,
} from "../../src/protocol/json.js";
import {
  failing,
  faulty,
  giving,
  passing,
  saying,
  stdio,
} from "../../src/runtime/case/builders.js";
import { contains, on, uses } from "../../src/runtime/case/graders.js";
import { memberReadBy, scenarioName } from "../../src/runtime/case/plan.js";
import { auditOf, entriesIn, scenarioIn } from "../../src/runtime/record/outcomes.js";
import {
  gaveNoResult,
  type RuntimeRecord,
  type Step,
  wasSent,
} from "../../src/runtime/record/record.js";
import { checkWith, type DraftVerdict } from "./define.js";
import { demand } from "./judging.js";
import { SCORES } from "./scores.js";

/** A report may shorten what is longer. */
const SHOWN_WHOLE = 200;

const EVIDENCE = {
  public_output: "Refunded",
  evaluation_context: "Checked policy",
  logs: "Called the shop",
  tool_calls: [{ name: "lookup", arguments: { id: "A100", page: 2 } }, { name: "refund" }],
  usage: { input_tokens: 12, output_tokens: 5, total_tokens: 17 },
};
const CASES = [
  stdio([
    giving(EVIDENCE, uses("lookup")),
    giving(
      { public_output: "Second", private_thought: "By its old name" },
      on("private_thought", contains("old")),
    ),
    giving({ ...EVIDENCE, public_output: null }, uses("cancel")),
    passing,
    failing,
    faulty("error-reply"),
    saying("Never"),
  ]),
];

/** What the step's agent is known to have said: nothing, if the step was never sent. */
function saidAt(step: Step): JsonObject | undefined {
  if (gaveNoResult(step) && !wasSent(step)) return {};
  return step.expects ? undefined : step.graded;
}

/**
 * A member in the form in which it is compared: an empty one may be shown as null, and unknown
 * parts left out.
 */
function comparable(name: string, value: unknown): unknown {
  if (name === "tool_calls") {
    return objectsIn(value).map((call) => ({
      name: call.name,
      arguments: membersOf(call.arguments),
    }));
  }
  if (name === "usage") {
    const usage = membersOf(value);
    return [usage.input_tokens ?? 0, usage.output_tokens ?? 0];
  }
  return value ?? "";
}

/** Compares the members that an entry has with those that are due. */
function shows(step: Step, entry: JsonObject, due: JsonObject): DraftVerdict[] {
  return Object.entries(due).flatMap(([name, value]) => {
    if (!(name in entry) || preview(value, Infinity).length > SHOWN_WHOLE) return [];
    const expected = `step ${step.key} shows ${preview(value ?? null)} as its ${name}`;
    const isTrue = isDeepStrictEqual(comparable(name, entry[name]), comparable(name, value));
    return [
      demand(isTrue, step, { expected, actual: `it shows ${preview(entry[name])}`, detail: name }),
    ];
  });
}

/** A judge of each step that the report lists. `nothingShown` completes "The report shows no …". */
function eachEntry(nothingShown: string, judge: (step: Step, entry: JsonObject) => DraftVerdict[]) {
  return (record: RuntimeRecord): DraftVerdict[] => {
    const { plan, report } = record.launch;
    const scenarios = plan.llmJudge ? record.all : record.scenarios;
    if (record.aborted || scenarios.length === 0) return [];
    const verdicts = entriesIn(report.value, { scenarios }).flatMap(([step, entry]) =>
      judge(step, entry),
    );
    return [...verdicts, unsupported(`The report shows no ${nothingShown}.`)];
  };
}

function showsEvidence(step: Step, entry: JsonObject): DraftVerdict[] {
  const said = saidAt(step);
  if (!said) return [];
  const due: JsonObject = { logs: said.logs };
  // If the two names hold different texts, either may be shown.
  const contexts = new Set(
    [said.evaluation_context, said.private_thought].filter((text) => typeof text === "string"),
  );
  if (contexts.size <= 1) due.evaluation_context = [...contexts][0];
  // Some reports give a count of the calls, or their names.
  const hasCalls = isArray(entry.tool_calls)
    ? entry.tool_calls.every(isObject)
    : entry.tool_calls === null;
  if (hasCalls) due.tool_calls = said.tool_calls;
  due.usage = said.usage;
  return shows(step, entry, due);
}

const inReport = eachEntry("context, logs, tool calls or usage", showsEvidence);

const evidenceCheck = checkWith({ cause: "bad-member", cases: CASES });

export const reportEvidenceChecks = [
  evidenceCheck({
    id: "report/output",
    feature: "report-output",
    rule: hardened(
      REFERENCE,
      "Where the report shows a step's input and output, they are what was sent and received.",
    ),
    fix: "Record each step's own input and public_output, and no output for a step that gave no result.",
    judge: eachEntry("output for its steps", (step, entry) => {
      const said = saidAt(step);
      if (!said || !("output" in entry)) return [];
      return shows(step, entry, { input: step.input, output: said.public_output });
    }),
  }),
  evidenceCheck({
    id: "report/evidence",
    feature: "report-evidence",
    rule: hardened(
      REFERENCE,
      "Where a step's context, logs, tool calls and usage are shown, they are what its agent sent.",
    ),
    fix: "Copy evaluation_context (or its alias), logs, tool_calls and usage from the step's own result.",
    judge: (record) => [
      ...inReport(record),
      ...entriesIn(auditOf(record.launch), record).flatMap(([step, entry]) => {
        const said = saidAt(step);
        return said ? shows(step, entry, { usage: said.usage }) : [];
      }),
    ],
  }),
  evidenceCheck({
    id: "report/scores",
    feature: "report-scores",
    cause: "wrong-score",
    rule: hardened(
      REFERENCE,
      "Where a check shows a score, it is from 0 to 1: above 0 if the check passed, and below 1 if it failed.",
    ),
    fix: "Give a check that passed the score 1, and one that failed 0.",
    restsOn: SCORES,
    judge: eachEntry("scores", (step, entry) =>
      objectsIn(entry.checks).flatMap(({ passed, score }) => {
        if (typeof passed !== "boolean" || typeof score !== "number") return [];
        const fits = passed ? score > 0 && score <= 1 : score >= 0 && score < 1;
        const rule = passed
          ? "passed has a score above 0, up to 1"
          : "failed has a score from 0, below 1";
        return demand(fits, step, {
          expected: `a check of step ${step.key} that ${rule}`,
          actual: `it has ${score}`,
        });
      }),
    ),
  }),
  evidenceCheck({
    id: "report/labels",
    feature: "report-labels",
    rule: hardened(
      REFERENCE,
      "Where the report names a scenario, or the type and field of a check, they are the manifest's.",
    ),
    fix: "Copy the scenario's name, and the type and field of the grader that made the check.",
    judge: (record) => [...namesScenarios(record), ...eachEntry("names", namesGraders)(record)],
  }),
  evidenceCheck({
    id: "report/error-text",
    feature: "report-error-text",
    rule: hardened(
      REFERENCE,
      "Where steps show an error, one that failed says why, and one that passed has none.",
    ),
    fix: "Record the failure's message on its step, and null on a step that gave a result.",
    restsOn: SCORES,
    judge: eachEntry("error for its steps", (step, { error }) => {
      if (error === undefined || !wasSent(step) || step.reason === undefined) return [];
      const isOk = step.reason === "ok";
      if (isOk && step.outcome?.checks?.failed !== 0) return [];
      // An agent's own message may be empty.
      const isRight = isOk ? !error : error !== null;
      return [
        demand(isRight, step, {
          expected: `step ${step.key}, recorded as ${step.reason}, shows ${isOk ? "no" : "its"} error`,
          actual: `it shows ${preview(error)}`,
        }),
      ];
    }),
  }),
];

function namesScenarios({ scenarios, launch }: RuntimeRecord): DraftVerdict[] {
  return scenarios.flatMap(({ at, plan }) =>
    [launch.report.value, auditOf(launch)].flatMap((document) => {
      const name = scenarioIn(document, at)?.name;
      const due = scenarioName(plan, at);
      if (name === undefined) return [];
      return [
        demand(
          name === due,
          { at },
          {
            expected: `the scenario is named ${preview(due)}`,
            actual: `it is named ${preview(name)}`,
          },
        ),
      ];
    }),
  );
}

/** Only a step with one grader and one check shows which belongs to which. */
function namesGraders(step: Step, entry: JsonObject): DraftVerdict[] {
  const [grader, ...otherGraders] = step.spec.graders ?? [];
  const [shown, ...otherChecks] = objectsIn(entry.checks);
  if (!step.graded || !grader || !shown) return [];
  if (otherGraders.length > 0 || otherChecks.length > 0) return [];
  // A tool grader has no field, and the alias may be shown by either name.
  const field = memberReadBy(grader);
  const hasField = ["public_output", "evaluation_context"].includes(field) && shown.field !== null;
  return shows(step, shown, hasField ? { type: grader.type, field } : { type: grader.type });
}
