import fc from "fast-check";
import t from "tap";
import { sampleOf } from "../../src/agent/manifest/sample.js";

const scenario = (name, length, isDataset) => ({
  name,
  isDataset,
  count: length,
  inputs: Array.from({ length }, (_, index) => `${name} ${index}`),
});
const inputsOf = (sample) => sample.flatMap(({ steps }) => steps.map(({ input }) => input));

t.test("a sample keeps within its cap, has no step twice, and is whole if that fits", async (t) => {
  const shapes = fc.array(fc.tuple(fc.integer({ min: 1, max: 30 }), fc.boolean()), {
    maxLength: 8,
  });
  const holds = (shapes, most, seed) => {
    const scenarios = shapes.map((shape, index) => scenario(`s${index}`, ...shape));
    const [all, taken] = [
      scenarios.flatMap(({ inputs }) => inputs),
      inputsOf(sampleOf(scenarios, most, seed)),
    ];
    const isInOrder = taken.join() === all.filter((input) => taken.includes(input)).join();
    return isInOrder && taken.length <= most && (all.length > most || taken.length === all.length);
  };
  t.doesNotThrow(() => fc.assert(fc.property(shapes, fc.nat(200), fc.nat(), holds), { seed: 1 }));
});

t.test("conversations are played whole, beside rows that the seed chooses", async (t) => {
  const scenarios = [scenario("a", 4, false), scenario("b", 4, false), scenario("rows", 100, true)];
  const sample = sampleOf(scenarios, 10, 1);
  t.same(
    sample.map(({ steps }) => steps.length),
    [4, 6],
  );
  t.same(sampleOf(scenarios, 10, 1), sample);
  t.notSame(inputsOf(sampleOf(scenarios, 10, 2)), inputsOf(sample));
});

t.test("where rows are long, the sample has fewer", async (t) => {
  const long = { ...scenario("rows", 100, true), characters: 320_000_000 };
  t.equal(inputsOf(sampleOf([long], 100, 1)).length, 10);
});
