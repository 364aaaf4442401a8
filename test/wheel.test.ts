// The wheel as users get it: in a new virtual environment, outside the checkout, with no Node on the PATH.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import t from "tap";
import { shellWord } from "../src/system/shell-word.js";
import { userEnvironment } from "./support/environment.js";
import { inRoot, scratch } from "./support/paths.js";
import { command, survivors, untilExists } from "./support/processes.js";
import { referenceBin } from "./support/python.js";
import { installWheel } from "./support/wheel.js";

const SDK_AGENT = `python ${shellWord(inRoot("test/reference/sdk_agent.py"))}`;
const PYTHON_EXAMPLE = `python ${shellWord(inRoot("examples/python/agent.py"))}`;

const referenceTools = referenceBin(t, "0.10.0");
if (referenceTools) await testWheel();

async function testWheel() {
  const folder = scratch(t);
  const { wheel, bin, systemPath, activePath } = await installWheel(folder, "pytest", "uv");
  const launcher = join(bin, "ecp-conformance");
  // The user's `python` has the SDK, and the wheel's environment does not.
  const PATH = referenceTools + delimiter + systemPath;
  const run = (program, words, { env, ...options }) =>
    execa(program, words, {
      reject: false,
      env: { PATH, GITHUB_ACTIONS: undefined, ...env },
      ...options,
    });

  t.test("it gives the verdicts of the npm package", async (t) => {
    const verdictsOf = ({ exitCode, stdout }) => {
      const { grade, checks } = JSON.parse(stdout);
      return { exitCode, grade, checks: checks.map(({ id, status }) => `${id} ${status}`) };
    };
    const agent = ["--target", SDK_AGENT];
    const runtime = ["--role", "runtime", "--target", "ecp run", "--only", "crash/exit,sse/bom"];
    for (const target of [agent, runtime]) {
      const words = [...target, "--json"];
      const ours = await run(launcher, words, { cwd: scratch(t) });
      const theirs = await command(words, { cwd: scratch(t), env: { PATH } });
      t.same(verdictsOf(ours), verdictsOf(theirs));
      t.ok(verdictsOf(ours).checks.some((check) => check.endsWith(" fail")));
    }
  });

  t.test("the files that it offers to an SDK user exist", async (t) => {
    const { stdout } = await run(launcher, ["--target", SDK_AGENT], { cwd: scratch(t) });
    for (const offered of [/\S+examples\/python\/agent\.py/, /\S+ecp-sdk-stdio\.yaml/])
      t.ok(existsSync(offered.exec(stdout)?.[0] ?? ""), String(offered));
  });

  const ways = {
    "by its path": { program: launcher, words: [], env: {} },
    "on the PATH": {
      program: "ecp-conformance",
      words: [],
      env: { PATH: referenceTools + delimiter + activePath },
    },
    "by uvx": {
      program: join(bin, "uvx"),
      words: ["--python", join(bin, "python"), "--system-certs", wheel],
      env: { ...userEnvironment, PATH, UV_CACHE_DIR: join(folder, "uv-cache") },
    },
  };
  for (const [way, { program, words, env }] of Object.entries(ways)) {
    t.test(`started ${way}, it leaves the environment alone, and its rerun works`, async (t) => {
      const options = {
        cwd: scratch(t),
        env: { ...env, LANG: "C", LC_ALL: undefined, LC_CTYPE: undefined },
      };
      const target = `env > env.txt; exec ${SDK_AGENT}`;
      const flags = ["--target", target, "--only", "jsonrpc/parse-error", "--runs", "0", "--json"];
      const { stdout, stderr, exitCode } = await run(program, [...words, ...flags], options);
      t.equal(exitCode, 1, "the exit code", { stderr });

      const variables = readFileSync(join(options.cwd, "env.txt"), "utf8");
      t.equal(/^PATH=(.*)/m.exec(variables)[1], env.PATH ?? PATH);
      t.notMatch(variables, /^(LC_CTYPE|ECP_CONFORMANCE_COMMAND)=/m);

      const { rerun } = JSON.parse(stdout).checks.find(({ status }) => status === "fail");
      t.match(await run("/bin/sh", ["-c", rerun], options), {
        exitCode: 1,
        stdout: /FAIL jsonrpc\/parse-error/,
      });
    });
  }

  t.test("a signal to the launcher ends the run and its target", async (t) => {
    const cwd = scratch(t);
    const target = "echo $$ > new; mv new pid; exec sleep 60";
    const running = run(launcher, ["--target", target, "--jobs", "1"], { cwd });
    await untilExists(join(cwd, "pid"));
    running.kill("SIGTERM");
    t.match(await running, { exitCode: 3, stdout: /interrupted by SIGTERM/ });
    t.same(survivors(join(cwd, "pid")), []);
  });

  t.test("the pytest fixture returns the report, or fails with the findings", async (t) => {
    const cwd = scratch(t);
    writeFileSync(
      join(cwd, "test_agent.py"),
      `
def test_passes(ecp_conformance):
    report = ecp_conformance(
        target=${JSON.stringify(`test "$MODEL" = stub && ${PYTHON_EXAMPLE}`)},
        env={"MODEL": "stub"}, only=["step/answers", "jsonrpc/parse-error"], runs=0, keep=False,
    )
    assert [check["status"] for check in report["checks"]].count("pass") == 2

def test_fuzzes(ecp_conformance):
    report = ecp_conformance("fuzz", target=${JSON.stringify(PYTHON_EXAMPLE)}, runs=2, seed=1, stubbed=True)
    assert report["mode"] == "fuzz"

def test_fails(ecp_conformance):
    ecp_conformance(target=${JSON.stringify(SDK_AGENT)}, only="jsonrpc/parse-error", max_steps=9)

def test_misspells(ecp_conformance):
    ecp_conformance(target="true", max_step=9)
`,
    );
    const { stdout } = await run(join(bin, "pytest"), [], { cwd });
    t.match(stdout, "2 failed, 2 passed");
    t.match(stdout, /^FAIL jsonrpc\/parse-error \(strict\)$[^]*^ +fix +Catch/m);
    t.match(stdout, /exited with 2\n.*--max-steps/);
  });
}
