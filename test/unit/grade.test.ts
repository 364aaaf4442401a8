import t from "tap";
import { conclude } from "../../src/core/grade.js";
import { StepBudget } from "../../src/core/step-budget.js";
import { TIERS } from "../../src/report/tiers.js";

/** One check of each tier, with these statuses. */
function verdictOf(statuses, draft = {}) {
  const checks = statuses
    .split(" ")
    .map((status, at) => ({ id: TIERS[at], tier: TIERS[at], status, passed: status === "pass" }));
  const { grade, exit_code } = conclude({ whole: true, required: "strict", checks, ...draft });
  return [grade, exit_code];
}

t.test("the grade is the highest tier that holds with all below it", async (t) => {
  t.same(verdictOf("pass pass pass"), ["hardened", 0]);
  t.same(verdictOf("pass skip pass"), ["hardened", 0]);
  t.same(verdictOf("pass pass fail"), ["strict", 0]);
  t.same(verdictOf("pass pass fail", { required: "hardened" }), ["strict", 1]);
  t.same(verdictOf("pass fail pass"), ["core", 1]);
  t.same(verdictOf("fail pass pass"), ["none", 1]);
});

t.test("what was not judged is never green, and never `none`", async (t) => {
  t.same(verdictOf("pass blocked pass"), ["core", 3]);
  t.same(verdictOf("blocked pass pass"), [null, 3]);
  t.same(verdictOf("skip skip skip"), [null, 3]);
  t.same(verdictOf("pass pass pass", { cutShort: "interrupted" }), [null, 3]);
  t.same(verdictOf("fail blocked blocked", { cutShort: "interrupted" }), ["none", 1]);
});

t.test("a narrowed run has no grade, and a stale baseline fails a run", async (t) => {
  t.same(verdictOf("pass pass pass", { whole: false }), [null, 0]);
  t.same(verdictOf("pass pass pass", { stale_baseline: [{ id: "core" }] }), ["hardened", 1]);
});

t.test("the step budget gives no more than it has", async (t) => {
  const budget = new StepBudget(5);
  t.same([budget.take(3), budget.take(3)], [true, false]);
  budget.promised = 2;
  t.same(
    [budget.canSpare(1), budget.canSpare(0), budget.take(2), budget.take(0)],
    [false, true, true, true],
  );
  t.equal(budget.left, 0);
});
