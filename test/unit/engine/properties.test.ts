// The engine against targets that fast-check invents, with no process.
import fc from "fast-check";
import t from "tap";
import { inventedRun, RULES, TRIGGERS } from "./invented-target.js";

const WORDS = Object.keys(TRIGGERS);
const SUITE = [
  ["plain"],
  ["plain", "plain", "plain"],
  ...WORDS.flatMap((word) => [[word], ["plain", word]]),
  WORDS,
];
const PROOFS = RULES.filter((rule) => rule !== "error");
const SIGHTINGS = 1500;
const SETTINGS = { seed: 1, numRuns: 150 };

const seed = fc.integer({ min: 1, max: 1e6 });
const limits = fc.oneof(
  fc.tuple(fc.constant("bucket"), fc.integer({ min: 3, max: 10 }), fc.integer({ min: 1, max: 5 })),
  fc.tuple(fc.constant("window"), fc.integer({ min: 1, max: 10 }), fc.integer({ min: 3, max: 5 })),
  fc.tuple(fc.constant("outage"), fc.integer({ min: 1, max: 15 }), fc.integer({ min: 1, max: 12 })),
  fc.tuple(fc.constant("quota"), fc.integer({ min: 1, max: 20 })),
);
const errsByChance = fc.tuple(fc.constantFrom("rate", "bursts"), fc.constant(0.1), seed);
const faultWith = (members) =>
  fc.record({
    answer: fc.constantFrom(...RULES),
    trigger: fc.constantFrom(undefined, ...WORDS),
    chance: fc.constantFrom(1, 0.1, 0.3),
    ...members,
  });
const anyTarget = fc.record({
  faults: fc.array(faultWith({}), { maxLength: 3 }),
  provider: fc.option(fc.oneof(limits, errsByChance), { nil: undefined }),
  maxSteps: fc.constantFrom(Infinity, 100, 25),
  seed,
});

async function runSuite(target) {
  const run = inventedRun(target);
  const seen = [];
  let incomplete;
  for (const words of SUITE) {
    const examined = await run.examine(words);
    seen.push(...examined.record.map(({ answer }) => answer));
    incomplete = examined.incomplete;
    if (incomplete) break;
  }
  return { ...run, seen, incomplete };
}

const holds = (t, arbitrary, test) =>
  t.resolves(fc.assert(fc.asyncProperty(arbitrary, test), SETTINGS));

t.test("a sound target is never failed for a limiter, an outage or a quota", (t) =>
  holds(t, limits, async (provider) => (await runSuite({ provider })).failed().length === 0),
);

t.test("an outage that ends within the pauses leaves the run complete", (t) =>
  holds(
    t,
    limits.filter(([name]) => name === "outage"),
    async (provider) => (await runSuite({ provider })).incomplete === undefined,
  ),
);

t.test("a steady fault fails the check of its trigger, or else its rule, and no other", (t) =>
  holds(t, faultWith({ chance: fc.constant(1) }), async (fault) => {
    const run = await runSuite({ faults: [fault] });
    return run.failed().join() === (fault.trigger ?? fault.answer);
  }),
);

t.test("whatever the target, the cap holds, and a proof that was seen fails or blocks", (t) =>
  holds(t, anyTarget, async (target) => {
    const run = await runSuite(target);
    const brokenRules = [...RULES, ...WORDS].flatMap((id) =>
      run.outcomeOf(id).findings.map(({ rule }) => rule.id),
    );
    const isAccountedFor = (rule) =>
      brokenRules.includes(rule) || run.outcomeOf(rule).status === "blocked";
    // The record that ends a run is not judged to its end.
    const proofs = run.incomplete ? [] : PROOFS.filter((rule) => run.seen.includes(rule));
    const isInvented = (rule) =>
      rule !== "error" && !target.faults.some(({ answer }) => answer === rule);
    return (
      run.times.length <= target.maxSteps &&
      proofs.every(isAccountedFor) &&
      !brokenRules.some(isInvented)
    );
  }),
);

t.test("over all targets, at least 97 runs of 100 blame only what has a fault", async (t) => {
  const targets = fc.sample(anyTarget, { seed: 2, numRuns: 500 });
  let right = 0;
  for (const target of targets) {
    const run = await runSuite(target);
    const faulty = target.faults.flatMap(({ answer, trigger }) => [answer, trigger]);
    if (run.failed().every((id) => faulty.includes(id))) right++;
  }
  t.ok(right >= 0.97 * targets.length, `${right} of ${targets.length}`);
});

/** The share of sightings beside an innocent trigger for which the experiment says "it matters". */
async function shareThatMatters(answer, chance) {
  let matters = 0;
  for (let seed = 1; seed <= SIGHTINGS; seed++) {
    const run = inventedRun({ faults: [{ answer, chance }], seed });
    await run.examine(["plain"], { record: [{ word: "plain", answer: "ok" }] });
    await run.examine(["odd"], { record: [{ word: "odd", answer }] });
    if (run.failed().some((id) => id !== "garbled")) matters++;
  }
  return matters / SIGHTINGS;
}

for (const chance of [0.1, 0.5]) {
  t.test(`a fault with chance ${chance} passes the experiment as often as predicted`, async (t) => {
    const once = chance ** 3 * (1 - chance) ** 3;
    // An error's experiment starts again, up to four times, if a control errs too.
    const startsAgain = chance * (1 - (1 - chance) ** 2) + chance ** 4 * (1 - chance) ** 2;
    const predicted = { garbled: once, error: (once * (1 - startsAgain ** 5)) / (1 - startsAgain) };
    for (const [answer, share] of Object.entries(predicted)) {
      const measured = await shareThatMatters(answer, chance);
      const deviation = Math.sqrt(share / SIGHTINGS);
      t.ok(
        Math.abs(measured - share) <= 3.5 * deviation,
        `${answer}: ${measured}, against ${share}`,
      );
    }
  });
}
