// What stands between this tool and an agent, this tool's own client included, is never the agent's fault.
import { setTimeout } from "node:timers/promises";
import { brotliCompressSync, createGzip, deflateSync, gzipSync } from "node:zlib";
import t from "tap";
import { answer } from "../../fault-agents/healthy.js";
import { run } from "../../src/index.js";
import { bodyOf, faultAgent, healthy, respond, serve } from "../support/agents.js";
import { checkIn, withStatus } from "../support/reports.js";

t.jobs = 4;

const FEW = { only: ["step/answers", "http/notification-accepted", "http/get"], runs: 0 };
const ONE = { only: ["step/answers"], runs: 0 };
const JSON_BODY = { "Content-Type": "application/json" };
const refusingGet = (handle) => (request, response) =>
  request.method === "GET" ? response.writeHead(405).end() : handle(request, response);

for (const [status, headers] of [
  [429, { "Retry-After": "0" }],
  [503, { "Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT" }],
]) {
  t.test(
    `every kind of message is sent again after HTTP ${status}, and a step is paid for once`,
    async (t) => {
      let [requests, steps] = [0, 0];
      const target = await serve(t, async (request, response) => {
        if (requests++ % 2 === 0) return response.writeHead(status, headers).end("Slow down");
        if (request.method === "GET") return response.writeHead(405).end();
        const body = await bodyOf(request);
        if (body.includes("agent/step")) steps++;
        respond(response, body);
      });
      const report = await run({ target, ...FEW, maxSteps: 2 });
      t.same(withStatus(report, "pass").toSorted(), FEW.only.toSorted());
      t.same([steps, report.cost.steps], [2, 2]);
    },
  );
}

t.test(
  "a step that ran before its HTTP 429 counts against --max-steps, and is not held against the agent",
  async (t) => {
    let steps = 0;
    const target = await serve(t, async (request, response) => {
      const body = await bodyOf(request);
      if (!body.includes("agent/step") || ++steps % 2 === 0) return respond(response, body);
      const reply = {
        jsonrpc: "2.0",
        id: JSON.parse(body).id,
        error: { code: -32000, message: "The model is busy" },
      };
      response.writeHead(429, JSON_BODY).end(JSON.stringify(reply));
    });
    for (const maxSteps of [1, 3]) {
      steps = 0;
      const report = await run({
        target,
        only: ["step/answers", "step/repeated"],
        runs: 0,
        maxSteps,
      });
      t.ok(steps <= maxSteps, `${steps} of ${maxSteps} steps ran`);
      t.same([report.cost.steps, report.exit_code, withStatus(report, "fail")], [steps, 3, []]);
    }
  },
);

t.test("the wait for a rate limit does not count against --timeout", async (t) => {
  let requests = 0;
  const target = await serve(t, (request, response) =>
    requests++ === 0
      ? response.writeHead(429, { "Retry-After": "3" }).end()
      : healthy(request, response),
  );
  t.equal((await run({ target, ...ONE, timeout: 2 })).exit_code, 0);
});

for (const [name, status, headers, cause] of [
  ["a rate limit that does not lift", 429, { "Retry-After": "3600" }, /rate limit.*429.*3600 s/],
  ["credentials that expire", 401, {}, /no longer takes the credentials/],
]) {
  t.test(`${name} make the run incomplete, and fail nothing`, async (t) => {
    let requests = 0;
    const target = await serve(t, (request, response) =>
      requests++ < 5 ? healthy(request, response) : response.writeHead(status, headers).end(),
    );
    const report = await run({ target, runs: 0 });
    t.match(report, { exit_code: 3, incomplete: cause });
    t.same(withStatus(report, "fail"), []);
  });
}

