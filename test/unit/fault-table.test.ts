import t from "tap";
import { stdio, ungraded } from "../../src/runtime/case/builders.js";
import { scenarioName } from "../../src/runtime/case/plan.js";
import { noteFaults } from "../../src/runtime/fault-table.js";
import { observe } from "../../src/runtime/record/observe.js";
import { runtimeChecks } from "../../suites/runtime/index.js";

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
  return { plan, journal, report, exit, ...times, stderr: "", survivors: [], ...changes };
}

function rowOf(...launches) {
  const faults = [];
  for (const each of launches) noteFaults(observe(each), { faults }, runtimeChecks);
  return faults.length === 1 ? faults[0] : faults;
}

t.test("a fault that was handled has its steps, none of which offends", async (t) => {
  t.match(rowOf(launch("hang", "timeout")), {
    ...{
      fault: "hang",
      verdict: "pass",
      allowed: ["timeout"],
      recorded: "timeout",
      check: "timeout/hang",
    },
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
    t.match(rowOf(launch("hang", "timeout", { endedAt: 60_000 })), {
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
