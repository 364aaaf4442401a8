import { unescape as percentDecoded } from "node:querystring";
import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import type { Dispatcher } from "undici";
import { TOOL_NAME, TOOL_VERSION } from "../../system/package.js";
import { pause } from "../../system/wait.js";
import { cutAt, type Move } from "../case/move.js";
import { ACCEPTED_CODINGS } from "./codings.js";
import { Connection } from "./connection.js";

const OUR_HEADERS = { "User-Agent": `${TOOL_NAME}/${TOOL_VERSION}`, "Accept-Encoding": ACCEPTED_CODINGS };
const POST_HEADERS = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
const GET_HEADERS = { Accept: "text/event-stream" };

/** Sends moves to one endpoint. It follows no redirect, uses no proxy, and leaves all deadlines to its caller. */
export class HttpClient {
  /** That of the first response. */
  httpVersion: string | undefined;
  private readonly headers: Record<string, string>;

  constructor(
    private readonly url: URL,
    userHeaders: Record<string, string>,
  ) {
    const credentials = Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString("base64");
    const login = url.username || url.password ? { Authorization: `Basic ${credentials}` } : {};
    this.headers = merge(OUR_HEADERS, login, userHeaders);
  }

  connect(): Connection {
    return new Connection(this.url.origin);
  }

  async send(
    connection: Connection,
    { move, bytes, pauseMs }: { move: Move; bytes: Buffer; pauseMs: number },
    signal: AbortSignal,
  ): Promise<Dispatcher.ResponseData> {
    const { method = "POST", chunked = false, keepAlive = false, hangUpAt, headers: own = {} } = move.http ?? {};
    const chosen = Object.fromEntries(
      Object.entries(own).map(([name, value]) => [name, value.replace("{origin}", this.url.origin)]),
    );
    async function* inPieces() {
      for (const [index, piece] of cutAt(bytes.subarray(0, hangUpAt), move.cuts ?? []).entries()) {
        if (index > 0) await pause(pauseMs);
        yield piece;
      }
      if (hangUpAt === undefined) return;
      await setImmediate();
      connection.close();
    }
    const isStreamed = chunked || move.cuts !== undefined || hangUpAt !== undefined;
    const length = isStreamed && !chunked ? { "Content-Length": String(bytes.length) } : {};
    const body = isStreamed ? Readable.from(inPieces()) : bytes;
    const response = await connection.request({
      path: this.url.pathname + this.url.search,
      method,
      headers: merge(method === "GET" ? GET_HEADERS : POST_HEADERS, this.headers, chosen, length),
      body: method === "GET" ? null : body,
      signal,
      // A connection of its own keeps one message's leftovers from the next, and spares a 40 ms delayed ACK.
      reset: !keepAlive,
    });
    this.httpVersion ??= connection.httpVersion;
    return response;
  }
}

/** Later headers replace earlier ones of the same name, whatever its case. */
function merge(...layers: Partial<Record<string, string>>[]): Record<string, string> {
  const entries = layers
    .flatMap((layer) => Object.entries(layer))
    .map(([name, value = ""]) => [name.toLowerCase(), [name, value]] as const);
  return Object.fromEntries(new Map(entries).values());
}
