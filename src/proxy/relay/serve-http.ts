import {
  type Agent,
  createServer,
  type IncomingMessage,
  type InformationEvent,
  type Server,
  type ServerResponse,
} from "node:http";
import type { Socket } from "node:net";
import { channelOf, listenLocally, LOCAL_ORIGIN } from "../../../fault-agents/http.js";
import { HEAD_BYTES, type Header, type HttpClient } from "../../agent/client/http-client.js";
import { tooLarge } from "../../agent/record/framing.js";
import type { Emit } from "../../agent/record/wire-event.js";
import { MESSAGE_BYTES } from "../../protocol/limits.js";
import { messageOf, UsageError } from "../../system/errors.js";
import type { Injection, Injector } from "./injector.js";
import type { Recorder } from "./recorder.js";

export const PATH = "/ecp";
/** The only headers that a rule reads. No other is recorded. */
const RECORDED_HEADER = /^(accept|accept-encoding|content-type|origin)$/;
const CREDENTIAL_HEADER = /auth|cookie|key|token|secret/;
/**
 * These are for one connection only, as are those that Connection names (RFC 9110 §7.6.1). Trailers
 * are not relayed.
 */
const HOP_BY_HOP =
  /^(connection|keep-alive|proxy-(connection|authenticate|authorization)|te|trailer|transfer-encoding|upgrade)$/;
/** An agent that leaves a connection open for this long is taken to keep its connections. */
const KEPT_OPEN_MS = 200;
/** A connection to the agent is closed after this long without a request. */
const MOST_IDLE_MS = 300;

export async function listen(port: number): Promise<{ server: Server; origin: string }> {
  // All deadlines are the runtime's, and whether a request is well-formed is for the agent to say.
  const server = createServer({
    noDelay: true,
    keepAliveTimeout: 0,
    requestTimeout: 0,
    requireHostHeader: false,
    maxHeaderSize: HEAD_BYTES,
  });
  const { origin } = await listenLocally(server, port).catch((error: unknown) => {
    throw new UsageError(`--port: the proxy cannot listen: ${messageOf(error)}`);
  });
  return { server, origin };
}

/** Relays HTTP requests to the agent, and its responses back. */
export class HttpRelay {
  private readonly connections = new WeakMap<Socket, Agent>();
  private keepsConnections = false;

  constructor(
    private readonly client: HttpClient,
    private readonly recorder: Recorder,
    private readonly injector: Injector | undefined,
  ) {}

  accept(request: IncomingMessage, response: ServerResponse): void {
    const [, path, query = ""] = /^([^?]*)\??(.*)/s.exec(request.url ?? "") ?? [];
    if (path !== PATH) return this.refuse(response, 404, `the agent is at ${PATH}`);
    if (this.client.addsCredentials && isForeign(request)) {
      return this.refuse(
        response,
        403,
        "a proxy that adds credentials serves no foreign Origin or Host",
      );
    }
    this.recorder.alsoMask(pick(request, CREDENTIAL_HEADER));
    const chunks: Buffer[] = [];
    request.on("data", (chunk: Buffer) => chunks.push(chunk));
    request.on("end", () => this.relay(request, query, Buffer.concat(chunks), response));
  }

  private relay(
    request: IncomingMessage,
    query: string,
    bytes: Buffer,
    response: ServerResponse,
  ): void {
    const { method = "" } = request;
    const note = this.recorder.nextCall();
    const head = { method, path: PATH, headers: pick(request, RECORDED_HEADER) };
    if (bytes.length > MESSAGE_BYTES) this.recorder.note(tooLarge("bytes", bytes));
    else note({ event: "sent", head, bytes });
    /**
     * While this is set, the agent's response is kept from the runtime, for the fault to take its
     * place.
     */
    let injection = this.injector?.injectionFor(bytes);
    let last: Buffer = Buffer.alloc(0);
    const headers = endToEnd(request);
    if (request.headers["transfer-encoding"]) headers.push(["Transfer-Encoding", "chunked"]);
    const connection = this.connectionFor(request, response);

    const onEvent: Emit = (event) => {
      note(event);
      // An HTTP error is a real fault, which must not be hidden.
      if (event.event === "response" && event.status >= 300) injection = undefined;
      if (event.event === "response" && call.response && !injection) {
        pass(call.response, response, note);
      }
      if (event.event === "received") last = event.bytes;
      const isOver = event.event === "closed" || event.event === "gap";
      if (event.event === "closed" && call.isBroken) {
        return this.breakOff(response, event.error ?? "", event.code);
      }
      // What could not be read is still relayed, and may yet break off.
      if (isOver) call.response?.on("error", ({ message }) => this.breakOff(response, message));
      if (!injection || !call.response || !(isOver || injection.replaces(last))) return;
      void this.play(injection, last, response);
      injection = undefined;
    };
    // Whether a response is well-formed is for the runtime to say.
    const call = this.client.call({ method, query, headers, connection, isLenient: true }, onEvent);
    call.request.on("information", (interim) => passInterim(interim, response));
    call.request.end(bytes);
    response.on("close", () => {
      injection = undefined;
      call.giveUp();
    });
  }