t.test(
  "--rate-limit spaces out the messages on both transports, and skips what needs them together",
  async (t) => {
    for (const target of [await serve(t, healthy), faultAgent().target]) {
      const report = await run({
        target,
        only: ["step/repeated", "http/concurrent-clients"],
        runs: 0,
        rateLimit: 5,
      });
      t.equal(checkIn(report, "step/repeated").status, "pass");
      t.equal(checkIn(report, "http/concurrent-clients").status, "skip");
      t.ok(report.cost.messages <= 1 + (5 * report.duration_ms) / 1000);
    }
  },
);

for (const [coding, compress] of [
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["br", brotliCompressSync],
  ["gzip, BR", (text) => brotliCompressSync(gzipSync(text))],
]) {
  t.test(`a reply in ${coding} is decoded`, async (t) => {
    const handle = async (request, response) => {
      const { reply } = answer(await bodyOf(request));
      response
        .writeHead(reply ? 200 : 202, { ...JSON_BODY, "Content-Encoding": coding })
        .end(reply && compress(reply));
    };
    t.equal((await run({ target: await serve(t, refusingGet(handle)), ...FEW })).exit_code, 0);
  });
}

t.test("a compressed event stream that stays open is decoded", async (t) => {
  const target = await serve(t, async (request, response) => {
    const gzip = createGzip();
    gzip.pipe(
      response.writeHead(200, { "Content-Type": "text/event-stream", "Content-Encoding": "gzip" }),
    );
    gzip.write(`data: ${answer(await bodyOf(request)).reply}\n\n`, () => gzip.flush());
  });
  t.equal((await run({ target, ...ONE })).exit_code, 0);
});

for (const [name, body, actual] of [
  [
    "is not in its coding",
    "{}{}{}{}",
    /HTTP 200 began, but the body does not fit its Content-Encoding/,
  ],
  [
    "unpacks to a gigabyte",
    Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(1e6)))),
    /the most that this tool reads/,
  ],
]) {
  t.test(`a body that ${name} fails, and is told so`, async (t) => {
    const target = await serve(t, (_, response) =>
      response.writeHead(200, { ...JSON_BODY, "Content-Encoding": "gzip" }).end(body),
    );
    t.match(checkIn(await run({ target, only: ["jsonrpc/reply"] }), "jsonrpc/reply"), {
      status: "fail",
      actual,
    });
  });
}

t.test("interim responses are passed over, wherever they are cut", async (t) => {
  const target = await serve(t, async (request, response) => {
    const body = await bodyOf(request);
    for (const piece of [
      "HTTP/1.1 1",
      "00 Continue\r\n\r",
      "\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n",
    ]) {
      request.socket.write(piece);
      await setTimeout(2);
    }
    response.writeContinue();
    respond(response, body);
  });
  const report = await run({
    target,
    only: ["http/connection-reuse", "http/chunked-body"],
    runs: 0,
  });
  t.equal(withStatus(report, "pass").length, 2);
});

t.test("HTTP 413 is a reply to a large message", async (t) => {
  const target = await serve(t, (request, response) =>
    request.headers["content-length"] > 16_384
      ? response.writeHead(413).end("Too large")
      : healthy(request, response),
  );
  t.equal((await run({ target, only: ["limits/*"], runs: 0, require: "hardened" })).exit_code, 0);
});

t.test("deep messages have an object as params, which is all that some servers take", async (t) => {
  const target = await serve(t, async (request, response) => {
    const body = await bodyOf(request);
    return body.includes('"params":[') ? response.writeHead(422).end() : respond(response, body);
  });
  t.equal((await run({ target, only: ["limits/deep-nesting"], runs: 0 })).exit_code, 0);
});

t.test("requests name this tool and its codings, unless the user names others", async (t) => {
  let headers;
  const target = await serve(t, (request, response) => {
    ({ headers } = request);
    return healthy(request, response);
  });
  await run({ target, ...ONE });
  t.match(headers, {
    "user-agent": /^ecp-conformance\/\d/,
    "accept-encoding": "gzip, deflate, br",
  });
  await run({ target, ...ONE, headers: { "user-agent": "mine" } });
  t.equal(headers["user-agent"], "mine");
});
