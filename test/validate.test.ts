import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { parse } from "yaml";
import { validateFile } from "../src/validate/index.js";
import { inRoot, scratch } from "./support/paths.js";

const folder = scratch(t);
function save(content, name = "file") {
  const file = join(folder, name);
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  return file;
}
const problemsOf = (content) => validateFile(save(content)).problems.map(({ path, message }) => `${path} ${message}`);
const withScenario = (scenario) => `manifest_version: v1\nname: n\ntarget: t\nscenarios:\n  - {name: s, ${scenario}}\n`;
const withStep = (step) => withScenario(`steps: [{${step}}]`);
const withGrader = (grader) => withStep(`input: i, graders: [{${grader}}]`);
const withPattern = (pattern) => withGrader(`type: text_match, condition: regex, pattern: '${pattern}'`);

const step = { index: 1, status: "ok", exit_reason: "ok", duration_ms: 1, checks_passed: 1 };
const totals = { scenarios: 1, checks_passed: 1, checks_failed: 0, checks_total: 1 };
const audit = {
  ...{ audit_version: "1", run_id: "r", exit_reason: "ok", runtime: {}, manifest: {}, limits: {}, latency: {}, totals },
  scenarios: [{ name: null, status: "ok", exit_reason: "ok", steps: [step] }],
};
const report = { manifest: "m.yaml", passed: 1, failed: 0, total: 1, scenarios: ["any shape"], audit };

t.test("tells the kinds apart by content, however the file was saved", async (t) => {
  const yaml = readFileSync(inRoot("examples/manifest.yaml"), "utf8");
  const pretty = (value) => JSON.stringify(value, null, "\t");
  const samples = [
    ["manifest", yaml],
    ["manifest", pretty(parse(yaml))],
    ["report", pretty(report)],
    ["audit", pretty(audit)],
  ];
  for (const [kind, text] of samples) {
    for (const saved of [text, text.replaceAll("\n", "\r"), `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
      t.strictSame(validateFile(save(saved)), { kind, problems: [], warnings: [] });
    }
  }
  for (const other of ["", "[]", "a: 1", { conformant: true, checks: [], passed: 0 }]) {
    t.match(problemsOf(other), [/is not an ECP manifest/]);
  }
});

t.test("names the path and the cause of each error, once", async (t) => {
  const cases = [
    [withStep("input: i, grader: []"), /steps\/0\/grader is not a known key; use input, constraints, graders$/],
    [withStep("input: i").replace("manifest_version: v1", ""), /^\/manifest_version is missing/],
    [withScenario("steps: []"), /^\/scenarios\/0\/steps is empty/],
    [withScenario("dataset: {type: csv, source: absent.csv}"), /dataset\/source there is no file .*absent.csv/],
    [withGrader("type: text_match, condition: equals"), /graders\/0\/value is missing/],
    [withGrader("type: text_match, condition: equals, value: 4"), /value .* reads it as 4; put it in quotes/],
    [withGrader("type: text_match, value: v"), /condition is missing/],
    [withGrader("type: llm_judge, prompt: ' '"), /prompt must not be blank/],
    [withPattern("(?i)(a"), /pattern is not a regular expression in Python/],
    [{ ...report, audit: null, total: 2 }, /^\/total is 2, but passed \+ failed is 1/],
    [{ ...report, audit: { ...audit, run_id: 7 } }, /^\/audit\/run_id must be string, but is 7/],
    [{ ...audit, totals: { ...totals, checks_total: 3 } }, /^\/totals\/checks_total is 3/],
    [{ ...audit, totals: { checks_passed: 2 } }, /is 2, but the sum over the steps is 1/],
    [{ ...audit, totals: { steps_planned: 3, steps_executed: 1, steps_failed: 0, steps_skipped: 0 } }, /planned is 3/],
  ];
  for (const [content, expected] of cases) {
    const problems = problemsOf(content);
    t.equal(problems.length, 1);
    t.match(problems[0], expected);
  }
  t.match(problemsOf({ ...report, passed: 0, failed: 1 })[0], "/passed is 0, but /audit/totals/checks_passed is 1");
});

t.test("reads a manifest as the reference loader does", async (t) => {
  for (const text of ["y", "N", "1e3", "089", ".", "2024-1-1"])
    t.same(problemsOf(withStep(`input: ${text}`)), [], text);
  for (const other of ["yes", "Off", "1_000", "12:30", "1.5", "2024-01-01"]) {
    t.match(problemsOf(withStep(`input: ${other}`)), [/put it in quotes/], other);
  }
  for (const pattern of ["(?i)a", "(?P<n>a)(?P=n)", "a*+", "[😀-🙏]"]) t.same(problemsOf(withPattern(pattern)), []);
  t.same(problemsOf(withScenario(`steps: [&first {input: i}${", {<<: *first}".repeat(200)}]`)), []);
  save("input\nhello\n", "rows.csv");
  t.same(problemsOf(`${withScenario("dataset: {type: csv, source: rows.csv}")}require_capabilities: yes`), []);
  const repeated = validateFile(save(withStep("input: 1, input: i")));
  t.same(repeated.problems, []);
  t.match(repeated.warnings, [/repeats a key on line 5/]);
});

t.test("the command goes through every file and exits by the worst", async (t) => {
  const script = `import { validateCommand } from ${JSON.stringify(import.meta.resolve("../src/cli/validate.js"))};
    process.exitCode = validateCommand(process.argv.slice(1));`;
  const run = (...files) =>
    spawnSync(process.execPath, ["--input-type=module", "-e", script, ...files], { encoding: "utf8" });
  const valid = save(audit, "valid");
  const invalid = save(withStep('input: i, "\\e[2J\\nforged": 1'), "invalid");
  t.equal(run(valid).status, 0);
  t.match(run(invalid, valid), { status: 1, stdout: "/\\u001b[2J\\nforged: is not a known key" });
  t.match(run(join(folder, "absent"), save('{"passed": NaN}', "nan"), save("a: [", "cut"), invalid, valid), {
    status: 2,
    stderr: /absent: cannot be read.*\n.*nan: is not JSON.*\n.*cut: is not YAML.*line 1/,
    stdout: /invalid manifest\n.*\n.*valid audit record\n$/,
  });
});
