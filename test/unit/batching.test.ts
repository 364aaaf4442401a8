import t from "tap";
import { times } from "../../src/protocol/lists.js";
import {
  batched,
  byHandshake,
  casesOf,
  endsRun,
  inPlayingOrder,
  merged,
  needsLongWaits,
} from "../../src/runtime/batching.js";
import {
  faulty,
  handshake,
  http,
  passing,
  startingWith,
  stdio,
} from "../../src/runtime/case/builders.js";
import { waitsIn } from "../../src/runtime/case/model.js";
import { needsProcess } from "../../src/runtime/launch/in-process.js";
import { runtimeChecks } from "../../suites/runtime/index.js";

const caseOf = (plan, owner = {}) => ({ plan, owners: [owner] });
const saying = (text) => stdio([{ text }]);

/** The batches, each as the places of its cases in the list. */
function grouping(cases, { countsEachStep = true } = {}) {
  return batched(cases, countsEachStep).map((batch) =>
    inPlayingOrder(batch).map((each) => cases.indexOf(each)),
  );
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
  t.same(
    merged([caseOf(saying("a")), caseOf(saying("b"))]),
    stdio([{ text: "a" }], [{ text: "b" }]),
  );
});

t.test("what is about a run as a whole shares with nothing", async (t) => {
  const withBudget = (text) => ({ ...saying(text), budget: 1 });
  t.same(groupingOf(withBudget("a"), withBudget("b"), saying("c")), [[0], [1], [2]]);
  const owned = (alone) => ["a", "b"].map((text) => caseOf(saying(text), { alone }));
  t.same(grouping(owned("always")), [[0], [1]]);
  t.same(grouping(owned("by-totals")), [[0, 1]]);
  t.same(grouping(owned("by-totals"), { countsEachStep: false }), [[0], [1]]);
});

t.test("set-ups that change no outcome share a launch, unless they clash", async (t) => {
  const [styled, ample] = [{ handwritten: true }, { budget: 60 }].map((setUp) => ({
    ...saying("a"),
    ...setUp,
  }));
  const worded = (word) => ({ ...saying("b"), targetWords: [word] });
  t.same(groupingOf(styled, worded("x"), worded("y"), ample, saying("c")), [[0, 1, 3], [2], [4]]);
  t.match(merged([styled, ample].map((plan) => caseOf(plan))), { handwritten: true, budget: 60 });
});

t.test(
  "a case that needs long waits goes with the set-ups, and one that needs a fast agent with the crashes",
  async (t) => {
    const plans = [
      saying("a"),
      stdio([faulty("stderr-flood")]),
      saying("b"),
      stdio([faulty("crash")]),
    ];
    const owners = [{}, { needsLongWaits: true }, { needsFastAgent: true }, {}];
    const cases = [
      ...plans.map((plan, at) => caseOf(plan, owners[at])),
      caseOf({ ...saying("c"), handwritten: true }),
    ];
    t.same(grouping(cases), [[4, 1], [2, 3], [0]]);
  },
);

t.test(
  "handshakes share a launch, and can be split again by the outcome that they allow",
  async (t) => {
    const plans = [{ name: "" }, { name: "a" }, { name: 7 }].map((members) =>
      stdio(startingWith(handshake(members))),
    );
    t.same(groupingOf(...plans, saying("a")), [[0, 1, 2], [3]]);
    const [nameless, named, numbered] = plans.map((plan) => caseOf(plan));
    t.same(byHandshake([nameless, named, numbered]), [[nameless, numbered], [named]]);
  },
);

t.test(
  "a handshake that may end the run comes last in a launch of others, one kind to a launch",
  async (t) => {
    const [first, second] = ["other-major", "version-refused"].map((fault) =>
      stdio(startingWith({ fault })),
    );
    t.same(groupingOf(first, stdio([faulty("hang")]), second, saying("a")), [[1, 0], [3], [2]]);
  },
);

t.test(
  "a fault about the agent's process keeps a real one, away from those that need none",
  async (t) => {
    for (const fault of [
      "crash",
      "sigkill",
      "close-stdout",
      "stderr-logs",
      "hang-past-sigterm",
      "exit-leaving-child",
    ])
      t.ok(needsProcess(stdio([passing], [faulty(fault)])), fault);
    t.ok(needsProcess(stdio(startingWith(faulty("crash-at-initialize")))));
    t.ok(needsProcess({ ...saying("a"), budget: 1 }));
    t.notOk(needsProcess(stdio([faulty("hang")], [faulty("error-reply")])));
    t.same(groupingOf(stdio([faulty("crash")]), saying("a"), stdio([faulty("exit-0")])), [
      [0, 2],
      [1],
    ]);
  },
);

t.test(
  "a case that may hold a runtime up starts first and alone, with long waits unless generated",
  async (t) => {
    const plans = ["hang", "trickle-body", "trickle-sse-comments", "slow-reply"].map((it) =>
      http([faulty(it)]),
    );
    t.same(groupingOf(...plans), [[1], [2], [0, 3]]);
    t.same(
      plans.map((plan) => needsLongWaits(caseOf(plan))),
      [false, true, true, false],
    );
    t.notOk(needsLongWaits({ plan: plans[1], owners: [] }));
  },
);

t.test(
  "waits take as few launches as their limit allows, apart from the cases that have none",
  async (t) => {
    const hangs = times(18, () => stdio([faulty("hang")]));
    t.same(groupingOf(...hangs, saying("a"), saying("b")), [
      times(17, (index) => index),
      [17],
      [18, 19],
    ]);
  },
);

t.test("the suite's batches hold each of its cases once, and none is long", async (t) => {
  const cases = casesOf(runtimeChecks);
  for (const countsEachStep of [true, false]) {
    const batches = batched(cases, countsEachStep);
    t.equal(batches.flat().length, cases.length);
    t.equal(new Set(batches.flat()).size, cases.length);
    const beforeTheEnd = batches.map((batch) => batch.filter(({ plan }) => !endsRun(plan)));
    t.ok(beforeTheEnd.every((batch) => batch.length === 0 || waitsIn(merged(batch)) <= 17));
    t.ok(
      batches.every((batch) => merged(batch).scenarios.length <= 500),
      "each can be saved as a case",
    );
  }
});
