import fc from "fast-check";
import t from "tap";
import { compare, comparisonKey } from "../../src/report/compare.js";
import { diff, renderDiff } from "../../src/report/diff.js";
import { check, failure } from "../report/samples.js";

const MIRROR = { worse: "better", better: "worse", changed: "changed" };

function failing(...causes) {
  const [first, ...more] = causes.map((cause) => ({ ...failure("a/b"), cause }));
  return check("a/b", "core", "fail", { ...first, more });
}

const anyResult = fc.oneof(
  fc
    .tuple(fc.constantFrom("pass", "fail", "blocked", "error", "skip"), fc.boolean())
    .map(([status, hasFeature]) => check("a/b", "core", status, hasFeature && { feature: "csv" })),
  fc.constant(check("a/b", "core", "skip", { feature: "csv", unsupported: true })),
  fc.subarray(["crash", "no-reply", "abort"], { minLength: 1 }).map((them) => failing(...them)),
);

t.test("swapping two results mirrors their comparison, in the matrix and in diff", async (t) => {
  const seen = new Set();
  const directionsInDiff = (older, newer) =>
    Object.values(diff({ checks: [older] }, { checks: [newer] }))
      .flat()
      .map(({ direction }) => direction);
  const mirrors = fc.property(anyResult, anyResult, (one, other) => {
    const forth = compare(one, other)?.direction;
    seen.add(forth);
    return (
      compare(other, one)?.direction === MIRROR[forth] &&
      directionsInDiff(one, other).join() === (forth ?? "") &&
      directionsInDiff(other, one).join() === (MIRROR[forth] ?? "")
    );
  });
  fc.assert(mirrors, { seed: 1, numRuns: 1000 });
  t.same([...seen].sort(), ["better", "changed", "worse", undefined]);
});

t.test("results with one key compare alike with any other", async (t) => {
  const results = fc.sample(anyResult, { seed: 2, numRuns: 100 });
  const byKey = new Map(results.map((result) => [comparisonKey(result), result]));
  const comparisonsOf = (one) => [...byKey.values()].map((other) => compare(one, other));
  t.same(
    results.map(comparisonsOf),
    results.map((result) => comparisonsOf(byKey.get(comparisonKey(result)))),
  );
});

t.test("a check that fails in another way has changed, and says how", async (t) => {
  const before = failing("crash", "abort");
  const after = failing("crash", "no-reply");
  t.same(compare(before, after), {
    direction: "changed",
    how: "It fails in a new way: no-reply. No longer seen: abort.",
  });
  t.match(
    renderDiff(diff({ checks: [before] }, { checks: [after] })),
    /^Changed, with a failure that is new \(1\)\n.* fail -> fail. It fails in a new way: no-reply. No /,
  );
});
