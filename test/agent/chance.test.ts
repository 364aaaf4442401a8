// A small, seeded part of bench/chance.ts, and what `replay` and the step cap make of chance.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { MIXED_ROWS } from "../../bench/chance/mixed.js";
import { replay, run } from "../../src/index.js";
import { plumbing } from "../support/agents.js";
import { chanceAgent, runByChance } from "../support/chance.js";
import { scratch } from "../support/paths.js";
import { checkIn, withStatus } from "../support/reports.js";
import { writeShopManifest } from "./planted/shop.js";
import { SLIPS } from "./planted/slips.js";

t.setTimeout(600_000);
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
      const { report } = await runByChance(`${slip}@step:${step}`, transport);
      t.same([report.exit_code, withStatus(report, "fail", "blocked")], [1, [SLIPS[slip].breaks]]);
      t.match(checkIn(report, SLIPS[slip].breaks), { seen: { times: 1 } });
    },
  );
}

// The rows that wait out pauses are covered by test/unit/engine, on a simulated clock.
for (const [name, transport] of [
  ["an error at every second step", "http"],
  ["an outage of 2 s", "stdio"],
  ["a gateway that sheds one request in 100", "running"],
  ["a conversation that overflows", "stdio"],
  ["two faults, each on one step in ten", "stdio"],
  ["a step answered with the id of initialize", "stdio"],
]) {
  t.test(`an agent with ${name} gets the right verdict`, async (t) => {
    const row = MIXED_ROWS.find((it) => it.name === name && it.transports.includes(transport));
    const { report } = await runByChance(row.faults(2), transport, { timeout: 30 });
    const { incomplete } = report;
    t.ok(row.isRight(report), name, { incomplete, others: withStatus(report, "fail", "blocked") });
  });
}

for (const [name, breaks] of [
  ["answers-notifications-late", "notification/no-reply"],
  ["repeats-an-old-reply", "jsonrpc/one-reply"],
]) {
  t.test(`the extra reply of ${name} is not held against the request in flight`, async (t) => {
    const others = ["same-id", "one-reply", "valid-call", "unknown-method"].map((id) => `*/${id}`);
    const report = await run({ target: plumbing(name), only: [breaks, ...others], runs: 0 });
    t.same(withStatus(report, "fail", "blocked"), [breaks]);
  });
}

t.test("a provider's errors cost no grade, are listed, and keep to the step cap", async (t) => {
  const { report, steps } = await runByChance("provider-error@rate:0.1:55", "stdio", { jobs: 1 });
  t.equal(report.grade, "hardened");
  t.ok(report.evidence.steps.errors > 1);
  t.match(report.error_replies, {
    length: 1,
    0: { code: -32000, message: "upstream overloaded", count: report.evidence.steps.errors },
  });
  t.same([report.error_replies[0].outcome, report.error_replies[0].check], ["chance", undefined]);
  t.ok(steps <= report.cost.steps && report.cost.steps <= 100);
});

t.test("an agent that errs on half its steps has shown too little", async (t) => {
  const options = { only: ["step/*", "state/*"], runs: 0 };
  const { report } = await runByChance("provider-error@every:2", "running", options);
  t.match(report, { exit_code: 3, grade: null, incomplete: /upstream overloaded[^]*--rate-limit/ });
  t.same(withStatus(report, "fail"), []);
});

t.test("a scenario that a provider's error cuts short is played again to its end", async (t) => {
  const manifest = writeShopManifest(scratch(t), { rows: 1 });
  const options = { manifest, only: ["step/status"], runs: 0, jobs: 1 };
  const { report } = await runByChance("provider-error@step:2", "stdio", options);
  t.match(report, {
    exit_code: 0,
    evidence: { steps: { errors: 1 }, manifest: { steps: { played: 4, of: 4 } } },
  });
});

t.test("a crash is found though a provider's error hid it at the first try", async (t) => {
  const options = { only: ["step/any-text"], runs: 0, jobs: 1 };
  const { report } = await runByChance("provider-error@step:2 crash@empty", "stdio", options);
  t.same(withStatus(report, "fail"), ["step/any-text"]);
});

t.test("a check's case ends at a provider's error, so no void step is paid for", async (t) => {
  const options = { only: ["step/repeated"], runs: 0, jobs: 1 };
  const clean = await runByChance("provider-error@step:0", "stdio", options);
  const { report, steps } = await runByChance("provider-error@step:2", "stdio", options);
  t.equal(report.exit_code, 0);
  t.equal(steps, clean.steps + 2, "the step that erred, and one try of it");
});

t.test(
  "a case that came by chance is replayed often, and says how little a pass proves",
  async (t) => {
    const out = scratch(t);
    const options = { only: ["step/status", "step/repeated"], runs: 0, out };
    const first = await run({ ...chanceAgent(out, "bad-status@step:3"), ...options });
    const failure = checkIn(first, "step/status");
    const saved = join(out, failure.case);
    t.same(JSON.parse(readFileSync(saved, "utf8")).seen, failure.seen);

    t.equal((await replay(saved, chanceAgent(scratch(t), "bad-status@step:14"))).exit_code, 1);
    const sound = chanceAgent(scratch(t), "bad-status@step:0");
    t.match(await replay(saved, { ...sound, maxSteps: 16 }), {
      exit_code: 0,
      warnings: [/did not come again in 3 tries.*--max-steps/],
      cost: { steps: 16 },
    });
  },
);
