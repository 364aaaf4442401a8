import t from "tap";
import * as library from "../../src/index.js";
import { inRoot } from "../support/paths.js";

const { analyze, diff, fuzz, listChecks, readReport, render, renderMatrix, replay, run } = library;
const { startFaultAgent, UsageError } = library;

const target = "exit 1";
const report = readReport(inRoot("test/formats/1/agent-report.json"));
const savedCase = inRoot("test/formats/1/agent-case.json");
const recordings = inRoot("test/formats/recordings/1");

const WRONG_CALLS = [
  [() => run({ target, max_steps: 3 }), /^run has no option "max_steps"; did you mean maxSteps\?$/],
  [() => fuzz({ target, "max-steps": 3 }), /did you mean maxSteps/],
  [() => replay(savedCase, { target, JSONOut: "a" }), /did you mean jsonOut/],
  [() => analyze(recordings, { update_baseline: true }), /did you mean updateBaseline/],
  [() => run({ target, maxStep: 3 }), /did you mean maxSteps/],
  [() => run({ taregt: target }), /did you mean target/],
  [() => run({ target, colour: true }), /no option "colour"; its options are target, /],
  [() => run({ target, time: 5 }), /run has no option "time"/],
  [() => analyze(recordings, { target }), /analyze has no option "target"/],
  [() => run(), /run needs an object of options, not undefined/],
  [() => run(target), /run needs an object of options, not "exit 1"/],
  [() => fuzz({ target, stubbed: "false" }), /--stubbed needs true or false, not "false"/],
  [() => run({ target, maxSteps: NaN }), /--max-steps needs a whole number .*, not NaN/],
  [() => run({ target, env: "KEY=hunter2" }), /^--env needs names with values that are text$/],
  [() => run({ target, signal: new AbortController() }), /signal needs an AbortSignal/],
  [() => run({ target, onEvent: true }), /onEvent needs a function/],
  [() => replay({ target }), /replay: paths needs .*, not an object/],
  [() => replay([], { target }), /replay: paths needs at least one/],
  [() => replay(savedCase), /replay needs an object of options/],
  [() => analyze(), /analyze: path needs/],
  [() => render(report, "markdown"), /render: format needs one of .*\bmd\b.*, not "markdown"/],
  [() => render(Promise.resolve(report), "md"), /render: report needs what await run/],
  [() => renderMatrix(report, "md"), /reports needs a list of reports/],
  [() => renderMatrix([report, {}], "md"), /reports\[1\] needs/],
  [() => renderMatrix([report], "json"), /format needs html or md/],
  [() => diff("old.json", report), /diff: older needs/],
  [() => diff(report, { ...report, checks: [{}] }), /diff: newer needs .*\/checks\/0\/id/],
  [() => readReport(), /readReport: file needs/],
  [() => listChecks("agents"), /role needs agent or runtime/],
  [() => startFaultAgent({ transport: "http" }), /name needs some text, not an object/],
  [() => startFaultAgent(undefined, { Transport: "http" }), /did you mean transport/],
  [() => startFaultAgent(undefined, { transport: "tcp" }), /transport needs stdio or http/],
  [() => startFaultAgent(undefined, { port: "80" }), /port needs a whole number/],
];

t.test("every export refuses a wrong argument with a UsageError that names it", async (t) => {
  for (const [call, message] of WRONG_CALLS) {
    const outcome = await Promise.resolve()
      .then(call)
      .catch((error) => error);
    t.match(outcome instanceof UsageError && outcome.message, message, String(message));
  }
});

t.test("an option that is undefined counts as not given", async (t) => {
  const options = { target: undefined, role: undefined, only: ["step/status"] };
  t.equal((await analyze(recordings, options)).mode, "analyze");
});
