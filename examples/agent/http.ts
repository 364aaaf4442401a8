import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { answer } from "./envelope.js";
import { Inbox } from "./inbox.js";

const HOST = "127.0.0.1";
const PATH = "/ecp";
const LOOPBACK_ORIGIN = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/** Resolves with the endpoint's URL once it listens. */
export async function serveHttp(port: number): Promise<string> {
  const server = createServer((request, response) => {
    serve(request, response).catch(() => response.destroy());
  });
  await once(server.listen(port, HOST), "listening");
  return `http://${HOST}:${(server.address() as AddressInfo).port}${PATH}`;
}

async function serve(request: IncomingMessage, response: ServerResponse): Promise<ServerResponse> {
  // Any web page can post to a local port. Browsers name the page in Origin; runtimes send none.
  const { origin } = request.headers;
  if (origin !== undefined && !LOOPBACK_ORIGIN.test(origin)) return send(response, 403);
  if (request.url?.split("?")[0] !== PATH) return send(response, 404);
  if (request.method !== "POST") return send(response.setHeader("Allow", "POST"), 405);

  const inbox = new Inbox();
  for await (const chunk of request) inbox.add(chunk as Buffer);
  const reply = await answer(inbox.take());
  if (reply === undefined) return send(response, 202);
  return send(response.setHeader("Content-Type", "application/json"), 200, reply);
}

function send(response: ServerResponse, status: number, body = ""): ServerResponse {
  return response.writeHead(status, { "Content-Length": Buffer.byteLength(body) }).end(body);
}
