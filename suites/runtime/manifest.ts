// The manifest itself: how it may be written, what its target hands the agent, and what a broken
// one leads to.
import { ecp, hardened, PRACTICE, REFERENCE, strict } from "../../src/core/check.js";
import { preview } from "../../src/protocol/json.js";
import { times } from "../../src/protocol/lists.js";
import { http, passing, saying, stdio } from "../../src/runtime/case/builders.js";
import { equals } from "../../src/runtime/case/graders.js";
import { type Plan, queryOf } from "../../src/runtime/case/plan.js";
import { MANIFEST_FLAWS } from "../../src/runtime/case/set-ups.js";
import type { AgentStart } from "../../src/runtime/record/launch.js";
import type { RuntimeRecord } from "../../src/runtime/record/record.js";
import { isStep } from "../../src/runtime/record/traffic.js";
import { checkWith, type DraftVerdict, type Judge } from "./define.js";
import { demand, endingOf, WHOLE_RUN } from "./judging.js";
import { WRONG_SCORE } from "./scores.js";

const WORDS = [
  "./agent.py",
  "two  words",
  "it's",
  '{"key":"a b"}',
  "--price=$HOME",
  "100%",
  "é日",
  "",
];
const COMMAND: Plan = { ...stdio([passing]), targetWords: WORDS };
const BAD_PATTERN: Plan = { ...http([passing], [passing]), flaw: "bad-pattern" };

function ofAgentStart(judge: (start: AgentStart) => DraftVerdict): Judge {
  return ({ launch: { agentStart } }) => (agentStart ? [judge(agentStart)] : []);
}

/** A shell gives this status, or a higher one, for a process that a signal has ended. */
const ENDED_BY_SIGNAL = 128;

function refusesOrFails({ launch, received }: RuntimeRecord): DraftVerdict[] {
  const { plan, exit, report } = launch;
  if (!plan.flaw) return [];
  const flawedSteps = plan.flaw === "bad-graders" ? (plan.scenarios.at(-1)?.steps.length ?? 1) : 1;
  const expected = `a manifest that ${MANIFEST_FLAWS[plan.flaw]} is refused, or gives ${flawedSteps} failed`;
  const status = exit?.code ?? ENDED_BY_SIGNAL;
  const hasErrorStatus = status !== 0 && status < ENDED_BY_SIGNAL;
  if (report.value) {
    const isRefused = hasErrorStatus && !report.value.passed;
    const isFailure = isRefused || Number(report.value.failed) >= flawedSteps;
    return [
      demand(isFailure, WHOLE_RUN, {
        expected,
        actual: endingOf(launch),
        detail: plan.flaw,
        ...WRONG_SCORE,
      }),
    ];
  }
  // A refusal comes before the first step. An end after that, with no report, is a crash.
  const sent = received.filter(isStep).length;
  if (sent > 0 && plan.flaw === "bad-pattern") return [];
  const actual = `${sent} steps were sent; ${endingOf(launch)}`;
  const cause = status === 0 ? "wrong-score" : "abort";
  return [
    demand(hasErrorStatus && sent === 0, WHOLE_RUN, { expected, actual, detail: plan.flaw, cause }),
  ];
}

const manifestCheck = checkWith({ cause: "wrong-request" });
const commandCheck = checkWith({ cause: "wrong-request", transport: "stdio", cases: [COMMAND] });

