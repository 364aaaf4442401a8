import { spawnSync } from "node:child_process";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { parse } from "yaml";
import { sampleOf } from "../src/agent/manifest/sample.js";
import { readManifest, validateFile } from "../src/validate/index.js";
import { inRoot, scratch } from "./support/paths.js";
import { referenceBin } from "./support/python.js";

const folder = scratch(t);
function save(content, name = "file") {
  const file = join(folder, name);
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  return file;
}
const problemsOf = (content) =>
  validateFile(save(content)).problems.map(({ path, message }) => `${path} ${message}`);
const warningsOf = (content) => validateFile(save(content)).warnings;
const withScenario = (scenario) =>
  `manifest_version: v1\nname: n\ntarget: t\nscenarios:\n  - {name: s, ${scenario}}\n`;
const withStep = (step) => withScenario(`steps: [{${step}}]`);
const withGrader = (grader) => withStep(`input: i, graders: [{${grader}}]`);
const withPattern = (pattern) =>
  withGrader(`type: text_match, condition: regex, pattern: '${pattern}'`);

const withDataset = (type, rows, more = "") =>
  withScenario(`dataset: {type: ${type}, source: '${save(rows, `rows.${type}`)}', ${more}}`);

const step = { index: 1, status: "ok", exit_reason: "ok", duration_ms: 1, checks_passed: 1 };
const totals = { scenarios: 1, checks_passed: 1, checks_failed: 0, checks_total: 1 };
const audit = {
  ...{
    audit_version: "1",
    run_id: "r",
    exit_reason: "ok",
    runtime: {},
    manifest: {},
    limits: {},
    latency: {},
    totals,
  },
  scenarios: [{ name: null, status: "ok", exit_reason: "ok", steps: [step] }],
};
const report = {
  manifest: "m.yaml",
  passed: 1,
  failed: 0,
  total: 1,
  scenarios: ["any shape"],
  audit,
};

