import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import fc from "fast-check";
import t from "tap";
import { analyze, run } from "../../src/index.js";
import { faultAgent } from "../support/agents.js";
import { cli, scratch } from "../support/paths.js";
import { command, survivors, until } from "../support/processes.js";
import { initialize, proxyLine, recordedIn, startProxy, step } from "./support.js";

const shell = (line, options = {}) => execa(line, { shell: true, reject: false, ...options });

t.test("any bytes pass unchanged, without waiting for the end of a line", async (t) => {
  const { child, ended } = startProxy(t, "cat");
  const output = child.stdout[Symbol.asyncIterator]();
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 300 }).map(Buffer.from),
    fc.constantFrom("\n", "\r\n", "\ufeff", step(1), "x".repeat(70_000)).map(Buffer.from),
  );
  const chunk = fc.array(piece).map((pieces) => Buffer.concat(pieces));
  const isEchoed = fc.asyncProperty(chunk, async (sent) => {
    child.stdin.write(sent);
    let received = Buffer.alloc(0);
    while (received.length < sent.length)
      received = Buffer.concat([received, (await output.next()).value]);
    return received.equals(sent);
  });
  await t.resolves(fc.assert(isEchoed, { seed: 1, numRuns: 150, endOnFailure: true }));
  child.stdin.end();
  t.match(await output.next(), { done: true }, "the proxy adds nothing");
  t.same(await ended, [0, null]);
});

t.test("stderr, the end of input and the exit status pass, and real pipes stay real", async (t) => {
  const folder = join(scratch(t), "new", "recordings");
  const agent = "cat /dev/stdin >/dev/stdout; echo a log line >&2; exit 7";
  const { stdout, stderr } = await shell(
    `printf 'no newline' | { ${proxyLine(agent, folder)}; echo " $?"; } | cat`,
  );
  t.same([stdout, stderr], ["no newline 7", "a log line"]);
  t.equal(statSync(join(folder, readdirSync(folder)[0])).mode & 0o777, 0o600);
});

t.test("a reader that stalls holds the agent up, and loses nothing", async (t) => {
  const { child, ended } = startProxy(
    t,
    "echo started >&2; yes $(printf %0999d 0) | head -c 4000000; echo done >&2",
  );
  child.stdin.end();
  let stderr = "";
  await once(
    child.stderr.on("data", (chunk) => (stderr += chunk)),
    "data",
  );
  await setTimeout(700);
  t.equal(stderr, "started\n");
  t.equal(Buffer.concat(await child.stdout.toArray()).length, 4_000_000);
  t.same(await ended, [0, null]);
});

t.test("a signal reaches the agent, and the proxy ends as the agent does", async (t) => {
  for (const [agent, ending] of [
    [`sh -c 'trap "exit 5" TERM; echo up; while :; do sleep 0.1; done'`, [5, null]],
    ["sh -c 'echo up; exec sleep 60'", [null, "SIGTERM"]],
  ]) {
    const { child, ended } = startProxy(t, agent);
    await once(child.stdout, "data");
    child.kill("SIGTERM");
    t.same(await ended, ending);
  }
});

t.test("an agent that closes its stdout is seen to", async (t) => {
  const { child } = startProxy(t, "exec >&-; sleep 60");
  t.same(await child.stdout.toArray(), []);
  t.equal(child.exitCode, null);
});

t.test("nothing of the agent outlives a proxy that is killed outright", async (t) => {
  const pids = join(scratch(t), "pids");
  const apart = process.platform === "linux" ? "setsid" : "";
  const { child } = startProxy(
    t,
    `trap '' TERM; ${apart} sleep 600 & echo $$ $! > ${pids}; echo up; sleep 600`,
  );
  await once(child.stdout, "data");
  t.equal(survivors(pids).length, 2);
  child.kill("SIGKILL");
  await t.resolves(until(() => survivors(pids).length === 0));
});

t.test("a secret is masked though it comes in two pieces", async (t) => {
  const agent = `read -r _; printf 'key: %.10s' "$API_KEY"; read -r _; echo "\${API_KEY#??????????}"`;
  const { child, folder, ended } = startProxy(t, agent, [], { API_KEY: "q7Zr1xKp0aLw9Yt4" });
  let stdout = "";
  child.stdin.write("\n");
  await once(
    child.stdout.on("data", (chunk) => (stdout += chunk)),
    "data",
  );
  child.stdin.end("\n");
  await ended;
  t.equal(stdout, "key: q7Zr1xKp0aLw9Yt4\n");
  t.match(recordedIn(folder), '"key: [redacted]"');
});

t.test(
  "a large message goes on before it is masked, and is then recorded in its place",
  async (t) => {
    const { child, folder, ended } = startProxy(t, faultAgent().target, [], {
      API_KEY: "q7Zr1xKp0aLw9Yt4",
    });
    child.stdin.end(
      [initialize(), step(2, `${"long ".repeat(60_000)}q7Zr1xKp0aLw9Yt4`), step(3), ""].join("\n"),
    );
    t.ok(Buffer.concat(await child.stdout.toArray()).includes("long q7Zr1xKp0aLw9Yt4"));
    await ended;
    t.notOk(recordedIn(folder).includes("q7Zr1xK"));
    t.match(await analyze(folder), { exit_code: 0, cost: { steps: 2 } });
  },
);

