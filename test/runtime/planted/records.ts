import { readFileSync, writeFileSync } from "node:fs";
import { after, beforeSaving, fault, setUp } from "./wrap.js";

const stepsIn = ({ scenarios }) => scenarios.flatMap(({ steps }) => steps);

export const recordFaults = [
  fault(
    "names no manifest",
    "report/schema",
    beforeSaving((report) => delete report.manifest),
  ),
  fault(
    "counts steps",
    "report/total-is-sum",
    beforeSaving((report) => (report.total = stepsIn(report).length)),
  ),
  fault(
    "counts one passed check for each step",
    "report/counts-checks",
    beforeSaving((report) => {
      report.passed = stepsIn(report).filter(({ checks }) =>
        checks.some(({ passed }) => passed),
      ).length;
      report.total = report.passed + report.failed;
    }),
  ),
  fault(
    "garbles what it shows",
    "report/evidence report/scores report/labels report/error-text",
    beforeSaving((report) => {
      for (const step of stepsIn(report)) {
        Object.assign(step, { logs: null, error: null });
        for (const check of step.checks)
          Object.assign(check, { score: 1 - check.score, type: "text_match" });
      }
    }),
  ),
  fault(
    "lists a scenario twice",
    "report/nothing-invented",
    beforeSaving(({ scenarios }) => scenarios.push(scenarios[0])),
  ),
  fault(
    "calls every scenario ok",
    "report/scenario-reason",
    after("records.scenarioRecord", (scenario) =>
      Object.assign(scenario, { status: "ok", exit_reason: "ok" }),
    ),
  ),
  fault("takes the last scenario's exit reason", "report/run-reason", {
    "records.runExitReason": (_, scenarios) => scenarios.at(-1).exit_reason,
  }),
  fault(
    "shows the input as the output",
    "report/output",
    after("records.answeredStep", (step) => (step.output = step.input)),
  ),
  fault(
    "writes NaN",
    "report/strict-json",
    after("main.save", (_, file) =>
      writeFileSync(file, readFileSync(file, "utf8").replace("{", '{"x": NaN,')),
    ),
  ),
  fault(
    "always exits with 0",
    "process/exit-status",
    setUp(() => process.on("exit", () => (process.exitCode = 0))),
  ),
  fault("dies of a signal", "interrupt/ends-agent interrupt/keeps-work", {
    "main.interruptOnSignals": () => new AbortController().signal,
  }),
  fault(
    "exits with 0 on a signal",
    "interrupt/not-a-pass",
    after("main.interruptOnSignals", (interrupted) =>
      interrupted.addEventListener("abort", () => process.exit(0)),
    ),
  ),
  fault("audits only clean runs", "audit/written", {
    "main.save": (save, file, value) => value.totals?.checks_failed || save(file, value),
  }),
  fault(
    "misdescribes the run",
    "audit/schema audit/run-id audit/digest audit/manifest audit/agent audit/limits audit/timestamps",
    { "results.negotiate": (_, selected) => selected },
    beforeSaving(({ audit }) => {
      audit.audit_version = 1;
      audit.run_id = audit.manifest.digest;
      audit.manifest.digest = audit.manifest.digest.slice("sha256:".length);
      audit.manifest.target = audit.manifest.name;
      audit.limits.rpc_timeout_s *= 1000;
      audit.finished_at = new Date(0).toISOString();
    }),
  ),
  fault(
    "adds up wrongly",
    "audit/steps audit/totals audit/usage-sums audit/usage-null audit/latency",
    {
      "audit.usageOf": (sum, steps) => sum(steps.slice(-1)) ?? { input_tokens: 0 },
      "audit.latencyOf": (measure, steps) => measure(steps.slice(0, 1)),
    },
    beforeSaving(({ audit }) => {
      for (const step of stepsIn(audit)) step.index--;
      audit.totals.steps_executed = audit.totals.steps_planned;
    }),
  ),
  fault("times a scenario by its last step", "audit/durations", {
    "audit.auditScenario": (build, scenario) => ({
      ...build(scenario),
      duration_ms: scenario.steps.at(-1).duration_ms,
    }),
  }),
  fault(
    "scores out of ten",
    "report/scores",
    after("graders.check", (check) => (check.score *= 10)),
  ),
  fault(
    "tells two stories",
    "audit/matches-report",
    beforeSaving((report) => stepsIn(report).forEach((step) => (step.status = "ok"))),
  ),
];
