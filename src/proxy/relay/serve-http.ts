import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { channelOf, LOCAL_ORIGIN } from "../../../fault-agents/http.js";
import { messageOf, UsageError } from "../../system/errors.js";
import { describe, type Endpoint, type Header } from "./endpoint.js";
import type { Injection, Injector } from "./injector.js";
import type { Recorder } from "./recorder.js";

export const PATH = "/ecp";
/** The only headers that a rule reads. No other is recorded. */
const RECORDED_HEADERS = ["accept", "content-type", "origin"];
const CREDENTIAL_HEADER = /auth|cookie|key|token|secret/i;

export async function listen(port: number): Promise<Server> {
  // All deadlines are the runtime's.
  const server = createServer({ noDelay: true, keepAliveTimeout: 0, requestTimeout: 0 });
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    throw new UsageError(`--port: the proxy cannot listen: ${messageOf(error)}`);
  }
  return server;
}

/** Relays HTTP requests to the agent, and its responses back. */
export class HttpRelay {
  private runtimeCredentials = "{}";

  constructor(
    private readonly endpoint: Endpoint,
    private readonly recorder: Recorder,
    private readonly injector: Injector | undefined,
    private readonly warn: (message: string) => void,
  ) {}

  relay(request: IncomingMessage, response: ServerResponse): void {
    const [, path = "", query = ""] = /^([^?]*)\??(.*)/s.exec(request.url ?? "") ?? [];
    if (path !== PATH) return this.refuse(response, 404, `the agent is at ${PATH}`);
    if (this.endpoint.addsCredentials && isForeign(request))
      return this.refuse(response, 403, "a proxy that adds credentials serves no foreign Origin or Host");
    this.learnCredentials(request);

    const head = {
      method: request.method ?? "",
      path,
      headers: pick(request, (name) => RECORDED_HEADERS.includes(name)),
    };
    let injection: Injection | undefined;
    /** Set while the agent's response is kept from the runtime, for a fault to take its place. */
    let withheld: Injection | undefined;
    let last: Buffer = Buffer.alloc(0);
    const playFault = () => {
      if (withheld) void this.play(withheld, last, response);
      withheld = undefined;
    };
    const giveUp = this.endpoint.call(
      { head, query, headers: pairsOf(request.rawHeaders), body: request },
      {
        request: (body) => (injection = this.injector?.injectionFor(body)),
        response(incoming) {
          // An HTTP error is a real fault, which must not be hidden.
          if ((incoming.statusCode ?? 0) < 300) withheld = injection;
          if (!withheld) pass(incoming, response);
        },
        message(bytes) {
          last = bytes;
          if (withheld?.replaces(bytes)) playFault();
        },
        closed: (error) => (error ? this.breakOff(response, error) : playFault()),
      },
    );
    response.on("close", () => {
      withheld = undefined;
      giveUp();
    });
  }

  private async play(injection: Injection, reply: Buffer, response: ServerResponse): Promise<void> {
    const channel = channelOf(response, injection.fault.actions, false);
    await injection.play(reply, channel, this.recorder);
    channel.end();
  }

  /** The runtime sees a broken connection, as it would have without the proxy. */
  private breakOff(response: ServerResponse, error: NodeJS.ErrnoException): void {
    this.warn(`the connection to the agent failed: ${this.recorder.mask(describe(error))}`);
    if (error.syscall !== undefined && !response.headersSent) response.socket?.resetAndDestroy();
    else response.socket?.destroySoon();
  }

  private refuse(response: ServerResponse, status: number, why: string): void {
    this.warn(`refused a request with HTTP ${status}: ${why}`);
    response.writeHead(status, { "Content-Type": "text/plain" }).end(`${why}\n`);
  }

  private learnCredentials(request: IncomingMessage): void {
    const credentials = pick(request, (name) => CREDENTIAL_HEADER.test(name));
    const spelled = JSON.stringify(credentials);
    if (spelled === this.runtimeCredentials || spelled === "{}") return;
    this.runtimeCredentials = spelled;
    this.recorder.alsoMask(credentials);
  }
}

function pass(incoming: IncomingMessage, response: ServerResponse): void {
  // Node frames the body anew for this connection.
  const headers = pairsOf(incoming.rawHeaders).filter(([name]) => name.toLowerCase() !== "transfer-encoding");
  response.sendDate = false;
  try {
    response.writeHead(incoming.statusCode ?? 0, incoming.statusMessage, headers.flat());
  } catch {
    // Node reads some heads that it refuses to write.
    return void response.destroy();
  }
  incoming.pipe(response);
  setImmediate(() => incoming.readableDidRead || response.writableEnded || response.flushHeaders());
}

/** A web page can reach a loopback port by its own origin, or by a host name that it points there. */
function isForeign({ headers: { origin, host = "localhost" } }: IncomingMessage): boolean {
  return [origin ?? "http://localhost", `http://${host}`].some((name) => !LOCAL_ORIGIN.test(name));
}

function pairsOf(raw: string[]): Header[] {
  return raw.flatMap((name, index): Header[] => (index % 2 === 0 ? [[name, raw[index + 1] ?? ""]] : []));
}

function pick({ headers }: IncomingMessage, isWanted: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(
    Object.keys(headers).flatMap((name) => (isWanted(name) ? [[name, String(headers[name])]] : [])),
  );
}
