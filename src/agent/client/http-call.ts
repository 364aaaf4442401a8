import type { ClientRequest, IncomingMessage } from "node:http";
import { PassThrough, type Readable } from "node:stream";
import { MESSAGE_BYTES } from "../../protocol/limits.js";
import { SseReader } from "../../protocol/sse.js";
import { pause } from "../../system/wait.js";
import { isEventStream, tooLarge } from "../record/framing.js";
import type { Emit, EventOf } from "../record/wire-event.js";
import { decoded, isUndecodable } from "./codings.js";
import { knock } from "./http-server.js";

/** A crash closes the server's connections, and its port a moment later. */
const EXIT_LAG_MS = 50;

/** Gives one request's response as wire events. The last one is `closed` or a `gap`. */
export class HttpCall {
  response: IncomingMessage | undefined;
  private body: Readable | undefined;
  private sse: SseReader | undefined;
  private readonly chunks: Buffer[] = [];
  private readonly bytes = { all: 0, held: 0 };
  private isConnected = false;
  private isReused = false;
  private error: NodeJS.ErrnoException | undefined;
  private isOver = false;

  constructor(
    readonly request: ClientRequest,
    private readonly url: URL,
    private readonly acceptEncoding: string | undefined,
    private readonly emit: Emit,
  ) {
    const connected = request.protocol === "https:" ? "secureConnect" : "connect";
    request.on("socket", (socket) => {
      this.isConnected = this.isReused = socket.bytesRead > 0;
      if (!this.isReused) socket.once(connected, () => (this.isConnected = true));
    });
    // An error after the head need not spoil the body, so the response says how it ends.
    request
      .on("error", (error) => (this.error = error))
      .on("response", (response) => this.begin(response));
    request.on("close", () => {
      if (!this.response)
        this.close(this.isConnected ? "agent" : "network", new Error("no response came"));
    });
  }

  /** Whether the connection failed before all of the response had come. */
  get isBroken(): boolean {
    return this.response
      ? this.response.destroyed && !this.response.complete
      : this.request.destroyed;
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
      response.once(
        "data",
        () => this.end() && this.emit({ event: "gap", why, may_be_reply: true }),
      );
    }
    // A decoder gets a copy, so that a body which it refuses can still be relayed whole.
    this.body = coding ? decoded(response.pipe(new PassThrough()), coding) : response;
    this.body.on("data", (chunk: Buffer) => this.read(chunk)).on("end", () => this.close("agent"));
    for (const stream of new Set([response, this.body]))
      stream.on("error", (error) => this.close("agent", error));
    const status = response.statusCode ?? 0;
    this.emit({
      event: "response",
      status,
      content_type: type,
      content_encoding: coding,
      location,
    });
  }

  private read(chunk: Buffer): void {
    const { bytes, sse, chunks } = this;
    if (this.isOver) return;
    bytes.all += chunk.length;
    if ((bytes.held += chunk.length) > MESSAGE_BYTES && this.end())
      return this.emit(tooLarge("bytes", sse?.takeUnclosed() ?? chunks[0]));
    if (!sse) chunks.push(chunk);
    for (const data of sse?.push(chunk) ?? []) {
      bytes.held = 0;
      this.emit({ event: "received", bytes: data });
    }
  }

  private close(by: EventOf<"closed">["by"], cause?: NodeJS.ErrnoException): void {
    if (!this.end()) return;
    const { message, code } = (cause && this.error) ?? cause ?? {};
    const bytes = this.sse?.takeUnclosed() ?? Buffer.concat(this.chunks);
    const partial = by !== "agent" || cause !== undefined || this.sse !== undefined || undefined;
    if (bytes.length > 0) this.emit({ event: "received", bytes, partial });
    // An error for several addresses has no message.
    const failure = { error: message === "" ? code : message?.trim(), code };
    const closed = {
      event: "closed",
      by,
      body_bytes: this.bytes.all,
      reused: this.isReused,
      ...failure,
    } as const;
    if (by !== "agent" || !this.isBroken) return this.emit(closed);
    void pause(EXIT_LAG_MS)
      .then(() => knock(this.url))
      .then((port) => this.emit({ ...closed, stopped: port === "refused" }));
  }

  /** Stops reading. Says whether that is news. */
  private end(): boolean {
    if (this.isOver) return false;
    if (this.body !== this.response) this.body?.destroy();
    return (this.isOver = true);
  }
}
