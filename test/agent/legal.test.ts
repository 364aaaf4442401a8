import { join } from "node:path";
import t from "tap";
import { oddities } from "../../fault-agents/catalogue/agent-oddities.js";
import { run } from "../../src/index.js";
import { freeAgents, legalAgents } from "../fresh-eyes/index.js";
import { exampleAgent, faultAgent, freePort, plumbing } from "../support/agents.js";
import { referenceBin } from "../support/python.js";
import { brokenMusts, checkIn, withStatus } from "../support/reports.js";

t.jobs = 3;

for (const reach of [{ target: exampleAgent }, { start: `${exampleAgent} --http` }]) {
  t.test(`the example is hardened with --${Object.keys(reach)}, within its budget`, async (t) => {
    const report = await run({ ...reach, require: "hardened" });
    t.same(withStatus(report, "fail", "blocked", "error"), []);
    t.match(report, { grade: "hardened", exit_code: 0, conformant: true, protocol_version: "1.0" });
    t.ok(report.cost.steps <= 60, "at most 60 steps", report.cost);
    t.ok(Object.keys(report.coverage.cases).length > 0, "the property phase ran");
  });
}

t.test("--max-steps is a cap, and 0 is a free readiness check", async (t) => {
  const free = await run({ ...faultAgent(), maxSteps: 0 });
  t.match(free, { grade: null, exit_code: 0, cost: { steps: 0 } });
  t.equal(checkIn(free, "step/status").status, "skip");
  const short = await run({ ...faultAgent(), maxSteps: 3 });
  t.match(short, { exit_code: 3, cost: { steps: 3 }, incomplete: /--max-steps 3/ });
});

const bin = referenceBin(t, "0.10.0");
const legal = [
  ...oddities.map(({ name, transport }) => ({ name, ...faultAgent(name, transport), runs: 0 })),
  { name: "out-of-order", target: plumbing("out-of-order") },
  { name: "holds-a-port", target: plumbing("holds-a-port", String(await freePort())) },
  ...(bin ? legalAgents(join(bin, "python")) : []),
];

for (const { name, ...reach } of legal) {
  t.test(`the legal agent ${name} passes strict`, async (t) => {
    const report = await run(reach);
    t.same(brokenMusts(report), []);
    t.match(report, { exit_code: 0, grade: /strict|hardened/ });
  });
}

for (const { name, grade, ...reach } of freeAgents(1).filter(({ grade }) => grade === "hardened")) {
  t.test(`the agent ${name}, which takes any free choice, is hardened`, async (t) => {
    const report = await run({ ...reach, seed: 1 });
    t.same(withStatus(report, "fail", "blocked", "error"), []);
    t.equal(report.grade, grade);
  });
}

t.test(
  "rules that a bare status never exercises are skipped, and the grade is unharmed",
  async (t) => {
    const report = await run({ ...faultAgent("odd-status-only"), runs: 0 });
    for (const id of [
      "step/text-fields",
      "step/tool-calls",
      "step/usage",
      "step/usage-not-null",
      "step/member-names",
    ])
      t.match(checkIn(report, id), { status: "skip", message: /never seen/i }, id);
    t.equal(report.grade, "hardened");
  },
);

t.test("a violation that only a hardened or strict probe provokes has that tier", async (t) => {
  for (const [fault, id, tier] of [
    ["needs-offer", "version/no-offer", "hardened"],
    ["refuses-higher-minor", "version/lower-minor", "strict"],
    ["refuses-config", "initialize/unknown-config", "hardened"],
  ]) {
    const { checks } = await run({
      ...faultAgent(fault),
      only: [id, "initialize/answers"],
      runs: 0,
    });
    t.match(
      checks.filter(({ status }) => status === "fail"),
      { length: 1, 0: { id, tier } },
      fault,
    );
  }
});
