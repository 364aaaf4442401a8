import type { Readable } from "node:stream";
import pLimit from "p-limit";
import type { Dispatcher } from "undici";
import { shorten } from "../../protocol/json.js";
import { MESSAGE_BYTES } from "../../protocol/limits.js";
import { SseReader } from "../../protocol/sse.js";
import { Incomplete, messageOf } from "../../system/errors.js";
import { OUT_OF_RESOURCES, type ProcessTree } from "../../system/process-tree.js";
import { ECHOES, isAnswered, isEchoed } from "../record/calls.js";
import { readFrame } from "../record/frame.js";
import type { Exchange, HttpResponse, Loss } from "../record/record.js";
import { decoded } from "./codings.js";
import type { Connection } from "./connection.js";
import type { HttpClient } from "./http-client.js";
import { type Link, type Listener, refuseOversized } from "./link.js";
import type { Throttle } from "./throttle.js";

/** Python's stock server queues five connections, and drops the rest. */
const CONNECTIONS = 4;
/** How long a stream that is left open is still read once its replies have come. */
const LINGER_MS = 15;
const FLOOD_EVENTS = 20_000;
const HELD_POLL_MS = 50;
/** Errors on our side of the wire, with what to do about each. */
const NOT_THE_AGENTS: [codes: RegExp, advice: string][] = [
  [/^(EMFILE|ENFILE|ENOBUFS|ENOMEM)$/, OUT_OF_RESOURCES],
  [/^(ENOTFOUND|EAI_AGAIN)$/, "Check the host name, and this machine's DNS."],
];

export class HttpLink implements Link {
  private readonly inFlight = new Map<Exchange, { aborter: AbortController; sse?: SseReader }>();
  private readonly limit = pLimit(CONNECTIONS);
  /** The connection that `keepAlive` moves share. */
  private kept: Connection | undefined;
  /** How many requests wait for the throttle, and when the last that had to was let go. */
  private readonly held = { count: 0, untilMs: -Infinity };
  bytesRead = 0;

  constructor(
    private readonly client: HttpClient,
    /** The server, if this run started it. */
    private readonly tree: ProcessTree | undefined,
    private readonly throttle: Throttle,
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

  extraWaitMs(waitMs: number): number {
    return this.held.count > 0 ? HELD_POLL_MS : this.held.untilMs + waitMs - this.listener.now();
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
    this.kept?.close();
    return Promise.resolve();
  }

  private async post(exchange: Exchange, pauseMs: number, signal: AbortSignal): Promise<void> {
    const { listener } = this;
    const connection = this.connectionFor(exchange);
    let failure: Pick<Loss, "detail" | "errorCode">;
    try {
      failure = { detail: await this.receive(exchange, await this.send(connection, exchange, pauseMs, signal)) };
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Incomplete) {
        listener.fail(error);
        return;
      }
      failure = failureOf(error, exchange);
      const advice = NOT_THE_AGENTS.find(([codes]) => codes.test(failure.errorCode ?? ""))?.[1];
      if (advice) {
        listener.fail(new Incomplete(`This tool could not connect (${messageOf(error)}). ${advice}`));
        return;
      }
      if (failure.errorCode === "ECONNREFUSED") {
        listener.end("died", "the connection was refused");
        return;
      }
      if (listener.conversation.isExcused && !exchange.http) {
        listener.end("died", failure.detail);
        return;
      }
    } finally {
      if (connection !== this.kept) connection.close();
    }
    if (!this.inFlight.has(exchange) || listener.conversation.ending) return;
    this.salvage(exchange);
    this.giveUp(exchange);
    const hasLeft = exchange.move.http?.hangUpAt !== undefined;
    if (!hasLeft && (!exchange.http || !isAnswered(exchange))) {
      const detail = isEchoed(exchange) ? ECHOES : failure.detail;
      exchange.loss ??= { ...failure, cause: "unanswered", detail, provisional: false };
    }
    listener.wake();
  }

