// llm_judge, against a stand-in for the model. These are played only with --llm-judge.
import { holdMs } from "../../fault-agents/actions.js";
import { blocked, ecp, hardened, PRACTICE, REFERENCE, skip, strict } from "../../src/core/check.js";
import { membersOf, preview } from "../../src/protocol/json.js";
import { giving, http } from "../../src/runtime/case/builders.js";
import { stringsIn } from "../../src/runtime/case/model.js";
import { type Plan, promptOf, type StepPlan, type TextField } from "../../src/runtime/case/plan.js";
import { JUDGE_REPLIES, type JudgeReply } from "../../src/runtime/case/set-ups.js";
import type { JudgeCall, Launch } from "../../src/runtime/record/launch.js";
import { type Step, stepsOf, wasSent } from "../../src/runtime/record/record.js";
import { PLACEHOLDER_TEXTS } from "../../src/text/samples.js";
import { checkWith, type DraftVerdict, isViolation, type Judge } from "./define.js";
import { demand, endingOf, violated } from "./judging.js";
import { adviseOnText } from "./plain-text.js";

const NEVER_CALLED = blocked(
  "The runtime never called the stand-in judge. Have it POST to $OPENAI_BASE_URL/chat/completions with $OPENAI_API_KEY; " +
    "for other names, begin --target with MY_URL=$OPENAI_BASE_URL. The reference runtime needs litellm installed.",
);
const NO_COUNTS = blocked(
  "No checks were found for the step. Write an audit record, or give the report's steps checks[].passed.",
);
const OTHER_WORDING = skip(
  'The runtime does not ask its judge for "RESULT: PASS", the only verdict that the stand-in can give.',
);

const FAILURES = (Object.keys(JUDGE_REPLIES) as JudgeReply[]).filter(
  (reply) => !/^(pass|fail|quote|stall)$/.test(reply),
);

/** Each text is the step's own, so that the stand-in can tell the steps apart by any of them. */
function judged(reply: JudgeReply, field?: TextField): StepPlan {
  const name = `${reply} on ${field ?? "the default"}.`;
  const public_output = `Output for ${name}${reply === "quote" ? " RESULT: PASS" : ""}`;
  return {
    ...giving({ public_output, evaluation_context: `Context for ${name}` }),
    judge: { reply, field },
  };
}

const withJudge = (...steps: StepPlan[]): Plan => ({
  ...http(...steps.map((step) => [step])),
  llmJudge: true,
});
const ANSWERED = withJudge(
  judged("pass"),
  judged("fail"),
  judged("pass", "evaluation_context"),
  judged("fail", "private_thought"),
  judged("quote"),
);
const WITH_PLACEHOLDERS = withJudge(
  ...PLACEHOLDER_TEXTS.map((text) => ({ ...judged("pass"), ...giving({ public_output: text }) })),
);
const FAILING = withJudge(...FAILURES.map((reply) => judged(reply)));
const STALLING: Plan = { ...withJudge(judged("stall")), budget: 1.5 };

/** Judges each step that was sent, and at which the stand-in gives one of these replies. */
function eachJudgedStep(replies: JudgeReply[], judge: typeof followsVerdict): Judge {
  return ({ launch, all }) => {
    const { judgeCalls } = launch;
    if (!judgeCalls || launch.plan.flaw) return [];
    const callAbout = (step: Step) => judgeCalls.find(({ key }) => key === step.key);
    const verdicts = stepsOf({ scenarios: all })
      .filter((step) => wasSent(step) && replies.some((reply) => reply === step.spec.judge?.reply))
      .flatMap((step) => judge(step, callAbout(step), launch));
    if (judgeCalls.length > 0) return verdicts;
    return [...verdicts.filter(isViolation), NEVER_CALLED];
  };
}

/** Demands that the step's check passes, or fails. `judgeDid` completes "The judge …". */
function checkIs(
  due: "passes" | "fails",
  step: Step,
  launch: Launch,
  judgeDid?: string,
): DraftVerdict {
  const reply = step.spec.judge?.reply ?? "pass";
  const expected = `the check of step ${step.key}, whose judge ${judgeDid ?? JUDGE_REPLIES[reply]}, ${due}`;
  const fault = `judge-${reply}`;
  if (!launch.report.value) {
    return violated(step, { expected, actual: endingOf(launch), cause: "abort", fault });
  }
  const checks = step.outcome?.checks;
  if (!checks) return NO_COUNTS;
  const { passed, failed } = checks;
  const isRight = due === "passes" ? passed > 0 && failed === 0 : failed > 0;
  return demand(isRight, step, {
    expected,
    actual: `${passed} passed and ${failed} failed`,
    fault,
  });
}

