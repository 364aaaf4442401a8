import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { unescape as percentDecoded } from "node:querystring";
import { PassThrough, type Readable } from "node:stream";
import { decoded } from "../../agent/client/codings.js";
import { MESSAGE_BYTES } from "../../protocol/limits.js";
import { SseReader } from "../../protocol/sse.js";
import { messageOf } from "../../system/errors.js";
import type { EntryOf, RequestHead } from "../recording.js";
import { type Recorder, TOO_LARGE } from "./recorder.js";

/** Shorter than any server keeps an idle connection, so that its closing one is never taken for a crash. */
const IDLE_CONNECTION_MS = 500;
const LARGEST_HEAD_BYTES = 1024 * 1024;

export type Header = [name: string, value: string];

export interface Outgoing {
  /** What the recording keeps of the rest. */
  head: RequestHead;
  query: string;
  headers: Header[];
  body: Readable;
}

/** Each is told after the thing is on record. */
export interface CallListener {
  request?(body: Buffer): void;
  response(response: IncomingMessage): void;
  /** The whole body, or one SSE event. */
  message(bytes: Buffer): void;
  closed(error?: Error): void;
}

/** An HTTP agent. It adds the user's headers to each request, and records both ways. */
export class Endpoint {
  readonly addsCredentials: boolean;
  private readonly added: Header[];
  private readonly client;
  private readonly pool: http.Agent;
  private requests = 0;

  constructor(
    private readonly url: URL,
    headers: Record<string, string>,
    private readonly recorder: Recorder,
  ) {
    const credentials = Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString("base64");
    const basic: Header[] = url.username || url.password ? [["Authorization", `Basic ${credentials}`]] : [];
    this.added = merged([["Host", url.host], ...basic], Object.entries(headers));
    this.addsCredentials = basic.length > 0 || Object.keys(headers).length > 0 || url.search !== "";
    this.client = url.protocol === "https:" ? https : http;
    this.pool = new this.client.Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS });
  }

  /** Returns a function that gives the call up. */
  call({ head, query, headers, body }: Outgoing, listener: CallListener): () => void {
    const { url, recorder } = this;
    const request = ++this.requests;
    const queries = [url.search.slice(1), query].filter((part) => part !== "");
    const outgoing = this.client.request(url, {
      agent: this.pool,
      method: head.method,
      path: url.pathname + (queries.length > 0 ? `?${queries.join("&")}` : ""),
      headers: merged(headers, this.added).flat(),
      // Whether a response is well-formed is for the runtime to say.
      insecureHTTPParser: true,
      maxHeaderSize: LARGEST_HEAD_BYTES,
    });

    const sent = new BodyReader(false);
    let isSent = false;
    const noteSent = (partial?: true) => {
      if (isSent) return;
      isSent = true;
      const bytes = sent.takeRest();
      const entry = { event: "sent", request, head, partial } as const;
      if (sent.overflowed) recorder.note({ event: "gap", why: TOO_LARGE });
      else recorder.noteMessage(entry, bytes);
      listener.request?.(bytes);
    };
    body.on("data", (chunk: Buffer) => sent.push(chunk)).on("end", noteSent);
    body.pipe(outgoing);

    let response: IncomingMessage | undefined;
    let received = new BodyReader(false);
    let [isConnected, isClosed] = [false, false];
    const receive = (bytes: Buffer) => {
      recorder.noteMessage({ event: "received", request }, bytes);
      listener.message(bytes);
    };
    const close = (by: EntryOf<"closed">["by"], error?: Error, isStillConnected = false) => {
      if (isClosed) return;
      isClosed = true;
      noteSent(true);
      const rest = received.takeRest();
      const isWhole = by === "agent" && !error && !received.isSse;
      if (received.overflowed) recorder.note({ event: "gap", why: TOO_LARGE });
      else if (rest.length > 0 && isWhole) receive(rest);
      else if (rest.length > 0) recorder.noteMessage({ event: "received", request, partial: true }, rest);
      const why = error && recorder.mask(describe(error));
      recorder.note({ event: "closed", request, by, body_bytes: received.bytes, error: why });
      listener.closed(isStillConnected ? undefined : error);
    };

    outgoing.on("socket", (socket) => {
      isConnected = !socket.connecting;
      if (!isConnected)
        socket.once(url.protocol === "https:" ? "secureConnect" : "connect", () => (isConnected = true));
    });
    outgoing.on("error", (error) => {
      if (!response?.complete) close(isConnected ? "agent" : "network", error);
    });
    outgoing.on("response", (incoming) => {
      response = incoming;
      noteSent(true);
      const { "content-type": type, "content-encoding": coding } = incoming.headers;
      const status = incoming.statusCode ?? 0;
      recorder.note({ event: "response", request, status, content_type: type && recorder.mask(type) });
      received = new BodyReader(/^\s*text\/event-stream/i.test(type ?? ""));
      incoming.on("error", (error) => close("agent", error));
      // The decoder gets a copy, so that a body which it refuses still goes on whole.
      (coding ? decoded(copyOf(incoming), coding).on("error", (error) => close("agent", error, true)) : incoming)
        .on("data", (chunk: Buffer) => isClosed || received.push(chunk).forEach(receive))
        .on("end", () => close("agent"));
      listener.response(incoming);
    });

    return () => {
      if (response?.complete) return void response.resume();
      close("runtime");
      outgoing.destroy();
    };
  }
}

/** Collects a body, or cuts it into SSE events, up to the size limit. */
class BodyReader {
  bytes = 0;
  overflowed = false;
  private readonly sse: SseReader | undefined;
  private readonly chunks: Buffer[] = [];
  private heldBytes = 0;

  constructor(readonly isSse: boolean) {
    this.sse = isSse ? new SseReader() : undefined;
  }

  /** Returns the events that this chunk completes. */
  push(chunk: Buffer): Buffer[] {
    this.bytes += chunk.length;
    this.overflowed ||= (this.heldBytes += chunk.length) > MESSAGE_BYTES;
    if (this.overflowed) return [];
    if (!this.sse) this.chunks.push(chunk);
    const events = this.sse?.push(chunk) ?? [];
    if (events.length > 0) this.heldBytes = 0;
    return events;
  }

  takeRest(): Buffer {
    return this.sse?.takeUnclosed() ?? Buffer.concat(this.chunks.splice(0));
  }
}

function copyOf(stream: Readable): Readable {
  const copy = new PassThrough();
  stream.on("data", (chunk: Buffer) => copy.write(chunk)).on("end", () => copy.end());
  return copy;
}

/** The later headers replace earlier ones of the same name. */
function merged(earlier: Header[], later: Header[]): Header[] {
  const replaced = new Set(later.map(([name]) => name.toLowerCase()));
  return [...earlier.filter(([name]) => !replaced.has(name.toLowerCase())), ...later];
}

export function describe(error: NodeJS.ErrnoException): string {
  return messageOf(error).trim() || (error.code ?? "");
}
