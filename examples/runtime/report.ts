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
  const lines: string[] = [];
  for (const { name, steps } of report.scenarios) {
    for (const [index, { checks }] of steps.entries()) {
      for (const { reasoning } of checks.filter((check) => !check.passed)) {
        lines.push(`FAIL ${quote(name)}, step ${index + 1}: ${reasoning}`);
      }
    }
  }
  lines.push(`${report.passed} of ${report.total} checks passed`);
  return lines.join("\n");
}