t.test("tells the kinds apart by content, however the file was saved", async (t) => {
  const yaml = readFileSync(inRoot("examples/manifest.yaml"), "utf8");
  const pretty = (value) => JSON.stringify(value, null, 2);
  const samples = [
    ["manifest", yaml],
    ["manifest", pretty(parse(yaml))],
    ["report", pretty(report)],
    ["audit", pretty(audit)],
  ];
  for (const [kind, text] of samples) {
    for (const saved of [
      text,
      text.replaceAll("\n", "\r"),
      `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    ]) {
      t.strictSame(validateFile(save(saved)), { kind, problems: [], warnings: [] });
    }
  }
  for (const other of ["", "[]", "a: 1", { conformant: true, checks: [], passed: 0 }]) {
    t.match(problemsOf(other), [/is not an ECP manifest/]);
  }
});

t.test("names the path and the cause of each error, once", async (t) => {
  const cases = [
    [
      withStep("input: i, grader: []"),
      /steps\/0\/grader is not a known key; use input, constraints, graders$/,
    ],
    [withStep("input: i").replace("manifest_version: v1", ""), /^\/manifest_version is missing/],
    [withScenario("steps: []"), /^\/scenarios\/0\/steps is empty/],
    [
      withScenario("dataset: {type: csv, source: absent.csv}"),
      /dataset\/source there is no file .*absent.csv/,
    ],
    [withGrader("type: text_match, condition: equals"), /graders\/0\/value is missing/],
    [
      withGrader("type: text_match, condition: equals, value: 4"),
      /value .* reads it as 4; put it in quotes/,
    ],
    [withGrader("type: text_match, value: v"), /condition is missing/],
    [withGrader("type: llm_judge, prompt: ' '"), /prompt must not be blank/],
    [
      withGrader("type: text_match, condition: not_called, value: v"),
      /condition must be one of .*contains/,
    ],
    [
      withGrader("type: tool_usage, condition: does_not_contain"),
      /must be called or not_called.*passes if the tool/,
    ],
    [withGrader("type: tool_usage, condition: not_called"), /tool_name is missing/],
    [withPattern("(?i)(a"), /pattern is not a regular expression in Python/],
    [{ ...report, audit: null, total: 2 }, /^\/total is 2, but passed \+ failed is 1/],
    [{ ...report, audit: { ...audit, run_id: 7 } }, /^\/audit\/run_id must be string, but is 7/],
    [{ ...audit, totals: { ...totals, checks_total: 3 } }, /^\/totals\/checks_total is 3/],
    [{ ...audit, totals: { checks_passed: 2 } }, /is 2, but the sum over the steps is 1/],
    [
      {
        ...audit,
        totals: { steps_planned: 3, steps_executed: 1, steps_failed: 0, steps_skipped: 0 },
      },
      /planned is 3/,
    ],
  ];
  for (const [content, expected] of cases) {
    const problems = problemsOf(content);
    t.equal(problems.length, 1);
    t.match(problems[0], expected);
  }
  t.match(
    problemsOf({ ...report, passed: 0, failed: 1 })[0],
    "/passed is 0, but /audit/totals/checks_passed is 1",
  );
});

t.test("reads a manifest as the reference loader does", async (t) => {
  for (const text of ["y", "N", "1e3", "089", ".", "2024-1-1"])
    t.same(problemsOf(withStep(`input: ${text}`)), [], text);
  for (const other of ["yes", "Off", "1_000", "12:30", "1.5", "2024-01-01"]) {
    t.match(problemsOf(withStep(`input: ${other}`)), [/put it in quotes/], other);
  }
  t.same(problemsOf(withStep('input: "a quoted text\nmay go on unindented"')), []);
  t.same(problemsOf(withScenario(`steps: [&first {input: i}${", {<<: *first}".repeat(200)}]`)), []);
  save("input\nhello\n", "rows.csv");
  t.same(
    problemsOf(
      `${withScenario("dataset: {type: csv, source: rows.csv}")}require_capabilities: yes`,
    ),
    [],
  );
  const repeated = validateFile(save(withStep("input: 1, input: i")));
  t.same(repeated.problems, []);
  t.match(repeated.warnings, [/the key "input" again at line 5/]);
});

t.test("names what the reference loader refuses, and where", async (t) => {
  const inBlock = (lines) =>
    withScenario("").replace("{name: s, }\n", `name: s\n    steps:\n    - ${lines}`);
  const cases = [
    [
      inBlock("input: a\tb\n"),
      /a tab outside quotes at line 7, column 15, which the reference runtime cannot load/,
    ],
    [inBlock("input: a\t# comment\n"), /a tab outside quotes at line 7, column 15/],
    [inBlock("input: =\n"), /= without quotes/],
    [inBlock("input: 'a\x7f'\n"), /the character \\u007f/],
    [withStep("input: Where is it?"), /"Where is it\?" between brackets without quotes/],
    [withStep("input: i, constraints: {city: {{city}}}"), /a key that is no text/],
    [withStep("input: i, constraints: {day: 2024-02-30}"), /2024-02-30 without quotes/],
    [withScenario("steps: [&a {input: i}, &a {input: j}]"), /the anchor &a/],
  ];
  for (const [content, expected] of cases) t.match(problemsOf(content).join("\n"), expected);
  t.match(warningsOf(withStep("input: i, constraints: {on: 1}")), [/the key on .* reads as true/]);
  t.throws(
    () => problemsOf(withStep("input: i").replace(" v1", "\u00a0v1")),
    /has a no-break space/,
  );
  const indented = validateFile(save(JSON.stringify(parse(withStep("input: i")), null, "\t")));
  t.match([indented.problems.length, indented.warnings], [0, [/a tab outside quotes at line 2/]]);
  for (const [lines, input] of [
    ["input: 'a\tb' # c\td\n", "a\tb"],
    ["input: |\n        a\tb?\n", "a\tb?\n"],
    ["input: |\n        no line end", "no line end"],
  ]) {
    t.same([...readManifest(save(inBlock(lines))).scenarios[0].inputs], [input]);
  }
});

t.test(
  "a large dataset is sampled, wherever the pieces in which it is read happen to end",
  async (t) => {
    const inputOf = (row) => `世 ${row},\n${"é".repeat(row % 50)}`;
    const rows = Array.from(
      { length: 260_000 },
      (_, row) => `"${inputOf(row).replace("\n", "\r\n")}",a\r\n`,
    );
    const { scenarios, warnings } = readManifest(
      save(withDataset("csv", `input,output\r\n${rows.join("")}`)),
    );
    t.same([scenarios[0].count, warnings], [rows.length, []]);
    t.equal(
      [...scenarios[0].inputs].findIndex((input, row) => input !== inputOf(row)),
      -1,
    );
    const [{ steps }] = sampleOf(scenarios, 3, 1);
    t.same(
      steps.map(({ input }) => input),
      steps.map(({ where }) => inputOf(/row (\d+)/.exec(where)[1] - 1)),
    );
    save("input,output\nq,a\n", "rows.csv");
    t.throws(() => sampleOf(scenarios, 3, 1), { name: "UsageError", message: /has lost rows/ });
  },
);

t.test("warns of what the reference runtime ignores or does not know yet", async (t) => {
  const cases = [
    [
      withScenario("description: d, steps: [{input: i}]"),
      /0\/description: is ignored.*allows only name, steps/,
    ],
    [withDataset("csv", "input,output\ni,o", "input_col: x"), /dataset\/input_col: is ignored/],
    [
      withScenario("steps: [{input: i}], dataset: {type: csv, source: absent}"),
      /dataset: is never read/,
    ],
    [withGrader("type: tool_usage, value: refund"), /value: is ignored .* tool_usage/],
    [withGrader("type: llm_judge, prompt: p, assertion: a"), /assertion: is ignored/],
    [
      withGrader("type: text_match, condition: regex, pattern: p, value: v"),
      /value: is ignored .* reads pattern/,
    ],
    [withGrader("type: text_match, condition: contains, value: ''"), /passes on any text/],
    [
      withGrader("type: tool_usage, condition: not_called, tool_name: t"),
      /condition: is newer than ecp-runtime/,
    ],
    [
      withGrader("type: text_match, condition: equals, value: v, strip: true"),
      /strip: is newer than/,
    ],
  ];
  for (const [content, expected] of cases) {
    const { problems, warnings } = validateFile(save(content));
    t.same([problems, warnings.length], [[], 1]);
    t.match(warnings[0], expected);
  }
  t.same(warningsOf(withGrader("type: tool_usage, field: public_output, value: null")), []);
});

t.test("names the file, the line and the cause of a dataset's fault", async (t) => {
  const problems = [
    ["csv", "", /rows.csv: is empty/],
    ["csv", "input,output\n", /rows.csv: has no rows/],
    [
      "csv",
      "question,output\nq,a\n",
      /line 1: has no column "input": its columns are \["question","output"\]/,
    ],
    ["csv", "input;output\nq;a\n", /separate them with commas/],
    ["csv", "input,output\nq,a\n", /has no column "answer"/, "output_column: answer"],
    ["csv", 'output,input\n"a\nb",q\nshort\n', /line 4: "input" must be a string, but is missing/],
    ["csv", 'input,output\nq,a\n"open,a\nq,a\n', /line 3: has a quote that is never closed/],
    ["jsonl", '{"input":"q"}\n\n{"input":\n', /rows.jsonl, line 3: is not JSON/],
    ["jsonl", '{"input":"q","output":0}', /line 1: "output" must be a string, but is 0/],
    ["jsonl", '{"input":"q"}\n{"Input":"q"}', /line 2: "input" must be a string, but is missing/],
    ["jsonl", '"q"', /line 1: must be a JSON object/],
    ["jsonl", '[\n{"input":"q"}\n]', /is a JSON array/],
    ["evalport", '{"test_cases":[{"input":4}]}', /test_cases\/0\/input must be a string or a list/],
  ];
  for (const [type, rows, expected, more] of problems) {
    const found = problemsOf(withDataset(type, rows, more));
    t.equal(found.length, 1);
    t.match(found[0], expected);
  }
  t.match(problemsOf(withScenario("dataset: {type: csv, source: .}"))[0], /it is a folder/);

  const warnings = [
    ["csv", "\uFEFFinput,output\nq,a", /BOM, so the reference runtime reads "input" as empty/],
    [
      "csv",
      "\ninput,output\nq,a",
      /line 1: is blank, and the reference runtime takes the first line/,
    ],
    ["csv", "input,output\nq,a\n,\n", /line 3: is blank/],
    ["csv", 'input,output\nq,a\n""\n', /line 3: is blank/],
    ["csv", '\uFEFF"a,b",input,output\nx,q,a', /BOM, so the reference runtime splits the name/],
    ["csv", "input,output\nq,a,b", /line 2: has more fields than the header/],
    ["csv", "input,input,output\nx,q,a", /column "input" twice/],
    ["csv", "input, output\nq, a", /nothing is graded: its columns are \["input"," output"\]/],
    ["csv", `input,output\nq,${"a".repeat(131_073)}`, /line 2: has a field of more than/],
    ["jsonl", '\uFEFF{"input":"q","output":"a"}', /BOM, which the reference runtime refuses/],
  ];
  for (const [type, rows, expected] of warnings) {
    const file = save(withDataset(type, rows));
    t.match(validateFile(file).warnings.join("\n"), expected);
    const { scenarios, warnings } = readManifest(file);
    t.same([...scenarios[0].inputs], ["q"]);
    t.same(
      warnings,
      validateFile(file).warnings.map((warning) => `${file}: ${warning}`),
    );
  }
});

t.test("a key that is no text is invalid where the reference runtime refuses it", async (t) => {
  for (const key of ["on", "1", "1.5", "~", "2024-01-31"]) {
    for (const manifest of [
      withGrader(`type: tool_usage, arguments: {${key}: a}`),
      withGrader(`type: tool_usage, arguments: {<<: {${key}: a}}`),
      withStep(`input: i, constraints: {${key}}`),
    ]) {
      t.match(problemsOf(manifest), [`has the key ${key}, which is no text`]);
    }
  }
  t.same(problemsOf(withGrader("type: tool_usage, arguments: {'on': a, b: {1: a}}")), []);
});

t.test("a huge number is called a number", async (t) => {
  const powerOfTen = (exponent) => `1${"0".repeat(exponent)}`;
  t.match(problemsOf(withStep(`input: ${powerOfTen(309)}`)), [/reads it as a number too large/]);
  t.match(problemsOf(withStep("input: .nan")), [/reads it as NaN/]);
  const withArgument = (number) => withGrader(`type: tool_usage, arguments: {n: ${number}}`);
  t.same(problemsOf(withArgument(powerOfTen(309))), []);
  t.match(problemsOf(withArgument(powerOfTen(4300))), [/more than 4300 digits.*cannot load/]);
});

t.test("what spoils only the grading is invalid, but is played with a warning", async (t) => {
  for (const [manifestOf, expected] of [
    [() => withDataset("csv", "input,output\ni,a", "output_column: b"), /no column "b"/],
    [() => withDataset("jsonl", '{"input":"i"}', "output_column: b"), /no column "b"/],
    [() => withDataset("jsonl", '{"input":"i","output":0}'), /must be a string, but is 0/],
    [() => withPattern("(a"), /is not a regular expression/],
    [() => withGrader("type: tool_usage, condition: equals"), /must be called or not_called/],
  ]) {
    const file = save(manifestOf());
    const { scenarios, warnings } = readManifest(file);
    t.same([...scenarios[0].inputs], ["i"]);
    t.match(warnings, [expected]);
    t.match(validateFile(file).problems, [{ message: expected }]);
  }
  const unloadable = save(withDataset("jsonl", '{"input":"i","output":1}'));
  t.throws(() => readManifest(unloadable), { name: "UsageError" });
});

t.test("readManifest gives the inputs and the needs, or validate's first problem", async (t) => {
  const file = inRoot("test/reference/adapters/manifest.yaml");
  t.match(readManifest(file), { file, target: /^python /, requireCapabilities: false });
  t.same(readManifest(inRoot("examples/manifest.yaml")).needs, [
    "evaluation_context",
    "tool_calls",
  ]);
  const suite = { test_cases: [{ input: "a" }, { input: ["b", "c"], expected_tools: ["t"] }] };
  const { needs, scenarios } = readManifest(save(withDataset("evalport", suite)));
  t.same([needs, [...scenarios[0].inputs]], [["tool_calls"], ["a", "b", "c"]]);
  t.match(scenarios, [{ name: "s", isDataset: true, count: 3 }]);
  t.throws(() => readManifest(save(withStep("input: 4"))), {
    name: "UsageError",
    message: /0\/input: must be a str/,
  });
  t.throws(() => readManifest(save(report)), {
    name: "UsageError",
    message: /is not an ECP manifest/,
  });
});

t.test("reads datasets and patterns as the reference runtime does", async (t) => {
  const bin = referenceBin(t, "0.10.0");
  if (!bin) return;
  save(
    '\uFEFFid,input,output\r\n1,"a, ""b""\r\nc",x\r\n\r\n2,5" disk,\r3, é ,"\t"\n4,last\n5,"a" b,c',
    "odd.csv",
  );
  save(
    '{"q":"a\u2028b","output":null}\r\n \r\n{"q":"\\ud83d\\ude00","output":"x","n":NaN}',
    "odd.jsonl",
  );
  const manifest = save(
    `${withScenario("dataset: {type: csv, source: odd.csv}")}  - {name: j, dataset: {type: jsonl, source: odd.jsonl, input_column: q}}`,
    "odd.yaml",
  );
  const patterns =
    String.raw`(?i)a (?P<n>a)(?P=n) a*+ [😀-🙏] (?>a) []a] a{,2} a{ (?s:.) (a)?(?(1)b|c) (?<=ab|cd)e \A\101\Z
    (?x)a#( (?P<n>a (?<n>a) \p{L} \e a(?i) (?<=a+)b (?<=a|bc) [^] [\w-a] [z-a] \1 a** *a ^* a{3,1} a) \x4 (?P<1>a)`.split(
      /\s+/,
    );
  const script = `
import json, re, sys
from ecp_runtime.manifest import ECPManifest
def compiles(pattern):
    try: return bool(re.compile(pattern))
    except re.error: return False
inputs = [[step.input for step in scenario.steps] for scenario in ECPManifest.from_yaml(sys.argv[1]).scenarios]
print(json.dumps({"inputs": inputs, "valid": list(filter(compiles, sys.argv[2:]))}))`;
  const python = spawnSync(join(bin, "python"), ["-c", script, manifest, ...patterns], {
    encoding: "utf8",
  });
  t.same(JSON.parse(python.stdout), {
    inputs: readManifest(manifest).scenarios.map(({ inputs }) => [...inputs]),
    valid: patterns.filter((pattern) => problemsOf(withPattern(pattern)).length === 0),
  });
});

t.test("refuses what is past a limit, and lists a repeated mistake a few times", async (t) => {
  t.throws(() => problemsOf(`# ${"x".repeat(8 * 1024 * 1024)}`), /larger than 8 MiB/);
  t.throws(
    () => problemsOf(withStep("input: i, constraints: &loop {a: *loop}")),
    /more than 300000 values/,
  );
  const huge = withDataset("csv", "input\n");
  truncateSync(join(folder, "rows.csv"), 17 * 1024 * 1024);
  t.match(problemsOf(huge), [/rows.csv, line 2: has more than 16777216 characters/]);
  truncateSync(join(folder, "rows.csv"), 512 * 1024 * 1024 + 1);
  t.match(problemsOf(huge), [/rows.csv: cannot be read: it is larger than 512 MiB/]);
  t.match(
    problemsOf(withDataset("jsonl", "1\n".repeat(5000))).at(-2),
    /line 1005: the rest is not read/,
  );
  const repeated = problemsOf(withDataset("jsonl", `${'{"input":1}\n'.repeat(50)}[]`));
  t.match(repeated.slice(4), [/line 5: "input"/, /line 51: must be a JSON object/, /has 45 more/]);
});

t.test("the command goes through every file and exits by the worst", async (t) => {
  const script = `import { validateCommand } from ${JSON.stringify(import.meta.resolve("../src/cli/validate.js"))};
    process.exitCode = validateCommand(process.argv.slice(1));`;
  const run = (...files) =>
    spawnSync(process.execPath, ["--input-type=module", "-e", script, ...files], {
      encoding: "utf8",
    });
  const valid = save(audit, "valid");
  const invalid = save(withStep('input: i, "\\e[2J\\nforged": 1'), "invalid");
  const keyed = withStep("input: i").replace(
    "target: t",
    "target: [agent -k sk-proj-Tq3vXw9LmN2bKd8RfYh5]",
  );
  t.equal(run(valid).status, 0);
  t.match(
    run(save(keyed, "keyed")).stdout,
    /target: must be string, but is \["agent -k (?!.*Tq3v)/,
  );
  t.match(run(invalid, valid), { status: 1, stdout: "/\\u001b[2J\\nforged: is not a known key" });
  t.match(
    run(
      join(folder, "absent"),
      save('{"passed": NaN}', "nan"),
      save("a: [", "cut"),
      invalid,
      valid,
    ),
    {
      status: 2,
      stderr: /absent: cannot be read.*\n.*nan: is not JSON.*\n.*cut: is not YAML.*line 2/,
      stdout: /invalid manifest\n.*\n.*valid audit record\n$/,
    },
  );
});
