// Rebuilds reports/: a matrix and badges, and for the newest reference releases their baselines and saved cases.
// With labels as arguments, it runs only those subjects and any that has no report in ecp-reports/subjects.
import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readReport, render, renderMatrix, run, type RunOptions } from "../src/index.js";
import { failuresOf } from "../src/report/failures.js";
import { installReference, RELEASES } from "../test/support/reference.js";
import { writeSdkBaselines } from "./sdk-baselines.js";

const [NEWEST] = RELEASES;
const SDK_AGENT = "python test/reference/sdk_agent.py";
const EXAMPLE_AGENT = "node dist/examples/agent/main.js";

/** `release` and `library` say what to install; the rest are options of the run. */
type Subject = RunOptions & { release?: string; library?: string };

const SUBJECTS: Subject[] = [
  ...["0.9.0", NEWEST].flatMap((release) => [
    { label: `ecp-sdk ${release} stdio`, release, target: SDK_AGENT },
    {
      label: `ecp-sdk ${release} http`,
      release,
      start: `${SDK_AGENT} {port}`,
      target: "http://127.0.0.1:{port}/ecp",
    },
  ]),
  ...["langchain", "llamaindex", "crewai", "pydanticai"].map((library) => ({
    label: `ecp-sdk ${NEWEST} ${library}`,
    release: NEWEST,
    library,
    target: `python test/reference/adapters/${library}_agent.py`,
    manifest: "test/reference/adapters/manifest.yaml",
  })),
  { label: "example agent stdio", target: EXAMPLE_AGENT },
  { label: "example agent http", start: `${EXAMPLE_AGENT} --http` },
  ...RELEASES.toReversed().map((release) => ({
    label: `ecp-runtime ${release}`,
    release,
    role: "runtime" as const,
    target: "ecp run",
  })),
  {
    label: `ecp-runtime ${NEWEST} litellm`,
    release: NEWEST,
    library: "litellm",
    role: "runtime",
    target: "ecp run",
    llmJudge: true,
    // Importing litellm slows every launch, and changes nothing else.
    only: ["judge/*"],
    // Or litellm downloads its list of prices when it is imported.
    env: { LITELLM_LOCAL_MODEL_COST_MAP: "True" },
  },
  {
    label: "example runtime",
    role: "runtime",
    target: "node dist/examples/runtime/main.js",
    llmJudge: true,
  },
];

const { PATH } = process.env;
const folderName = (label) => label.replaceAll(" ", "-");
const outOf = (label) => join("ecp-reports/subjects", folderName(label));
const lastReportOf = (label) => join(outOf(label), "report.json");
const failedChecks = (report) => report.checks.filter(({ status }) => status === "fail");

async function runSubject({ release, library, ...options }: Subject) {
  // With the release on the PATH, no target needs a local path.
  process.env.PATH = release ? `${installReference(release, library)}:${PATH}` : PATH;
  const { label } = options;
  rmSync(outOf(label), { recursive: true, force: true });
  const report = await run({ ...options, out: outOf(label) });
  const outcome = report.incomplete ?? report.grade ?? "no grade";
  console.log(
    `${label}: ${outcome}, ${failedChecks(report).length} failed, ${Math.round(report.duration_ms / 1000)} s`,
  );
}

/** Named by their check alone, so that the docs can link to them. */
function copyCases(label, checks) {
  const folder = join("reports", folderName(label), "cases");
  for (const check of checks) {
    mkdirSync(folder, { recursive: true });
    failuresOf(check).forEach((failure, index) => {
      const name = `${check.id.replace("/", "-")}${index > 0 ? `-${index + 1}` : ""}.json`;
      copyFileSync(join(outOf(label), failure.case), join(folder, name));
    });
  }
}

function writeReports(results) {
  rmSync("reports", { recursive: true, force: true });
  const onSdkAlone = results.find(({ label }) => label === `ecp-sdk ${NEWEST} stdio`).report;
  const sdkFaults = new Set(failedChecks(onSdkAlone).map(({ id }) => id));
  for (const { label, release, library, report } of results) {
    mkdirSync(join("reports", folderName(label)), { recursive: true });
    if (report.grade) {
      writeFileSync(join("reports", folderName(label), "badge.svg"), render(report, "badge"));
    }
    // An adapter has the SDK's faults too; their cases are kept once.
    const own = failedChecks(report).filter(({ id }) => !library || !sdkFaults.has(id));
    if (release === NEWEST) copyCases(label, own);
  }
  const reports = results.map(({ report }) => report);
  for (const format of ["md", "html"] as const) {
    writeFileSync(`reports/matrix.${format}`, renderMatrix(reports, format));
  }
}

const labels = SUBJECTS.map(({ label }) => label);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : labels;
const unknown = chosen.find((label) => !labels.includes(label));
if (unknown !== undefined) {
  console.error(`No subject is labelled "${unknown}". The labels are:\n${labels.join("\n")}`);
  process.exit(2);
}
for (const subject of SUBJECTS) {
  if (chosen.includes(subject.label) || !existsSync(lastReportOf(subject.label))) {
    await runSubject(subject);
  }
}
writeReports(
  SUBJECTS.map((subject) => ({ ...subject, report: readReport(lastReportOf(subject.label)) })),
);
await writeSdkBaselines(NEWEST, installReference(NEWEST));
