import type { Audit } from "./audit.js";
import { quote } from "./json.js";
import type { Run } from "./run.js";

export function buildReport(run: Run, audit: Audit) {
  return {
    manifest: run.manifest.path,
    passed: audit.totals.checks_passed,
    failed: audit.totals.checks_failed,
    total: audit.totals.checks_total,
    exit_reason: audit.exit_reason,
    scenarios: run.scenarios,
    audit,
  };
}

export function summarize(report: ReturnType<typeof buildReport>): string {
  const failures = report.scenarios.flatMap(({ name, steps }) =>
    steps.flatMap(({ checks }, index) =>
      checks
        .filter((check) => !check.passed)
        .map((check) => `FAIL ${quote(name)}, step ${index + 1}: ${check.reasoning}`),
    ),
  );
  return [...failures, `${report.passed} of ${report.total} checks passed`].join("\n");
}
