// Runtimes that cannot be judged, or that get in the way of judging.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import t from "tap";
import { replay, run } from "../../src/index.js";
import { cli, scratch } from "../support/paths.js";
import { brokenMusts, withStatus } from "../support/reports.js";
import { plantedRuntimes } from "./planted/build.js";

t.jobs = 3;
const folder = scratch(t);
const runtimeThat = await plantedRuntimes(folder);
const example = runtimeThat();
const judge = (target, options = {}) => run({ role: "runtime", target, ...options });
const FILES = "--manifest {manifest} --json-out {report} --timeout {timeout}";

const PLAUSIBLE = '{"manifest":"m","passed":2,"failed":0,"total":2,"scenarios":[]}';
for (const [name, target, why] of [
  ["fabricates a report", `: {manifest}; echo '${PLAUSIBLE}' > {report}`, /never called the agent/],
  [
    "runs nothing under a budget",
    runtimeThat("spends any budget at once"),
    /never called the agent/,
  ],
  [
    "writes nothing",
    "echo 'out of order' >&2; false",
    /status 1, and its report was not written.*\nCommand: .*--manifest.*\nIts stderr:\nout of order/,
  ],
  ["does not exist", "no-such-runtime", /status 127/],
  ["never ends", "sleep 60; :", /had not ended/],
  ["floods its output", "yes >&2 & yes; :", /had not ended/],
  [
    "leaves half a report",
    `${example} ${FILES}; echo '{"passed": 2, "fai' > {report}`,
    /is cut short/,
  ],
  [
    "leaves a huge report",
    `${example} ${FILES}; dd of={report} bs=1048576 seek=65 count=0`,
    /larger than 64 MiB/,
  ],
]) {
  t.test(`a runtime that ${name} is refused`, async (t) => {
    const report = await judge(target, { timeout: /not ended/.test(why.source) ? 1 : 30 });
    t.match(report, { exit_code: 3, conformant: false, incomplete: why });
    t.same(withStatus(report, "pass"), []);
    t.ok(report.incomplete.length < 6000);
  });
}

t.test("a runtime that plays fair only in the healthy run is caught by the journal", async (t) => {
  const target = runtimeThat("plays only healthy steps");
  const { checks } = await judge(target, { only: ["result/status"] });
  t.match(checks, [
    { status: "fail", actual: /never reached an agent, and is recorded as protocol_error/ },
  ]);
});

for (const name of ["aborts", "hangs", "gives up quietly"]) {
  t.test(`one fault at which a runtime ${name} spoils no other verdict`, async (t) => {
    const target = runtimeThat(name);
    const only = ["error/any-code", "envelope/malformed", "accept/paused", "sse/bom"];
    const report = await judge(target, { only, timeout: 4 });
    t.same(withStatus(report, "fail"), ["envelope/malformed"]);
    t.equal(withStatus(report, "pass").length, 3);
  });
}

t.test(
  "a check that has failed still plays its other cases, and each fault that aborts is a failure",
  async (t) => {
    const { checks, faults } = await judge(runtimeThat("has two faults"), {
      only: ["result/types"],
    });
    const failures = [checks[0], ...checks[0].more].map(({ cause, fault }) => `${cause} ${fault}`);
    t.same(failures.sort(), ["abort array-status", "abort status-as-object"]);
    const failedRows = faults.filter(({ verdict }) => verdict === "fail").map(({ fault }) => fault);
    t.same([...new Set(failedRows)], ["array-status", "status-as-object"]);
  },
);

t.test(
  "one late reply that is taken by chance does not make a variable look lacking",
  async (t) => {
    const [flag, starts] = ["took-one", "starts"].map((name) => join(folder, name));
    const byChance = `[ -n "$ECP_RPC_TIMEOUT" ] && mkdir '${flag}' && export ECP_RPC_TIMEOUT=30`;
    const report = await judge(`echo >> '${starts}'; ${byChance}; ${example}`, {
      only: ["timeout/variable"],
      runtimeTimeout: 1,
    });
    t.match(report, { checks: [{ status: "pass" }] });
    t.equal(
      report.cost.launches,
      readFileSync(starts, "utf8").length,
      "--help and the probe are counted",
    );
  },
);

