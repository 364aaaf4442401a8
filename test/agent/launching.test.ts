// How agents are started and reached, and what is said of targets that are no agents.
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import t from "tap";
import { render, run } from "../../src/index.js";
import { exampleAgent, faultAgent, freePort, healthy, plumbing, serve } from "../support/agents.js";
import { selfSigned } from "../support/certificate.js";
import { scratch } from "../support/paths.js";
import { command } from "../support/processes.js";
import { checkIn, withStatus } from "../support/reports.js";

t.jobs = 3;

const FEW = { only: ["step/answers"], runs: 0 };
const ONE_ERROR = `while read -r line; do echo '{"jsonrpc":"2.0","id":1,"error":{"code":-32000,"message":"no"}}'; done`;
const textOf = (report) =>
  [report.incomplete, ...report.checks.map(({ message }) => message), render(report, "md")].join(
    "\n",
  );

for (const [name, target, exitCode, cause, timeout] of [
  ["is missing", "no-such-agent --flag", 3, /command not found/],
  ["exits at once", "true", 1, /exited with status 0[^]*The agent did not start/],
  ["cannot start under our limits", "echo 'sh: 1: Cannot fork' >&2; exit 2", 3, /ulimit/],
  ["stays silent", "sleep 60", 1, /no flush/, 1],
  ["starts slowly", "echo Loading >&2; sleep 60", 1, /may still have been starting.*--timeout/, 1],
  ["does not flush", plumbing("never-flushes"), 1, /flush/, 2],
  ["echoes its input", "cat", 1, /echoes its input/],
  ["answers everything with one error", ONE_ERROR, 1, /-32000/],
  ["refuses connections", `http://127.0.0.1:${await freePort()}/ecp`, 3, /connection was refused/],
]) {
  t.test(`a target that ${name} is never green`, async (t) => {
    const report = await run({ target, timeout });
    t.match(report, { exit_code: exitCode, conformant: false });
    t.match(textOf(report), cause);
  });
}

t.test("after a slow start, the advice and the rerun give the agent longer", async (t) => {
  const text = render(await run({ target: "sleep 60", timeout: 0.2 }), "md");
  t.match(text, /^1\. .*raise --timeout/m);
  t.match(text, /^ecp-conformance .*--timeout 30 /m);
});

for (const [name, status, headers, cause] of [
  ["wants a login", 401, {}, /credentials[^]*HTTP 401/],
  ["serves a web page", 200, { "Content-Type": "text/html" }, /A web page is at that URL/],
  ["has no such path", 404, {}, /usually \/ecp/],
  ["redirects", 307, { Location: "/elsewhere" }, /redirect to \/elsewhere \(never followed\)/],
]) {
  t.test(`a URL that ${name} makes the run incomplete`, async (t) => {
    const paths = new Set();
    const target = await serve(t, (request, response) => {
      paths.add(request.url);
      response.writeHead(status, headers).end("<h1>Hello</h1>");
    });
    const report = await run({ target });
    t.match(report, { exit_code: 3, incomplete: cause });
    t.same(withStatus(report, "pass", "fail"), []);
    t.same([...paths], ["/ecp"]);
  });
}

t.test("a wrapper, a slow start, --cwd and --env", async (t) => {
  const cwd = join(scratch(t), "a folder");
  mkdirSync(cwd);
  writeFileSync(
    join(cwd, "wrapper.sh"),
    `[ "$MODE" = ready ] || exit 1\nsleep 1\n${exampleAgent}\n`,
  );
  t.equal(
    (await run({ target: "sh wrapper.sh", cwd, env: { MODE: "ready" }, ...FEW })).exit_code,
    0,
  );
  t.equal((await run({ target: "sh wrapper.sh", cwd, ...FEW })).exit_code, 3);
});

t.test("copies that are too slow to start beside the others take turns", async (t) => {
  const cwd = scratch(t);
  const number = "n=1; until mkdir $n 2>/dev/null; do n=$((n + 1)); done";
  const target = `${number}; case $n in 3 | 4) sleep 60 ;; esac; exec ${exampleAgent}`;
  const report = await run({
    target,
    cwd,
    timeout: 5,
    only: ["version/*", "jsonrpc/reply"],
    runs: 0,
  });
  t.same(withStatus(report, "fail", "blocked"), []);
  t.equal(report.exit_code, 0);
});

t.test("an agent may open its standard streams by name", async (t) => {
  const target = `echo starting >/dev/stderr && ${faultAgent().target} </dev/stdin >/dev/stdout`;
  t.equal((await run({ target, ...FEW })).exit_code, 0);
});

t.test("--start restarts an agent that has crashed, and the other checks still run", async (t) => {
  const report = await run({ ...faultAgent("dies-of-bad-json", "http"), runs: 0 });
  t.equal(checkIn(report, "jsonrpc/parse-error").status, "fail");
  t.equal(checkIn(report, "http/get").status, "pass");
  t.ok(report.cost.launches > 1);
});

t.test(
  "--start that gives no server says why, and a stale server is not tested in its place",
  async (t) => {
    t.match(await run({ start: "echo broken >&2; exit 7" }), {
      exit_code: 3,
      incomplete: /status 7[^]*broken/,
    });
    const target = await serve(t, healthy);
    t.match(await run({ start: "sleep 60", target }), {
      exit_code: 3,
      incomplete: /already listens/,
    });
  },
);

t.test("https is verified, and headers are sent", async (t) => {
  const folder = scratch(t);
  const { key, cert } = await selfSigned(folder);
  const server = createServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    (request, response) =>
      request.headers["x-key"] === "sesame"
        ? healthy(request, response)
        : response.writeHead(401).end(),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.teardown(() => server.close());
  const words = [
    "-t",
    `https://127.0.0.1:${server.address().port}/ecp`,
    "--only",
    "step/answers",
    "--runs",
    "0",
  ];
  const call = (env) => command([...words, "--header-env", "X-Key=KEY"], { cwd: folder, env });
  t.equal((await call({ KEY: "sesame", NODE_EXTRA_CA_CERTS: cert })).exitCode, 0);
  t.match(await call({ KEY: "sesame" }), {
    exitCode: 3,
    stdout: /self.signed certificate[^]*NODE_EXTRA_CA_CERTS/,
  });
});
