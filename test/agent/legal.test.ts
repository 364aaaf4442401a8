import { writeFileSync } from "node:fs";
import { join } from "node:path";
import t from "tap";
import { oddities } from "../../fault-agents/catalogue/agent-oddities.js";
import { messages } from "../../src/agent/case/messages.js";
import { replay, run } from "../../src/index.js";
import { legalAgents } from "../fresh-eyes/index.js";
import { exampleAgent, faultAgent, freePort, plumbing } from "../support/agents.js";
import { scratch } from "../support/paths.js";
import { referenceBin } from "../support/python.js";
import { brokenMusts, checkIn, withStatus } from "../support/reports.js";

const timeout = 280_000;
t.setTimeout(timeout);
t.jobs = 3;

for (const reach of [{ target: exampleAgent }, { start: `${exampleAgent} --http` }]) {
  t.test(`the example is hardened with --${Object.keys(reach)}, within its budget`, { timeout }, async (t) => {
    const report = await run({ ...reach, require: "hardened" });
    t.same(withStatus(report, "fail", "blocked", "error"), []);
    t.match(report, { grade: "hardened", exit_code: 0, conformant: true, protocol_version: "1.0" });
    t.ok(report.cost.launches <= 8, "at most 8 launches", report.cost);
    t.ok(Object.keys(report.coverage.cases).length > 0, "the property phase ran");
    const { cost } = await run({ ...reach, runs: 0 });
    t.ok(cost.steps <= 25, "at most 25 scripted steps", cost);
  });
}

t.test("--max-steps is a cap, and 0 is a free readiness check", { timeout }, async (t) => {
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
  t.test(`the legal agent ${name} passes strict`, { timeout }, async (t) => {
    const report = await run(reach);
    t.same(brokenMusts(report), []);
    t.match(report, { exit_code: 0, grade: /strict|hardened/ });
  });
}

const STEP = '{"jsonrpc":"2.0","id":7,"method":"agent/step","params":{"input":"a"}}';
const RESET = '{"jsonrpc":"2.0","id":7,"method":"agent/reset"}';
const DEEP = `{"jsonrpc":"2.0","id":8,"method":"nope","params":${"[".repeat(40)}${"]".repeat(40)}}`;
for (const [name, target, first, second] of [
  ["two calls with one id, answered out of order", plumbing("out-of-order"), STEP, RESET],
  [
    "an error for a blank line, ahead of a request that may be refused",
    faultAgent("odd-answers-blank-lines").target,
    "",
    DEEP,
  ],
]) {
  t.test(`replies are paired kindly: ${name}`, async (t) => {
    const file = join(scratch(t), "case.json");
    const moves = [messages(1, "").initialize(), { send: first, pipelined: true }, { send: second }];
    const saved = { case_version: 1, role: "agent", check: "jsonrpc/one-reply", transport: "stdio" };
    writeFileSync(file, JSON.stringify({ ...saved, case: { input: "hello", moves } }));
    const report = await replay(file, { target });
    t.match({ failed: withStatus(report, "fail").join(), code: report.exit_code }, { failed: /^$/, code: 0 });
  });
}
