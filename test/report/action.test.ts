import { spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join, resolve } from "node:path";
import t from "tap";
import { parse } from "yaml";
import { exampleAgent } from "../support/agents.js";
import { inRoot, root, scratch } from "../support/paths.js";
import { needs } from "./needs.js";

const read = (...path) => readFileSync(join(...path), "utf8");
const action = parse(read(root, "action.yml"));
const [build, test] = action.runs.steps;

/** Runs one step of the action as GitHub's runner does. */
function runStep(step, workspace, inputs, { actionPath = root, env = {} } = {}) {
  const value = (name) => inputs[name] ?? action.inputs[name].default ?? "";
  const evaluate = (text) =>
    text.replace(/\$\{\{ (?:github\.action_path|inputs\.(\S+)) \}\}/, (_, name) =>
      name ? value(name) : actionPath,
    );
  const [script, output, summary] = ["step.sh", "output", "summary"].map((name) =>
    join(workspace, name),
  );
  writeFileSync(script, step.run);
  for (const file of [output, summary]) writeFileSync(file, "");
  const { status, stdout, stderr } = spawnSync(
    "bash",
    ["--noprofile", "--norc", "-eo", "pipefail", script],
    {
      cwd: resolve(workspace, evaluate(step["working-directory"])),
      encoding: "utf8",
      env: {
        ...process.env,
        ...{ GITHUB_ACTIONS: "true", GITHUB_OUTPUT: output, GITHUB_STEP_SUMMARY: summary, ...env },
        ...Object.fromEntries(
          Object.entries(step.env ?? {}).map(([name, text]) => [name, evaluate(text)]),
        ),
      },
    },
  );
  const outputs = Object.fromEntries(
    [...read(output).matchAll(/^(\w+)=(.*)$/gm)].map((match) => match.slice(1)),
  );
  return { status, log: stdout + stderr, outputs, summary: read(summary) };
}

t.test("no expression is pasted into a script", async (t) => {
  for (const { run } of action.runs.steps) t.notMatch(run, "${{");
});

t.test("the build runs in the action's own checkout, unless that is built", async (t) => {
  const [workspace, actionPath] = [scratch(t), scratch(t)];
  writeFileSync(join(workspace, "npm"), '#!/bin/sh\necho "$1" >> calls\n', { mode: 0o755 });
  const env = { PATH: workspace + delimiter + process.env.PATH };
  t.equal(runStep(build, workspace, {}, { actionPath, env }).status, 0);
  mkdirSync(join(actionPath, "dist/bin"), { recursive: true });
  writeFileSync(join(actionPath, "dist/bin/ecp-conformance.cjs"), "");
  t.equal(runStep(build, workspace, {}, { actionPath, env }).status, 0);
  t.equal(read(actionPath, "calls"), "ci\nrun\n");
});

t.test(
  "the Action and the GitLab recipe install no development dependency, and the build needs none",
  async (t) => {
    for (const script of [build.run, read(root, "docs/ci.md")])
      t.match(script, "npm ci --omit=dev --ignore-scripts");
    const { dependencies } = JSON.parse(read(root, "package.json"));
    const imported = [
      ...read(root, "scripts/build-package.js").matchAll(/^import .* from "(?!node:|\.)([^/"]+)/gm),
    ];
    t.ok(imported.length > 0);
    for (const [, name] of imported) t.ok(dependencies[name], name);
  },
);

t.test("a conformant agent passes, run from the workspace with its inputs as typed", async (t) => {
  const workspace = realpathSync(scratch(t));
  mkdirSync(join(workspace, "app"));
  writeFileSync(join(workspace, "app/agent.sh"), `exec ${exampleAgent}`);
  const { status, outputs, summary, log } = runStep(test, workspace, {
    ...{
      target: "sh agent.sh",
      require: "hardened",
      out: "my $(reports)",
      "working-directory": "app",
    },
    args: '--label "$(echo x) `y` *"\n--seed 5\n',
  });
  t.equal(status, 0, "exit status", { log });
  t.same(outputs, { grade: "hardened", report: join(workspace, "app/my $(reports)/report.json") });
  t.has(JSON.parse(read(outputs.report)), {
    label: "$(echo x) `y` *",
    seed: 5,
    required: "hardened",
  });
  t.match(summary, "Grade: hardened");
});

