import t from "tap";
import { batched, byHandshake, casesOf, isPlain, merged } from "../../src/runtime/batching.js";
import { faulty, handshake, http, passing, startingWith, stdio, times } from "../../src/runtime/case/builders.js";
import { waitsIn } from "../../src/runtime/case/model.js";
import { needsProcess } from "../../src/runtime/launch/relay.js";
import { runtimeChecks } from "../../suites/runtime/index.js";

const caseOf = (plan, owner = {}) => ({ plan, owners: [owner] });
const saying = (text) => stdio([{ text }]);

/** The batches, each as the places of its cases in the list. */
function grouping(cases, { checks = [], countsEachStep = true } = {}) {
  return batched(cases, checks, countsEachStep).map((batch) => batch.map((each) => cases.indexOf(each)));
}
const groupingOf = (...plans) => grouping(plans.map((plan) => caseOf(plan)));

t.test("a plan that several checks have is one case", async (t) => {
  const [first, second] = [{ cases: [saying("a"), saying("b")] }, { cases: [saying("a")] }];
  t.strictSame(casesOf([first, second]), [
    { plan: saying("a"), owners: [first, second] },
    { plan: saying("b"), owners: [first] },
  ]);
});

t.test("cases share a launch with those of their transport", async (t) => {
  t.same(groupingOf(saying("a"), http([passing]), saying("b")), [[0, 2], [1]]);
  t.same(merged([caseOf(saying("a")), caseOf(saying("b"))]), stdio([{ text: "a" }], [{ text: "b" }]));
});

t.test("what is about a run as a whole shares with nothing", async (t) => {
  const withBudget = (text) => ({ ...saying(text), budget: 1 });
  t.same(groupingOf(withBudget("a"), withBudget("b"), saying("c")), [[0], [1], [2]]);
  const owned = (alone) => ["a", "b"].map((text) => caseOf(saying(text), { alone }));
  t.same(grouping(owned("always")), [[0], [1]]);
  t.same(grouping(owned("by-totals")), [[0, 1]]);
  t.same(grouping(owned("by-totals"), { countsEachStep: false }), [[0], [1]]);
});

t.test("plain cases go apart from the others, and before them", async (t) => {
  const checks = [{ tier: "strict", hasTrigger: ({ steps }) => steps[0].text === "odd" }];
  const cases = ["odd", "odd", "plain"].map((text) => caseOf(saying(text)));
  t.same(grouping(cases, { checks }), [[2], [0, 1]]);
});

t.test("handshakes share a launch, and can be split again by the outcome that they allow", async (t) => {
  const plans = [{ name: "" }, { name: "a" }, { name: 7 }].map((members) => stdio(startingWith(handshake(members))));
  t.same(groupingOf(...plans, saying("a")), [[0, 1, 2], [3]]);
  const [nameless, named, numbered] = plans.map((plan) => caseOf(plan));
  t.same(byHandshake([nameless, named, numbered]), [[nameless, numbered], [named]]);
});

t.test("a handshake that may end the run is kept from the others", async (t) => {
  t.same(groupingOf(...["nameless", "other-major"].map((fault) => stdio(startingWith({ fault })))), [[0], [1]]);
});

t.test("a fault about the agent's process keeps a real one, away from those that need none", async (t) => {
  for (const fault of ["crash", "sigkill", "close-stdout", "stderr-logs", "hang-past-sigterm", "exit-leaving-child"])
    t.ok(needsProcess(stdio([passing], [faulty(fault)])), fault);
  t.ok(needsProcess(stdio(startingWith(faulty("crash-at-initialize")))));
  t.ok(needsProcess({ ...saying("a"), budget: 1 }));
  t.notOk(needsProcess(stdio([faulty("hang")], [faulty("error-reply")])));
  t.same(groupingOf(stdio([faulty("crash")]), saying("a"), stdio([faulty("exit-0")])), [[0, 2], [1]]);
});

t.test("a case that may hold a runtime up starts first, by itself", async (t) => {
  t.same(groupingOf(saying("a"), stdio([faulty("trickle-bytes")]), stdio([faulty("trickle-logs")])), [[1], [2], [0]]);
});

t.test("waits are spread over as few launches as their limit allows, and come last in each", async (t) => {
  const hangs = times(8, () => stdio([faulty("hang")]));
  t.same(groupingOf(...hangs, saying("a"), saying("b")), [
    [8, 0, 2, 4, 6],
    [9, 1, 3, 5, 7],
  ]);
});

t.test("the suite's batches hold each of its cases once, and none is long", async (t) => {
  const cases = casesOf(runtimeChecks);
  for (const countsEachStep of [true, false]) {
    const batches = batched(cases, runtimeChecks, countsEachStep);
    t.equal(batches.flat().length, cases.length);
    t.equal(new Set(batches.flat()).size, cases.length);
    t.ok(batches.every((batch) => new Set(batch.map(({ plan }) => isPlain(plan, runtimeChecks))).size === 1));
    t.ok(batches.every((batch) => waitsIn(merged(batch)) <= 8));
  }
});
