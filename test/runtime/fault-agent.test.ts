import { once } from "node:events";
import { execa } from "execa";
import t from "tap";
import { catalogue } from "../../fault-agents/catalogue/index.js";
import { listFaults, startFaultAgent } from "../../src/runtime/fault-agent.js";
import { runtimeChecks } from "../../suites/runtime/index.js";
import { cli } from "../support/paths.js";

const INITIALIZE =
  '{"jsonrpc":"2.0","id":"a","method":"agent/initialize","params":{"protocol_version":"1.4"}}';
const STEP =
  '{"jsonrpc":"2.0","params":{"id":1,"input":"hi"},"id":9007199254740993,"method":"agent/step"}';
const input = `${INITIALIZE}\n${STEP}\n`;
const command = (words, options = {}) =>
  execa(process.execPath, [cli, "fault-agent", ...words], { reject: false, ...options });
const post = (url, body) =>
  fetch(url, { method: "POST", body, headers: { "Content-Type": "application/json" } });

t.test("the catalogue has one fault to a name, and one check for each kind", async (t) => {
  t.equal(new Set(catalogue.map(({ name }) => name)).size, catalogue.length);
  const ids = runtimeChecks.map(({ id }) => id);
  t.equal(new Set(ids).size, ids.length);
  const playersOf = ({ expects }) => runtimeChecks.filter(({ plays }) => plays === expects.kind);
  t.same(
    catalogue.filter((fault) => fault.expects && playersOf(fault).length !== 1),
    [],
  );
  t.same(
    runtimeChecks.filter(({ cases }) => cases.length === 0),
    [],
  );
});

t.test("with no name the agent is healthy, and ends with its input", async (t) => {
  const { stdout, exitCode } = await command([], { input });
  t.match(stdout.split("\n"), [
    /"id":"a","result":.*"protocol_version":"1.0"/,
    /"id":9007199254740993,"result":\{"status":"done"/,
  ]);
  t.equal(exitCode, 0);
});

t.test("a fault at reset is played only there", async (t) => {
  const reset = '{"jsonrpc":"2.0","id":3,"method":"agent/reset"}';
  const { stdout } = await command(["false-at-reset"], { input: `${input}${reset}\n` });
  t.match(stdout.split("\n"), [/"name"/, /"status":"done"/, /"id":3,"result":false/]);
});

t.test("a fault is played at a step, after a healthy initialize", async (t) => {
  t.match(await command(["crash"], { input }), { exitCode: 1, stdout: /^[^\n]*"id":"a"[^\n]*$/ });
  t.match(await command(["hang"], { input }), { exitCode: 0, stdout: /^[^\n]*"id":"a"[^\n]*$/ });
  const { target } = await startFaultAgent("missing-status");
  t.match(await execa(target, { shell: true, input }), {
    stdout: /"result":\{"public_output":"hi"\}/,
  });
});

t.test("--http prints the URL", async (t) => {
  const agent = command(["http-500", "--http"]);
  t.teardown(() => agent.kill());
  const url = String(await once(agent.stdout, "data")).trim();
  t.equal((await post(url, INITIALIZE)).status, 200);
  t.equal((await post(url, STEP)).status, 500);
});

t.test("the library's HTTP agent stops on its signal, even while it hangs", async (t) => {
  const stopping = new AbortController();
  const { target } = await startFaultAgent("hang", { transport: "http", signal: stopping.signal });
  const hanging = post(target, STEP);
  t.equal((await post(target, INITIALIZE)).status, 200);
  stopping.abort();
  await t.rejects(hanging);
});

t.test("faults are listed, and a wrong name is a usage error", async (t) => {
  t.equal((await command(["--list"])).stdout.split("\n").length, listFaults().length);
  t.strictSame(JSON.parse((await command(["--list", "--json"])).stdout), listFaults());
  t.match(await command(["hang", "--json"]), { exitCode: 2, stderr: /--json needs --list/ });
  t.match(await command(["melt"]), { exitCode: 2, stderr: /no fault named "melt"/ });
  t.match(await command(["crash", "--http"]), { exitCode: 2, stderr: /only over stdio/ });
});
