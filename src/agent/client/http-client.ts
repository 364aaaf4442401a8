import { unescape as percentDecoded } from "node:querystring";
import { Readable } from "node:stream";
import { Agent, buildConnector, type Dispatcher } from "undici";
import { pause } from "../../system/wait.js";
import { cutAt, type Move } from "../case/move.js";

const USUAL_HEADERS = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };

/** Sends moves to one endpoint. It follows no redirect, uses no proxy, and leaves all deadlines to its caller. */
export class HttpClient {
  /** From the status line of the first response, which undici does not pass on. */
  httpVersion: string | undefined;
  private readonly dispatcher: Agent;
  private readonly headers: Record<string, string>;

  constructor(
    private readonly url: URL,
    userHeaders: Record<string, string>,
  ) {
    const credentials = Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString("base64");
    this.headers = merge(url.username || url.password ? { Authorization: `Basic ${credentials}` } : {}, userHeaders);
    const connect = buildConnector({ timeout: 0 });
    this.dispatcher = new Agent({
      headersTimeout: 0,
      bodyTimeout: 0,
      connect: (options, callback) =>
        connect(options, (...outcome) => {
          callback(...outcome);
          if (this.httpVersion !== undefined) return;
          outcome[1]?.once(
            "data",
            (head: Buffer) => (this.httpVersion ??= /^HTTP\/(\d\.\d)/.exec(head.toString("latin1", 0, 8))?.[1]),
          );
        }),
    });
  }

  send(move: Move, bytes: Buffer, pauseMs: number, signal: AbortSignal): Promise<Dispatcher.ResponseData> {
    const { method = "POST", chunked = false, headers: own = {} } = move.http ?? {};
    const usual = method === "GET" ? { Accept: "text/event-stream" } : USUAL_HEADERS;
    const chosen = Object.fromEntries(
      Object.entries(own).map(([name, value]) => [name, value.replace("{origin}", this.url.origin)]),
    );
    const isStreamed = chunked || move.cuts !== undefined;
    const length = isStreamed && !chunked ? { "Content-Length": String(bytes.length) } : {};
    const body = isStreamed ? Readable.from(inPieces(cutAt(bytes, move.cuts ?? []), pauseMs)) : bytes;
    return this.dispatcher.request({
      origin: this.url.origin,
      path: this.url.pathname + this.url.search,
      method,
      headers: merge(usual, this.headers, chosen, length),
      body: method === "GET" ? null : body,
      signal,
      // A connection of its own keeps one message's leftovers from the next, and spares a 40 ms delayed ACK.
      reset: true,
    });
  }

  async close(): Promise<void> {
    await this.dispatcher.destroy();
  }
}

async function* inPieces(pieces: Buffer[], pauseMs: number): AsyncGenerator<Buffer> {
  for (const [index, piece] of pieces.entries()) {
    if (index > 0) await pause(pauseMs);
    yield piece;
  }
}

/** Later headers replace earlier ones of the same name, whatever its case. */
function merge(...layers: Partial<Record<string, string>>[]): Record<string, string> {
  const entries = layers
    .flatMap((layer) => Object.entries(layer))
    .map(([name, value = ""]) => [name.toLowerCase(), [name, value]] as const);
  return Object.fromEntries(new Map(entries).values());
}
