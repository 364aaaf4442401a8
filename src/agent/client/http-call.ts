import type { ClientRequest, IncomingMessage } from "node:http";
import { PassThrough, type Readable } from "node:stream";
import { MESSAGE_BYTES } from "../../protocol/limits.js";
import { SseReader } from "../../protocol/sse.js";
import { pause } from "../../system/wait.js";
import { isEventStream, tooLarge } from "../record/framing.js";
import type { Emit, EventOf } from "../record/wire-event.js";
import { decoded, isUndecodable } from "./codings.js";
import { probePort } from "./http-server.js";

/** A crash closes the server's connections, and its port a moment later. */
const EXIT_LAG_MS = 50;

/** Gives one request's response as wire events. The last one is `closed` or a `gap`. */
export class HttpCall {
  response: IncomingMessage | undefined;
  private body: Readable | undefined;
  private sse: SseReader | undefined;
  private readonly chunks: Buffer[] = [];
  private bodyBytes = 0;
  /** The bytes of the body, or of the SSE event, that is being read. */
  private pendingBytes = 0;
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
      this.isReused = socket.bytesRead > 0;
      if (this.isReused) this.isConnected = true;
      else socket.once(connected, () => (this.isConnected = true));
    });
    // An error after the head need not spoil the body, so the response says how it ends.
    request
      .on("error", (error) => (this.error = error))
      .on("response", (response) => this.begin(response));
    request.on("close", () => {
      if (!this.response) {
        this.close(this.isConnected ? "agent" : "network", new Error("no response came"));
      }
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
    if (this.response?.complete) {
      this.response.resume();
      return;
    }
    this.close("runtime");
    this.request.destroy();
  };

  private begin(response: IncomingMessage): void {
    this.response = response;
    const { "content-type": type, "content-encoding": coding, location } = response.headers;
    if (isEventStream(type)) this.sse = new SseReader();
    if (coding && isUndecodable(coding, this.acceptEncoding)) {
      const why = `a reply in the content coding ${coding}, which this tool cannot decode`;
      response.once("data", () => this.endWithGap({ event: "gap", why, may_be_reply: true }));
    }
    // A decoder gets a copy, so that a body which it refuses can still be relayed whole.
    this.body = coding ? decoded(response.pipe(new PassThrough()), coding) : response;
    this.body.on("data", (chunk: Buffer) => this.read(chunk)).on("end", () => this.close("agent"));
    for (const stream of new Set([response, this.body])) {
      stream.on("error", (error) => this.close("agent", error));
    }
    this.emit({
      event: "response",
      status: response.statusCode ?? 0,
      content_type: type,
      content_encoding: coding,
      location,
    });
  }

  private read(chunk: Buffer): void {
    if (this.isOver) return;
    this.bodyBytes += chunk.length;
    this.pendingBytes += chunk.length;
    if (this.pendingBytes > MESSAGE_BYTES) {
      this.endWithGap(tooLarge("bytes", this.sse?.takeUnclosed() ?? this.chunks[0]));
    } else if (this.sse) {
      for (const data of this.sse.push(chunk)) {
        this.pendingBytes = 0;
        this.emit({ event: "received", bytes: data });
      }
    } else {
      this.chunks.push(chunk);
    }
  }

  private endWithGap(gap: EventOf<"gap">): void {
    if (this.isOver) return;
    this.stopReading();
    this.emit(gap);
  }

  private close(by: EventOf<"closed">["by"], cause?: NodeJS.ErrnoException): void {
    if (this.isOver) return;
    this.stopReading();
    const bytes = this.sse?.takeUnclosed() ?? Buffer.concat(this.chunks);
    const isWholeBody = by === "agent" && cause === undefined && this.sse === undefined;
    if (bytes.length > 0) {
      this.emit({ event: "received", bytes, partial: isWholeBody ? undefined : true });
    }
    // The request's own error says more than the one that follows from it.
    const error = cause && (this.error ?? cause);
    const closed: EventOf<"closed"> = {
      event: "closed",
      by,
      body_bytes: this.bodyBytes,
      reused: this.isReused,
      // An error for several addresses has no message.
      error: error?.message === "" ? error.code : error?.message.trim(),
      code: error?.code,
    };
    if (by === "agent" && this.isBroken) void this.emitAfterBreak(closed);
    else this.emit(closed);
  }

  /** Finds out first whether the server has gone along with the connection. */
  private async emitAfterBreak(closed: EventOf<"closed">): Promise<void> {
    await pause(EXIT_LAG_MS);
    const port = await probePort(this.url);
    this.emit({ ...closed, stopped: port === "refused" });
  }

  private stopReading(): void {
    this.isOver = true;
    if (this.body !== this.response) this.body?.destroy();
  }
}
