// A test file of your own. Run it with `node --test`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fuzz, render, run, startFaultAgent } from "ecp-conformance";

const target = process.env.AGENT ?? "node dist/examples/agent/main.js";

test("the agent keeps every MUST", async ({ signal }) => {
  const report = await run({ target, signal });
  assert.equal(report.exit_code, 0, render(report, "md"));
});

test("generated traffic does not break it", async (t) => {
  const onEvent = (event) =>
    event.type === "failure" && t.diagnostic(`${event.id}: ${event.actual}`);
  const report = await fuzz({ target, runs: 50, seed: 1, signal: t.signal, onEvent });
  assert.equal(report.exit_code, 0, render(report, "md"));
});

test("a fault agent stands in for a broken one", async (t) => {
  const agent = await startFaultAgent("http-500");
  t.after(agent.stop);
  const response = await fetch(agent.target, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "agent/step",
      params: { input: "hello" },
    }),
  });
  assert.equal(response.status, 500);
});
