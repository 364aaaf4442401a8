import { deepStrictEqual, ok } from "node:assert/strict";
import fc from "fast-check";
import t from "tap";
import { catalogue } from "../../fault-agents/catalogue/index.js";
import { handshakeKey } from "../../fault-agents/script.js";
import { failuresOf } from "../../src/report/failures.js";
import { faultRowsOf } from "../../src/report/fault-rows.js";
import { render } from "../../src/report/render.js";
import { startingWith, stdio, ungraded } from "../../src/runtime/case/builders.js";
import { scenarioName } from "../../src/runtime/case/plan.js";
import { noteFaults } from "../../src/runtime/fault-table.js";
import { observe } from "../../src/runtime/record/observe.js";
import { viewOf } from "../../src/runtime/view.js";
import { runtimeChecks } from "../../suites/runtime/index.js";
import { check, failure, report } from "../report/samples.js";

/** A launch of a healthy step and then the fault, which the runtime recorded with that reason. */
function launch(fault, exit_reason, changes = {}) {
  const plan = stdio([ungraded, { fault }]);
  const step = (key) =>
    JSON.stringify({
      jsonrpc: "2.0",
      id: key,
      method: "agent/step",
      params: { input: `${key} x` },
    });
  const initialize = JSON.stringify({
    id: 0,
    method: "agent/initialize",
    params: { protocol_version: "1.0" },
  });
  const journal = [
    { event: "started" },
    { event: "received", key: "initialize", text: initialize },
    { event: "received", key: "1.1", text: step("1.1") },
    { event: "replied", key: "1.1" },
    { event: "received", key: "1.2", text: step("1.2"), fault },
  ].map((entry, at) => ({ ...entry, at, agent: 1, utf8: true }));
  const steps = [
    { status: "ok", exit_reason: exit_reason && "ok" },
    { status: "failed", exit_reason },
  ];
  const report = { value: { scenarios: [{ name: scenarioName(plan.scenarios[0], 0), steps }] } };
  const exit = { code: 2, description: "exited with status 2" };
  const times = { timeoutMs: 1000, startedAt: 0, endedAt: 1100, lagMs: 0 };
  return {
    plan,
    command: "my-runtime",
    journal,
    report,
    exit,
    ...times,
    stderr: "",
    survivors: [],
    ...changes,
  };
}

function rowOf(...launches) {
  const faults = [];
  for (const each of launches) noteFaults(observe(each), { faults }, runtimeChecks);
  return faults.length === 1 ? faults[0] : faults;
}

t.test("a fault that was handled has its steps, none of which offends", async (t) => {
  t.match(rowOf(launch("hang", "timeout")), {
    fault: "hang",
    verdict: "pass",
    allowed: ["timeout"],
    recorded: "timeout",
    check: "timeout/hang",
    scenario: {
      steps: [
        { number: 1, exit_reason: "ok" },
        { number: 2, fault: "hang", reply: /./, offending: false },
      ],
    },
  });
});

t.test(
  "a fault fails by a wrong reason, by an allowed one that came too late, and by an abort",
  async (t) => {
    t.match(rowOf(launch("hang", "agent_error")), { verdict: "fail", cause: "wrong-reason" });
    t.match(rowOf(launch("hang", "timeout", { endedAt: 60_000, hasLongWaits: true })), {
      verdict: "fail",
      cause: "not-in-time",
    });
    const aborted = rowOf(launch("hang", "timeout", { report: { problem: "was not written" } }));
    t.match(aborted, { verdict: "fail", cause: "abort", message: "was not written" });
  },
);

t.test(
  "an outcome that cannot be read, or that a busy machine could explain, is not judged",
  async (t) => {
    t.match(rowOf(launch("hang", undefined)), { verdict: "unjudged", message: /exit_reason/ });
    t.match(rowOf(launch("late-reply", "ok")), { verdict: "unjudged", message: /not confirmed/ });
  },
);

t.test("of several plays, a failure stands, and else one that was judged", async (t) => {
  const [handled, wrong, unread] = ["timeout", "agent_error", undefined].map((reason) =>
    launch("hang", reason),
  );
  t.equal(rowOf(handled, wrong, handled, unread).verdict, "fail");
  t.equal(rowOf(unread, handled, unread).verdict, "pass");
});

/** The same, with a bad result in place of a fault of the catalogue. */
const launchWithResult = (result, reason, changes) =>
  launch(undefined, reason, { plan: stdio([ungraded, { result }]), ...changes });

/** A launch whose one scenario met the fault at initialize. */
function launchAtInitialize(fault, exit_reason, changes) {
  const plan = stdio(startingWith({ fault }));
  const usual = launch(fault, exit_reason);
  const [started, received] = usual.journal;
  const scenarios = [{ name: scenarioName(plan.scenarios[0], 0), exit_reason, steps: [] }];
  const journal = [started, { ...received, key: handshakeKey(0), fault }];
  return { ...usual, plan, journal, report: { value: { scenarios } }, ...changes };
}

