// The report and the audit record, in the design's order, layout and place.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildAudit } from "../../../examples/runtime/audit.js";

/** Returns the report. */
export function writeResults(run, reportFile, auditFile) {
  const { design } = run;
  const scenarios = inReportOrder(run).map((scenario) => withStatuses(scenario, design));
  const audit = { ...buildAudit({ ...run, scenarios }), exit_reason: runReasonOf(run) };
  const report = {
    manifest: run.manifest.path,
    passed: audit.totals.checks_passed,
    failed: audit.totals.checks_failed,
    total: audit.totals.checks_total,
    scenarios: design.layout === "own" ? scenarios.map(inOwnLayout) : scenarios,
    ...((design.audit === "in-report" || design.audit === "both") && { audit }),
  };
  writeFileSync(reportFile, JSON.stringify(report));
  const ownFile = join(dirname(reportFile), `audit-${audit.run_id}.json`);
  const file = design.audit === "own-file" ? ownFile : auditFile;
  if (file) writeFileSync(file, JSON.stringify(audit));
  return report;
}

function inReportOrder({ design, scenarios, manifest }) {
  const names = manifest.scenarios.map(({ name }) => name);
  if (design.reportOrder === "finished") return scenarios;
  if (design.reportOrder === "name") names.sort();
  return scenarios.toSorted((a, b) => names.indexOf(a.name) - names.indexOf(b.name));
}

function withStatuses(scenario, { failedGraderStatus }) {
  const steps = scenario.steps.map((step) => {
    const failedGrader = step.status === "ok" && step.checks.some(({ passed }) => !passed);
    return failedGrader ? { ...step, status: failedGraderStatus } : step;
  });
  return { ...scenario, steps };
}

function runReasonOf({ design, scenarios }) {
  const failures = scenarios.map(({ exit_reason }) => exit_reason).filter((each) => each !== "ok");
  return { first: failures[0], last: failures.at(-1) }[design.runReason] ?? "ok";
}

function inOwnLayout({ name, steps }) {
  return {
    title: name,
    turns: steps.map(({ input, checks }) => ({
      said: input,
      ok: checks.map((each) => each.passed),
    })),
  };
}
