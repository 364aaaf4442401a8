import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import t from "tap";
import { answer } from "../../fault-agents/healthy.js";
import { bodyOf, freePort, healthy, respond, serve } from "../support/agents.js";
import { checkIn, withStatus } from "../support/reports.js";
import {
  analyzeWhenRecorded,
  initialize,
  recordedIn,
  startHttpProxy,
  startProxy,
  step,
} from "./support.js";

const TOKEN = "q7Zr1xKp0aLw9Yt4";
const USUAL = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };

async function post(url, body, headers = {}) {
  const request = httpRequest(url, { method: "POST", headers: { ...USUAL, ...headers } });
  const [response] = await once(request.end(body), "response");
  return response;
}
const call = async (...args) => text(await post(...args));

t.test("any body, status and header passes unchanged", async (t) => {
  const agent = await serve(t, (request, response) => {
    const { "x-status": status, "x-type": type } = request.headers;
    request.pipe(
      response.writeHead(Number(status), "So It Goes", {
        "Content-Type": type,
        "X-Twice": ["a", "b"],
      }),
    );
  });
  const { url } = await startHttpProxy(t, agent);
  const body = fc.oneof(
    fc.uint8Array({ maxLength: 300 }),
    fc.constantFrom("data: {}\r\n\r\n", "x".repeat(200_000)),
  );
  const types = fc.constantFrom("application/json", "text/event-stream", "nonsense");
  const isEchoed = fc.asyncProperty(
    body,
    fc.constantFrom(200, 202, 307, 404, 500),
    types,
    async (sent, status, type) => {
      const response = await post(url, Buffer.from(sent), { "X-Status": status, "X-Type": type });
      const { statusCode, statusMessage, rawHeaders } = response;
      const head = [statusCode, statusMessage, ...rawHeaders.slice(0, 6)].join();
      const received = Buffer.concat(await response.toArray());
      return (
        head === `${status},So It Goes,Content-Type,${type},X-Twice,a,X-Twice,b` &&
        received.equals(Buffer.from(sent))
      );
    },
  );
  await t.resolves(fc.assert(isEchoed, { seed: 1, numRuns: 80, endOnFailure: true }));
});

