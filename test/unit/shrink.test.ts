import t from "tap";
import { messages } from "../../src/agent/case/messages.js";
import { bytesOf } from "../../src/agent/case/move.js";
import { shrinkCase } from "../../src/agent/fuzz/shrink-case.js";
import { dropItems, leastCount } from "../../src/core/shrink.js";
import { faulty, passing, saying, stdio } from "../../src/runtime/case/builders.js";
import { shrinkPlan } from "../../src/runtime/fuzz/shrink.js";
import { agentChecks } from "../../suites/agent/index.js";

/** A search in which `faultIn` stands for the target: it gives the place of the fault in a case, or -1. */
function shrinking(best, faultIn) {
  const search = {
    best,
    violation: { at: faultIn(best) },
    async attempt(candidate) {
      const at = faultIn(candidate);
      if (at >= 0) Object.assign(search, { best: candidate, violation: { at } });
      return at >= 0;
    },
  };
  return search;
}

t.test("lists and counts shrink to what is needed", async (t) => {
  t.same(
    await dropItems([...Array(40).keys()], async (rest) => rest.includes(7) && rest.includes(31)),
    [7, 31],
  );
  t.same(
    await Promise.all(
      [0, 1, 617, 1000].map((least) => leastCount(1000, async (count) => count >= least)),
    ),
    [0, 1, 617, 1000],
  );
});

t.test("an agent's case keeps its initialize and the one character that matters", async (t) => {
  const send = messages(1, "hello");
  const moves = [
    send.initialize(),
    send.reset(),
    { ...send.step("a long way to the café and back"), cuts: [5] },
    send.unknown(),
  ];
  const search = shrinking({ input: "hello", moves }, ({ moves }) =>
    moves.findIndex((move) => bytesOf(move).includes("é")),
  );
  await shrinkCase(search, agentChecks, { transport: "stdio", input: "hello" });
  t.match(
    search.best.moves.map((move) => JSON.parse(bytesOf(move))),
    [{ method: "agent/initialize" }, { params: { input: /^é$/ } }],
  );
  t.same(
    search.best.moves.map(({ cuts }) => cuts),
    [undefined, undefined],
  );
});

t.test("a runtime's plan keeps the one step that matters, made plain", async (t) => {
  const plan = stdio(
    [passing, faulty("crash")],
    [passing, { ...saying("Size XL, please"), text: "odd", cuts: [3] }, passing],
  );
  const hasFault = ({ steps }) =>
    steps.some(({ result }) => result?.public_output?.includes?.("X"));
  const search = shrinking(plan, ({ scenarios }) => scenarios.findIndex(hasFault));
  await shrinkPlan(search);
  t.same(JSON.parse(JSON.stringify(search.best.scenarios)), [
    { steps: [{ result: { status: "done", public_output: "X" } }] },
  ]);
});