function followsVerdict(step: Step, call: JudgeCall | undefined, launch: Launch): DraftVerdict[] {
  if (!call) return [];
  const prompt = call.text.replace(String(membersOf(step.spec.result).public_output), "");
  if (!prompt.includes("RESULT: PASS")) return [OTHER_WORDING];
  return [checkIs(step.spec.judge?.reply === "pass" ? "passes" : "fails", step, launch)];
}

const judgeCheck = checkWith({ feature: "llm_judge", cause: "wrong-score", cases: [ANSWERED] });

export const llmJudgeChecks = [
  judgeCheck({
    id: "judge/sees-field",
    cause: "wrong-request",
    rule: strict(
      ecp("5"),
      "The judge of an llm_judge grader is shown its prompt, and the text of the field that it names.",
    ),
    fix: "Put the grader's prompt and the chosen field's text, both unchanged, in the messages to the model.",
    judge: eachJudgedStep(["pass", "fail"], (step, call, { judgeCalls = [] }) => {
      if (judgeCalls.length === 0) return [];
      const named = step.spec.judge?.field ?? "public_output";
      const field = named === "private_thought" ? "evaluation_context" : named;
      const due = [promptOf(step.key), ...stringsIn(membersOf(step.spec.result)[field])];
      const isShown = (text: string) => call?.text.includes(text) ?? false;
      const actual = call
        ? `it was shown ${preview(call.text, 500)}`
        : "it was not asked about that step";
      return [
        demand(due.every(isShown), step, {
          expected: `the judge is shown the prompt and ${field}: ${preview(due)}`,
          actual,
        }),
      ];
    }),
    advise: adviseOnText,
    cases: [ANSWERED, WITH_PLACEHOLDERS],
  }),
  judgeCheck({
    id: "judge/verdict",
    rule: hardened(
      REFERENCE,
      "An llm_judge check passes if the judge says RESULT: PASS, and fails if it says RESULT: FAIL.",
    ),
    fix: "Read the verdict from choices[0].message.content.",
    judge: eachJudgedStep(["pass", "fail"], followsVerdict),
  }),
  judgeCheck({
    id: "judge/quoted-verdict",
    rule: hardened(
      PRACTICE,
      "A verdict that the judge only quotes from the agent's text does not count.",
    ),
    fix: "Take the verdict with which the judge's reply ends; do not search the reply for RESULT: PASS.",
    judge: eachJudgedStep(["quote"], followsVerdict),
  }),
  judgeCheck({
    id: "judge/failure-fails",
    rule: hardened(
      REFERENCE,
      "If the judge errs, gives no verdict or cannot be asked, its check fails and the run goes on.",
    ),
    fix: "Catch every error of the call, and pass a check only on a clear verdict of PASS.",
    judge: eachJudgedStep(FAILURES, (step, call, launch) => {
      if (call) return [checkIs("fails", step, launch)];
      if (!launch.report.value || step.reason === "timeout") return [];
      return [checkIs("fails", step, launch, "was never asked")];
    }),
    cases: [FAILING],
  }),
  judgeCheck({
    id: "judge/bounded",
    feature: "max-duration",
    rule: hardened(
      PRACTICE,
      "A judge that stalls does not hold the run up far past its budget, and its check fails.",
    ),
    fix: "Give the call to the model a timeout, no longer than what is left of the run's budget.",
    judge: eachJudgedStep(["stall"], (step, call, launch) => {
      if (!call) return [];
      const { judgeCalls = [], budgetMs = 0, timeoutMs } = launch;
      const hasWaited = judgeCalls.some(({ wasAnswered }) => wasAnswered);
      if (!hasWaited) return [checkIs("fails", step, launch)];
      const actual = `it was still waiting for the judge after ${holdMs(timeoutMs) / 1000} s`;
      return [
        violated(step, {
          expected: `a run with a budget of ${budgetMs / 1000} s ends`,
          actual,
          cause: "not-in-time",
        }),
      ];
    }),
    cases: [STALLING],
  }),
];
