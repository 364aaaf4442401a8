// The reference runtime, through the proxy and without it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import t from "tap";
import { analyze, replay } from "../../src/index.js";
import { bodyOf, faultAgent, respond, serve } from "../support/agents.js";
import { scratch } from "../support/paths.js";
import { referenceBin } from "../support/python.js";
import { brokenMusts, checkIn } from "../support/reports.js";
import { proxyLine, startHttpProxy } from "./support.js";

const bin = referenceBin(t, "0.10.0");
const skip = bin === undefined;

/** Sound, but for a tool call whose arguments are text, and a crash. */
const AGENT = `
import json, sys
for line in sys.stdin:
    call = json.loads(line)
    text = call["params"].get("input")
    result = {"name": "shop", "protocol_version": "1.0", "capabilities": {}}
    if text == "crash": sys.exit(1)
    if text: result = {"status": "done", "public_output": text}
    if text == "refund": result["tool_calls"] = [{"name": "refund", "arguments": "{}"}]
    print(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": result}), flush=True)
`;

/** The exit reason and the output of each step. */
async function evaluate(t, target, scenarios, ...flags) {
  const cwd = scratch(t);
  const listed = scenarios.map((inputs, at) => ({
    name: `s${at}`,
    steps: inputs.map((input) => ({ input })),
  }));
  writeFileSync(
    join(cwd, "m.yaml"),
    JSON.stringify({ manifest_version: "v1", name: "m", target, scenarios: listed }),
  );
  await execa(join(bin, "ecp"), ["run", "--manifest", "m.yaml", "--json-out", "r.json", ...flags], {
    cwd,
    reject: false,
  });
  const report = JSON.parse(readFileSync(join(cwd, "r.json"), "utf8"));
  return report.scenarios.flatMap(({ steps }) =>
    steps.map(({ exit_reason, output }) => output ?? exit_reason),
  );
}

t.test(
  "stdio: the outcomes are the same, and the faulty steps are found and replayed",
  { skip },
  async (t) => {
    const [folder, out] = [scratch(t), scratch(t)];
    writeFileSync(join(out, "agent.py"), AGENT);
    const target = `'${join(bin, "python")}' '${join(out, "agent.py")}'`;
    const scenarios = [["Grüße", "b"], ["a", "refund", "c"], ["crash"]];
    const expected = ["Grüße", "b", "a", "protocol_error", "skipped", "transport_error"];
    t.same(await evaluate(t, target, scenarios), expected);
    t.same(await evaluate(t, proxyLine(target, folder), scenarios), expected);

    const report = await analyze(folder, { out });
    t.same(brokenMusts(report), ["session/stays-alive", "step/tool-calls"]);
    const failure = checkIn(report, "step/tool-calls");
    t.match(failure.where, /\.jsonl, step 2$/);
    t.equal(
      checkIn(await replay(join(out, failure.case), { target }), "step/tool-calls").status,
      "fail",
    );
    t.match(await analyze(folder, { role: "runtime" }), { exit_code: 0 });
  },
);

t.test("HTTP: the outcomes are the same", { skip }, async (t) => {
  const agent = await serve(t, async (request, response) => {
    const message = await bodyOf(request);
    if (message.includes("drop")) response.destroy();
    else if (message.includes("page")) response.end("<h1>Welcome</h1>");
    else respond(response, message);
  });
  const scenarios = [["Grüße", "drop", "c"], ["page"], ["a"]];
  const expected = ["Grüße", "transport_error", "skipped", "protocol_error", "a"];
  t.same(await evaluate(t, agent, scenarios), expected);
  t.same(await evaluate(t, (await startHttpProxy(t, agent)).url, scenarios), expected);
});

t.test("--inject hang@2 gives ok, timeout, skipped", { skip }, async (t) => {
  const folder = scratch(t);
  const target = proxyLine(faultAgent().target, folder, "--inject", "hang@2");
  t.same(await evaluate(t, target, [["a", "b", "c"]], "--timeout", "5"), [
    "a",
    "timeout",
    "skipped",
  ]);
  t.match(await analyze(folder), { exit_code: 0, warnings: [/played the fault hang/] });
});
