// test/formats/ holds files as each format version wrote them. They must open in every later release: never edit them.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { parse } from "yaml";
import { readReport, replay, run } from "../../src/index.js";
import { exampleRuntime, faultAgent } from "../support/agents.js";
import { inRoot, scratch } from "../support/paths.js";
import { command } from "../support/processes.js";
import { checkIn } from "../support/reports.js";

t.jobs = 2;

const saved = (name) => inRoot(`test/formats/1/${name}`);
const faulty = faultAgent("dies-of-bad-json");

/** For each kind of file: what it must be read as, and a command that reads it. */
const KINDS = {
  "agent-report.json": {
    read: async (file) => readReport(file),
    expected: JSON.parse(readFileSync(saved("agent-report.json"), "utf8")),
    words: (file) => ["report", file],
  },
  "agent-case.json": {
    read: async (file) => checkIn(await replay(file, faulty), "jsonrpc/parse-error").status,
    expected: "fail",
    words: (file) => ["replay", file, "--target", "true"],
  },
  "baseline.yaml": {
    read: async (baseline) =>
      (await run({ ...faulty, only: ["*/parse-error"], runs: 0, baseline })).checks[0].known,
    expected: { reason: "Größer als gedacht.", flaky: false },
    words: (file) => ["--baseline", file, "--target", "true"],
  },
};

for (const [name, { read, expected, words }] of Object.entries(KINDS)) {
  const text = readFileSync(saved(name), "utf8");
  const rewritten = (t, content) => {
    const file = join(scratch(t), name);
    writeFileSync(file, content);
    return file;
  };

  t.test(`${name} opens however it was saved`, async (t) => {
    for (const content of [
      text,
      `\ufeff${text.replaceAll("\n", "\r\n")}`,
      text.replaceAll("\n", "\r"),
      JSON.stringify(parse(text)),
    ])
      t.same(await read(rewritten(t, content)), expected);
  });

  t.test(`${name} is refused if it is broken or newer`, async (t) => {
    for (const [content, cause] of [
      [`{${text}`, /is not (JSON|YAML)/],
      [text.replace(/(?<=(report|case|baseline)_version"?: )1/, "2"), /_version 2.*upgrade/],
      [text.replace("stdio", "pigeon"), /is not a valid.*transport/],
      ["[]", /has no \w+_version/],
    ]) {
      const { exitCode, stderr } = await command(words(rewritten(t, content)), { cwd: scratch(t) });
      t.match(
        { exitCode, stderr },
        { exitCode: 2, stderr: new RegExp(`^.*${name}: .*${cause.source}.*$`) },
      );
    }
  });
}

t.test("a runtime's report and case open too", async (t) => {
  t.same(
    readReport(saved("runtime-report.json")),
    JSON.parse(readFileSync(saved("runtime-report.json"), "utf8")),
  );
  const report = await replay(saved("runtime-case.json"), { target: exampleRuntime });
  t.equal(checkIn(report, "result/types").status, "pass");
});

t.test("every file is rendered from report.json alone", async (t) => {
  const [first, second] = [scratch(t), scratch(t)];
  await run({ ...faulty, only: ["jsonrpc/*"], runs: 0, out: first });
  await command(["report", join(first, "report.json"), "--out", second]);
  for (const name of [
    "report.tap",
    "report.html",
    "report.md",
    "junit.xml",
    "badge.svg",
    "badge.json",
  ])
    t.equal(
      readFileSync(join(second, name), "utf8"),
      readFileSync(join(first, name), "utf8"),
      name,
    );
});

t.test("a no-break space in a baseline is named", async (t) => {
  const file = join(scratch(t), "baseline.yaml");
  writeFileSync(file, "baseline_version:\u00a01\nknown: []\n");
  await t.rejects(run({ target: "true", baseline: file }), /line 1.*no-break space/);
});
