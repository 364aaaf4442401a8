// The judges of runtimes on made-up launches, for what a real runtime does only by chance.
import t from "tap";
import { judge as judgeAll } from "../../src/core/judge.js";
import { ResultStore } from "../../src/core/result-store.js";
import { calling, faulty, giving, http, passing, stdio } from "../../src/runtime/case/builders.js";
import { faultNameOf } from "../../src/runtime/case/model.js";
import { wasTooSlow } from "../../src/runtime/record/doubt.js";
import { observe } from "../../src/runtime/record/observe.js";
import { runtimeChecks } from "../../suites/runtime/index.js";

const checkOf = (id) => runtimeChecks.find((check) => check.id === id);
const judge = (id, record) => checkOf(id).judge(record);
const kinds = (id, record) => [...new Set(judge(id, record).map(({ kind }) => kind))];
const isVoid = ({ all, launch }) => wasTooSlow(all, launch);

/** A call that arrives at this time, and is answered at once. */
const call = (key, at) => {
  const text = JSON.stringify({ method: key === "initialize" ? "agent/initialize" : "agent/step" });
  return [
    { event: "received", key, text, utf8: true },
    { event: "replied", key },
  ].map((it) => ({ ...it, at, agent: 0 }));
};
const recorded = (exit_reason, passed = exit_reason === "ok") => ({
  exit_reason,
  checks: [{ passed }],
});

/** A launch of one scenario, which lasts for two timeouts of a second. */
function launched(plan, calls, steps, changes = {}) {
  const failed = steps.filter(({ checks }) => !checks[0].passed).length;
  const report = {
    passed: steps.length - failed,
    failed,
    total: steps.length,
    scenarios: [{ steps }],
  };
  return observe({
    plan,
    journal: calls.flat(),
    report: { value: report },
    exit: { code: failed ? 2 : 0 },
    timeoutMs: 1000,
    startedAt: 0,
    endedAt: 2000,
    lagMs: 0,
    survivors: [],
    ...changes,
  });
}
const ONE_STEP = [call("initialize", 10), call("1.1", 20)];

t.test(
  "a timeout on a prompt reply may be a lost reply, unless our side was too slow even for long waits",
  async (t) => {
    const lost = [{ kind: "violated", cause: "lost-reply", provisional: true }];
    const timedOut = (calls, changes) =>
      launched(stdio([passing]), calls, [recorded("timeout")], changes);
    t.match(judge("run/healthy-steps", timedOut(ONE_STEP)), lost);
    t.match(judge("run/healthy-steps", timedOut(ONE_STEP.slice(0, 1))), lost, "at initialize too");
    t.match(
      judge("run/healthy-steps", timedOut(ONE_STEP, { lagMs: 900 })),
      lost,
      "a busy machine hides no loss",
    );
    const underLongWaits = (lagMs) => timedOut(ONE_STEP, { lagMs, hasLongWaits: true });
    t.match(judge("run/healthy-steps", underLongWaits(0)), [{ ...lost[0], provisional: false }]);
    t.same([0, 900].map(underLongWaits).map(isVoid), [false, true]);
  },
);

t.test("a timeout on a slow reply is only a doubt, even under long waits", async (t) => {
  const plan = stdio([faulty("slow-reply")]);
  const record = launched(plan, ONE_STEP, [recorded("timeout")], { hasLongWaits: true });
  t.match(judge("timeout/not-early", record), [{ kind: "violated", provisional: true }]);
});

t.test("a fault counts as handled only if it was delivered in time", async (t) => {
  const at = (ms) =>
    launched(
      stdio([faulty("wrong-id")]),
      [call("initialize", 10), call("1.1", ms)],
      [recorded("timeout")],
    );
  t.same(
    [20, 1100].map((ms) => kinds("envelope/wrong-id", at(ms))),
    [["held"], ["blocked"]],
  );
});

t.test(
  "a long budget that is spent before the first step is our doing, if this process stood still",
  async (t) => {
    const [plan] = checkOf("budget/variable").cases;
    const steps = plan.scenarios[0].steps.map(() => recorded("max_duration_exceeded"));
    const doubtAfter = (lagMs) =>
      launched(plan, ONE_STEP.slice(0, 1), steps, { budgetMs: 1000, hasLongWaits: true, lagMs })
        .all[0].doubt;
    t.same([0, 900].map(doubtAfter), [undefined, "slow agent"]);
  },
);