export const manifestChecks = [
  manifestCheck({
    id: "manifest/any-yaml",
    rule: strict(
      ecp("5"),
      "A manifest may use any of YAML's styles, anchors, CR LF and a byte order mark.",
    ),
    fix: "Read the manifest with a full YAML parser.",
    trigger: (_, { handwritten }) => handwritten === true,
    cases: [
      {
        ...http([
          { ...passing, text: "One line\nand another\n" },
          { ...passing, text: "A long sentence that is folded over lines. ".repeat(3).trim() },
          { ...saying("42", equals("42")), text: 'She said: "yes" # twice' },
        ]),
        handwritten: true,
      },
    ],
  }),
  commandCheck({
    id: "manifest/target-unchanged",
    rule: hardened(
      REFERENCE,
      "A command's quoted arguments reach the agent as the target has them.",
    ),
    fix: "Hand the command to a shell, or split it by the shell's rules for quotes.",
    trigger: (_, { transport, targetWords }) => transport === "stdio" && targetWords !== undefined,
    judge: ({ launch: { plan, agentStart }, received }) => {
      if (plan.transport !== "stdio" || !plan.targetWords || received.length === 0) return [];
      const due = JSON.stringify(plan.targetWords);
      const actual = JSON.stringify(agentStart?.words);
      return [
        demand(actual === due, WHOLE_RUN, {
          expected: `the agent's arguments are ${due}`,
          actual: `they are ${actual}`,
        }),
      ];
    },
  }),
  manifestCheck({
    id: "request/http-query",
    transport: "http",
    rule: strict(ecp("2.2"), "A target's URL is called as it is written, with its query."),
    fix: "POST to the whole URL, not to its path alone, and do not escape its query a second time.",
    trigger: (_, { transport, targetWords }) => transport === "http" && targetWords !== undefined,
    judge: ({ launch: { plan }, received }) => {
      if (plan.transport !== "http" || !plan.targetWords) return [];
      // A client may spell the same query with other escapes.
      const decoded = (url: string) =>
        JSON.stringify([...new URLSearchParams(url.replace(/^[^?]*/, ""))]);
      const due = `/ecp${queryOf(plan.targetWords)}`;
      return received
        .map(({ head }) => head?.split(" ")[1] ?? "")
        .map((url) =>
          demand(decoded(url) === decoded(due), WHOLE_RUN, {
            expected: `a POST to ${due}`,
            actual: `it went to ${preview(url)}`,
          }),
        );
    },
    cases: [{ ...COMMAND, transport: "http" }],
  }),
  commandCheck({
    id: "process/environment",
    rule: hardened(
      REFERENCE,
      "The agent has the runtime's environment, where its keys and settings are.",
    ),
    fix: "Start the agent with all of your own environment, and add to it if you need to.",
    judge: ofAgentStart(({ hasEnvironment }) =>
      demand(hasEnvironment, WHOLE_RUN, {
        expected: "the agent has FAULT_AGENT_SETTING, as the runtime had",
        actual: "it does not",
      }),
    ),
  }),
  commandCheck({
    id: "process/working-directory",
    rule: hardened(
      REFERENCE,
      "The agent starts in the runtime's working directory, so that a relative target works.",
    ),
    fix: "Do not change directory for the agent. If a wrapper script of yours changes it, name that folder with --cwd.",
    judge: ofAgentStart(({ otherFolder: other }) =>
      demand(!other, WHOLE_RUN, {
        expected: "the agent starts where the runtime was started",
        actual: `it started in ${preview(other)}`,
      }),
    ),
  }),
  manifestCheck({
    id: "manifest/broken-fails",
    cause: "wrong-score",
    rule: hardened(
      REFERENCE,
      "A manifest that cannot be run as it is written is never reported as passed.",
    ),
    fix: "Refuse it before the first step, with an exit status other than 0, or write a report that fails each grader that cannot be applied.",
    judge: refusesOrFails,
    cases: [
      { ...http([passing]), flaw: "cut-short" },
      { ...http(times(10, () => passing)), flaw: "bad-graders" },
      {
        ...http(...times(2, () => ({ dataset: "csv" as const, steps: [passing] }))),
        flaw: "missing-dataset",
      },
      { ...http([passing], [passing]), flaw: "no-steps" },
      {
        ...http([{ ...saying("Anything"), judge: { reply: "pass" } }]),
        llmJudge: true,
        flaw: "blank-prompt",
      },
      BAD_PATTERN,
    ],
  }),
  manifestCheck({
    id: "manifest/bad-pattern",
    cause: "abort",
    rule: hardened(
      PRACTICE,
      "A pattern that does not compile is refused before any step, or the run still has a report.",
    ),
    fix: "Compile every pattern before the first step, or catch the error and fail that one check.",
    judge: ({ launch, received }) => {
      if (launch.plan.flaw !== "bad-pattern") return [];
      const sent = received.filter(isStep).length;
      const expected = 'the pattern "(" is refused before any step, or the run ends with a report';
      const actual = `${sent} steps were sent; ${endingOf(launch)}`;
      return [
        demand(sent === 0 || launch.report.value !== undefined, WHOLE_RUN, { expected, actual }),
      ];
    },
    cases: [BAD_PATTERN],
  }),
];
