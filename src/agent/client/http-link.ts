import type { Readable } from "node:stream";
import pLimit from "p-limit";
import { shorten } from "../../protocol/json.js";
import { inMebibytes, MESSAGE_BYTES, MESSAGE_CONTAINERS } from "../../protocol/limits.js";
import { SseReader } from "../../protocol/sse.js";
import { messageOf } from "../../system/errors.js";
import type { ProcessTree } from "../../system/process-tree.js";
import { ECHOES, isAnswered, isEchoed } from "../record/calls.js";
import { readFrame } from "../record/frame.js";
import type { Exchange, HttpResponse } from "../record/record.js";
import type { HttpClient } from "./http-client.js";
import type { Link, Listener } from "./link.js";

/** Python's stock server queues five connections, and drops the rest. */
const CONNECTIONS = 4;
/** How long a stream that is left open is still read once its replies have come. */
const LINGER_MS = 15;
const FLOOD_EVENTS = 20_000;

export class HttpLink implements Link {
  private readonly inFlight = new Map<Exchange, { aborter: AbortController; sse?: SseReader }>();
  private readonly limit = pLimit(CONNECTIONS);
  bytesRead = 0;

  constructor(
    private readonly client: HttpClient,
    /** The server, if this run started it. */
    private readonly tree: ProcessTree | undefined,
    private readonly listener: Listener,
  ) {}

  transmit(burst: Exchange[], pauseMs: number): Promise<void> {
    for (const exchange of burst) {
      const aborter = new AbortController();
      this.inFlight.set(exchange, { aborter });
      const post = () => this.post(exchange, pauseMs, aborter.signal);
      // A sentinel must get past requests that hang.
      void (exchange.isSentinel ? post() : this.limit(post));
    }
    return Promise.resolve();
  }

  isWaiting(exchange: Exchange): boolean {
    return this.inFlight.has(exchange);
  }

  salvage(exchange: Exchange): void {
    const unclosed = isAnswered(exchange) ? undefined : this.inFlight.get(exchange)?.sse?.takeUnclosed();
    const frame = unclosed && readFrame(unclosed, this.listener.now());
    if (frame && frame.flaw === undefined) this.listener.conversation.receive({ ...frame, flaw: "unclosed" }, exchange);
  }

  giveUp(exchange: Exchange): void {
    this.inFlight.get(exchange)?.aborter.abort();
    this.inFlight.delete(exchange);
  }

  hangUp(): Promise<boolean> {
    return Promise.resolve(true);
  }

  explainSilence(): Promise<string> {
    const response = [...this.inFlight.keys()][0]?.http;
    return Promise.resolve(
      response ? `: HTTP ${response.status} began, and its body did not end after ${response.bodyBytes} bytes` : "",
    );
  }

  status(): ReturnType<Link["status"]> {
    const { stderrTail, exit } = this.tree ?? {};
    return { stderr: stderrTail?.toString() ?? "", exit };
  }

  stop(): Promise<void> {
    for (const { aborter } of this.inFlight.values()) aborter.abort();
    this.inFlight.clear();
    return Promise.resolve();
  }

  private async post(exchange: Exchange, pauseMs: number, signal: AbortSignal): Promise<void> {
    const { listener } = this;
    let detail = "";
    let errorCode: string | undefined;
    try {
      signal.throwIfAborted();
      const {
        statusCode: status,
        headers,
        body,
      } = await this.client.send(exchange.move, exchange.message.bytes, pauseMs, signal);
      body.on("error", () => undefined);
      const contentType = [headers["content-type"]].flat()[0];
      const isSse = /^\s*text\/event-stream/i.test(contentType ?? "");
      const response = (exchange.http = { atMs: listener.now(), status, contentType, isSse, bodyBytes: 0 });
      if (exchange.move.http?.method !== "GET") await this.readBody(exchange, response, body);
      const [frame] = exchange.frames;
      const redirect =
        headers.location === undefined ? "" : `, a redirect to ${String(headers.location)} (never followed)`;
      detail = `HTTP ${status}${redirect} with ${frame ? `${contentType ?? "a body"}: ${shorten(frame.text)}` : isSse ? "a stream that ended without it" : "an empty body"}`;
    } catch (error) {
      if (signal.aborted) return;
      const { code, cause } = error as { code?: string; cause?: unknown };
      detail = `the connection failed: ${messageOf(error) || (code ?? messageOf(cause))}`;
      errorCode = code;
      if (code === "ECONNREFUSED") {
        listener.end("died", "the connection was refused");
        return;
      }
      if (listener.conversation.isExcused && !exchange.http) {
        listener.end("died", detail);
        return;
      }
    }
    if (!this.inFlight.has(exchange) || listener.conversation.ending) return;
    this.salvage(exchange);
    this.giveUp(exchange);
    if (!exchange.http || !isAnswered(exchange))
      exchange.loss ??= {
        cause: "unanswered",
        detail: isEchoed(exchange) ? ECHOES : detail,
        errorCode,
        provisional: false,
      };
    listener.wake();
  }

  private async readBody(exchange: Exchange, response: HttpResponse, body: Readable): Promise<void> {
    const { listener } = this;
    const state = this.inFlight.get(exchange);
    const sse = state && response.isSse ? (state.sse = new SseReader()) : undefined;
    const chunks: Buffer[] = [];
    let events = 0;
    let linger: NodeJS.Timeout | undefined;
    const receive = (bytes: Buffer) => {
      const frame = readFrame(bytes, listener.now());
      if (frame.flaw === "too-complex")
        listener.end(
          "stalled",
          `a message with more than ${MESSAGE_CONTAINERS} arrays and objects, the most that this tool reads`,
        );
      listener.conversation.receive(frame, exchange);
    };
    try {
      for await (const chunk of body as AsyncIterable<Buffer>) {
        response.bodyBytes += chunk.length;
        this.bytesRead += chunk.length;
        if (response.bodyBytes > MESSAGE_BYTES || events > FLOOD_EVENTS) {
          if (linger) return;
          listener.end(
            "stalled",
            `a body of more than ${inMebibytes(MESSAGE_BYTES)} or ${FLOOD_EVENTS} events, the most that this tool reads`,
          );
          return;
        }
        if (!sse) chunks.push(chunk);
        for (const event of sse?.push(chunk) ?? []) {
          events++;
          receive(event);
        }
        const hasReply = exchange.refusal !== undefined || exchange.calls.some(({ replies }) => replies.length > 0);
        if (sse && hasReply && isAnswered(exchange)) linger ??= setTimeout(() => body.destroy(), LINGER_MS);
      }
    } catch (error) {
      if (!linger) throw error;
    } finally {
      clearTimeout(linger);
    }
    if (chunks.length > 0) receive(Buffer.concat(chunks));
  }
}
