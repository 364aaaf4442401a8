// The checks of HTTP connections accept every way to serve that HTTP allows, and their failures can be replayed.
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import pLimit from "p-limit";
import t from "tap";
import { replay, run } from "../../src/index.js";
import { bodyOf, faultAgent, plumbing, respond, serve } from "../support/agents.js";
import { scratch } from "../support/paths.js";
import { checkIn, withStatus } from "../support/reports.js";

t.jobs = 4;

const [CONCURRENT, REUSE, REFUSAL, HANG_UP] = [
  "http/concurrent-clients",
  "http/connection-reuse",
  "http/reuse-after-refusal",
  "http/client-hangs-up",
];
const ALL = { only: [CONCURRENT, REUSE, REFUSAL, HANG_UP], runs: 0, require: "hardened" };

/** Refuses a foreign Origin, survives an aborted body, and leaves the rest to `handle`. */
const guarded = (handle) => (request, response) =>
  request.headers.origin
    ? response.writeHead(403).end()
    : bodyOf(request).then(
        (body) => handle(response, body),
        () => undefined,
      );

/** Takes up no connection before the last one has ended. */
async function serveWithOneThread(t, handle) {
  const [http, inTurn] = [createServer({ keepAliveTimeout: 0 }, handle), pLimit(1)];
  const take = (socket) =>
    new Promise((resolve) => http.emit("connection", socket.on("close", resolve).resume()));
  const server = createTcpServer({ pauseOnConnect: true }, (socket) => inTurn(take, socket)).listen(
    0,
    "127.0.0.1",
  );
  await once(server, "listening");
  t.teardown(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/ecp`;
}

const closesAloud = (request, response) =>
  guarded(respond)(request, response.setHeader("Connection", "close"));
const closesSilently = (request, response) =>
  guarded(respond)(
    request,
    response.on("finish", () => request.socket.end()),
  );

function stepsInTurn() {
  const inTurn = pLimit(1);
  return guarded((response, body) =>
    inTurn(() =>
      setTimeout(body.includes("step") ? 60 : 0, body).then(() => respond(response, body)),
    ),
  );
}

function repeatsLastInput() {
  let last = "";
  return guarded((response, body) => {
    if (!body.includes("agent/step")) return respond(response, body);
    const { id, params } = JSON.parse(body);
    const result = { status: "done", public_output: last };
    last = params.input;
    response
      .setHeader("Content-Type", "application/json")
      .end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
}

for (const [name, start, skipped] of [
  ["has one thread", (t) => serveWithOneThread(t, guarded(respond)), []],
  ["serves steps in turn", (t) => serve(t, stepsInTurn()), []],
  ["answers with the input before", (t) => serve(t, repeatsLastInput()), []],
  ["sends Connection: close", (t) => serve(t, closesAloud), [REUSE, REFUSAL]],
  ["closes without saying so", (t) => serve(t, closesSilently), [REUSE, REFUSAL]],
]) {
  t.test(`a server that ${name} is no failure`, async (t) => {
    const report = await run({ target: await start(t), ...ALL });
    t.equal(report.exit_code, 0);
    t.same(withStatus(report, "skip"), skipped);
  });
}

t.test("nor is one that speaks HTTP/1.0", async (t) => {
  const report = await run({
    start: plumbing("old-server"),
    ...ALL,
    only: [CONCURRENT, REUSE, HANG_UP],
  });
  t.equal(report.exit_code, 0);
  t.match(checkIn(report, REUSE), { status: "skip", message: /Never seen/ });
});

t.test("a server with one thread keeps every MUST, and one with more is not held up", async (t) => {
  const only = ["http/open-stream", "http/slow-client", "http/identity-encoding"];
  const statusesOf = async (reach) => {
    const report = await run({ ...reach, only, runs: 0 });
    return [report.exit_code, ...only.map((id) => checkIn(report, id).status)];
  };
  const refusesGet = (request, response) =>
    request.method === "GET" ? response.writeHead(405).end() : closesAloud(request, response);
  t.same((await statusesOf({ target: await serveWithOneThread(t, refusesGet) })).slice(1), [
    "skip",
    "fail",
    "pass",
  ]);
  t.same(await statusesOf(faultAgent("odd-get-stream", "http")), [0, "pass", "pass", "pass"]);
});

const dropsSecondRequest = (response, body) => {
  const { socket } = response;
  if (socket.isUsed) return socket.destroy();
  socket.isUsed = true;
  respond(response, body);
};
const acceptsWithoutLength = (response, body) =>
  body.includes('"id"')
    ? respond(response, body)
    : response.socket.write("HTTP/1.1 202 Accepted\r\n\r\n");

for (const [name, handle, actual] of [
  ["drops the second request of a connection", dropsSecondRequest, /reused connection failed/],
  ["sends 202 without a length", acceptsWithoutLength, /HTTP 202 began, and never ended/],
]) {
  t.test(`a server that ${name} fails, and so does the saved case`, async (t) => {
    const [target, out] = [await serve(t, guarded(handle)), scratch(t)];
    t.match((await run({ target, only: [REUSE], runs: 0, timeout: 2, out })).checks, [
      { status: "fail", actual },
    ]);
    t.same(withStatus(await replay(join(out, "cases"), { target, timeout: 2 }), "fail"), [REUSE]);
    t.equal(
      (await replay(join(out, "cases"), { target: await serve(t, guarded(respond)) })).exit_code,
      0,
    );
  });
}

t.test("silence is tested only with --idle, and its saved case needs no option", async (t) => {
  const [idle, out] = [
    { only: ["session/idle"], runs: 0, target: plumbing("exits-when-idle") },
    scratch(t),
  ];
  t.match((await run(idle)).checks, [{ status: "skip", message: /--idle/ }]);
  t.match((await run({ ...idle, ...faultAgent(), idle: 0.1 })).checks, [{ status: "pass" }]);
  await run({ ...idle, idle: 30, out });
  t.same(withStatus(await replay(join(out, "cases"), { target: idle.target }), "fail"), [
    "session/idle",
  ]);
});
