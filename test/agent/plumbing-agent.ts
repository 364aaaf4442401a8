// Agents whose fault, or oddity, is in how they read and write: something that the catalogue's player cannot vary.
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { createInterface } from "node:readline";
import { answer } from "../../fault-agents/healthy.js";

const replyTo = (text) => (text.trim() === "" ? "" : answer(text).reply);
const say = (reply) => reply && process.stdout.write(`${reply}\n`);
const onLine = (handle) => createInterface({ input: process.stdin, crlfDelay: Infinity }).on("line", handle);
const announce = (server) => console.log(`http://127.0.0.1:${server.address().port}/ecp`);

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
  "drops-pending-replies": () => onLine((line) => setTimeout(say, 20, replyTo(line))).on("close", () => process.exit()),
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
      say(line.includes('"input":""') ? replyTo(line).replace(/"id":\d+/, '"id":0') : replyTo(line));
    }),
  "fails-once"() {
    let count = 0;
    onLine((line) => {
      if (++count === 10 && !existsSync(process.argv[3])) process.exit(writeFileSync(process.argv[3], "") ?? 1);
      say(replyTo(line));
    });
  },
  "out-of-order"() {
    let count = 0;
    onLine((line) => setTimeout(say, [12, 0, 5][count++ % 3], replyTo(line)));
  },
  "holds-a-port"() {
    const lock = createTcpServer().listen(Number(process.argv[3]), "127.0.0.1", () => {
      onLine((line) => say(replyTo(line))).on("close", () => lock.close());
    });
  },
  "listens-everywhere"() {
    // 127.0.0.2 stands in for the other interfaces, so that the test opens nothing beyond this machine.
    const handle = async (request, response) => {
      const { reply } = answer(Buffer.concat(await request.toArray()).toString());
      response.writeHead(reply ? 200 : 202, { "Content-Type": "application/json" }).end(reply);
    };
    const server = createServer(handle).listen(0, "127.0.0.1", () => {
      createServer(handle).listen(server.address().port, "127.0.0.2", () => announce(server));
    });
  },
  "old-server"() {
    const server = createTcpServer((socket) => {
      let received = "";
      socket.on("error", () => undefined).setEncoding("utf8");
      socket.on("data", (text) => {
        const [head, ...rest] = (received += text).split("\r\n\r\n");
        const length = Number(/content-length: (\d+)/i.exec(head)?.[1] ?? 0);
        const body = rest.join("\r\n\r\n");
        if (rest.length === 0 || Buffer.byteLength(body) < length || socket.writableEnded) return;
        socket.end(`HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n${answer(length > 0 ? body : "").reply}`);
      });
    }).listen(0, "127.0.0.1", () => announce(server));
  },
};

agents[process.argv[2]]();
