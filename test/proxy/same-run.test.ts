// The proxy changes no run of the reference runtime, and `analyze` names the rule that the live suite names.
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import t from "tap";
import { soundAgents } from "../../bench/subjects/index.js";
import { oddities } from "../../fault-agents/catalogue/agent-oddities.js";
import { faultNamed } from "../../fault-agents/catalogue/index.js";
import { standaloneResponder } from "../../fault-agents/responder.js";
import { startServer } from "../../src/agent/client/http-server.js";
import { analyze, run } from "../../src/index.js";
import { unicodeEscape } from "../../src/protocol/json.js";
import { PLANTED } from "../agent/planted/index.js";
import { freeAgents, legalAgents } from "../fresh-eyes/index.js";
import { exampleAgent, faultAgent } from "../support/agents.js";
import { scratch } from "../support/paths.js";
import { referenceBin } from "../support/python.js";
import { brokenMusts, withStatus } from "../support/reports.js";
import { initialize, proxyLine, startHttpProxy, step } from "./support.js";

t.jobs = 3;

const bin = referenceBin(t, "0.10.0");
const INPUTS = ["hello", "hello", "Grüße"];
/** Runs `ecp` with the words of each line, which spares a start of Python for each run. */
const REFERENCE = `
import contextlib, json, sys
from ecp_runtime import runner
from ecp_runtime.cli import app
for line in sys.stdin:
    # Ids come from the clock, and some agents take their choices from the message.
    calls = iter(range(10**12, 10**13))
    runner.int = lambda value: next(calls) if isinstance(value, float) and value > 1e12 else int(value)
    with contextlib.redirect_stdout(sys.stderr), contextlib.suppress(SystemExit):
        app(json.loads(line))
    print(flush=True)
`;
const [runtimes, idle] = [[], []];
t.teardown(() => runtimes.forEach((runtime) => runtime.stdin.end()));

function startRuntime() {
  const child = spawn(join(bin, "python"), ["-c", REFERENCE], {
    stdio: ["pipe", "pipe", "ignore"],
  });
  runtimes.push(child);
  return { child, lines: createInterface(child.stdout)[Symbol.asyncIterator]() };
}

/** The exit reason and the output of each step, on a fresh agent. With `isProxied`, also the analysis. */
async function evaluate(t, { start, target = "" }, isProxied) {
  let folder = scratch(t);
  if (start) {
    const { url, tree } = await startServer(
      { start, target, timeoutMs: 30_000 },
      new AbortController().signal,
    );
    t.teardown(() => tree.stop());
    target = url.href;
    if (isProxied) ({ url: target, folder } = await startHttpProxy(t, target));
  } else if (isProxied) target = `exec ${proxyLine(target, folder)}`;
  const [manifest, out] = ["m.yaml", "r.json"].map((name) => join(folder, name));
  const scenarios = [{ name: "s", steps: INPUTS.map((input) => ({ input })) }];
  writeFileSync(manifest, JSON.stringify({ manifest_version: "v1", name: "m", target, scenarios }));
  const runtime = idle.pop() ?? startRuntime();
  runtime.child.stdin.write(
    `${JSON.stringify(["run", "--manifest", manifest, "--json-out", out, "--timeout", "5"])}\n`,
  );
  await runtime.lines.next();
  idle.push(runtime);
  const [{ steps }] = JSON.parse(readFileSync(out, "utf8")).scenarios;
  const outcomes = steps.map(({ exit_reason, output }) => [exit_reason, output]);
  return { outcomes, report: isProxied ? await analyze(folder) : undefined };
}

const legal = [
  { name: "example", target: exampleAgent },
  { name: "example-http", start: `${exampleAgent} --http` },
  ...freeAgents(1),
  ...soundAgents,
  ...(bin ? legalAgents(join(bin, "python")) : []),
  ...oddities.map(({ name, transport }) => ({ name, ...faultAgent(name, transport) })),
];

for (const agent of legal) {
  t.test(
    `the legal agent ${agent.name} runs the same, and breaks no MUST`,
    { skip: !bin },
    async (t) => {
      const [direct, proxied] = [await evaluate(t, agent, false), await evaluate(t, agent, true)];
      t.same(proxied.outcomes, direct.outcomes);
      t.same(brokenMusts(proxied.report), []);
      if (direct.outcomes[0][0] === "ok")
        t.equal(proxied.report.exit_code, 0, proxied.report.incomplete);
    },
  );
}

/** Whether the calls of a run, as Python spells them, set the fault off and are answered differently for it. */
function showsInRun(fault) {
  const responder = standaloneResponder(fault);
  const head =
    fault.transport === "http" ? "POST /ecp HTTP/1.1\naccept-encoding: identity" : undefined;
  return [initialize(1e12), ...INPUTS.map((input, at) => step(1e12 + at + 1, input))].some(
    (call) => {
      const bytes = Buffer.from(call.replace(/[:,]/g, "$& ").replace(/[^ -~]/g, unicodeEscape));
      const { actions, healthy, fault: played } = responder.respond({ bytes, head });
      const isNoChange = ({ pattern, template }) =>
        pattern ? healthy.reply.search(pattern) < 0 : template === "{reply}";
      return played && (actions.length === 0 || !actions.every(isNoChange));
    },
  );
}

/** What only an experiment can settle. A recording gives the rule that was broken, or else this exit code. */
const WITHOUT_EXPERIMENT = {
  "third-step-has-no-status": "step/status",
  "needs-compact-json": "jsonrpc/valid-call",
  "never-answers-steps": 3,
  "steps-fail": 3,
  "needs-origin": 3,
  "outlives-input": 0,
};

t.test(
  "an HTTP agent that crashes in a step fails one check, live and recorded",
  { skip: !bin },
  async (t) => {
    const agent = faultAgent("crash", "http");
    const live = await run({ ...agent, only: ["jsonrpc/reply", "session/stays-alive"], runs: 0 });
    for (const report of [live, (await evaluate(t, agent, true)).report])
      t.same(withStatus(report, "fail"), ["session/stays-alive"]);
  },
);

// test/agent/faults.test.ts holds the live suite to the same table.
for (const [id, names] of Object.entries(PLANTED)) {
  for (const { name, transport } of names.map(faultNamed).filter(showsInRun)) {
    const expected = WITHOUT_EXPERIMENT[name] ?? id;
    t.test(`analyze gives ${expected} for ${name}`, { skip: !bin }, async (t) => {
      const { report } = await evaluate(t, faultAgent(name, transport), true);
      const failed = withStatus(report, "fail");
      if (typeof expected === "number") t.same([report.exit_code, failed], [expected, []]);
      else t.ok(failed.includes(expected), `it failed ${failed.join(", ")}; ${report.incomplete}`);
    });
  }
}
