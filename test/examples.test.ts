import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import t from "tap";
import {
  AbstractMessageReader,
  AbstractMessageWriter,
  createMessageConnection,
} from "vscode-jsonrpc/node";
import { run as runSuite } from "../src/index.js";
import { schemaProblems } from "../src/protocol/schemas.js";
import { shellWord } from "../src/system/shell-word.js";
import { validateFile } from "../src/validate/index.js";
import { inRoot, nodeCommand, root, scratch } from "./support/paths.js";
import { referenceBin } from "./support/python.js";
import { withStatus } from "./support/reports.js";

const agent = inRoot("dist/examples/agent/main.js");

function startAgent(t, ...args) {
  const child = spawn(process.execPath, [agent, ...args], { stdio: ["pipe", "pipe", "inherit"] });
  t.teardown(() => child.kill());
  return { child, lines: createInterface(child.stdout) };
}

/** Runs the example runtime, and checks the files that it writes. */
function run(t, manifest, env = {}) {
  const [report, audit] = ["report.json", "audit.json"].map((name) => join(scratch(t), name));
  const args = [
    inRoot("dist/examples/runtime/main.js"),
    "--manifest",
    manifest,
    "--json-out",
    report,
    "--audit-out",
    audit,
  ];
  const { status } = spawnSync(process.execPath, args, {
    cwd: root,
    env: { ...process.env, ...env },
  });
  t.strictSame(validateFile(report), { kind: "report", problems: [], warnings: [] });
  t.strictSame(validateFile(audit), { kind: "audit", problems: [], warnings: [] });
  return { status, ...JSON.parse(readFileSync(report, "utf8")) };
}

function writeManifest(folder, target, scenarios) {
  const file = join(folder, "manifest.yaml");
  writeFileSync(file, JSON.stringify({ manifest_version: "v1", name: "test", target, scenarios }));
  return file;
}

t.test("a stock vscode-jsonrpc client can drive the agent", async (t) => {
  const { child, lines } = startAgent(t);
  class Reader extends AbstractMessageReader {
    listen(callback) {
      lines.on("line", (line) => callback(JSON.parse(line)));
      return { dispose: () => lines.close() };
    }
  }
  class Writer extends AbstractMessageWriter {
    async write(message) {
      child.stdin.write(`${JSON.stringify(message)}\n`);
    }
    end() {
      child.stdin.end();
    }
  }
  const client = createMessageConnection(new Reader(), new Writer());
  client.listen();

  const hello = await client.sendRequest("agent/initialize", { protocol_version: "1.7" });
  t.same(schemaProblems("initialize-result", hello), []);
  t.equal(hello.protocol_version, "1.0");
  const step = await client.sendRequest("agent/step", { input: "grüß dich" });
  t.same(schemaProblems("step-result", step), []);
  t.equal(step.public_output, "You said: grüß dich");
  t.equal(await client.sendRequest("agent/reset"), true);
  await t.rejects(client.sendRequest("agent/initialize", { protocol_version: "2.0" }), {
    code: -32001,
  });
  await t.rejects(client.sendRequest("agent/step", {}), { code: -32602 });
  await t.rejects(client.sendRequest("agent/nope"), { code: -32601 });
  client.end();
  t.same(await once(child, "exit"), [0, null]);
});

t.test("the agent echoes the ids that its library would lose", async (t) => {
  const ids = ["1", '"1"', "null", "9007199254740993", "1e999"];
  const input = ids.map((id) => `{"jsonrpc":"2.0","id":${id},"method":"agent/reset"}`).join("\r\n");
  const { stdout } = spawnSync(process.execPath, [agent], { input, encoding: "utf8" });
  t.equal(stdout, ids.map((id) => `{"jsonrpc":"2.0","id":${id},"result":true}\n`).join(""));
});

const sdkBin = referenceBin(t, "0.10.0");
if (sdkBin) {
  const python = [join(sdkBin, "python"), inRoot("examples/python/agent.py")].map(shellWord);
  const command = python.join(" ");
  for (const target of [{ target: command }, { start: `${command} --http` }]) {
    t.test(`the Python agent is hardened with ${Object.keys(target)}`, async (t) => {
      const report = await runSuite({ ...target, require: "hardened" });
      t.same([report.grade, withStatus(report, "fail")], ["hardened", []]);
    });
  }
}

t.test("the runtime passes the example manifest", async (t) => {
  t.has(run(t, "examples/manifest.yaml"), { status: 0, passed: 4, total: 4, exit_reason: "ok" });
});

t.test("the runtime grades a CSV dataset over HTTP", async (t) => {
  const [url] = await once(startAgent(t, "--http").lines, "line");
  const folder = scratch(t);
  writeFileSync(
    join(folder, "rows.csv"),
    '\uFEFFinput,output\r\n"a, ""b""","You said: a, ""b"""\r\nc,wrong\r\n',
  );
  const manifest = writeManifest(folder, url, [
    { name: "rows", dataset: { type: "csv", source: "rows.csv" } },
  ]);
  t.has(run(t, manifest), { status: 2, passed: 1, failed: 1, exit_reason: "ok" });
});

t.test("the runtime degrades when the agent hangs or cannot start", async (t) => {
  const scenarios = ["first", "second"].map((name) => ({
    name,
    steps: [{ input: "a" }, { input: "b" }],
  }));
  const reasons = (target, env) =>
    run(t, writeManifest(scratch(t), target, scenarios), env).scenarios.flatMap(({ steps }) =>
      steps.map((step) => step.exit_reason),
    );
  t.same(reasons("cat >/dev/null", { ECP_RPC_TIMEOUT: "0.1" }), [
    "timeout",
    "skipped",
    "timeout",
    "skipped",
  ]);
  t.same(reasons(nodeCommand("absent")), [
    "transport_error",
    "skipped",
    "transport_error",
    "skipped",
  ]);
});
