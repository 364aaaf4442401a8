import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import t from "tap";
import { faultAgent } from "../support/agents.js";
import { cli, inRoot, scratch } from "../support/paths.js";
import { command } from "../support/processes.js";

t.jobs = 2;
const cwd = scratch(t);
const TARGET = ["--target", "touch started"];

for (const [words, cause, env] of [
  [[], /--target is missing/],
  [["--target"], /argument missing/],
  [["--target", "python", "agent.py"], /quote the whole target/],
  [["--target", "localhost:8765/ecp"], /put http:\/\/ in front/],
  [["--target", "ftp://127.0.0.1"], /must begin with http/],
  [[...TARGET, "--tokn=hunter2"], /unknown option '--tokn'/],
  [[...TARGET, "--timeout", "soon"], /--timeout needs a number.*"soon"/],
  [[...TARGET, "--seed", "sk-proj-hunter2hunter2"], /--seed needs a whole number.*redacted/],
  [TARGET, /ECP_RPC_TIMEOUT/, { ECP_RPC_TIMEOUT: "-1" }],
  [[...TARGET, "--max-steps", "1.5"], /--max-steps needs a whole number/],
  [[...TARGET, "--require", "gold"], /core, strict or hardened/],
  [[...TARGET, "--only", "nope/*"], /nope\/\* matches no agent check/],
  [[...TARGET, "--only", "id/*", "--skip", "*"], /leave no check/],
  [[...TARGET, "--cwd", "absent"], /absent is not a folder/],
  [[...TARGET, "-H", "A: b"], /--header is for HTTP agents/],
  [[...TARGET, "--env", "hunter2"], /NAME=value/],
  [[...TARGET, "--json", "--tap"], /cannot be used with/],
  [[...TARGET, "--out", "/dev/null/reports"], /--out: cannot write/],
  [["--role", "runtime", "--target", "http://127.0.0.1:9/"], /a runtime is a command/],
  [["explain", "parse-error"], /did you mean jsonrpc\/parse-error/],
  [["replay", "absent.json", ...TARGET], /absent.json: cannot be read/],
]) {
  t.test(`refused in one line: ${cause.source}`, async (t) => {
    const { exitCode, stdout, stderr } = await command(words, { cwd, env });
    t.match({ exitCode, stdout, stderr }, { exitCode: 2, stdout: /^$/, stderr: cause });
    t.notMatch(stderr, /\n|hunter2/);
    t.notOk(existsSync(join(cwd, "started")), "the target was not started");
  });
}

t.test("--version, --help, list and explain need no target", async (t) => {
  t.equal(
    (await command(["--version"])).stdout,
    JSON.parse(readFileSync(inRoot("package.json"), "utf8")).version,
  );
  t.match(await command(["--help"]), { exitCode: 0, stdout: /Examples:/ });
  const listed = JSON.parse((await command(["list", "--json"])).stdout);
  t.equal(
    new Set(listed.map(({ id }) => id)).size,
    listed.length,
    "ids are unique across both roles",
  );
  t.match(
    (await command(["explain", "batch/empty"])).stdout,
    /Rule .*-32600[^]*Source +MUST, JSON-RPC[^]*Fix /,
  );
});

t.test("upstream's flags and report members keep their meaning", async (t) => {
  const folder = scratch(t);
  const words = [
    "-t",
    faultAgent().target,
    "--input",
    "ping",
    "--timeout",
    "20",
    "--only",
    "step/*",
    "--runs",
    "0",
  ];
  const { stdout, exitCode } = await command([...words, "--json", "--json-out", "copy.json"], {
    cwd: folder,
  });
  const report = JSON.parse(stdout);
  t.equal(exitCode, 0);
  t.match(report, { target: /fault-agent/, conformant: true, failed: 0, passed: report.total });
  t.match(report.checks[0], {
    name: "step/answers",
    method: "agent/step",
    passed: true,
    message: "ok",
  });
  t.same(JSON.parse(readFileSync(join(folder, "copy.json"), "utf8")), report);
  t.same(readdirSync(join(folder, "ecp-reports")).sort(), [
    ...["badge.json", "badge.svg", "junit.xml"],
    ...["report.html", "report.json", "report.md", "report.tap"],
  ]);
});

t.test("a failure shows all that is needed to mend it, and its rerun command works", async (t) => {
  const folder = scratch(t);
  const words = [
    "-t",
    faultAgent("dies-of-bad-json").target,
    "--only",
    "jsonrpc/parse-error",
    "--runs",
    "0",
  ];
  const { stdout, exitCode } = await command(words, { cwd: folder });
  t.equal(exitCode, 1);
  // The check's cases run side by side, so any of its messages may be the one that is shown.
  t.match(
    stdout,
    /rule .*-32700[^]*> sent +\S[^]*expected[^]*exited with status 1[^]*fix [^]*Grade[^]*Cost/,
  );
  t.notOk(stdout.includes("\u001b"), "no colour in a pipe");
  const rerun = /ecp-conformance (--only.*)/.exec(stdout)[1];
  const again = await execa(`'${cli}' ${rerun}`, { shell: true, cwd, reject: false });
  t.equal(again.exitCode, 1);
});
