import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { type Action, EVENT_STREAM, head, JSON_BODY } from "./actions.js";
import type { Responder } from "./responder.js";
import { type Channel, runActions, writeTo } from "./run-actions.js";
import { isEventStreamType } from "../src/protocol/media-types.js";

const LARGEST_BODY_BYTES = 64 * 1024 * 1024;
export const LOCAL_ORIGIN = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

/** Listens on 127.0.0.1, by default at a free port. `stop` ends open connections too. */
export async function listenLocally(server: Server, wanted = 0) {
  await once(server.listen(wanted, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const stop = () =>
    new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections());
  return { port, origin: `http://127.0.0.1:${port}`, stop };
}

/** With `ownsProcess`, the agent has a process to itself, which its faults may end and write to. */
export async function serveHttp(responder: Responder, { port = 0, ownsProcess = false } = {}) {
  const server = createServer({ noDelay: true, keepAliveTimeout: 0 }, (request, response) => {
    serve(responder, request, response, ownsProcess).catch(() => response.destroy());
  });
  const { origin, stop } = await listenLocally(server, port);
  return { url: `${origin}/ecp`, stop };
}

async function serve(
  responder: Responder,
  request: IncomingMessage,
  response: ServerResponse,
  ownsProcess: boolean,
) {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_BODY_BYTES) {
      response.writeHead(413).end();
      return;
    }
    chunks.push(chunk);
  }
  const reaction = responder.respond({ bytes: Buffer.concat(chunks), head: headOf(request) });
  if (!reaction) return;
  // A fault is played even for a request that a healthy agent would refuse.
  const actions = reaction.fault ? reaction.actions : (refusal(request) ?? reaction.actions);
  const channel = channelOf(response, actions, ownsProcess);
  await runActions({ ...reaction, actions }, channel);
  channel.end();
}

function headOf({ method = "", url = "", httpVersion, headersDistinct }: IncomingMessage): string {
  const headers = Object.entries(headersDistinct).map(
    ([name, values = []]) => `${name}: ${values.join(", ")}`,
  );
  return [`${method} ${url} HTTP/${httpVersion}`, ...headers].join("\n");
}

function refusal({ method, url = "", headers: { origin } }: IncomingMessage): Action[] | undefined {
  if (origin !== undefined && !LOCAL_ORIGIN.test(origin)) return [head(403)];
  if (url.split("?")[0] !== "/ecp") return [head(404)];
  return method === "POST" ? undefined : [head(405, { Allow: "POST" })];
}

type HttpChannel = Channel & { end(): void };

export function channelOf(
  response: ServerResponse,
  actions: Action[],
  ownsProcess: boolean,
): HttpChannel {
  const gone = new AbortController();
  response.on("close", () => gone.abort());
  // Only an event stream can carry several messages.
  const messages = actions.filter((action) => action.do === "send").length;
  let headers: Record<string, string> = messages > 1 ? EVENT_STREAM : JSON_BODY;
  let status: number | undefined;
  const isStream = () => Object.values(headers).some(isEventStreamType);
  // One write goes out with a Content-Length, as most servers would send it; anything else is
  // chunked.
  const isOneWrite = actions.every((action) =>
    ["send", "head", "rewrite", "wait", "stderr"].includes(action.do),
  );
  let body: Buffer | undefined;

  return {
    gone: gone.signal,
    frame: () => (isStream() ? ["data: ", "\n\n"] : ["", ""]),
    async write(bytes) {
      if (isOneWrite && !isStream()) {
        body = body ? Buffer.concat([body, bytes]) : bytes;
        return;
      }
      if (gone.signal.aborted) return;
      if (!response.headersSent) response.writeHead(status ?? 200, headers);
      await new Promise<void>((resolve) => {
        const done = () => {
          response.off("close", done);
          resolve();
        };
        response.once("close", done).write(bytes, done);
      });
    },
    stderr: (bytes) => writeTo(ownsProcess ? process.stderr : undefined, bytes),
    apply(action) {
      if (action.do === "head") {
        status = action.status;
        headers = action.headers;
      } else if (action.do === "exit" && ownsProcess) process.exit(action.code);
      else if (action.do === "kill" && ownsProcess) process.kill(process.pid, action.signal);
      else if (action.do === "reset") response.socket?.resetAndDestroy();
      else if (action.do !== "ignore" && action.do !== "leave-child") response.destroy();
    },
    end() {
      if (!response.headersSent) {
        response.statusCode = status ?? (body ? 200 : 202);
        if (body || status) response.setHeaders(new Map(Object.entries(headers)));
      }
      response.end(body);
    },
  };
}
