// tool_usage: replies that must pass, and near misses that must fail.
import { isDeepStrictEqual } from "node:util";
import { ecp, hardened, PRACTICE, REFERENCE, strict, unsupported } from "../../src/core/check.js";
import { type JsonObject, preview } from "../../src/protocol/json.js";
import { calling, giving, http, saying } from "../../src/runtime/case/builders.js";
import { passes, uses } from "../../src/runtime/case/graders.js";
import { forbidsTool, type Grader, type StepPlan } from "../../src/runtime/case/plan.js";
import { type RuntimeRecord, type Step, stepsOf } from "../../src/runtime/record/record.js";
import { TEXT_OF_EACH_KIND } from "../../src/text/samples.js";
import { faultCheck } from "./classify.js";
import { graderCheck, scoreCheck, stepPerGrader } from "./grader-check.js";
import { type DraftVerdict } from "./define.js";
import { anyStep, demand, endingOf, violatedAtFault, WHOLE_RUN } from "./judging.js";
import { adviseOnText, isPlain } from "./plain-text.js";
import { anyGrader, WRONG_SCORE } from "./scores.js";

const CALLS = [
  { name: "lookup_order", arguments: { order_id: "A100", page: 2 } },
  { name: "check_policy", arguments: { days: 30, strict: true } },
  { name: "lookup_order", arguments: { order_id: "B200", region: "EU" } },
];
const lookUp = (wanted: JsonObject) => uses("lookup_order", wanted);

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
const search = (wanted: JsonObject) => uses("search", wanted);

const TOOLS_CALLED = [[], ["find"], ["delete"], ["find", "delete", "add"], ["delete", "delete"]];
const NO_DELETE: Grader = { type: "tool_usage", tool_name: "delete", condition: "not_called" };
const OFF_BY_ONE: StepPlan[] = [{ fault: "large-integer", graders: [uses("add", { n: 2 ** 53 })] }];

export const toolGraderChecks = [
  graderCheck({
    id: "grader/tool-name",
    text: "tool_usage passes if any tool call has exactly that name.",
    fix: "Look through all the tool calls, and compare whole names.",
    concerns: anyGrader((grader) => grader.type === "tool_usage" && !grader.arguments),
    cases: [
      stepPerGrader({ tool_calls: CALLS }, [uses("lookup_order"), uses("check_policy")]),
      stepPerGrader({ tool_calls: CALLS }, [
        uses("lookup"),
        uses("Lookup_Order"),
        uses("lookup_orders"),
        uses("order_id"),
      ]),
      stepPerGrader({}, [uses("lookup_order")]),
    ],
  }),
  graderCheck({
    id: "grader/tool-arguments",
    text: "tool_usage passes if one call of that name has all the given arguments, whatever else it has.",
    fix: "Check the name and every given argument against the same call, and try each call.",
    concerns: anyGrader((grader) => grader.type === "tool_usage" && grader.arguments !== undefined),
    cases: [
      stepPerGrader({ tool_calls: CALLS }, [
        lookUp({ order_id: "A100" }),
        lookUp({ page: 2, order_id: "A100" }),
        lookUp({ region: "EU" }),
        uses("check_policy", { strict: true }),
      ]),
      stepPerGrader({ tool_calls: CALLS }, [
        lookUp({ order_id: "A10" }),
        lookUp({ order_id: "A100", page: 3 }),
        lookUp({ order_id: "A100", region: "EU" }),
        lookUp({ days: 30 }),
        lookUp({ size: 1 }),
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
    trigger: anyStep(anyGrader(hasUnusualArgument)),
    advise: adviseOnText,
    cases: [
      stepPerGrader({ tool_calls: [SEARCH] }, [
        search({ filter: { b: [1, 2], a: "x" } }),
        search({ tags: ["x", "y"] }),
        search({ none: null }),
        search({ zero: 0 }),
        search({ ratio: 0.5 }),
      ]),
      stepPerGrader({ tool_calls: [SEARCH] }, [
        search({ filter: { a: "y", b: [1, 2] } }),
        search({ tags: ["x", "z"] }),
        search({ absent: null }),
        search({ count: "7" }),
        search({ zero: null }),
      ]),
      http(TEXT_OF_EACH_KIND.map(searchingFor)),
    ],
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
    judge: comparesExactly,
    alone: "by-totals",
    cases: [http(OFF_BY_ONE)],
  }),
];

function comparesExactly({ scenarios, run }: RuntimeRecord): DraftVerdict[] {
  return scenarios.flatMap(({ plan, steps: [step] }) => {
    if (!step || !isDeepStrictEqual(plan.steps, OFF_BY_ONE)) return [];
    const failedInRun = run?.scenarios.length === 1 ? run.report?.failed : undefined;
    if ((step.outcome?.checks?.failed ?? failedInRun) !== 0) return [];
    return violatedAtFault(step, {
      expected:
        "a grader that wants n = 9007199254740992 fails on a call with n = 9007199254740993",
      actual: "it passed",
      ...WRONG_SCORE,
    });
  });
}

/** A runtime may refuse the condition: by refusing the manifest, or by failing every such check. */
function honoursNotCalled({ launch, all }: RuntimeRecord): DraftVerdict[] {
  if (!launch.plan.scenarios.every(({ steps }) => steps.every(forbidsTool))) return [];
  const steps = stepsOf({ scenarios: all });
  const { failed, passed } = launch.report.value ?? {};
  const isRefused = launch.report.value ? passed === 0 : Boolean(launch.exit?.code);
  if (isRefused) return [unsupported("The runtime refuses not_called.")];

  const mustFail = ({ spec }: Step) => anyGrader((grader, result) => !passes(grader, result))(spec);
  if (!steps.every(({ outcome }) => outcome?.checks)) {
    const due = steps.filter(mustFail).length;
    const expected = `the ${due} steps that call the tool fail, and no other`;
    return [demand(failed === due, WHOLE_RUN, { expected, actual: endingOf(launch) })];
  }
  return steps.map((step) => {
    const due = mustFail(step) ? "fails" : "passes";
    const hasFailed = step.outcome?.checks?.failed !== 0;
    const seen = hasFailed ? "failed" : "passed";
    return demand(mustFail(step) === hasFailed, step, {
      expected: `${preview(step.spec.graders)} on ${preview(step.spec.result)} ${due}`,
      actual: `it ${seen}`,
      detail: `${seen} wrongly`,
    });
  });
}

function searchingFor(query: string): StepPlan {
  const call = { name: "search", arguments: { query } };
  return giving({ public_output: "Done", tool_calls: [call] }, uses("search", { query }));
}

function hasUnusualArgument(grader: Grader): boolean {
  return "arguments" in grader && Object.values(grader.arguments ?? {}).some(isUnusual);
}

/** The usual values are plain text that begins with a letter, true, and integers other than 0. */
function isUnusual(value: unknown): boolean {
  if (typeof value === "string") return !/^[A-Za-z]/.test(value) || !isPlain(value);
  return value !== true && !(Number.isInteger(value) && value !== 0);
}
