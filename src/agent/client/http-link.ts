import type { Agent } from "node:http";
import pLimit from "p-limit";
import { inMebibytes, MESSAGE_BYTES } from "../../protocol/limits.js";
import { Incomplete } from "../../system/errors.js";
import { OUT_OF_RESOURCES, type ProcessTree } from "../../system/process-tree.js";
import { hasReply, isAnswered } from "../record/calls.js";
import { readFrame } from "../record/frame.js";
import type { Exchange } from "../record/record.js";
import type { EventOf, WireEvent } from "../record/wire-event.js";
import { describeClose } from "../record/wire-reader.js";
import { Session } from "../session.js";
import type { HttpCall } from "./http-call.js";
import type { HttpClient } from "./http-client.js";
import { FLOOD_MESSAGES, type Link, type Pace } from "./link.js";
import { callFor, sendBeside, writeBody } from "./send-move.js";
import type { Throttle } from "./throttle.js";

/** Python's stock server queues five connections, and drops the rest. */
const CONNECTIONS = 4;
/** How long a body that is left open is still read: once its replies have come, and if it is a rate limit's. */
const LINGER_MS = { answered: 15, deferred: 500 };
const HELD_POLL_MS = 50;
const FLOOD = `more than ${FLOOD_MESSAGES} events or ${inMebibytes(2 * MESSAGE_BYTES)} that answer nothing`;
/** Errors on our side of the wire, with what to do about each. */
const NOT_THE_AGENTS: [codes: RegExp, advice: string][] = [
  [/^(EMFILE|ENFILE|ENOBUFS|ENOMEM)$/, OUT_OF_RESOURCES],
  [/^(ENOTFOUND|EAI_AGAIN)$/, "Check the host name, and this machine's DNS."],
];

export class HttpLink implements Link {
  private readonly inFlight = new Map<Exchange, AbortController>();
  private readonly limit = pLimit(CONNECTIONS);
  /** The connection that `keepAlive` moves share. */
  private kept: Agent | undefined;
  /** How many requests wait for the throttle, and when the last that had to was let go. */
  private readonly held = { count: 0, untilMs: -Infinity };
  bytesRead = 0;

  constructor(
    private readonly client: HttpClient,
    /** The server, if this run started it. */
    private readonly tree: ProcessTree | undefined,
    private readonly throttle: Throttle,
    private readonly session: Session,
  ) {}

  transmit(burst: Exchange[], pace: Pace): Promise<void> {
    for (const exchange of burst) {
      const aborter = new AbortController();
      this.inFlight.set(exchange, aborter);
      const send = () => this.send(exchange, pace.pauseMs, aborter.signal);
      const post = exchange.move.http?.beside
        ? () => sendBeside(this.client, exchange, pace, send)
        : send;
      // The wait for its reply begins once the other client has let go.
      if (exchange.move.http?.beside) this.held.untilMs = this.session.now() + pace.holdMs;
      // A sentinel must get past requests that hang.
      void (exchange.isSentinel ? post() : this.limit(post))
        .catch((error: unknown) => aborter.signal.aborted || this.session.fail(error as Error))
        .then(() => this.inFlight.delete(exchange) && this.session.wake());
    }
    return Promise.resolve();
  }

  isWaiting(exchange: Exchange): boolean {
    return this.inFlight.has(exchange);
  }

  extraWaitMs(waitMs: number): number {
    return this.held.count > 0 ? HELD_POLL_MS : this.held.untilMs + waitMs - this.session.now();
  }

  giveUp(exchange: Exchange): void {
    this.inFlight.get(exchange)?.abort();
    this.inFlight.delete(exchange);
    this.session.wire.salvage(exchange, this.session.now());
  }

  hangUp(): Promise<boolean> {
    return Promise.resolve(true);
  }

  explainSilence({ http }: Exchange): Promise<string> {
    return Promise.resolve(
      http
        ? `: HTTP ${http.status} began, and its body did not end after ${http.bodyBytes} bytes`
        : "",
    );
  }

  status(): ReturnType<Link["status"]> {
    const { stderrTail, exit } = this.tree ?? {};
    return { stderr: stderrTail ?? "", exit };
  }

  stop(): Promise<void> {
    for (const aborter of this.inFlight.values()) aborter.abort();
    this.inFlight.clear();
    this.kept?.destroy();
    return Promise.resolve();
  }