  /**
   * An agent may close a connection unannounced, and a request that crosses the close cannot be
   * sent again. So one is reused only where the runtime reuses its own, and only once the agent has
   * been seen to leave one open.
   */
  private connectionFor({ socket }: IncomingMessage, response: ServerResponse): Agent | undefined {
    if (!response.shouldKeepAlive) return undefined;
    if (this.connections.has(socket)) {
      return this.keepsConnections ? this.connections.get(socket) : undefined;
    }
    const connection = this.client.connect(MOST_IDLE_MS);
    socket.once("close", () => connection.destroy());
    this.connections.set(socket, connection);
    const noteIfKept = () => {
      if (Object.keys(connection.freeSockets).length > 0) this.keepsConnections = true;
    };
    response.once("finish", () => setTimeout(noteIfKept, KEPT_OPEN_MS));
    return connection;
  }

  private async play(injection: Injection, reply: Buffer, response: ServerResponse): Promise<void> {
    const channel = channelOf(response, injection.fault.actions, false);
    await injection.play(reply, channel, this.recorder);
    channel.end();
  }

  /** The runtime sees a broken connection, as it would have without the proxy. */
  private breakOff(response: ServerResponse, error: string, code?: string): void {
    if (response.destroyed || response.writableEnded) return;
    this.recorder.warn(`the connection to the agent failed: ${error}`);
    if (code !== undefined && code !== "ECONNRESET") response.socket?.resetAndDestroy();
    else response.socket?.destroySoon();
  }

  private refuse(response: ServerResponse, status: number, why: string): void {
    this.recorder.note({ event: "refused", why: `HTTP ${status}, since ${why}` });
    this.recorder.warn(`refused a request with HTTP ${status}: ${why}`);
    response.writeHead(status, { "Content-Type": "text/plain" }).end(`${why}\n`);
  }
}

function pass(incoming: IncomingMessage, response: ServerResponse, note: Emit): void {
  response.sendDate = false;
  try {
    response.writeHead(incoming.statusCode ?? 0, incoming.statusMessage, endToEnd(incoming).flat());
  } catch (error) {
    // Node reads some heads that it refuses to write.
    note({
      event: "gap",
      why: `a response that the proxy could not pass on (${messageOf(error)})`,
    });
    response.destroy();
    return;
  }
  incoming.pipe(response);
  // Node holds the head back until the body begins, which may be much later.
  setImmediate(() => {
    if (!incoming.readableDidRead && !response.writableEnded) response.flushHeaders();
  });
}

/** Passes on a 1xx response. Node's server has no call for an arbitrary one. */
function passInterim(interim: InformationEvent, response: ServerResponse): void {
  const lines = endToEnd(interim).map((header) => `${header.join(": ")}\r\n`);
  const status = `HTTP/1.1 ${interim.statusCode} ${interim.statusMessage}`;
  response.socket?.write(`${status}\r\n${lines.join("")}\r\n`, "latin1");
}

/** The headers that are meant for the other end, as they were written. */
function endToEnd({
  rawHeaders,
  headers,
}: Pick<IncomingMessage, "rawHeaders" | "headers">): Header[] {
  const named = (headers.connection ?? "").toLowerCase().split(/\s*,\s*/);
  const isForHop = (name: string) => HOP_BY_HOP.test(name) || named.includes(name);
  const kept: Header[] = [];
  // Names and values come in turn.
  for (let at = 0; at < rawHeaders.length; at += 2) {
    const [name = "", value = ""] = rawHeaders.slice(at, at + 2);
    if (!isForHop(name.toLowerCase())) kept.push([name, value]);
  }
  return kept;
}

/**
 * A web page can reach a loopback port by its own origin, or by a host name that it points there.
 */
function isForeign({ headers: { origin, host = "localhost" } }: IncomingMessage): boolean {
  return [origin ?? "http://localhost", `http://${host}`].some((name) => !LOCAL_ORIGIN.test(name));
}

function pick({ headers }: IncomingMessage, wanted: RegExp): Record<string, string> {
  const names = Object.keys(headers).filter((name) => wanted.test(name));
  return Object.fromEntries(names.map((name) => [name, String(headers[name])]));
}
