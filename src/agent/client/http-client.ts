import http, { type Agent, type ClientRequest, type IncomingMessage } from "node:http";
import https from "node:https";
import { unescape as percentDecoded } from "node:querystring";
import { PassThrough, type Readable } from "node:stream";
import { MESSAGE_BYTES } from "../../protocol/limits.js";
import { SseReader } from "../../protocol/sse.js";
import { isEventStream, tooLarge } from "../record/framing.js";
import type { Emit, EventOf, WireEvent } from "../record/wire-event.js";
import { decoded, isUndecodable } from "./codings.js";

/** Gateways add cookies and policies that pass the usual 16 KiB. */
export const HEAD_BYTES = 1024 * 1024;
export const POST_HEADERS = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };

export type Header = [name: string, value: string];

export interface HttpRequest {
  method: string;
  /** Follows the URL's own query. */
  query?: string;
  /** The user's headers replace these, and `overrides` replace both. */
  headers: Header[];
  overrides?: Header[];
  /** With none, the request gets a connection of its own. */
  connection?: Agent | undefined;
  /** Takes a response that is not quite HTTP. */
  isLenient?: boolean;
}

/** Calls one endpoint. It follows no redirect, uses no proxy, never sends twice, and leaves deadlines to its caller. */
export class HttpClient {
  /** That of the first response. */
  httpVersion: string | undefined;
  readonly addsCredentials: boolean;
  private readonly added: Header[];
  private readonly scheme;
  private readonly unshared: Agent;

  constructor(
    readonly url: URL,
    userHeaders: Record<string, string>,
  ) {
    const credentials = Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString("base64");
    const login: Header[] = url.username || url.password ? [["Authorization", `Basic ${credentials}`]] : [];
    this.added = merged([["Host", url.host], ...login], Object.entries(userHeaders));
    this.addsCredentials = login.length > 0 || Object.keys(userHeaders).length > 0 || url.search !== "";
    this.scheme = url.protocol === "https:" ? https : http;
    this.unshared = new this.scheme.Agent({ keepAlive: false });
  }

  /** A connection for several requests. If the server closes it, or it is idle for `idleMs`, the next opens another. */
  connect(idleMs?: number): Agent {
    return new this.scheme.Agent({ keepAlive: true, maxSockets: 1, timeout: idleMs });
  }

  /** The caller writes the body to the call's `request`. */
  call({ method, query = "", headers, overrides = [], connection, isLenient }: HttpRequest, emit: Emit): HttpCall {
    const { url } = this;
    const all = merged(merged(headers, this.added), overrides);
    const request = this.scheme.request(url, {
      agent: connection ?? this.unshared,
      method,
      path: url.pathname + url.search + (query && (url.search ? "&" : "?") + query),
      headers: all.flat(),
      insecureHTTPParser: isLenient,
      maxHeaderSize: HEAD_BYTES,
    });
    request.on("response", ({ httpVersion }) => (this.httpVersion ??= httpVersion));
    return new HttpCall(request, all.find(([name]) => /^accept-encoding$/i.test(name))?.[1], emit);
  }
}

/** Gives one request's response as wire events. The last one is `closed` or a `gap`. */
export class HttpCall {
  response: IncomingMessage | undefined;
  private body: Readable | undefined;
  private sse: SseReader | undefined;
  private readonly chunks: Buffer[] = [];
  private readonly bytes = { all: 0, held: 0 };
  private readonly socket = { isConnected: false, isReused: false };
  private error: NodeJS.ErrnoException | undefined;
  private isOver = false;

  constructor(
    readonly request: ClientRequest,
    private readonly acceptEncoding: string | undefined,
    private readonly emit: Emit,
  ) {
    const connected = request.protocol === "https:" ? "secureConnect" : "connect";
    request.on("socket", (socket) => {
      this.socket.isConnected = this.socket.isReused = socket.bytesRead > 0;
      if (!this.socket.isReused) socket.once(connected, () => (this.socket.isConnected = true));
    });
    // An error after the head need not spoil the body, so the response says how it ends.
    request.on("error", (error) => (this.error = error)).on("response", (response) => this.begin(response));
    request.on("close", () => {
      if (!this.response) this.close(this.socket.isConnected ? "agent" : "network", new Error("no response came"));
    });
  }

  /** Hangs up, unless all of the response has come. */
  readonly giveUp = (): void => {
    if (this.response?.complete) return void this.response.resume();
    this.close("runtime");
    this.request.destroy();
  };

  private begin(response: IncomingMessage): void {
    this.response = response;
    const { "content-type": type, "content-encoding": coding, location } = response.headers;
    if (isEventStream(type)) this.sse = new SseReader();
    if (coding && isUndecodable(coding, this.acceptEncoding)) {
      const why = `a reply in the content coding ${coding}, which this tool cannot decode`;
      response.once("data", () => this.end({ event: "gap", why, may_be_reply: true }));
    }
    // A decoder gets a copy, so that a body which it refuses can still be relayed whole.
    this.body = coding ? decoded(response.pipe(new PassThrough()), coding) : response;
    this.body.on("data", (chunk: Buffer) => this.read(chunk)).on("end", () => this.close("agent"));
    for (const stream of new Set([response, this.body])) stream.on("error", (error) => this.close("agent", error));
    const status = response.statusCode ?? 0;
    this.emit({ event: "response", status, content_type: type, content_encoding: coding, location });
  }

  private read(chunk: Buffer): void {
    const { bytes, sse, chunks } = this;
    if (this.isOver) return;
    bytes.all += chunk.length;
    if ((bytes.held += chunk.length) > MESSAGE_BYTES)
      return this.end(tooLarge("bytes", sse?.takeUnclosed() ?? chunks[0]));
    if (!sse) chunks.push(chunk);
    for (const data of sse?.push(chunk) ?? []) {
      bytes.held = 0;
      this.emit({ event: "received", bytes: data });
    }
  }

  private close(by: EventOf<"closed">["by"], cause?: NodeJS.ErrnoException): void {
    const failure = cause && (this.error ?? cause);
    const bytes = this.sse?.takeUnclosed() ?? Buffer.concat(this.chunks);
    const partial = by !== "agent" || failure !== undefined || this.sse !== undefined || undefined;
    const [error, code] = failure ? [failure.message.trim() || failure.code, failure.code] : [];
    const closed = {
      event: "closed",
      by,
      body_bytes: this.bytes.all,
      reused: this.socket.isReused,
      error,
      code,
    } as const;
    this.end(...(bytes.length > 0 ? [{ event: "received", bytes, partial } as const] : []), closed);
  }

  private end(...events: WireEvent[]): void {
    if (this.isOver) return;
    this.isOver = true;
    this.chunks.length = 0;
    if (this.body !== this.response) this.body?.destroy();
    for (const event of events) this.emit(event);
  }
}

/** The later headers replace earlier ones of the same name, whatever its case. */
function merged(earlier: Header[], later: Header[]): Header[] {
  const replaced = later.map(([name]) => name.toLowerCase());
  return [...earlier.filter(([name]) => !replaced.includes(name.toLowerCase())), ...later];
}