  /** Sends the request until the server takes it. A step that ran before it was deferred is paid for again. */
  private async send(exchange: Exchange, pauseMs: number, signal: AbortSignal): Promise<void> {
    const { held, throttle, session } = this;
    for (;;) {
      held.count++;
      if (await throttle.takeTurn(signal).finally(() => held.count--))
        exchange.sentMs = held.untilMs = session.now();
      signal.throwIfAborted();
      const outcome = await this.attempt(exchange, pauseMs, signal);
      if (outcome === "taken" || signal.aborted) return;
      if (outcome === "ran" && !session.payAgain(exchange)) return;
      session.log?.sent(exchange);
    }
  }

  /** A response that only asks for the request to come later stays off the record. */
  private attempt(
    exchange: Exchange,
    pauseMs: number,
    signal: AbortSignal,
  ): Promise<"taken" | "deferred" | "ran"> {
    return new Promise((resolve, reject) => {
      let outcome: "taken" | "deferred" | "ran" = "taken";
      let linger: NodeJS.Timeout | undefined;
      const read = { messages: 0, bytes: 0 };
      const onEvent = (event: WireEvent) => {
        if (event.event === "response" && this.isDeferred(call, exchange)) outcome = "deferred";
        if (outcome !== "taken") this.session.log?.read(event);
        // Nothing that follows the replies is held against the agent, if it cannot be read.
        if (outcome === "taken" && !(linger && event.event === "gap")) this.read(event, exchange);
        if (event.event === "received") {
          if (outcome === "deferred" && holdsReplyTo(exchange, event.bytes)) outcome = "ran";
          const isFlood =
            ++read.messages > FLOOD_MESSAGES ||
            (read.bytes += event.bytes.length) > 2 * MESSAGE_BYTES;
          if (isFlood && !linger) this.session.end("stalled", FLOOD);
          if (isFlood) call.giveUp();
        }
        if (event.event === "closed" || event.event === "gap") {
          if (exchange.http && !signal.aborted) exchange.http.hasEnded = true;
          clearTimeout(linger);
          call.giveUp();
          resolve(outcome);
        } else if (outcome !== "taken") linger ??= setTimeout(call.giveUp, LINGER_MS.deferred);
        else if (exchange.move.http?.method === "GET") call.giveUp();
        else if (exchange.http?.isSse && isAnswered(exchange) && hasReply(exchange))
          linger ??= setTimeout(call.giveUp, LINGER_MS.answered);
      };
      const guarded = (event: WireEvent) => {
        try {
          onEvent(event);
        } catch (error) {
          reject(error instanceof Error ? error : new Error(String(error)));
          call.request.destroy();
        }
      };
      const { move, message } = exchange;
      const call = callFor(
        this.client,
        move,
        message.bytes.length,
        guarded,
        this.connectionFor(exchange),
      );
      signal.addEventListener("abort", call.giveUp);
      void writeBody(call, exchange, pauseMs);
    });
  }

  private isDeferred({ response }: HttpCall, { move, isSentinel }: Exchange): boolean {
    const { statusCode = 0, headers = {} } = response ?? {};
    if (statusCode === 401 && isSentinel)
      throw new Incomplete(
        "The server no longer takes the credentials: a plain request got HTTP 401.",
      );
    return this.throttle.isDeferred(statusCode, headers) && move.http?.hangUpAt === undefined;
  }

  private read(event: WireEvent, exchange: Exchange): void {
    if (event.event === "received") this.bytesRead += event.bytes.length;
    if (event.event === "closed" && event.error !== undefined) this.noteFailure(event, exchange);
    this.session.read(event, exchange);
    if (exchange.loss?.cause === "died") this.session.end("died", exchange.loss.detail);
  }

  private noteFailure(closed: EventOf<"closed">, exchange: Exchange): void {
    const { session } = this;
    const advice = NOT_THE_AGENTS.find(([codes]) => codes.test(closed.code ?? ""))?.[1];
    if (advice)
      throw new Incomplete(`This tool could not connect (${closed.error ?? ""}). ${advice}`);
    if (closed.code === "ECONNREFUSED") session.end("died", "the connection was refused");
    else if (session.conversation.isExcused && !exchange.http)
      session.end("died", describeClose(closed, exchange));
  }

  /** A connection of its own keeps one message's leftovers from the next, and spares a 40 ms delayed ACK. */
  private connectionFor({ move }: Exchange): Agent | undefined {
    if (move.http?.keepAlive && move.http.hangUpAt === undefined)
      return (this.kept ??= this.client.connect());
    // A server with one thread serves nobody else while a connection is open.
    this.kept?.destroy();
    return (this.kept = undefined);
  }
}

function holdsReplyTo({ calls }: Exchange, body: Buffer): boolean {
  return readFrame(body, 0).answers.some(
    ({ id }) => id && id.type !== "null" && calls.some((call) => call.id?.key === id.key),
  );
}