  private connectionFor({ move }: Exchange): Connection {
    if (move.http?.keepAlive && move.http.hangUpAt === undefined) return (this.kept ??= this.client.connect());
    // A server with one thread serves nobody else while a connection is open.
    this.kept?.close();
    this.kept = undefined;
    return this.client.connect();
  }

  /** Sends the request until the server takes it. One that it defers has not run, so a step is not paid for again. */
  private async send(
    connection: Connection,
    exchange: Exchange,
    pauseMs: number,
    signal: AbortSignal,
  ): Promise<Dispatcher.ResponseData> {
    const { held, throttle, listener } = this;
    const request = { move: exchange.move, bytes: exchange.message.bytes, pauseMs };
    for (;;) {
      signal.throwIfAborted();
      held.count++;
      if (await throttle.takeTurn(signal).finally(() => held.count--)) exchange.sentMs = held.untilMs = listener.now();
      const response = await this.client
        .send(connection, request, signal)
        .finally(() => (exchange.isReused = connection.isReused));
      response.body.on("error", () => undefined);
      if (!throttle.isDeferred(response.statusCode, response.headers)) return response;
      if (exchange.move.http?.hangUpAt !== undefined) return response;
      // The connection ends with the body, which the server may have left unread.
      response.body.destroy();
    }
  }

  /** Puts the response on record. Returns it in words, for the case that it holds no reply. */
  private async receive(exchange: Exchange, { statusCode, headers, body }: Dispatcher.ResponseData): Promise<string> {
    if (statusCode === 401 && exchange.isSentinel)
      throw new Incomplete("The server no longer takes the credentials: a plain request got HTTP 401.");
    const contentType = [headers["content-type"]].flat()[0];
    const coding = headers["content-encoding"];
    const isSse = /^\s*text\/event-stream/i.test(contentType ?? "");
    const response: HttpResponse = { atMs: this.listener.now(), status: statusCode, contentType, isSse, bodyBytes: 0 };
    exchange.http = response;
    if (exchange.move.http?.method !== "GET") await this.readBody(exchange, response, decoded(body, coding));
    response.hasEnded = true;

    const [frame] = exchange.frames;
    const nothing = isSse ? "a stream that ended without it" : "an empty body";
    return [
      `HTTP ${statusCode}`,
      headers.location === undefined ? "" : `, a redirect to ${shorten(String(headers.location))} (never followed)`,
      coding === undefined ? "" : `, Content-Encoding: ${shorten(String(coding))},`,
      ` with ${frame ? `${shorten(contentType ?? "a body")}: ${shorten(frame.text)}` : nothing}`,
    ].join("");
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
      if (frame.flaw === "too-complex") refuseOversized(listener, "values", frame.text);
      listener.conversation.receive(frame, exchange);
    };
    try {
      for await (const chunk of body as AsyncIterable<Buffer>) {
        response.bodyBytes += chunk.length;
        this.bytesRead += chunk.length;
        if (response.bodyBytes > MESSAGE_BYTES || events > FLOOD_EVENTS) {
          if (linger) return;
          const opening = (sse ? sse.takeUnclosed() : chunks[0])?.toString("latin1", 0, 100) ?? "";
          if (events <= FLOOD_EVENTS) refuseOversized(listener, "bytes", opening);
          else listener.end("stalled", `more than ${FLOOD_EVENTS} events that answer nothing`);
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

function failureOf(error: unknown, { http, isReused }: Exchange): Pick<Loss, "detail" | "errorCode"> {
  const { code, cause } = error as { code?: string; cause?: unknown };
  const why = messageOf(error) || (code ?? messageOf(cause));
  const what = /^(Z_|ERR__ERROR_)/.test(code ?? "")
    ? "the body does not fit its Content-Encoding"
    : `the ${isReused ? "reused " : ""}connection failed`;
  return { detail: `${http ? `HTTP ${http.status} began, but ` : ""}${what}: ${why}`, errorCode: code };
}
