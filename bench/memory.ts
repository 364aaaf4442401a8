// The tool's own peak memory: over a long fuzz run, and against targets that pour out more than it may hold.
import { exampleAgent } from "../test/support/agents.js";
import { nodeCommand } from "../test/support/paths.js";
import { measure, wanted } from "./measure.js";
import { soundAgents } from "./subjects/index.js";

const runtime = nodeCommand("examples/runtime/main");
const node = (script) => `'${process.execPath}' -e '${script}'`;
/** Answers every line with a valid reply whose `logs` has this much in it. */
const answering = (logs) =>
  node(`const logs = JSON.stringify(${logs}); readline.createInterface(process.stdin).on("line", (line) =>
    console.log(\`{"jsonrpc":"2.0","id":\${/"id":(\\d+)/.exec(line)?.[1] ?? null},"result":{"name":"a","capabilities":{},"status":"done","logs":\${logs}}}\`))`);
const padReport = node(`const [, file] = process.argv, report = JSON.parse(fs.readFileSync(file));
  fs.writeFileSync(file, JSON.stringify({ ...report, padding: "x".repeat(60e6) }))`);

const ROWS = [
  ...[30, 300].map((time) => [`fuzz-${time}s`, "fuzz", "--time", time, "-t", soundAgents[0].target]),
  ["fuzz-runtime", "fuzz", "--role", "runtime", "-t", runtime],
  ["suite-agent", "-t", exampleAgent],
  ["suite-runtime", "--role", "runtime", "-t", runtime],
  ["flood-lines", "-t", "yes"],
  ["flood-one-line", "-t", "yes | tr -d '\\n'"],
  ["flood-noise", "-t", "cat /dev/urandom"],
  ["flood-stderr", "-t", "yes >&2", "--timeout", 3],
  ["flood-nesting", "-t", node('console.log("[".repeat(8e6) + "]".repeat(8e6)); process.stdin.resume()')],
  ["flood-15-mb-replies", "--max-duration", 20, "-t", answering('"x".repeat(15e6)')],
  ["flood-15-mb-replies-fuzzed", "fuzz", "--time", 15, "-t", answering('"x".repeat(15e6)')],
  ["flood-many-values", "--max-duration", 20, "-t", answering("Array(490_000).fill({})")],
  ["flood-runtime-output", "--role", "runtime", "-t", "yes >&2 & yes; :", "--timeout", 3],
  [
    "flood-60-mb-reports",
    ...["--role", "runtime", "--only", "crash/*,grader/*", "-t"],
    `${runtime} --manifest {manifest} --json-out {report} --timeout {timeout}; ${padReport} {report}`,
  ],
];

for (const [name, ...words] of ROWS.filter(([name]) => wanted(name))) {
  const { report, peakMegabytes } = await measure(words.map(String));
  console.log(`${name}: ${peakMegabytes} MB, ${(report.duration_ms / 1000).toFixed(1)} s, exit ${report.exit_code}`);
}
