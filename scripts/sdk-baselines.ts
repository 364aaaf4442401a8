// Writes the baselines that are shipped for ecp-sdk, from what two agents on it fail.
import { mkdirSync, writeFileSync } from "node:fs";
import { stringify } from "yaml";
import { type Report, run } from "../src/index.js";
import { TRANSPORTS } from "../src/protocol/ecp.js";
import { causesOf, showsSupport } from "../src/report/failures.js";
import { sdkAgent } from "../test/support/reference.js";

/** Neither has a fault of its own. Some faults of the SDK show only in an agent with a memory. */
const AGENTS = ["sdk_agent.py", "sdk_chat_agent.py"];

/** `bin` is the folder that has the Python with this release of the SDK. */
export async function writeSdkBaselines(release: string, bin: string): Promise<void> {
  mkdirSync("reports/baselines", { recursive: true });
  for (const transport of TRANSPORTS) {
    const reports: Report[] = [];
    for (const file of AGENTS) reports.push(await run(sdkAgent(bin, transport, file)));
    const heading = `# What an agent on ecp-sdk ${release} fails over ${transport}. Written by \`npm run reports\`.\n`;
    const baseline = stringify(baselineOf(reports, release, transport), { lineWidth: 0 });
    writeFileSync(`reports/baselines/ecp-sdk-${transport}.yaml`, heading + baseline);
  }
}

function baselineOf(reports: Report[], release: string, transport: string) {
  const checks = reports.flatMap((report) => report.checks);
  const failed = checks.filter(({ status }) => status === "fail");
  const known = distinct(failed.map(({ id }) => id)).map((id) => {
    const failures = failed.filter((check) => check.id === id);
    const showsInAll = failures.length === reports.length;
    const where = showsInAll ? "" : " that shows only in some agents";
    return {
      check: id,
      transport,
      reason: `A fault of ecp-sdk ${release}${where}; see docs/findings.md in ecp-conformance.`,
      // Or the entry would be stale for an agent that passes the check.
      flaky: !showsInAll,
      causes: distinct(failures.flatMap(causesOf)).sort(),
    };
  });
  const features = distinct(checks.filter(showsSupport).map(({ feature }) => feature));
  return { baseline_version: 1, known, supported: { [transport]: features } };
}

function distinct<Item>(items: Item[]): Item[] {
  return [...new Set(items)];
}