t.test(
  "an SSE stream passes as it comes, credentials reach the agent, and no secret is recorded",
  async (t) => {
    let finish, seen;
    const agent = await serve(t, async (request, response) => {
      const message = await bodyOf(request);
      seen = { url: request.url, ...request.headers };
      if (message.includes("initialize")) return respond(response, message);
      const event = `data: {"jsonrpc":"2.0","id":2,"result":{"status":"done","logs":"${TOKEN} ${seen.cookie}"}}\n\n`;
      const cut = event.indexOf(TOKEN) + 7;
      response.writeHead(200, { "Content-Type": "text/event-stream" }).write(event.slice(0, cut));
      finish = () => response.end(event.slice(cut));
    });
    const flags = ["--header-env", "Authorization=GIVEN", "-H", "X-Stage: done"];
    const { url, folder } = await startHttpProxy(t, `${agent}?v=2`, flags, {
      GIVEN: `Bearer ${TOKEN}`,
    });
    await call(url, initialize());
    const response = await post(url, step(2), { Cookie: "session=m3Vb8cXe5uJd" });
    t.match(String(await once(response, "data")), /"logs":"q7Zr1xK$/);
    finish();
    await text(response);
    t.match(seen, {
      url: "/ecp?v=2",
      authorization: `Bearer ${TOKEN}`,
      "x-stage": "done",
      host: new URL(agent).host,
    });
    t.notMatch(recordedIn(folder), /q7Zr1xK|p0aLw9Yt4|m3Vb8cXe/);
    t.match(await analyzeWhenRecorded(folder), { exit_code: 0, transport: "http", grade: null });

    seen = undefined;
    for (const headers of [
      { Origin: "http://elsewhere.example" },
      { Origin: "null" },
      { Host: "elsewhere.example" },
    ])
      t.equal((await post(url, initialize(), headers)).resume().statusCode, 403);
    t.equal(seen, undefined, "none of them reached the agent");
  },
);

t.test(
  "a compressed reply is judged, a hang-up is the agent's, and a call that is given up is not",
  async (t) => {
    let onHang;
    const agent = await serve(t, async (request, response) => {
      const message = await bodyOf(request);
      if (message.includes("hang")) return onHang(response);
      if (message.includes("drop")) return response.destroy();
      response.writeHead(200, { "Content-Type": "application/json", "Content-Encoding": "gzip" });
      response.end(gzipSync(answer(message).reply.replace('"done"', '"finished"')));
    });
    const { url, folder } = await startHttpProxy(t, agent);
    await call(url, initialize());
    await call(url, step(2));
    const hanging = httpRequest(url, { method: "POST", headers: USUAL }).on(
      "error",
      () => undefined,
    );
    const held = await new Promise((resolve) => {
      onHang = resolve;
      hanging.end(step(3, "hang"));
    });
    hanging.destroy();
    await once(held, "close");
    await call(url, initialize());
    await t.rejects(call(url, step(2, "drop")), { code: "ECONNRESET" });

    const report = await analyzeWhenRecorded(folder);
    const failures = report.checks.filter(({ status }) => status === "fail");
    t.same(
      failures.map(({ id, where }) => [id, where.replace(/^\S+ /, "")]),
      [
        ["jsonrpc/reply", "scenario 2, step 1"],
        ["step/status", "scenario 1, step 1"],
      ],
    );
    t.match(report.warnings, [/scenario 1, step 2: the runtime gave up/]);
    t.match(await analyzeWhenRecorded(folder, { role: "runtime" }), { exit_code: 0 });
  },
);

t.test("a body that is not in its Content-Encoding still passes whole", async (t) => {
  const body = "plain ".repeat(100_000);
  const agent = await serve(t, (_, response) =>
    response.writeHead(200, { "Content-Encoding": "gzip" }).end(body),
  );
  t.ok((await call((await startHttpProxy(t, agent)).url, initialize())) === body);
});

t.test("an agent that cannot be reached breaks the connection, and is not judged", async (t) => {
  const { url, folder } = await startHttpProxy(t, `http://127.0.0.1:${await freePort()}/ecp`);
  await t.rejects(call(url, initialize()));
  const report = await analyzeWhenRecorded(folder);
  t.match(report, { exit_code: 3, incomplete: /could not be reached.*ECONNREFUSED/ });
  t.same(withStatus(report, "fail", "pass"), []);
});

t.test("a fault is injected at the same step of each scenario", async (t) => {
  const { url, folder } = await startHttpProxy(t, await serve(t, healthy), [
    "--inject",
    "http-500@2",
  ]);
  const statuses = [];
  for (const body of [initialize(), step(2), step(3), initialize(), step(2), step(3), step(4)])
    statuses.push((await post(url, body)).resume().statusCode);
  t.same(statuses, [200, 200, 500, 200, 200, 500, 200]);
  t.match(await analyzeWhenRecorded(folder), {
    exit_code: 0,
    warnings: [/http-500 in place of 2 replies/],
  });
});

t.test("a fault at reset takes the place of the reply to a reset, and of no other", async (t) => {
  const { url } = await startHttpProxy(t, await serve(t, healthy), ["--inject", "false-at-reset"]);
  const reset = JSON.stringify({ jsonrpc: "2.0", id: 3, method: "agent/reset" });
  const results = [];
  for (const body of [initialize(), step(2), reset])
    results.push(JSON.parse(await text(await post(url, body))).result);
  t.match(results, [{ name: String }, { status: "done" }, false]);
});

t.test("without --http, an HTTP agent is served on stdio", async (t) => {
  const agent = await serve(t, async (request, response) => {
    const message = await bodyOf(request);
    if (request.headers["x-key"] !== TOKEN || message.includes("fail"))
      return response.writeHead(500).end("Oops");
    const pretty = JSON.stringify(JSON.parse(answer(message).reply), null, 1);
    // The stream is left open.
    response
      .writeHead(200, { "Content-Type": "text/event-stream" })
      .write(`${pretty.replace(/^/gm, "data: ")}\n\n`);
  });
  const { child, folder, ended } = startProxy(t, agent, ["-H", `X-Key: ${TOKEN}`]);
  child.stdin.write(`${initialize()}\n${step(2)}\n${step(3, "fail")}\n`);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  t.same(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).id),
    [1, 2],
  );
  t.match([await ended, stderr], [[1, null], /HTTP 500 with no reply/]);
  const report = await analyzeWhenRecorded(folder);
  t.same(withStatus(report, "fail"), ["jsonrpc/reply"]);
  t.match(
    report.checks.find(({ id }) => id === "jsonrpc/reply").rerun,
    `-H 'X-Key: '"\${X_KEY:?}"`,
  );
});

