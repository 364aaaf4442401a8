// A server that speaks another protocol than its URL names was never reached, so it gets no grade.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import t from "tap";
import { healthy } from "../support/agents.js";
import { selfSigned } from "../support/certificate.js";
import { scratch } from "../support/paths.js";
import { command } from "../support/processes.js";

const cwd = scratch(t);
const files = await selfSigned(cwd);
const identity = { key: readFileSync(files.key), cert: readFileSync(files.cert) };
const TLS_HANDSHAKE = 0x16;

const hangUp = (request) => request.socket.destroy();
const answering = (status) => (_request, response) => response.writeHead(status).end();

/** As Go and nginx do: TLS, with a plain 400 for a client that does not begin a handshake. */
function tlsThatExplains() {
  const secure = https.createServer(identity, healthy);
  return net.createServer((socket) => {
    socket.on("error", () => undefined);
    socket.once("readable", () => {
      const start = socket.read();
      if (start?.[0] !== TLS_HANDSHAKE) return socket.end("HTTP/1.0 400 Bad Request\r\n\r\nNo.");
      socket.unshift(start);
      secure.emit("connection", socket);
    });
  });
}

async function urlOf(t, scheme, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.teardown(() => void server.close());
  return `${scheme}://127.0.0.1:${server.address().port}/ecp`;
}

async function reportOn(t, scheme, server) {
  const target = await urlOf(t, scheme, server);
  const env = { NODE_EXTRA_CA_CERTS: files.cert };
  return JSON.parse((await command(["--target", target, "--json"], { cwd, env })).stdout);
}

const USE_HTTPS = /Begin the URL with https:\/\//;
const HTTP_1 = /This tool speaks HTTP\/1\.1/;
const silentHttp2 = () =>
  http2.createSecureServer(identity).on("unknownProtocol", (socket) => socket.destroy());

for (const [name, scheme, server, advice] of [
  ["HTTPS", "http", https.createServer(identity, healthy), USE_HTTPS],
  ["HTTPS that answers plain HTTP with 400", "http", tlsThatExplains(), USE_HTTPS],
  ["HTTP/2 alone", "https", http2.createSecureServer(identity), HTTP_1],
  ["HTTP/2 alone, which hangs up", "https", silentHttp2(), HTTP_1],
  ["HTTP/2 without TLS", "http", http2.createServer(), HTTP_1],
  ["HTTP 505", "http", http.createServer(answering(505)), HTTP_1],
]) {
  t.test(`${name}, given as ${scheme}://, could not be reached`, async (t) => {
    const report = await reportOn(t, scheme, server);
    t.match(report, { exit_code: 3, grade: null, incomplete: advice });
    t.notMatch(report.incomplete, /credentials/);
  });
}

for (const [name, scheme, server] of [
  ["hangs up", "http", http.createServer(hangUp)],
  ["answers 400", "http", http.createServer(answering(400))],
  ["hangs up over TLS", "https", https.createServer(identity, hangUp)],
  [
    "hangs up, and also offers HTTP/2",
    "https",
    http2.createSecureServer({ ...identity, allowHTTP1: true }, hangUp),
  ],
]) {
  t.test(`an agent that ${name} still fails`, async (t) => {
    t.match(await reportOn(t, scheme, server), { exit_code: 1, grade: "none" });
  });
}

t.test("call suggests https:// too", async (t) => {
  const target = await urlOf(t, "http", https.createServer(identity, healthy));
  t.match(await command(["call", "--target", target, "Hi"], { cwd }), {
    exitCode: 3,
    stderr: USE_HTTPS,
  });
});
