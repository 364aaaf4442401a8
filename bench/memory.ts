// The tool's own peak memory: over a long fuzz run, on large files, and against targets that pour out all it may hold.
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MESSAGE_VALUES } from "../src/protocol/limits.js";
import { exampleAgent } from "../test/support/agents.js";
import { inRoot, nodeCommand } from "../test/support/paths.js";
import { peakOf, wanted } from "./measure.js";
import { soundAgents } from "./subjects/index.js";

const runtime = nodeCommand("examples/runtime/main");
const node = (script) => `'${process.execPath}' -e '${script}'`;
/** Answers every line with a valid reply whose `logs` has this much in it. */
const answering = (logs) =>
  node(`const logs = JSON.stringify(${logs}); readline.createInterface(process.stdin).on("line", (line) =>
    console.log(\`{"jsonrpc":"2.0","id":\${/"id":(\\d+)/.exec(line)?.[1] ?? null},"result":{"name":"a","capabilities":{},"status":"done","logs":\${logs}}}\`))`);
/** The example agent, with these tool calls before its own in every step. */
const calling = (calls) =>
  `${exampleAgent} | ${node(`const calls = JSON.stringify(${calls}); readline.createInterface(process.stdin).on("line", (line) =>
    console.log(line.replace(/(?<="tool_calls":.)(?={)/, calls.slice(1, -1) + ",")))`)}`;
const callingWith = (value) => calling(`[{ name: "embed", arguments: { value: ${value} } }]`);
const padReport = node(`const [, file] = process.argv, report = JSON.parse(fs.readFileSync(file));
  fs.writeFileSync(file, JSON.stringify({ ...report, padding: "x".repeat(60e6) }))`);

const folder = mkdtempSync(join(tmpdir(), "ecp-bench-"));
function saved(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** With 100 steps to a scenario, each of about 150 bytes. */
function manifest(steps) {
  const step = (at) =>
    `      - input: Where is order ${at}?\n        graders:\n          - type: text_match\n            condition: contains\n            value: order ${at}\n`;
  const lines = Array.from(
    { length: steps },
    (_, at) => (at % 100 ? "" : `  - name: s${at}\n    steps:\n`) + step(at),
  );
  return saved(
    `${steps}.yaml`,
    `manifest_version: v1\nname: large\ntarget: none\nscenarios:\n${lines.join("")}`,
  );
}

/** A manifest whose dataset has about this many MiB. */
function dataset(type, mebibytes, rowLength = 150) {
  const input = "Where is order 世, please? ".padEnd(rowLength, "x");
  const row =
    type === "csv" ? `"${input}",soon\n` : `${JSON.stringify({ input, output: "soon" })}\n`;
  const source = saved("rows", type === "csv" ? "input,output\n" : "");
  const mebibyte = row.repeat(Math.floor(2 ** 20 / Buffer.byteLength(row)));
  for (let size = 0; size < mebibytes * 2 ** 20; size += Buffer.byteLength(mebibyte)) {
    appendFileSync(source, mebibyte);
  }
  const scenarios = [{ name: "rows", dataset: { type, source } }];
  return saved(
    "dataset.json",
    JSON.stringify({ manifest_version: "v1", name: "large", target: "none", scenarios }),
  );
}

/** A released report, with its first failure's traffic repeated until it has 44 MB. */
function largeReport() {
  const report = JSON.parse(readFileSync(inRoot("test/formats/1/agent-report.json"), "utf8"));
  const { record } = report.checks.find((check) => check.record);
  const copies = Math.ceil(44e6 / JSON.stringify(record.events).length);
  record.events = Array(copies).fill(record.events).flat();
  return saved("large-report.json", JSON.stringify(report));
}

const ROWS = [
  ...[30, 300].map((time) => [
    `fuzz-${time}s`,
    "fuzz",
    "--stubbed",
    "--time",
    time,
    "-t",
    soundAgents[0].target,
  ]),
  ["fuzz-runtime", "fuzz", "--stubbed", "--role", "runtime", "-t", runtime],
  ["suite-agent", "-t", exampleAgent],
  ["suite-runtime", "--role", "runtime", "-t", runtime],
  ["flood-lines", "-t", "yes"],
  ["flood-one-line", "-t", "yes | tr -d '\\n'"],
  ["flood-noise", "-t", "cat /dev/urandom"],
  ["flood-stderr", "-t", "yes >&2", "--timeout", 3],
  [
    "flood-nesting",
    "-t",
    node('console.log("[".repeat(8e6) + "]".repeat(8e6)); process.stdin.resume()'),
  ],
  ["flood-15-mb-replies", "--max-duration", 20, "-t", answering('"x".repeat(15e6)')],
  [
    "flood-15-mb-replies-fuzzed",
    "fuzz",
    "--stubbed",
    "--time",
    15,
    "-t",
    answering('"x".repeat(15e6)'),
  ],
  ...[
    ["150000-numbers", callingWith("Array.from({ length: 150_000 }, Math.random)")],
    ["million-numbers", callingWith("Array.from({ length: 1e6 }, (_, at) => at / 1e6)")],
    ["million-objects", callingWith("Array(1e6).fill({})")],
    ["million-in-tool-calls", calling('Array(500_000).fill({ name: "a" })')],
    ["too-many", callingWith(`Array(${MESSAGE_VALUES}).fill({})`)],
  ].map(([name, target]) => [`values-${name}`, "-t", target]),
  ["flood-runtime-output", "--role", "runtime", "-t", "yes >&2 & yes; :", "--timeout", 3],
  [
    "flood-60-mb-reports",
    "--role",
    "runtime",
    "--only",
    "crash/*,grader/*",
    "-t",
    `${runtime} --manifest {manifest} --json-out {report} --timeout {timeout}; ${padReport} {report}`,
  ],
  ...[20_000, 220_000].map((steps) => [
    `validate-${steps}-steps`,
    "validate",
    () => manifest(steps),
  ]),
  ...[1000, 10_000].map((steps) => [
    `manifest-${steps}-steps`,
    "--manifest",
    () => manifest(steps),
    "--max-steps",
    2 * steps,
    "-t",
    exampleAgent,
  ]),
  ...[
    ["jsonl", 20],
    ["jsonl", 511],
    ["csv", 511],
    ["jsonl", 513],
  ].map(([type, size]) => [
    `dataset-${size}-mib-${type}`,
    "--manifest",
    () => dataset(type, size),
    "-t",
    exampleAgent,
  ]),
  [
    "dataset-of-long-rows-fuzzed",
    "fuzz",
    "--stubbed",
    "--time",
    15,
    "--manifest",
    () => dataset("jsonl", 511, 25_000),
    "-t",
    exampleAgent,
  ],
  ["report-44-mb", "report", largeReport],
];

for (const [name, ...words] of ROWS.filter(([name]) => wanted(name))) {
  const out = words[0] === "validate" ? [] : ["--out", join(folder, String(name))];
  // A function writes a large file, which only its own row should cost.
  const written = words.map((word) => (typeof word === "function" ? word() : String(word)));
  const { peakMegabytes, seconds, exitCode } = await peakOf([...written, ...out]);
  console.log(`${name}: ${peakMegabytes} MB, ${seconds.toFixed(1)} s, exit ${exitCode}`);
}
rmSync(folder, { recursive: true });