t.test(
  "a connection that the agent closes unannounced is never reused, and no step goes twice",
  async (t) => {
    const seen = [];
    const agent = await serve(t, async (request, response) => {
      const { socket } = request;
      // Its close comes late, so a request that follows at once would cross it.
      if (socket.isClosing) return socket.destroy();
      socket.isClosing = true;
      seen.push(await bodyOf(request));
      respond(
        response.on("finish", () => setTimeout(() => socket.destroy(), 30)),
        seen.at(-1),
      );
    });
    const { url, folder } = await startHttpProxy(t, agent);
    const calls = [initialize(), ...[2, 3, 4, 5, 6, 7, 8, 9].map((id) => step(id))];
    for (const body of calls) t.equal(await call(url, body), answer(body).reply);
    t.same(seen, calls);
    t.match(await analyzeWhenRecorded(folder), { exit_code: 0 });
  },
);

t.test(
  "hop-by-hop headers stop at the proxy, both ways, and so does a request for another path",
  async (t) => {
    const hops = {
      Connection: "keep-alive, X-Hop",
      "X-Hop": "1",
      "Keep-Alive": "max=7",
      Upgrade: "h2c",
      TE: "trailers",
      "Proxy-Connection": "close",
    };
    let seen;
    const agent = await serve(t, (request, response) => {
      seen = request.rawHeaders;
      return healthy(request, response.setHeaders(new Headers({ ...hops, "X-End": "1" })));
    });
    const { url, folder } = await startHttpProxy(t, agent);
    const response = await post(url, step(1), { ...hops, "X-End": "1" });
    await text(response);
    for (const headers of [seen, response.rawHeaders]) {
      t.notMatch(headers.join(), /X-Hop|max=7|h2c|trailers|Proxy-/i);
      t.match(headers.join(), /X-End/i);
    }
    await call(`${url}/other`, step(2));
    t.match(await analyzeWhenRecorded(folder), {
      exit_code: 0,
      warnings: [/the proxy itself refused a request with HTTP 404/],
    });
  },
);

t.test(
  "a coding that was offered and cannot be decoded passes unchanged, and blocks its checks",
  async (t) => {
    const body = Buffer.from(`\x28\xb5\x2f\xfd${TOKEN}`, "latin1");
    const agent = await serve(t, async (request, response) => {
      const message = await bodyOf(request);
      if (message.includes("initialize")) return respond(response, message);
      response
        .writeHead(200, { "Content-Type": "application/json", "Content-Encoding": "zstd" })
        .end(body);
    });
    const { url, folder } = await startHttpProxy(t, agent);
    await call(url, initialize());
    const response = await post(url, step(2), { "Accept-Encoding": "gzip, zstd;q=0.9" });
    t.same(Buffer.concat(await response.toArray()), body);
    const report = await analyzeWhenRecorded(folder);
    t.match(report, { exit_code: 3, incomplete: /step 1: a reply in the content coding zstd/ });
    t.same([withStatus(report, "fail"), checkIn(report, "step/status").status], [[], "blocked"]);
    t.notMatch(recordedIn(folder), /base64/, "bytes that cannot be masked are not kept");

    await call(url, step(3), { "Accept-Encoding": "identity" });
    t.same(withStatus(await analyzeWhenRecorded(folder), "fail").toSorted(), [
      "http/identity-encoding",
      "jsonrpc/reply",
    ]);
  },
);
