import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import t from "tap";
import { parse } from "yaml";
import { readConfig } from "../../src/cli/config/read.js";
import { CONFIG_KEYS, FLAGS_ONLY } from "../../src/cli/config/schema.js";
import { createProgram } from "../../src/cli/program.js";
import { exampleAgent } from "../support/agents.js";
import { inRoot, scratch } from "../support/paths.js";
import { command } from "../support/processes.js";

const fitsEditorSchema = new Ajv({ allowUnionTypes: true }).compile(
  JSON.parse(readFileSync(inRoot("schema/conformance-config.json"), "utf8")),
);

function saved(folder, text) {
  const file = join(folder, "ecp-conformance.yaml");
  writeFileSync(file, text);
  return file;
}

t.test("the keys are the long options", async (t) => {
  const fuzz = createProgram(() => undefined).commands.find((each) => each.name() === "fuzz");
  const options = fuzz.options.filter(({ negate }) => !negate).map((option) => option.name());
  t.same([...CONFIG_KEYS.keys(), ...FLAGS_ONLY].sort(), options.sort());
});

t.test("a file gives the same flags however it is saved", async (t) => {
  const folder = scratch(t);
  const text = `config_version: 1
target: python agent.py # a comment
max-steps: 20
baseline: known.yaml
out: /reports
only: step/*, id/*
skip: [step/usage]
header:
  - Authorization: Bearer a
  - "X-Team: b"
header-env: X-Key=KEY
env: { VERSION: 1.10, DEBUG: true, NAME: Zoë }
`;
  t.ok(fitsEditorSchema(parse(text)));
  const crlf = text.replaceAll("\n", "\r\n");
  for (const variant of [text, `\uFEFF${crlf}`, text.replaceAll("\n", "\r"), `---\n${text}...`]) {
    t.strictSame(readConfig(saved(folder, variant)), {
      target: "python agent.py",
      maxSteps: 20,
      baseline: join(folder, "known.yaml"),
      out: "/reports",
      only: ["step/*", "id/*"],
      skip: ["step/usage"],
      header: ["Authorization: Bearer a", "X-Team: b"],
      headerEnv: ["X-Key=KEY"],
      env: ["VERSION=1.10", "DEBUG=true", "NAME=Zoë"],
    });
  }
  for (const empty of ["", "# nothing yet\n", "---\n"])
    t.strictSame(readConfig(saved(folder, empty)), {});
});

t.test("a mistake is named with its line, and an editor sees it too", async (t) => {
  const folder = scratch(t);
  const mistakes = {
    "max_steps: 5": /unknown key "max_steps"; did you mean max-steps\?/,
    "colour: red": /unknown key "colour"; the keys are target, /,
    "max-steps: many": /max-steps needs a whole number of at least 0, not "many"/,
    "keep: yes": /keep needs true or false/,
    "target:": /target needs some text, not null/,
    "only: [1]": /only needs a pattern, or a list of them/,
    "stubbed: true": /give --stubbed as a flag/,
    "update-baseline: true": /give --update-baseline as a flag/,
    "header: hunter2": /header needs names with values, or a list like 'Name: value'$/,
    "config_version: 2": /the only version that this release reads/,
  };
  for (const [line, complaint] of Object.entries(mistakes)) {
    const file = saved(folder, `label: a\r\n\r\n${line}\r\n`);
    t.throws(() => readConfig(file), new RegExp(`yaml, line 3: .*${complaint.source}`), line);
    t.notOk(fitsEditorSchema(parse(line)), line);
  }
  for (const line of ["label: b", "\tseed: 1", "only: */usage", "tap: true", "input: a: hunter2"]) {
    const file = saved(folder, `label: a\njson: true\n${line}\n`);
    t.throws(() => readConfig(file), /yaml, line 3: (?!.*hunter2)/, line);
  }
  t.throws(() => readConfig(saved(folder, "label:\u00a0a\nseed: 1\n")), /line 1: .*no-break space/);
});

t.test("the commands use the file, and say so", async (t) => {
  const cwd = scratch(t);
  const folder = join(cwd, "app");
  mkdirSync(folder);
  writeFileSync(join(folder, "agent.sh"), `echo "$BANNER"; exec ${exampleAgent}`);
  saved(
    folder,
    "target: sh agent.sh\nenv: {BANNER: hi}\nruns: 0\ntime: 1\nout: found\nlabel: mine",
  );
  const only = ["--only", "stdio/*"];

  const suite = await command([...only, "--json"], { cwd: folder });
  t.has(suite, { exitCode: 1, stderr: "ecp-conformance: read options from ecp-conformance.yaml" });
  const report = JSON.parse(suite.stdout);
  t.equal(report.label, "mine");
  const { rerun } = report.checks.find(({ status }) => status === "fail");
  t.match(rerun, /^ecp-conformance --no-config .*--target 'sh agent.sh' --env BANNER=hi/);

  const config = ["--config", "app/ecp-conformance.yaml"];
  for (const words of [["replay", "app/found/cases"], ["fuzz"], ["call", "hello"]])
    t.equal((await command([...words, ...config], { cwd })).exitCode, 1, words[0]);
  t.notOk(existsSync(join(cwd, "found")), "paths are relative to the file");

  t.match(await command(["call", "hello", "--target", "sh agent.sh"], { cwd: folder }), {
    stdout: /You said: hello/,
    stderr: /except target, env, since this run has another target/,
  });
  for (const words of [["--no-config"], ["--no-config", "fuzz"], ["fuzz", "--no-config"]])
    t.match(await command(words, { cwd: folder }), { exitCode: 2, stderr: /--target is missing/ });
  t.match(await command(["--config", "absent.yaml"], { cwd }), {
    exitCode: 2,
    stderr: /absent\.yaml: cannot be read/,
  });
});
