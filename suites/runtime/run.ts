// A run in which nothing goes wrong, and the shapes that any run may take.
import { core, ecp, held, strict } from "../../src/core/check.js";
import { times } from "../../src/protocol/lists.js";
import {
  both,
  failing,
  faulty,
  http,
  passing,
  saying,
  stdio,
  ungraded,
} from "../../src/runtime/case/builders.js";
import { equals } from "../../src/runtime/case/graders.js";
import { expectedFor, isFatal } from "../../src/runtime/case/model.js";
import type { ScenarioPlan } from "../../src/runtime/case/plan.js";
import {
  GRADED_RUN,
  HEALTHY_HTTP_RUN,
  HEALTHY_RUN,
  MANY_HEALTHY_STEPS,
} from "../../src/runtime/case/runs.js";
import { lastFault, lastPlayed, neverBegan } from "../../src/runtime/record/progress.js";
import { callsOf, wasSent } from "../../src/runtime/record/record.js";
import { MIXED_TEXTS } from "../../src/text/samples.js";
import { classify } from "./classify.js";
import { checkWith } from "./define.js";
import { abort, demand, WHOLE_RUN } from "./judging.js";
import { adviseOnText } from "./plain-text.js";

/** So many steps or scenarios make a run long. */
const LONG = 9;

function fails({ initialize = {}, steps }: ScenarioPlan): boolean {
  const failsAtInitialize =
    isFatal(initialize, "initialize") && !expectedFor(initialize, "initialize")?.endsRun;
  return failsAtInitialize || steps.some((step) => isFatal(step, "step"));
}

const runCheck = checkWith({ cause: "wrong-request" });

export const runChecks = [
  runCheck({
    id: "run/healthy-steps",
    cause: "wrong-reason",
    rule: core(
      ecp("6"),
      "A step that gets a legal reply in time has the exit_reason ok, even if a grader fails.",
    ),
    fix: "Send every step of every scenario, and do not treat a failed grader as a failed step: the steps after it are still sent.",
    judge: (record) =>
      record.scenarios
        .filter((scenario) => !neverBegan(scenario, record))
        .flatMap((scenario) => callsOf({ scenarios: [scenario] }))
        .flatMap((call) => (call.expects ? [] : classify(call, record))),
    cases: [
      HEALTHY_RUN,
      ...both([passing, failing, ungraded, passing], [failing], [ungraded]),
      MANY_HEALTHY_STEPS,
    ],
  }),
  runCheck({
    id: "run/http-target",
    feature: "http",
    transport: "http",
    rule: core(ecp("5"), "A target that is a URL is called over HTTP."),
    fix: "When the target begins with http:// or https://, POST each request to it in place of starting a process.",
    judge: ({ launch: { plan }, run, received, aborted }) => {
      if (plan.transport !== "http" || plan.unreachable || plan.budget || !run) return [];
      const actual = `no request arrived${aborted ? `; ${aborted}` : ""}`;
      return [
        demand(received.length > 0, WHOLE_RUN, {
          expected: "requests arrive at the manifest's URL",
          actual,
        }),
      ];
    },
    alone: "always",
    cases: [HEALTHY_HTTP_RUN],
  }),
  runCheck({
    id: "run/report-written",
    cause: "abort",
    rule: core(
      ecp("8"),
      "A run ends, and leaves a report that is one JSON object, whether its checks pass or fail.",
    ),
    fix: "Write the whole report before choosing the exit status, then exit.",
    judge: (record) => {
      const { run, aborted, launch, received } = record;
      if (!run || launch.plan.unreachable || lastFault(record)) return [];
      if (launch.plan.transport === "http" && received.length === 0) return [];
      if (!aborted) return [held];
      return [abort(lastPlayed(record), "the run ends and writes its report", aborted)];
    },
    alone: "always",
    cases: [GRADED_RUN],
  }),
  runCheck({
    id: "run/one-agent-per-scenario",
    transport: "stdio",
    rule: core(ecp("6"), "All steps of a scenario go to the same agent process."),
    fix: "Start the agent before the scenario's first step, and keep it until after the last.",
    judge: ({ scenarios, launch }) =>
      scenarios.flatMap(({ steps }) => {
        const [first, ...later] = steps.filter((step) => step.situation === "due" && wasSent(step));
        if (launch.plan.transport !== "stdio" || !first) return [];
        return later.map((step) => {
          const isSame = step.received[0]?.agent === first.received[0]?.agent;
          return demand(isSame, step, {
            expected: `step ${step.key} goes to the agent of step ${first.key}`,
            actual: "it went to another",
          });
        });
      }),
    cases: [HEALTHY_RUN],
  }),
  runCheck({
    id: "run/many-faults",
    rule: strict(ecp("6"), "Each fault in a run is handled as if it were the only one."),
    fix: "Keep the state of a failure in its own scenario, and start each scenario with none.",
    trigger: (scenario, { scenarios }) => fails(scenario) && scenarios.filter(fails).length > 1,
    cases: [
      stdio(
        [faulty("crash")],
        [faulty("missing-status"), passing],
        [faulty("hang"), passing],
        [passing],
        [faulty("error-reply")],
        [faulty("crash")],
        [passing],
      ),
    ],
  }),
  runCheck({
    id: "run/long",
    rule: strict(
      ecp("5"),
      "A manifest may have any number of scenarios, and a scenario any number of steps.",
    ),
    fix: "Look for a fixed limit, or for something that is not released after each step or scenario.",
    trigger: ({ steps }, { scenarios }) => steps.length >= LONG || scenarios.length >= LONG,
    cases: [
      ...both(times(150, (n) => saying(`Answer ${n}`, equals(`Answer ${n}`)))),
      http(...times(30, () => [passing])),
    ],
  }),
  runCheck({
    id: "run/any-manifest",
    rule: strict(
      ecp("5"),
      "A scenario may have any name, and a step may have constraints or an empty list of graders.",
    ),
    fix: "Read the manifest with a full YAML parser, and treat names as data.",
    trigger: ({ name, steps }) =>
      name !== undefined ||
      steps.some(({ constraints, graders }) => constraints !== undefined || graders?.length === 0),
    advise: adviseOnText,
    cases: [
      ...MIXED_TEXTS.map((name) => http({ name, steps: [passing] })),
      stdio({
        name: 'é 日本語 😀: "a/b" {x} %s',
        steps: [{ ...passing, constraints: {} }, { graders: [] }],
      }),
    ],
  }),
];
