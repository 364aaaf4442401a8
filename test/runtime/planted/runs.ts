import { Failure } from "../../../examples/runtime/failure.js";
import { scenarioRecord, unansweredStep } from "../../../examples/runtime/records.js";
import { after, beforeSaving, fault, onFailure, recording } from "./wrap.js";

/** What a fault remembers from one call to another. */
const state = {};

const skippingIf = (test) => ({
  "run.runScenario": (play, run, { name, steps }) =>
    test(run, name)
      ? scenarioRecord(
          name,
          steps.map((step) => unansweredStep(step, new Failure("skipped", ""), 0)),
        )
      : play(run, { name, steps }),
});
const changing = (status, change) =>
  after("records.unansweredStep", (step) => step.status === status && Object.assign(step, change));
const keepingAgent = (afterFailure) => ({
  ...onFailure(() => void (state.hasFailed = true)),
  async "client.connect"(connect, ...args) {
    const client = state.kept ?? (await connect(...args));
    state.hasFailed = false;
    return {
      ...client,
      close: async () =>
        (state.kept = state.hasFailed === afterFailure ? client : await client.close()),
    };
  },
  "report.summarize": () => process.exit(),
});

export const runFaults = [
  fault(
    "stops at a failed grader",
    "run/healthy-steps",
    after(
      "records.answeredStep",
      ({ checks }) => (state.hasFailed = checks.some(({ passed }) => !passed)),
    ),
    after("records.scenarioRecord", () => (state.hasFailed = false)),
    after("run.checkBudget", () => {
      if (state.hasFailed) throw new Failure("skipped", "");
    }),
  ),
  fault(
    "reports only success",
    "run/report-written degrade/no-abort",
    beforeSaving(({ failed }) => failed && process.exit(2)),
  ),
  fault("keeps a healthy agent", "run/fresh-agent", keepingAgent(false)),
  fault("keeps a failed agent", "degrade/fresh-agent", keepingAgent(true)),
  fault("starts an agent for each step", "run/one-agent-per-scenario", {
    async "run.runScenario"(play, run, { name, steps }) {
      const records = [];
      for (const step of steps) records.push(...(await play(run, { name, steps: [step] })).steps);
      return scenarioRecord(name, records);
    },
  }),
  fault(
    "remembers its first failure",
    "run/many-faults",
    onFailure((failure) => (failure.reason === "skipped" ? failure : (state.first ??= failure))),
  ),
  fault("stops at the hundredth step", "run/long", {
    "run.runScenario": (play, run, { name, steps }) =>
      play(run, { name, steps: steps.slice(0, 100) }),
  }),
  fault(
    "makes file names of scenario names",
    "run/any-manifest",
    skippingIf((_, name) => name.includes("/")),
  ),
  fault(
    "calls a failed step skipped",
    "degrade/step-failed",
    changing("failed", { status: "skipped" }),
  ),
  fault(
    "goes on after a failure",
    "degrade/rest-not-sent",
    onFailure(({ reason }, { input }) => void (reason === "skipped" && state.unsent.push(input))),
    {
      async "client.connect"(connect, ...args) {
        state.unsent = [];
        const client = await connect(...args);
        const close = async () => {
          for (const input of state.unsent)
            await client.call("agent/step", { input }).catch(() => undefined);
          await client.close();
        };
        return { ...client, close };
      },
    },
  ),
  fault("leaves skipped steps out", "degrade/rest-skipped", {
    "records.scenarioRecord": (record, name, steps) =>
      record(
        name,
        steps.filter(({ status }) => status !== "skipped"),
      ),
  }),
  fault(
    "skips later scenarios",
    "degrade/next-scenario",
    skippingIf(({ scenarios }) => scenarios.some(({ status }) => status !== "ok")),
  ),
  fault(
    "adds no check for a failed step",
    "degrade/failed-check",
    changing("failed", { checks: [] }),
  ),
  fault(
    "adds no check for a skipped step",
    "degrade/skipped-check",
    changing("skipped", { checks: [] }),
  ),
  fault(
    "passes the steps of an agent that never started",
    "degrade/unstarted-scenario",
    changing("skipped", { status: "ok" }),
  ),
  fault(
    "takes a spent budget for a crash",
    "budget/steps-recorded budget/run-recorded",
    recording(({ reason }) => reason === "max_duration_exceeded", "transport_error"),
  ),
  fault("reads the budget as milliseconds", "budget/not-early", {
    "run.checkBudget": (check, { limits: { maxDurationSeconds: budget }, ...run }) =>
      check({ ...run, limits: { maxDurationSeconds: budget && budget / 1000 } }),
  }),
  fault(
    "forgets the budget after a failure",
    "budget/with-faults",
    after(
      "records.unansweredStep",
      ({ exit_reason }) => (state.hasFailed ||= exit_reason === "agent_error"),
    ),
    { "run.checkBudget": (check, run) => state.hasFailed || check(run) },
  ),
];
