// Agents whose fault, or oddity, is in how they read and write: something that the catalogue's player cannot vary.
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { answer } from "../../fault-agents/healthy.js";

const replyTo = (text) => (text.trim() === "" ? "" : answer(text).reply);
const say = (reply) => reply && process.stdout.write(`${reply}\n`);
const onLine = (handle) =>
  createInterface({ input: process.stdin, crlfDelay: Infinity }).on("line", handle);
const announce = (server) => console.log(`http://127.0.0.1:${server.address().port}/ecp`);

const bodyOf = async (request) => Buffer.concat(await request.toArray()).toString();
const send = (response, reply) => {
  response.statusCode = reply ? 200 : 202;
  response.setHeader("Content-Type", "application/json").end(reply);
};
const listen = (server) => server.listen(0, "127.0.0.1", () => announce(server));

/** One queue for all requests, which either a GET stream or the reading of a body takes up. */
function serveInTurn(hasStream) {
  let queue = Promise.resolve();
  const handle = (request, response) => {
    const body = bodyOf(request).catch(() => "");
    const work = async () => {
      if (request.method !== "GET") return send(response, replyTo(await body));
      response.writeHead(200, { "Content-Type": "text/event-stream" }).flushHeaders();
      await once(response, "close");
    };
    void (hasStream ? body : Promise.resolve()).then(() => (queue = queue.then(work)));
  };
  listen(createServer(handle));
}

function compressFrom(length) {
  const handle = async (request, response) => {
    const reply = replyTo(await bodyOf(request));
    if (reply.length < length) return send(response, reply);
    send(response.setHeader("Content-Encoding", "gzip"), gzipSync(reply));
  };
  listen(createServer(handle));
}

const agents = {
  "one-message-per-read"() {
    let pending = "";
    process.stdin.setEncoding("utf8").on("data", (text) => {
      pending += text;
      if (!pending.includes("\n")) return;
      say(replyTo(pending.split("\n")[0]));
      pending = "";
    });
  },
  "decodes-each-read"() {
    let pending = "";
    process.stdin.on("data", (chunk) => {
      const lines = (pending + chunk.toString()).split("\n");
      pending = lines.pop();
      lines.map(replyTo).forEach(say);
    });
  },
  "drops-pending-replies": () =>
    onLine((line) => setTimeout(say, 300, replyTo(line))).on("close", () => process.exit()),
  "needs-initialize-first"() {
    let isInitialized = false;
    onLine((line) => {
      isInitialized ||= line.includes("agent/initialize");
      if (!isInitialized && line.includes("agent/step")) throw new Error("no model is loaded");
      say(replyTo(line));
    });
  },
  "never-flushes"() {
    const replies = [];
    onLine((line) => replies.push(replyTo(line))).on("close", () => replies.forEach(say));
  },
  "two-faults": () =>
    onLine((line) => {
      if (line.length > 2000) process.exit(1);
      say(
        line.includes('"input":""') ? replyTo(line).replace(/"id":\d+/, '"id":0') : replyTo(line),
      );
    }),
  "fails-once"() {
    let count = 0;
    onLine((line) => {
      if (++count === 10 && !existsSync(process.argv[3]))
        process.exit(writeFileSync(process.argv[3], "") ?? 1);
      say(replyTo(line));
    });
  },
  "out-of-order"() {
    let count = 0;
    onLine((line) => setTimeout(say, [12, 0, 5][count++ % 3], replyTo(line)));
  },
  async "answers-notifications-late"() {
    for await (const line of createInterface({ input: process.stdin })) {
      if (replyTo(line)) say(replyTo(line));
      else
        for (const text of [
          '{"jsonrpc":"2.0","id":null,"error":{"code":-32601,"message":"No"}}',
          "",
        ])
          say(await sleep(200, text));
    }
  },
  async "repeats-an-old-reply"() {
    const replies = [];
    for await (const line of createInterface({ input: process.stdin })) {
      if (replies.push(replyTo(line)) === 5) await sleep(200, say(replies[1]));
      say(replies.at(-1));
    }
  },
  "holds-a-port"() {
    const lock = createTcpServer().listen(Number(process.argv[3]), "127.0.0.1", () => {
      onLine((line) => say(replyTo(line))).on("close", () => lock.close());
    });
  },
  "listens-everywhere"() {
    // 127.0.0.2 stands in for the other interfaces, so that the test opens nothing beyond this machine.
    const handle = async (request, response) => send(response, replyTo(await bodyOf(request)));
    const server = createServer(handle).listen(0, "127.0.0.1", () => {
      createServer(handle).listen(server.address().port, "127.0.0.2", () => announce(server));
    });
  },
  "exits-when-idle"() {
    let timer;
    onLine((line) => {
      say(replyTo(line));
      clearTimeout(timer);
      timer = setTimeout(() => process.exit(), 1000).unref();
    });
  },
  "responses-by-id"() {
    const waiting = new Map();
    const handle = async (request, response) => {
      const body = await bodyOf(request);
      const id = /"id":(\d+)/.exec(body)?.[1];
      waiting.set(id, [...(waiting.get(id) ?? []), response]);
      setTimeout(() => send(waiting.get(id).pop(), replyTo(body)), 50);
    };
    listen(createServer(handle));
  },
  "input-in-a-global"() {
    let current;
    const handle = async (request, response) => {
      const body = await bodyOf(request);
      if (!body.includes("agent/step")) return send(response, replyTo(body));
      const { id, params } = JSON.parse(body);
      current = params.input;
      const reply = () =>
        JSON.stringify({ jsonrpc: "2.0", id, result: { status: "done", public_output: current } });
      setTimeout(() => send(response, reply()), 100);
    };
    listen(createServer(handle));
  },
  "body-kept-on-the-socket": () =>
    listen(
      createServer(async (request, response) => {
        const { socket } = request;
        socket.body = (socket.body ?? "") + (await bodyOf(request));
        send(response, replyTo(socket.body));
      }),
    ),
  "refusal-leaves-body": () =>
    listen(
      createServer(async (request, response) => {
        const { socket, headers } = request;
        const body = await bodyOf(request);
        if (socket.isSpoiled) return response.writeHead(400).end("Bad request syntax");
        socket.isSpoiled = headers.origin !== undefined;
        return socket.isSpoiled ? response.writeHead(403).end() : send(response, replyTo(body));
      }),
    ),
  "stream-in-the-queue": () => serveInTurn(true),
  "reads-in-the-queue": () => serveInTurn(false),
  "always-compresses": () => compressFrom(1),
  "compresses-long-replies": () => compressFrom(1024),
  // The rejection of an aborted body is not caught.
  "dies-of-hang-up": () =>
    listen(
      createServer(async (request, response) => send(response, replyTo(await bodyOf(request)))),
    ),
  "old-server"() {
    const server = createTcpServer((socket) => {
      let received = "";
      socket.on("error", () => undefined).setEncoding("utf8");
      socket.on("data", (text) => {
        const [head, ...rest] = (received += text).split("\r\n\r\n");
        const length = Number(/content-length: (\d+)/i.exec(head)?.[1] ?? 0);
        const body = rest.join("\r\n\r\n");
        if (rest.length === 0 || Buffer.byteLength(body) < length || socket.writableEnded) return;
        socket.end(
          `HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n${answer(length > 0 ? body : "").reply}`,
        );
      });
    }).listen(0, "127.0.0.1", () => announce(server));
  },
};

agents[process.argv[2]]();
