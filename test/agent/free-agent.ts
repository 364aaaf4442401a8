// Usage: free-agent SEED strict|hardened [--http]. Serves free-choices.ts, with the choices that the transports leave free.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { freeAgent, joined, picker } from "./free-choices.js";

const [seed, grade, flag] = process.argv.slice(2);
const respond = freeAgent(seed, grade, flag === "--http" ? "http" : "stdio");
/** Most replies come at once, so that the others are overtaken. */
const DELAYS_MS = [...Array(20).fill(0), 1, 2, 5, 25];

async function serveStdio() {
  let rest = "";
  for await (const chunk of process.stdin.setEncoding("latin1")) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    const answers = lines.map((line) => ({
      line,
      ...respond(Buffer.from(line.replace(/\r$/, ""), "latin1")),
    }));
    for (const answer of picker(seed, lines[0])(answers, answers.toReversed())) {
      if (answer.replies.length === 0) continue;
      const pick = picker(seed, `write ${answer.line}`);
      const write = () => process.stdout.write(joined(answer) + pick("\n", "\r\n"));
      const delay = pick(...DELAYS_MS);
      if (delay === 0) write();
      else setTimeout(write, delay);
    }
  }
}

async function serveHttp(request, response) {
  const { headers, method } = request;
  const body = await buffer(request);
  const pick = picker(seed, `respond ${body}`);
  const refuse = (status) => response.writeHead(status).end();
  const stream = () => response.writeHead(200, { "Content-Type": "text/event-stream" });
  if (pick(true, false, false, false)) response.setHeader("Connection", "close");
  if (headers.origin !== undefined) return refuse(403);
  if (method !== "POST") return pick(true, false) ? refuse(405) : stream().flushHeaders();
  if (headers["transfer-encoding"] && pick(true, false)) return refuse(411);
  if (body.length > 16 * 1024 && pick(true, false)) return refuse(413);

  const answer = respond(body);
  const delay = pick(...DELAYS_MS);
  if (delay > 0) await sleep(delay);
  if (pick(true, false, false, false)) response.writeEarlyHints({ link: "</a>; rel=preload" });
  if (answer.replies.length === 0) return refuse(202);
  const text = joined(answer);
  if (pick(true, false, false)) {
    const end = pick("\n", "\r\n", "\r");
    const events = pick([text], answer.replies).map((data) => `data: ${data}${end}${end}`);
    stream().write(`: working${end}${events.join("")}:${end}`);
    return pick(true, true, true, false) ? response.end() : undefined;
  }
  const isError = !answer.isArray && text.startsWith('{"jsonrpc"');
  const isGzipped = /gzip/.test(headers["accept-encoding"] ?? "") && pick(true, false, false);
  response.writeHead(isError ? pick(200, 400, 404, 422, 500) : 200, {
    "Content-Type": pick("application/json", "application/json; charset=utf-8"),
    ...(isGzipped && { "Content-Encoding": "gzip" }),
  });
  response.end(isGzipped ? gzipSync(text) : text);
}

if (flag === "--http") {
  const server = createServer((request, response) =>
    serveHttp(request, response).catch(() => response.destroy()),
  );
  server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/ecp`));
} else {
  await serveStdio();
}
