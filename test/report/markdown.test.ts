import { parsers } from "prettier/plugins/markdown";
import t from "tap";
import { render, renderMatrix } from "../../src/report/render.js";
import { visible } from "../../src/report/text.js";
import {
  AWKWARD,
  check,
  full,
  grouped,
  mixed,
  passing,
  report,
  runtime,
  saturated,
} from "./samples.js";

const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];
const parse = async (markdown) => flatten(await parsers.markdown.parse(markdown, {}));
const textOf = (node) => node.value ?? node.children.map(textOf).join("");
const ofType = (nodes, wanted) => nodes.filter(({ type }) => type === wanted);
const tables = (nodes) =>
  ofType(nodes, "table").map((table) => table.children.map((row) => row.children.map(textOf)));
const shape = (nodes) => nodes.map(({ type }) => type).filter((type) => type !== "text");

t.test("report.md gives the grade, the counts, then the failures", async (t) => {
  const nodes = await parse(render(mixed, "md"));
  t.match(textOf(ofType(nodes, "strong")[0]), /^Grade: core; .*; run failed/);
  t.same(tables(nodes)[0], [
    ["tier", "pass", "fail", "blocked", "error", "skip"],
    ["core", "1", "0", "0", "0", "1"],
    ["strict", "0", "2", "1", "1", "0"],
    ["hardened", "0", "1", "0", "0", "0"],
  ]);
  t.same(ofType(nodes, "heading").map(textOf).slice(1, 5), [
    "What to do next",
    "Failures",
    "a/fails (strict)",
    "Warnings, above strict",
  ]);
  t.match(ofType(nodes, "code")[1].value, /expected +error -32601\n[^]*--only a\/fails$/);
});

t.test("report.md groups by symptom, and has the evidence and the figures", async (t) => {
  const headings = ofType(await parse(render(grouped, "md")), "heading").filter(
    ({ depth }) => depth === 3,
  );
  t.same(headings.map(textOf), [
    ...[
      "g/params (core)",
      "3 checks fail in the same way: an HTTP response has the wrong status (422)",
    ],
    ...["g/alone (strict)", "g/warns (hardened)"],
  ]);
  t.match(render(full, "md"), /3 of 20 valid steps[^]*where +scenario refund, step 2/);
  t.match(render(full, "md"), /Held back: `At most 200[^]*seen in 1 of 6 tries/);
  t.same(tables(await parse(renderMatrix([full, mixed], "md")))[0][2], [
    "Overhead",
    "",
    "412 ms a launch, 0.46 ms a step",
    "",
  ]);
});

t.test("awkward text adds no structure", async (t) => {
  const both = (text) => {
    const report = saturated(full, text);
    return Promise.all([render(report, "md"), renderMatrix([report, report], "md")].map(parse));
  };
  const plain = await both("plain");
  for (const text of AWKWARD) t.same((await both(text)).map(shape), plain.map(shape));
  const [single, matrix] = await both(AWKWARD[4]);
  t.equal(ofType(single, "inlineCode")[0].value.trim(), visible(AWKWARD[4]));
  t.equal(tables(matrix)[0][3][0], visible(AWKWARD[4]));
});

t.test("a huge report still fits in a job summary", async (t) => {
  const [wordy] = saturated(report([check("a/b", "core", "fail")]), "界".repeat(1000)).checks;
  const checks = Array.from({ length: 400 }, (_, n) => ({ ...wordy, id: `a/${n}` }));
  const markdown = render(report(checks), "md");
  t.ok(Buffer.byteLength(markdown) < 2 ** 20);
  t.match(markdown, /```\n\nThe rest is left out.*\n$/);
});

t.test("the matrix has a table per role, and the checks of every report", async (t) => {
  const newer = report([passing, check("a/new", "core", "fail")], {
    label: "v2",
    check_set: "d4e5",
    grade: "none",
  });
  const markdown = renderMatrix(
    [runtime, report([passing, check("a/old", "strict", "skip")]), newer],
    "md",
  );
  const [agents, runtimes] = tables(await parse(markdown));
  t.same(agents, [
    ["Check", "Tier", "my-agent", "v2"],
    ["Grade", "", "hardened", "none"],
    ["a/new", "core", "not run", "FAIL"],
    ["a/passes", "core", "pass", "pass"],
    ["a/old", "strict", "skip", "not run"],
  ]);
  t.same(runtimes[0], ["Check", "Tier", "my-runtime"]);
  t.equal(markdown.match(/different check sets/g).length, 1);
});

t.test("columns with one name are told apart", async (t) => {
  const names = async (...changes) => {
    const reports = changes.map((change) => report([passing], { label: "sdk", ...change }));
    return tables(await parse(renderMatrix(reports, "md")))[0][0].slice(2);
  };
  t.same(await names({}, { transport: "http" }, { label: "other" }), [
    "sdk (stdio)",
    "sdk (http)",
    "other",
  ]);
  t.same(await names({ target: "a" }, { target: "b" }), ["sdk (a)", "sdk (b)"]);
  t.same(await names({}, {}), ["sdk (report 1)", "sdk (report 2)"]);
});
