// A small, seeded part of bench/chance.ts, and what `replay` and the step cap make of chance.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { replay, run } from "../../src/index.js";
import { plumbing } from "../support/agents.js";
import { chanceAgent, runByChance } from "../support/chance.js";
import { scratch } from "../support/paths.js";
import { checkIn, withStatus } from "../support/reports.js";
import { writeShopManifest } from "./planted/shop.js";
import { SLIPS } from "./planted/slips.js";

t.jobs = 3;

for (const [slip, step, transport] of [
  ["arguments-as-text", 22, "stdio"],
  ["stray-print", 28, "stdio"],
  ["twice", 9, "stdio"],
  ["null-id", 24, "stdio"],
  ["nan", 32, "stdio"],
  ["crash", 15, "http"],
  ["as-text", 21, "http"],
  ["unanswered", 30, "stdio"],
]) {
  t.test(
    `${slip} at step ${step} over ${transport} fails its own rule, and no other`,
    async (t) => {
      const { report } = await runByChance(slip, step, transport, { timeout: 3 });
      t.same([report.exit_code, withStatus(report, "fail", "blocked")], [1, [SLIPS[slip].breaks]]);
      t.match(checkIn(report, SLIPS[slip].breaks), { shown: "once", seen: { times: 1 } });
    },
  );
}

for (const [name, breaks] of [
  ["answers-notifications-late", "notification/no-reply"],
  ["repeats-an-old-reply", "jsonrpc/one-reply"],
]) {
  t.test(
    `the extra reply of ${name} is not held against the request that is in flight`,
    async (t) => {
      const only = [
        breaks,
        ...["same-id", "one-reply", "valid-call", "unknown-method"].map((id) => `*/${id}`),
      ];
      t.same(withStatus(await run({ target: plumbing(name), only, runs: 0 }), "fail", "blocked"), [
        breaks,
      ]);
    },
  );
}

t.test("a provider's errors cost no grade, and the step cap stays exact", async (t) => {
  for (const transport of ["stdio", "http"]) {
    const { report, steps } = await runByChance("provider-error", "rate:0.1:55", transport);
    t.ok(report.evidence.steps.errors > 1);
    t.equal(report.grade, "hardened");
    t.ok(steps <= report.cost.steps && report.cost.steps <= 50);
  }
});

t.test(
  "an error at every second step of a process is put down to that, and not to the reset",
  async (t) => {
    const { report } = await runByChance("provider-error", "every:2", "stdio", {
      only: ["step/*", "state/*"],
      runs: 0,
    });
    t.same(withStatus(report, "fail"), ["step/repeated"]);
  },
);

t.test("a scenario that a provider's error cuts short is played again to its end", async (t) => {
  const manifest = writeShopManifest(scratch(t), { rows: 1 });
  const { report } = await runByChance("provider-error", 2, "stdio", {
    manifest,
    only: ["step/*"],
    runs: 0,
  });
  t.match(report, {
    exit_code: 0,
    evidence: { steps: { errors: 1 }, manifest: { steps: { played: 4, of: 4 } } },
  });
});

t.test(
  "a case that came by chance is replayed often, and says how little a pass proves",
  async (t) => {
    const out = scratch(t);
    const options = { only: ["step/status", "step/repeated"], runs: 0, out };
    const failure = checkIn(
      await run({ ...chanceAgent(out, "bad-status", 3), ...options }),
      "step/status",
    );
    const saved = join(out, failure.case);
    t.same(JSON.parse(readFileSync(saved, "utf8")).seen, failure.seen);

    t.equal((await replay(saved, chanceAgent(scratch(t), "bad-status", 14))).exit_code, 1);
    const report = await replay(saved, {
      ...chanceAgent(scratch(t), "bad-status", 0),
      maxSteps: 10,
    });
    t.match(report, { exit_code: 0, warnings: [/0 of 3 tries.*--max-steps/], cost: { steps: 10 } });
  },
);