/** The report of some launches, with a failure for each violation that names a fault. Only `noted` get their rows entered. */
function reportOf(noted, generated = []) {
  const faults = [];
  for (const each of noted) noteFaults(observe(each), { faults }, runtimeChecks);
  const records = [...noted, ...generated].map((each) => observe(each));
  const checks = runtimeChecks.flatMap(({ id, tier, judge }) => {
    const [first, ...more] = records.flatMap((record) =>
      (judge?.(record) ?? [])
        .filter(({ fault, provisional }) => fault !== undefined && !provisional)
        .map((violation) => ({ ...failure(id, viewOf(record, violation)), ...violation })),
    );
    return first ? check(id, tier, "fail", { ...first, more }) : [];
  });
  return report(checks, { role: "runtime", faults });
}

t.test("a reason that only a hardened check refuses is not shown as allowed", async (t) => {
  const made = reportOf([launch("stderr-flood", "timeout", { hasLongWaits: true })]);
  t.match(made.faults, [{ verdict: "pass", allowed: ["ok", "timeout"] }]);
  const [{ verdict, check, allowed, recorded }] = faultRowsOf(made);
  t.same([verdict, check, allowed, recorded], ["fail", "process/drains-stderr", ["ok"], "timeout"]);
});

t.test("a fault made from a bad result has a row, handled or not", async (t) => {
  t.match(rowOf(launchWithResult({ status: {} }, "protocol_error")), {
    fault: "status-as-object",
    verdict: "pass",
    summary: 'answers with the result {"status":{}}',
  });
  t.match(faultRowsOf(reportOf([], [launchWithResult({ status: {} }, "ok")])), [
    { fault: "status-as-object", at: "step", verdict: "fail", recorded: "ok" },
  ]);
});

t.test("a row does not fail if its check passed in the end", async (t) => {
  const faults = [rowOf(launch("hang", "agent_error"))];
  t.match(faultRowsOf({ faults, checks: [check("timeout/hang", "core", "pass")] }), [
    { verdict: "unjudged", message: /did not fail for it: .*agent_error/ },
  ]);
});

t.test("every fault that a failure names has a row that agrees with it", async (t) => {
  const namesAt = (method) =>
    catalogue
      .filter(({ at = "step", transport }) => at === method && transport !== "http")
      .map(({ name }) => name);
  const reason = fc.constantFrom("ok", "timeout", "agent_error", "protocol_error", undefined);
  const changes = fc.constantFrom(
    { hasLongWaits: true },
    { endedAt: 60_000, hasLongWaits: true },
    { survivors: [1] },
    { report: { problem: "was not written" } },
  );
  const launchesOf = (make, ...subjects) =>
    fc.tuple(fc.constantFrom(...subjects), reason, changes).map((given) => make(...given));
  const launches = fc.array(
    fc.oneof(
      launchesOf(launch, ...namesAt("step")),
      launchesOf(launch, "stderr-flood", "hang-past-sigterm"),
      launchesOf(launchAtInitialize, ...namesAt("initialize")),
      launchesOf(launchWithResult, { status: {} }, { status: "done", usage: [] }, "done"),
    ),
    { maxLength: 3 },
  );

  const causes = new Set();
  const agrees = fc.property(launches, launches, (noted, generated) => {
    const made = reportOf(noted, generated);
    const rows = faultRowsOf(made);
    deepStrictEqual(faultRowsOf({ ...made, faults: rows }), rows);
    const html = render(made, "html");
    const failures = made.checks.flatMap((check) =>
      failuresOf(check).map((failure) => ({ ...failure, check: check.id })),
    );
    for (const { fault, record, cause } of failures) {
      causes.add(cause);
      const at = record.call.method;
      const [row, ...others] = rows.filter((row) => row.fault === fault && row.at === at);
      deepStrictEqual([row.verdict, others], ["fail", []]);
      const isItsSource = (source) =>
        source.fault === fault &&
        source.check === row.check &&
        source.actual === row.message &&
        source.record.call.recorded === row.recorded;
      ok(failures.some(isItsSource));
      ok(row.cause !== "wrong-reason" || !row.allowed.includes(row.recorded));
      ok(html.includes(`href="#fault:${fault}:${at}:stdio"><code>`));
      ok(html.includes(`id="fault:${fault}:${at}:stdio" data-status="fail"`));
    }
  });
  fc.assert(agrees, { seed: 1, numRuns: 100 });
  t.same([...causes].sort(), ["abort", "left-running", "not-in-time", "wrong-reason"]);
});
