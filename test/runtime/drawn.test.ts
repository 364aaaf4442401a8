import t from "tap";
import { run } from "../../src/index.js";
import { runtimeChecks } from "../../suites/runtime/index.js";
import { withStatus } from "../support/reports.js";
import { DESIGN_FAULTS, POOL_FAULTS } from "./drawn/faults.js";
import { drawnRuntime } from "./drawn/index.js";

t.jobs = 2;

/**
 * Between them they have several workers, both kinds of pool, spares, retries, and another order
 * than the manifest's.
 */
const SEEDS = [18, 24];
const SEQUENTIAL_SEED = 34;

const hardened = runtimeChecks.filter(({ tier }) => tier === "hardened").map(({ id }) => id);

for (const seed of SEEDS) {
  t.test(`the design ${seed} passes strict`, async (t) => {
    const report = await run({ role: "runtime", ...drawnRuntime(seed), skip: hardened, runs: 0 });
    t.same(withStatus(report, "fail", "blocked", "error"), []);
    t.ok(withStatus(report, "pass").includes("reset/heeded"));
    t.equal(report.exit_code, 0);
  });
}

/** The checks beside which a wrong one is most likely to fail. */
const NEIGHBOURS = ["request/initialize-first", "degrade/fresh-agent", "run/fresh-agent"];

async function check(t, seed, { name, changes, caughtBy }) {
  const report = await run({
    role: "runtime",
    ...drawnRuntime(seed, changes),
    only: [...caughtBy, ...NEIGHBOURS],
    runtimeTimeout: 2,
  });
  t.same(withStatus(report, "fail"), caughtBy, `the design ${seed}, if it ${name}`);
}

t.test("a fault of design fails its own check", async (t) => {
  await Promise.all(DESIGN_FAULTS.map((each) => check(t, SEQUENTIAL_SEED, each)));
});

t.test("a careless pool is caught, in any order and with any number of workers", async (t) => {
  for (const seed of [...SEEDS, SEQUENTIAL_SEED])
    await Promise.all(POOL_FAULTS.map((each) => check(t, seed, each)));
});
