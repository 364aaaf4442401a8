import t from "tap";
import { faulty, giving, passing, startingWith, stdio } from "../../src/runtime/case/builders.js";
import { contains, equals, matches, passes, uses } from "../../src/runtime/case/graders.js";
import { allowedBy, expectedFor, stepsIn, waitsIn } from "../../src/runtime/case/model.js";

const allowed = (step, transport = "stdio") => allowedBy(expectedFor(step, "step"), transport);

t.test("a result is sorted by what is wrong with it", async (t) => {
  const kindOf = (members) => expectedFor(giving(members), "step")?.kind;
  t.equal(kindOf({ public_output: null, extra: 1 }), undefined);
  t.same(
    [{ status: "DONE" }, { usage: { input_tokens: -1 } }, { tool_calls: [{}] }].map(kindOf),
    Array(3).fill("bad-value"),
  );
  t.same([{ status: [] }, { logs: 7 }, { logs: "must be present", usage: "one of" }].map(kindOf), [
    "wrong-type",
    "wrong-member-type",
    "wrong-member-type",
  ]);
  t.equal(kindOf({ usage: { input_tokens: null } }), "borderline");
});

t.test("a fault, its transport and the result behind it decide what is allowed", async (t) => {
  t.same(allowed(passing), ["ok"]);
  t.same(allowed(faulty("wrong-id")), ["protocol_error", "timeout"]);
  t.same(allowed(faulty("wrong-id"), "http"), ["protocol_error", "timeout", "transport_error"]);
  t.same(allowed({ ...giving({ logs: 7 }), fault: "reordered" }), ["protocol_error"]);
  t.same(allowed({ ...giving({ logs: 7 }), fault: "crash" }), ["transport_error"]);
  t.same(
    [-32000, -32001].map((code) => allowed({ error: { code, message: "" } })),
    [["agent_error"], ["protocol_error", "agent_error"]],
  );
});

t.test(
  "a plan costs the steps up to each scenario's first failure, and a wait for each stall",
  async (t) => {
    const plan = stdio(
      [passing, faulty("hang"), passing],
      startingWith(faulty("error-at-initialize")),
      [passing],
    );
    t.same(
      [
        stepsIn(plan),
        stepsIn({ ...plan, twice: true }),
        stepsIn({ ...plan, unreachable: true }),
        waitsIn(plan),
      ],
      [5, 10, 0, 1],
    );
    t.equal(stepsIn(stdio(startingWith(faulty("error-at-initialize")))), 0, "no try can succeed");
  },
);

t.test("a grader passes, fails, or is left open", async (t) => {
  const result = {
    public_output: "é 42",
    tool_calls: [{ name: "find", arguments: { id: 1, filter: { a: 1, b: 2 } } }],
  };
  const graders = [
    contains("42"),
    equals("42"),
    matches("\\w"),
    uses("find", { id: 1 }),
    uses("find", { id: 2 }),
    uses("find", { filter: { a: 1 } }),
  ];
  t.strictSame(
    graders.map((grader) => passes(grader, result)),
    [true, false, undefined, true, false, undefined],
  );
});
