import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { readBaseline } from "../core/baseline/entries.js";
import type { Report } from "../report/schema.js";
import { failedAs } from "../report/effect.js";
import { shellWord } from "../system/shell-word.js";

const PACKAGE = dirname(createRequire(import.meta.url).resolve("ecp-conformance/package.json"));

/**
 * Points to the example and the baseline that are shipped for ecp-sdk, if all that the baseline
 * lists failed here too. It is advice: no verdict uses it.
 */
export function sdkHint(
  report: Report,
  folder = join(PACKAGE, "reports/baselines"),
): string | undefined {
  const file = join(folder, `ecp-sdk-${report.transport}.yaml`);
  const failures = failedAs(report, "failure");
  if (failures.length === 0 || !existsSync(file)) return undefined;
  const failed = [...failures, ...failedAs(report, "warning")].map(({ id }) => id);
  const { entries, supported } = readBaseline(file);
  const shared = entries.filter(({ check }) => failed.includes(check));
  const failsAllListed = entries.every((entry) => entry.flaky || shared.includes(entry));
  // An agent on an older SDK lacks a feature, and the baseline would fail it for that.
  const lacksFeature = report.checks.some(
    ({ feature = "", unsupported }) =>
      unsupported && supported[report.transport]?.includes(feature),
  );
  if (shared.length === 0 || !failsAllListed || lacksFeature) return undefined;
  const which =
    shared.length === failed.length
      ? "the same checks"
      : `${shared.length} of these ${failed.length} checks`;
  const example = shellWord(join(PACKAGE, "examples/python/agent.py"));
  return (
    `ecp-sdk itself fails ${which}. If your agent is built on it, fix them with the serve() in a copy of ${example}, ` +
    `or excuse them with --baseline ${shellWord(file)}`
  );
}
