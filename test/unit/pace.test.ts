import t from "tap";
import { Pace } from "../../src/agent/pace.js";

/** How long so many workers wait, if each asks for a turn at the same moment. */
const waitsOf = (pace, workers) => Array.from({ length: workers }, () => pace.takeTurn(1, 0));

t.test("steps are not spaced until an error has come by chance", async (t) => {
  const pace = new Pace();
  t.notOk(pace.isSlowed);
  t.same(waitsOf(pace, 3), [0, 0, 0]);
});

t.test("a lone error costs under a second in all, and is then forgotten", async (t) => {
  const pace = new Pace();
  pace.slowDown("by-half");
  t.ok(pace.isSlowed);
  t.ok(waitsOf(pace, 60).at(-1) < 1000);
  t.notOk(pace.isSlowed);
});

t.test("many errors slow a run as much as a plain step that errs, and no more", async (t) => {
  const [often, fully] = [new Pace(), new Pace()];
  for (let errors = 0; errors < 20; errors++) often.slowDown("by-half");
  fully.slowDown("fully");
  t.same(waitsOf(often, 2), [0, 2000]);
  t.same(waitsOf(fully, 2), [0, 2000]);
});

t.test("a message with no step does not wait", async (t) => {
  const pace = new Pace();
  pace.slowDown("fully");
  pace.takeTurn(1, 0);
  t.equal(pace.takeTurn(0, 0), 0);
});
