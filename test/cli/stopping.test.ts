// However a run ends, it leaves true reports and nothing else.
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import t from "tap";
import { readReport } from "../../src/index.js";
import { exampleRuntime, faultAgent } from "../support/agents.js";
import { nodeCommand, scratch } from "../support/paths.js";
import { command, survivors, untilExists } from "../support/processes.js";

t.jobs = 2;

const reportIn = (out) => readReport(join(out, "report.json"));
const badgeIn = (out) => JSON.parse(readFileSync(join(out, "badge.json"), "utf8"));
const narrow = (fault) => ["-t", faultAgent(fault).target, "--only", "jsonrpc/*", "--runs", "0"];

for (const [how, words] of [
  ["SIGINT", []],
  ["SIGTERM", ["--role", "runtime"]],
  ["SIGQUIT", ["fuzz"]],
  ["--max-duration", ["--max-duration", "3"]],
  ["--max-duration", ["fuzz", "--role", "runtime", "--max-duration", "3"]],
]) {
  t.test(`${how} stops the run cleanly: ${words.join(" ")}`, async (t) => {
    const [folder, temporary] = [scratch(t), scratch(t)];
    const [out, pids] = [join(folder, "out"), join(folder, "pids")];
    const target = `trap '' TERM; sleep 60 & echo $$ $! > '${pids}~'; mv '${pids}~' '${pids}'; wait; :`;
    const running = command([...words, "--target", target, "--out", out], {
      env: { TMPDIR: temporary },
    });
    await untilExists(pids);
    if (how.startsWith("SIG")) running.kill(how);
    t.equal((await running).exitCode, 3);
    t.match(reportIn(out), { incomplete: how, conformant: false });
    t.match(badgeIn(out), { message: "incomplete", color: /grey/ });
    t.same(survivors(pids), []);
    t.same(readdirSync(temporary), []);
  });
}

t.test("files are replaced whole, stale cases go, and the user's files stay", async (t) => {
  const out = scratch(t);
  await command([...narrow("dies-of-bad-json"), "--out", out]);
  const [stale] = readdirSync(join(out, "cases"));
  const before = readFileSync(join(out, "report.json"), "utf8");
  // A reader that has the old file open sees it as this second name does.
  linkSync(join(out, "report.json"), join(out, "open.json"));
  writeFileSync(join(out, "cases", "my-regression.json"), readFileSync(join(out, "cases", stale)));
  mkdirSync(join(out, "notes"));

  t.equal((await command(["-t", faultAgent().target, "--runs", "0", "--out", out])).exitCode, 0);
  t.equal(readFileSync(join(out, "open.json"), "utf8"), before);
  t.same(readdirSync(join(out, "cases")), ["my-regression.json"]);
  t.ok(existsSync(join(out, "notes")));
  t.notMatch(readdirSync(out).join(), ".tmp");
});

t.test("a closed pipe loses no file, and a slow one no output", async (t) => {
  const out = scratch(t);
  const piped = (words, reader) =>
    execa("bash", ["-c", `set -o pipefail; ${nodeCommand("bin/main", ...words)} | ${reader}`], {
      reject: false,
    });
  const closed = await piped([...narrow("dies-of-bad-json"), "--out", out], "true");
  t.match(closed, { exitCode: 1, stderr: /^$/ });
  t.equal(reportIn(out).exit_code, 1);

  const large = ["-t", "true", "--label", "x".repeat(100_000), "--json", "--out", out];
  const slow = await piped(large, "(sleep 3; cat)");
  t.same(JSON.parse(slow.stdout), reportIn(out));
});

t.test("two runs at once do not disturb each other", async (t) => {
  const runtime = ["--role", "runtime", "-t", exampleRuntime, "--only", "endpoint/*,crash/exit"];
  const agent = ["--start", faultAgent("", "http").start, "--only", "http/*", "--runs", "0"];
  const out = scratch(t);
  const results = await Promise.all(
    [runtime, runtime, agent, agent].map((words) => command([...words, "--out", out])),
  );
  t.same(
    results.map(({ exitCode }) => exitCode),
    [0, 0, 0, 0],
  );
  t.equal(reportIn(out).exit_code, 0);
});
