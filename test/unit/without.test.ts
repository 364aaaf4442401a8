import t from "tap";
import { hasTrigger } from "../../src/runtime/check.js";
import { faulty, giving, http, passing, saying, stdio } from "../../src/runtime/case/builders.js";
import { contains, equals } from "../../src/runtime/case/graders.js";
import { planSchema } from "../../src/runtime/case/schema.js";
import { withoutTriggers } from "../../src/runtime/case/without.js";
import { generateLaunch } from "../../src/runtime/fuzz/plans.js";
import { runtimeChecks } from "../../suites/runtime/index.js";

const asSaved = (plan) => JSON.parse(JSON.stringify(plan));
const triggersIn = (plan) => runtimeChecks.filter((check) => hasTrigger(check, plan));
const without = (id, plan, where = { at: 0 }) =>
  asSaved(withoutTriggers(plan, [runtimeChecks.find((check) => check.id === id)], where));

t.test(
  "each trigger can be taken out of each case, and no other above core comes in",
  async (t) => {
    const generated = [0, 1].flatMap((index) => generateLaunch(1, index, true).slice(0, 4));
    const trouble = [...runtimeChecks.flatMap(({ cases }) => cases), ...generated].flatMap(
      (plan) => {
        const before = triggersIn(plan);
        return before.flatMap(({ id }) => {
          const rest = without(id, plan);
          const left = triggersIn(rest).filter(
            (it) => it.id === id || (it.tier !== "core" && !before.includes(it)),
          );
          return left.length > 0 || !planSchema.safeParse(rest).success
            ? [`${id} leaves ${left.map((it) => it.id)}`]
            : [];
        });
      },
    );
    t.same([...new Set(trouble)], []);
  },
);

t.test("what is not the trigger stays", async (t) => {
  const foreign = giving({ public_output: "é", output: "x" }, contains("é"));
  t.same(without("accept/foreign-names", stdio([foreign])), stdio([saying("é", contains("é"))]));
  t.same(
    without("accept/any-text", stdio([saying("éA100", contains("A1"))])),
    stdio([saying("A100", contains("A1"))]),
  );
  t.same(
    without("sse/reply", http([{ ...passing, fault: "sse", cuts: [1] }])),
    http([{ ...passing, cuts: [1] }]),
  );
});

t.test(
  "a fault gives way to the plainest with its outcome, and a grader to one with its verdict",
  async (t) => {
    t.same(
      without("crash/any-death", stdio([faulty("sigkill"), passing])),
      stdio([faulty("crash"), passing]),
    );
    t.same(
      without("grader/any-text", stdio([saying("a", equals("é"))])),
      stdio([saying("a", equals("absent"))]),
    );
  },
);

t.test("of several faults, the one at the violation stays", async (t) => {
  t.same(
    without("run/many-faults", stdio([faulty("hang")], [faulty("crash")]), { at: 1 }),
    stdio([{}], [faulty("crash")]),
  );
});

t.test("several graders get a step each", async (t) => {
  const [first, second] = [contains("a"), equals("b")];
  t.same(
    without("grader/all-run", stdio([saying("a", first, second)])),
    stdio([saying("a", first), saying("a", second)]),
  );
});

t.test("a failing reply loses its odd text, and stays wrong in the same way", async (t) => {
  const plainer = (step) => without("error/any-text", http([step]));
  t.same(plainer(giving({ status: "{{qz}}" })), http([giving({ status: "a" })]));
  t.same(
    plainer({ error: { code: 7, message: "{{qz}}" } }),
    http([{ error: { code: 7, message: "a" } }]),
  );
});

t.test("of a budget and a fault, the one that the violation is about stays", async (t) => {
  const plan = { ...stdio([faulty("error-reply")], [passing]), budget: 1 };
  const around = (at) => without("budget/with-faults", plan, { at, step: 0 });
  t.same(around(0), stdio([faulty("error-reply")], [passing]));
  t.same(around(1), { ...stdio([{}], [passing]), budget: 1 });
});