t.test("when the disk fills, the traffic goes on and the recording is incomplete", async (t) => {
  const folder = scratch(t);
  const input = [initialize(), step(2, "long ".repeat(2000)), step(3), ""].join("\n");
  const { stdout, stderr, exitCode } = await shell(
    `ulimit -f 4; ${proxyLine(faultAgent().target, folder)}`,
    { input },
  );
  t.same([exitCode, stdout.split("\n").map((line) => JSON.parse(line).id)], [0, [1, 2, 3]]);
  t.match(stderr, /^ecp-conformance: cannot record to .*EFBIG.*goes on unrecorded.$/);
  t.match(await analyze(folder), { exit_code: 3, incomplete: /the recording is incomplete/ });
});

t.test("injected faults carry the agent's own reply, and are not held against it", async (t) => {
  const folder = scratch(t);
  const flags = [
    "--inject",
    "junk-then-reply",
    "--inject",
    "missing-status@2",
    "--inject",
    "crash@3",
  ];
  const input = [initialize(), step(2, "a"), step(3, "b"), step(4, "c"), ""].join("\n");
  const { stdout, stderr, exitCode } = await shell(
    proxyLine(faultAgent().target, folder, ...flags),
    { input },
  );
  t.same(stdout.split("\n").slice(1), [
    "Loading model...",
    '{"jsonrpc":"2.0","id":2,"result":{"status":"done","public_output":"a"}}',
    '{"jsonrpc":"2.0","id":3,"result":{"public_output":"b"}}',
  ]);
  t.match([exitCode, stderr], [1, /crashing on purpose/]);
  t.match(await analyze(folder), {
    exit_code: 0,
    warnings: [/junk-then-reply/, /missing-status/, /crash/],
  });
});

t.test(
  "an end after the runtime stopped the proxy's shell is not blamed",
  { skip: process.platform !== "linux" },
  async (t) => {
    const [folder, gate] = [scratch(t), join(scratch(t), "gate")];
    const reply =
      '{"jsonrpc":"2.0","id":1,"result":{"name":"a","protocol_version":"1.0","capabilities":{}}}';
    const agent = `read -r _; echo '${reply}'; read -r _; echo waiting >&2; until [ -e ${gate} ]; do sleep 0.1; done; exit 1`;
    // Two shells deep, as under npx. The input has a holder of its own, since Node closes it when its child exits.
    const holder = spawn("cat");
    t.teardown(() => holder.kill());
    const outer = spawn("sh", ["-c", 'sh -c "$0; :"; :', proxyLine(agent, folder)], {
      stdio: [holder.stdout, "ignore", "pipe"],
    });
    holder.stdin.write(`${initialize()}\n${step(2)}\n`);
    await once(outer.stderr, "data");
    await until(() => recordedIn(folder).includes('"received"'));
    outer.kill();
    await until(() => recordedIn(folder).includes("runtime-left"));
    writeFileSync(gate, "");
    await until(() => recordedIn(folder).includes('"exit"'));
    t.match(await analyze(folder), {
      exit_code: 3,
      incomplete: /^No step was answered/,
      warnings: [/step 1: the runtime gave up.*stopped its target/],
    });
  },
);

t.test("the agent suite gives the same verdicts through the proxy", async (t) => {
  const { target } = faultAgent("dies-of-bad-json");
  const only = [
    "jsonrpc/parse-error",
    "stdio/*",
    "session/split-writes",
    "json/invalid-utf8",
    "step/status",
  ];
  const verdictsOn = async (target) =>
    (await run({ target, only, runs: 0 })).checks.map(({ id, status }) => `${id} ${status}`);
  const direct = await verdictsOn(target);
  t.ok(direct.includes("jsonrpc/parse-error fail"));
  t.same(await verdictsOn(proxyLine(target, scratch(t))), direct);
});

t.test("wrong options are refused before the agent starts", async (t) => {
  const usual = ["--target", "echo started", "--record", scratch(t)];
  for (const [words, cause] of [
    [["--target", "echo started"], /--record is missing/],
    [[...usual, "--http"], /--http needs a URL/],
    [[...usual, "--inject", "hang@0"], /FAULT@N, with N from 1/],
    [[...usual, "--inject", "http-500"], /only over http/],
    [[...usual, "--inject", "hang", "--inject", "crash@1"], /has a fault already/],
  ])
    t.match(await command(["proxy", ...words]), { exitCode: 2, stdout: /^$/, stderr: cause });
});

t.test("a plain stdio proxy loads no schema, suite, renderer or fault", async (t) => {
  const loaded = new Map();
  const load = (name) => {
    if (loaded.has(name)) return;
    loaded.set(name, readFileSync(join(cli, "..", name), "utf8"));
    for (const [, next] of loaded.get(name).matchAll(/(?:from|import)\s*"\.\/([^"]+)"/g))
      load(next);
  };
  ["main.js", readdirSync(join(cli, "..")).find((name) => /^proxy-\w+\.js$/.test(name))].forEach(
    load,
  );
  const code = [...loaded.values()].join("");
  t.ok(code.includes("recording_version"));
  t.same(
    ["ZodError", "UND_ERR", "ExecaError", "jsonrpc/same-id", "<testsuite", "late-reply"].filter(
      (word) => code.includes(word),
    ),
    [],
  );
});
