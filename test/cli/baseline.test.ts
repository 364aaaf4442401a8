// Hearing only of what has changed: baselines, repeats and diffs.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { parse } from "yaml";
import { run, startFaultAgent } from "../../src/index.js";
import { faultAgent } from "../support/agents.js";
import { scratch } from "../support/paths.js";
import { command } from "../support/processes.js";
import { checkIn } from "../support/reports.js";

t.jobs = 2;

const ID = "jsonrpc/parse-error";
const FAULT = "dies-of-bad-json";
const narrow = (fault) => ({
  ...faultAgent(fault),
  only: [ID, "jsonrpc/invalid-request"],
  runs: 0,
});

function baselineOf(t, ...known) {
  const file = join(scratch(t), "baseline.yaml");
  writeFileSync(file, JSON.stringify({ baseline_version: 1, known }));
  return file;
}

t.test("a known failure passes the run, and improves neither grade nor badge", async (t) => {
  const out = scratch(t);
  const report = await run({
    ...faultAgent(FAULT),
    runs: 0,
    baseline: baselineOf(t, { check: ID, reason: "soon" }),
    out,
  });
  t.match(report, { exit_code: 0, grade: "core", conformant: false });
  t.match(checkIn(report, ID), { status: "fail", known: { reason: "soon" } });
  t.match(JSON.parse(readFileSync(join(out, "badge.json"), "utf8")), { message: "core" });
});

for (const [name, options, entry, exitCode] of [
  ["a new failure", narrow("dies-of-null"), { check: ID, flaky: true }, 1],
  ["an entry for the other transport", narrow(FAULT), { check: ID, transport: "http" }, 1],
  ["an entry that now passes", narrow(""), { check: ID }, 1],
  ["an entry that names no check", narrow(""), { check: "no/such-check" }, 1],
  ["a flaky entry that passes", narrow(""), { check: ID, flaky: true }, 0],
  [
    "a blocked check",
    { ...faultAgent(), only: ["step/repeated"], maxSteps: 1 },
    { check: "step/repeated" },
    3,
  ],
]) {
  t.test(`${name} exits ${exitCode}`, async (t) => {
    t.equal((await run({ ...options, baseline: baselineOf(t, entry) })).exit_code, exitCode);
  });
}

t.test(
  "a new cause fails the run and counts for --max-failures, and a known one does neither",
  async (t) => {
    const gate = (cause) =>
      run({
        ...narrow(FAULT),
        maxFailures: 1,
        baseline: baselineOf(t, { check: ID, flaky: true, causes: [cause] }),
      });
    t.match(await gate("wrong-code"), {
      exit_code: 1,
      incomplete: /--max-failures/,
      warnings: [/new way.*: crash/],
    });
    t.match(await gate("crash"), { exit_code: 0, incomplete: null });
  },
);

t.test(
  "an update keeps reasons, comments and the other transport, and drops what is mended",
  async (t) => {
    const baseline = join(scratch(t), "baseline.yaml");
    const update = async (options) => {
      t.equal((await run({ ...options, baseline, updateBaseline: true })).exit_code, 0);
      return readFileSync(baseline, "utf8");
    };
    const first = await update(narrow(FAULT));
    t.same(parse(first).known, [
      { check: ID, transport: "stdio", reason: "", flaky: false, causes: ["crash"] },
    ]);
    writeFileSync(baseline, first.replace('reason: ""', "reason: The SDK exits. # reported"));
    t.match(
      await update({ ...narrow(), target: undefined, ...faultAgent(FAULT, "http") }),
      "The SDK exits. # reported",
    );
    t.match(parse(await update(narrow(""))).known, {
      length: 1,
      0: { check: ID, transport: "http" },
    });
  },
);

t.test(
  "--repeat passes only what always passes, and keeps each cause that a repetition found",
  async (t) => {
    const file = join(scratch(t), "fault");
    const faults = ["parse-error-wrong-code", "", FAULT];
    const onEvent = ({ phase }) => phase === "starting" && writeFileSync(file, faults.shift());
    const report = await run({
      ...narrow(),
      target: faultAgent(`$(cat '${file}')`).target,
      repeat: 3,
      onEvent,
    });
    t.equal(report.exit_code, 1);
    t.match(checkIn(report, ID), {
      cause: "wrong-code",
      more: [{ cause: "crash" }],
      repeats: { passed: 1, of: 3, flaky: true },
    });
    t.match(checkIn(report, "jsonrpc/invalid-request"), {
      status: "pass",
      repeats: { passed: 3, flaky: false },
    });

    const agent = await startFaultAgent(undefined, { transport: "http" });
    t.teardown(agent.stop);
    t.match((await run({ ...narrow(), target: agent.target, repeat: 2 })).warnings, [
      /share one server/,
    ]);
  },
);

t.test("diff names each kind of change, and report draws a matrix", async (t) => {
  const cwd = scratch(t);
  const save = (name, options) => run({ ...options, label: name, jsonOut: join(cwd, name) });
  await save("good", { ...narrow(""), only: [ID, "reset/returns-true"] });
  await save("bad", narrow(FAULT));
  await save("absent", { ...narrow(), target: "no-such-agent" });
  const diff = async (older, newer) => {
    const { exitCode, stdout } = await command(["diff", older, newer, "--json"], { cwd });
    return { exitCode, ...JSON.parse(stdout) };
  };
  t.match(await diff("good", "bad"), {
    exitCode: 1,
    regressed: [{ id: ID }],
    only_old: [{ id: "reset/returns-true" }],
    only_new: [{ id: "jsonrpc/invalid-request" }],
  });
  t.match(await diff("bad", "good"), { exitCode: 0, fixed: [{ id: ID }] });
  t.match(await diff("good", "absent"), { exitCode: 3, newly_blocked: [{ id: ID }] });

  t.equal((await command(["report", "good", "bad"], { cwd })).exitCode, 0);
  t.match(
    readFileSync(join(cwd, "ecp-reports/matrix.md"), "utf8"),
    /good.*bad[^]*parse-error.*pass.*FAIL/,
  );
});