t.test(
  "a failing run sets the outputs too, and a later bad one does not inherit them",
  async (t) => {
    const workspace = scratch(t);
    const failing = runStep(test, workspace, { target: `echo banner; exec ${exampleAgent}` });
    t.has(failing, { status: 1, outputs: { grade: "none" } });
    t.ok(existsSync(failing.outputs.report));
    t.match(failing.log, /^::error title=ECP /m);

    const refusals = [
      [{ role: "judge" }, /judge/],
      [{ mode: "all" }, /'mode' must be/],
      [{ args: '--label "open' }, /not closed/],
    ];
    for (const [inputs, reason] of refusals) {
      const { status, outputs, log } = runStep(test, workspace, { target: "true", ...inputs });
      t.same([status, outputs], [2, {}]);
      t.match(log, reason);
    }
    writeFileSync(failing.outputs.report, "mine");
    t.has(runStep(test, workspace, { target: "true" }), { status: 2 });
    t.equal(read(failing.outputs.report), "mine");
  },
);

t.test("with no inputs, the config file gives the target and the reports' folder", async (t) => {
  const workspace = realpathSync(scratch(t));
  const config = { target: exampleAgent, only: "step/answers", runs: 0, out: "found" };
  writeFileSync(join(workspace, "ecp-conformance.yaml"), JSON.stringify(config));
  const { status, outputs } = runStep(test, workspace, {});
  t.same([status, outputs.report], [0, join(workspace, "found/report.json")]);
});

t.test("a fuzz run has a report and no grade", async (t) => {
  const inputs = { mode: "fuzz", target: exampleAgent, args: "--runs 3 --seed 1" };
  const { status, outputs } = runStep(test, scratch(t), inputs);
  t.same([status, outputs.grade, JSON.parse(read(outputs.report)).mode], [0, "", "fuzz"]);
});

const actionlint = [inRoot("node_modules/.cache/actionlint/bin/actionlint"), "actionlint"].find(
  (command) => !spawnSync(command, ["-version"]).error,
);
t.test(
  "the example workflows",
  needs(actionlint, "no actionlint: run .ci/install-actionlint"),
  async (t) => {
    // Only for a local action does actionlint check the inputs and outputs against action.yml.
    const cwd = scratch(t);
    for (const folder of [".git", ".github/workflows"])
      mkdirSync(join(cwd, folder), { recursive: true });
    cpSync(inRoot("action.yml"), join(cwd, "ecp/action.yml"));
    const lint = (edit) => {
      for (const name of readdirSync(inRoot("examples/workflows"))) {
        const workflow = read(root, "examples/workflows", name).replace(
          "OWNER/ecp-conformance@main",
          "./ecp",
        );
        writeFileSync(join(cwd, ".github/workflows", name), edit(workflow));
      }
      return spawnSync(actionlint, ["-oneline"], { cwd, encoding: "utf8" });
    };
    t.has(lint(String), { status: 0, stdout: "", stderr: "" }, "pass actionlint");
    t.match(
      lint((workflow) => workflow.replace("target:", "traget:")).stdout,
      'input "traget" is not defined',
    );
  },
);

t.test("the workflow lines in the manual are those of the examples", async (t) => {
  const unindented = (text) => text.replace(/^ +/gm, "");
  const examples = readdirSync(inRoot("examples/workflows")).map((name) =>
    read(root, "examples/workflows", name),
  );
  const quoted = [...read(root, "docs/ci.md").matchAll(/```yaml\n([^`]*\buses:[^`]*)```/g)];
  t.ok(quoted.length > 0);
  for (const [, lines] of quoted) t.match(unindented(examples.join("")), unindented(lines));
});
