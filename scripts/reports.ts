// Rebuilds reports/: a matrix and badges, and for the newest reference releases each failure with its saved case.
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { render, renderMatrix, run } from "../src/index.js";
import { failuresOf } from "../src/report/standing.js";
import { installReference, RELEASES } from "../test/support/reference.js";

const [NEWEST] = RELEASES;
const SDK_AGENT = "python test/reference/sdk_agent.py";
const EXAMPLE_AGENT = "node dist/examples/agent/main.js";

const SUBJECTS = [
  ...["0.9.0", "0.10.0"].flatMap((release) => [
    { label: `ecp-sdk ${release} stdio`, release, target: SDK_AGENT },
    { label: `ecp-sdk ${release} http`, release, start: `${SDK_AGENT} {port}`, target: "http://127.0.0.1:{port}/ecp" },
  ]),
  { label: "example agent stdio", target: EXAMPLE_AGENT },
  { label: "example agent http", start: `${EXAMPLE_AGENT} --http` },
  ...RELEASES.toReversed().map((release) => ({
    label: `ecp-runtime ${release}`,
    release,
    role: "runtime",
    target: "ecp run",
  })),
  { label: "example runtime", role: "runtime", target: "node dist/examples/runtime/main.js" },
];

const { PATH } = process.env;
const scratch = mkdtempSync(join(tmpdir(), "ecp-reports-"));
const reports = [];
rmSync("reports", { recursive: true, force: true });

for (const { release, ...options } of SUBJECTS) {
  // With the release on the PATH, no target needs a local path.
  process.env.PATH = release ? `${installReference(release)}:${PATH}` : PATH;
  const report = await run({ ...options, out: scratch });
  console.log(`${options.label}: ${report.grade}, ${report.passed} of ${report.total} checks of a MUST`);
  reports.push(report);

  const folder = join("reports", options.label.replaceAll(" ", "-"));
  mkdirSync(release === NEWEST ? join(folder, "cases") : folder, { recursive: true });
  writeFileSync(join(folder, "badge.svg"), render(report, "badge"));
  for (const check of release === NEWEST ? report.checks : []) {
    // Named by their check alone, so that the docs can link to them.
    failuresOf(check).forEach((failure, index) => {
      const name = `${check.id.replace("/", "-")}${index > 0 ? `-${index + 1}` : ""}.json`;
      copyFileSync(join(scratch, failure.case), join(folder, "cases", name));
    });
  }
}
for (const format of ["md", "html"]) writeFileSync(`reports/matrix.${format}`, renderMatrix(reports, format));
rmSync(scratch, { recursive: true });