t.test("each grader that cannot be applied must fail", async (t) => {
  const plan = checkOf("manifest/broken-fails").cases.find(({ flaw }) => flaw === "bad-graders");
  const passingAt = (place) => plan.scenarios[0].steps.map((_, at) => recorded("ok", at === place));
  t.same(kinds("manifest/broken-fails", launched(plan, [], passingAt(undefined))), ["held"]);
  t.same(kinds("manifest/broken-fails", launched(plan, [], passingAt(2))), ["violated"]);
});

t.test("a crash is not taken for the refusal of a broken manifest", async (t) => {
  const plan = { ...http([passing]), flaw: "bad-graders" };
  const ending = (calls, code) =>
    kinds("manifest/broken-fails", launched(plan, calls, [], { report: {}, exit: { code } }));
  t.same(ending([], 1), ["held"]);
  t.same(ending([], 139), ["violated"], "ended by a signal");
  t.same(ending(ONE_STEP, 1), ["violated"], "ended after a step");
});

t.test("a stray timeout is not taken for a refusal", async (t) => {
  const broken = (step) => launched({ ...http([passing]), flaw: "bad-pattern" }, ONE_STEP, [step]);
  t.same(kinds("manifest/broken-fails", broken(recorded("ok", false))), ["held"]);
  t.same([recorded("ok", false), recorded("timeout")].map(broken).map(isVoid), [false, true]);
  const variable = (calls) =>
    launched(checkOf("timeout/variable").cases[0], calls, [recorded("timeout")]);
  t.same(
    [ONE_STEP, []].map((calls) => kinds("timeout/variable", variable(calls))),
    [["held"], []],
  );
});

t.test("a wrong score breaks one rule, though the exit status follows the right one", async (t) => {
  const record = launched(stdio([passing]), ONE_STEP, [recorded("ok", false)], {
    exit: { code: 0 },
  });
  const checks = ["grader/scores", "process/exit-status"].map(checkOf);
  const found = judgeAll(checks, { record }, new ResultStore(new Set()));
  t.same(
    found.map(({ rule, violation }) => [rule.id, violation.cause, violation.detail]),
    [["grader/scores", "wrong-score", "equals failed wrongly"]],
  );
});

t.test("not_called may be refused, but not inverted", async (t) => {
  const grader = { type: "tool_usage", tool_name: "delete", condition: "not_called" };
  const plan = http([calling(["find"], grader), calling(["delete"], grader)]);
  const scored = (...passed) =>
    launched(
      plan,
      [...ONE_STEP, call("1.2", 30)],
      passed.map((it) => recorded("ok", it)),
    );
  t.same(kinds("grader/not-called", scored(true, false)), ["held"]);
  t.same(kinds("grader/not-called", scored(false, true)), ["violated"]);
  t.match(judge("grader/not-called", scored(false, false)), [{ unsupported: true }]);
  t.match(judge("grader/not-called", launched(plan, [], [], { report: {}, exit: { code: 1 } })), [
    { unsupported: true },
  ]);
});

t.test("an agent that was kept after it had exited may cost the next scenario", async (t) => {
  const scenarios = [[recorded("ok")], [recorded("transport_error")]].map((steps) => ({ steps }));
  const after = (step) =>
    launched(stdio([step], [passing]), ONE_STEP, [], { report: { value: { scenarios } } });
  t.same(kinds("run/healthy-steps", after(faulty("exit-after-reply"))), []);
  t.same(kinds("run/healthy-steps", after(passing)), ["held", "violated"]);
});

t.test("a planned result is named by its place and type", async (t) => {
  const steps = [
    { result: "done" },
    giving({ status: {} }),
    giving({ tool_calls: [{}] }),
    giving({ status: [] }),
    passing,
  ];
  const names = ["result-as-string", "status-as-object", "name-missing", "array-status", undefined];
  t.strictSame(
    steps.map((step) => faultNameOf(step, "step")),
    names,
  );
});

t.test("an audit file that differs from the report's copy is told where", async (t) => {
  const actualFor = (embedded, file) => {
    const changes = { report: { value: { audit: embedded } }, audit: { value: file } };
    const [verdict] = judge(
      "audit/matches-report",
      launched(stdio([passing]), ONE_STEP, [], changes),
    );
    return verdict.kind === "violated" ? verdict.actual : verdict.kind;
  };
  t.equal(actualFor({ a: [1, { b: 2 }], c: 3 }, { c: 3, a: [1, { b: 2 }] }), "held");
  t.equal(
    actualFor({ a: [1, { b: 2 }] }, { a: [1, { b: "2" }] }),
    'audit.a.1.b is 2 in the report, and "2" in the file',
  );
  t.equal(actualFor({}, { a: null }), "audit.a is missing in the report, and null in the file");
  t.equal(actualFor({ a: [] }, { a: {} }), "audit.a is [] in the report, and {} in the file");
});
