// A run's output is never lost, and never stands for a run that did not finish.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import t from "tap";
import { fileNameOf } from "../../src/core/saved-case.js";
import { fuzz, readReport, run } from "../../src/index.js";
import { fileNameFor, FORMATS } from "../../src/report/render.js";
import { faultAgent } from "../support/agents.js";
import { cli, inRoot, scratch } from "../support/paths.js";
import { command } from "../support/processes.js";
import { checkIn, withStatus } from "../support/reports.js";

const QUICK = `-t "${faultAgent().target}" --only step/status --runs 0`;
const shell = (line, options) =>
  execa("bash", ["-c", `ecp-conformance() { '${process.execPath}' '${cli}' "$@"; }; ${line}`], {
    reject: false,
    ...options,
  });

t.test("the rerun line can be pasted, and leaves the full run's files alone", async (t) => {
  const cwd = scratch(t);
  const { target } = faultAgent("status-success");
  const env = ["--env", "FMT=json", "--env", "API_KEY=abc123"];
  await command(["-t", target, "--only", "step/status,reset/returns-true", "--runs", "0", ...env], {
    cwd,
  });
  const file = join(cwd, "ecp-reports/report.json");
  const before = readFileSync(file, "utf8");
  const { rerun } = checkIn(readReport(file), "step/status");
  t.notMatch(before, "[redacted]");
  t.match(rerun, '--env FMT=json --env API_KEY="${API_KEY:?}"');
  t.equal((await shell(rerun, { cwd, env: { API_KEY: "abc123" } })).exitCode, 1);
  t.equal(readFileSync(file, "utf8"), before);
});

t.test(
  "only a whole suite run removes cases, and only those that an earlier suite run saved",
  async (t) => {
    const out = scratch(t);
    const saved = () =>
      readdirSync(join(out, "cases"))
        .map((name) => name.replace(/-\w+\.json$/, ""))
        .sort();
    const narrow = (fault, id) => ({ ...faultAgent(fault), only: [id], runs: 0, out });
    await run(narrow("dies-of-bad-json", "jsonrpc/parse-error"));
    await fuzz({ ...narrow("status-success", "step/status"), runs: 1 });
    // The suite finds the same case, which stays the fuzzer's.
    await run(narrow("status-success", "step/status"));
    const released = inRoot("test/formats/1/agent-case.json");
    const unmarked = { ...JSON.parse(readFileSync(released, "utf8")), check: "json/nan" };
    writeFileSync(join(out, "cases", fileNameOf(unmarked)), JSON.stringify(unmarked));
    await run(narrow("", "jsonrpc/parse-error"));
    await run({ target: "true", out });
    t.same(saved(), ["json-nan", "jsonrpc-parse-error", "session-stays-alive", "step-status"]);
    await run({ ...faultAgent(), runs: 0, out });
    t.same(saved(), ["json-nan", "step-status"]);
  },
);

t.test(
  "--out overwrites no file of another program, and says so before anything starts",
  async (t) => {
    for (const name of FORMATS.map(fileNameFor)) {
      const out = scratch(t);
      writeFileSync(join(out, name), "# Notes on ecp-conformance\n");
      await t.rejects(run({ target: "touch started", cwd: out, out }), {
        name: "UsageError",
        message: `${name} was not written by`,
      });
      t.same(
        [readdirSync(out), readFileSync(join(out, name), "utf8")],
        [[name], "# Notes on ecp-conformance\n"],
      );
    }
    const out = scratch(t);
    const report = inRoot("test/formats/1/agent-report.json");
    const matrix = () => command(["report", report, report, "--out", out]);
    t.same([(await matrix()).exitCode, (await matrix()).exitCode], [0, 0]);
    writeFileSync(join(out, "matrix.md"), "mine");
    t.match(await matrix(), { exitCode: 2, stderr: "matrix.md was not written by" });
  },
);

t.test("no green file outlives the start of a run", async (t) => {
  const out = scratch(t);
  const jsonOut = join(out, "copy.json");
  await run({ ...faultAgent(), only: ["step/status"], runs: 0, out, jsonOut });
  await command(["--target", "kill -KILL $PPID", "--out", out, "--json-out", jsonOut]);
  for (const file of [join(out, "report.json"), jsonOut])
    t.match(readReport(file), { exit_code: 3, grade: null });
  t.match(readFileSync(join(out, "report.tap"), "utf8"), /^not ok/m);
  t.match(readFileSync(join(out, "badge.json"), "utf8"), "grey");
});

t.test("no green file outlives a run whose reports cannot be written", async (t) => {
  const cwd = scratch(t);
  const greenFiles = () =>
    readdirSync(cwd, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .filter((file) => readFileSync(file, "utf8").includes("the green run"));
  const failing = `ecp-conformance -t "${faultAgent("status-success").target}" --json-out copy.json`;
  const out = join(cwd, "ecp-reports");
  const jsonOut = join(cwd, "copy.json");
  for (const blocks of [20, 0]) {
    const label = "the green run";
    await run({ ...faultAgent(), only: ["step/status"], runs: 0, label, out, jsonOut });
    t.not(greenFiles().length, 0);
    t.equal((await shell(`ulimit -f ${blocks}; ${failing}`, { cwd })).exitCode, 3);
    t.same(greenFiles(), [], `ulimit -f ${blocks}`);
  }
});

t.test(
  "a full disk is exit 3 with one line that names the file",
  { skip: !existsSync("/dev/full") },
  async (t) => {
    const cwd = scratch(t);
    t.match(await shell(`ecp-conformance ${QUICK} --json > /dev/full`, { cwd }), {
      exitCode: 3,
      stderr: /^.*cannot write to stdout.*$/,
    });
    const full = await shell(`ecp-conformance ${QUICK} --tap --json-out /dev/full`, { cwd });
    t.match(full, {
      exitCode: 3,
      stderr: /^.*cannot write \/dev\/full: ENOSPC.*$/,
      stdout: /^ok 1/m,
    });
    t.match(
      (await shell(`ecp-conformance ${QUICK} --json-out /dev/full --debug`, { cwd })).stderr,
      /^ +at /m,
    );
  },
);

t.test("a lack of file descriptors is never the target's fault", async (t) => {
  for (const limit of [24, 32, 40]) {
    const { exitCode, all } = await shell(
      `ulimit -n ${limit}; ecp-conformance -t "${faultAgent().target}" --runs 0`,
      {
        cwd: scratch(t),
        all: true,
      },
    );
    t.ok(exitCode === 0 || (exitCode === 3 && all.includes("EMFILE")), `ulimit -n ${limit}`, {
      exitCode,
      all,
    });
    t.notMatch(all, /^ +at /m);
  }
});

t.test("--max-failures stops at the first required failure that is not known", async (t) => {
  const report = await run({ ...faultAgent("dies-of-bad-json"), maxFailures: 1 });
  t.same(withStatus(report, "fail"), ["jsonrpc/parse-error"]);
  t.match(report, { exit_code: 1, grade: null, incomplete: /--max-failures 1/ });
  t.match(await run({ ...faultAgent("dies-of-bom"), maxFailures: 1, only: ["json/*"], runs: 0 }), {
    exit_code: 0,
    incomplete: null,
  });
});