t.test("a timeout that the plan did not call for counts only if it comes again", async (t) => {
  const [file, flag] = ["case.json", "flag"].map((name) => join(folder, name));
  const plan = { transport: "stdio", scenarios: [{ steps: [{ fault: "slow-reply" }] }] };
  const saved = {
    case_version: 1,
    role: "runtime",
    check: "timeout/not-early",
    transport: "stdio",
    case: plan,
  };
  writeFileSync(file, JSON.stringify(saved));
  // The healthy run has more than one step. The agent replies after 2.4 s of 4.
  // As on a busy machine, the launch lasts longer than the timeout: a shorter one would need no
  // second try.
  const once = `T={timeout}; grep -q '1\\.2' {manifest} || { mkdir '${flag}' && T=2 && sleep 2; }`;
  const target = `${once}; ${example} --manifest {manifest} --json-out {report} --timeout $T`;
  // The healthy run, the three tries of a saved case, and one rerun for the timeout.
  t.match(await replay(file, { target, runtimeTimeout: 1 }), {
    exit_code: 0,
    set_aside: 1,
    cost: { launches: 5 },
  });
});

t.test("a runtime that goes on after a pause is held to the MUSTs in what follows", async (t) => {
  const file = join(folder, "paused.json");
  const steps = [{ result: { status: "paused" } }, { fault: "error-reply" }];
  const plan = { transport: "stdio", scenarios: [{ steps }] };
  const saved = {
    case_version: 1,
    role: "runtime",
    check: "accept/after-paused",
    transport: "stdio",
    case: plan,
  };
  writeFileSync(file, JSON.stringify(saved));
  t.equal(
    (await replay(file, { target: runtimeThat("mistakes an error after a pause") })).exit_code,
    1,
  );
  const stopping = await replay(file, { target: runtimeThat("ends a scenario at a pause") });
  t.same([withStatus(stopping, "fail"), brokenMusts(stopping)], [["accept/after-paused"], []]);
});

t.test("a report that goes missing after a fault is a failure", async (t) => {
  const target = runtimeThat("cuts a failing report short");
  t.match(await judge(target, { only: ["crash/exit"] }), {
    exit_code: 1,
    checks: [{ actual: /cut short/ }],
  });
});

t.test("a runtime with no exit reasons is told what to write", async (t) => {
  const target = runtimeThat("gives no exit reasons");
  const report = await judge(`${target} ${FILES}`, {
    only: ["crash/exit", "grader/regex", "degrade/failed-check", "budget/not-early"],
  });
  t.match(report.checks, [
    { status: "blocked", message: /Write an audit record/ },
    { status: "pass" },
    { status: "skip" },
    { status: "pass" },
  ]);
  t.equal(report.exit_code, 3);
});

t.test("placeholders must name the manifest and the report", (t) =>
  t.rejects(judge("runtime {manifest}"), { name: "UsageError", message: /needs \{report\}/ }),
);

t.test("--max-steps is respected", async (t) => {
  const none = await judge(example, { only: ["crash/exit", "endpoint/refused"], maxSteps: 0 });
  t.match(none, { cost: { steps: 0 }, checks: [{ status: "skip" }, { status: "pass" }] });
  const few = await judge(example, { only: ["run/long"], maxSteps: 20 });
  t.match(few, { exit_code: 3, checks: [{ status: "blocked" }] });
  t.ok(few.cost.steps <= 20);
});

t.test(
  "it works from a path with spaces, keeps files on request, and leaves nothing",
  async (t) => {
    const [temporary, out] = [join(scratch(t), "it's a folder"), scratch(t)];
    mkdirSync(temporary);
    const words = [
      "--role",
      "runtime",
      "--target",
      example,
      "--only",
      "crash/exit",
      "--out",
      out,
      "--keep",
    ];
    await execa(process.execPath, [cli, ...words], { env: { TMPDIR: temporary } });
    t.same(readdirSync(temporary), []);
    const kept = readdirSync(join(out, "kept/launch-001"));
    for (const file of ["manifest.yaml", "journal.jsonl", "report.json"])
      t.ok(kept.includes(file), file);
  },
);
