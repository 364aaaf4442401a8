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
import type { Session } from "../session.js";
import type { HttpCall } from "./http-call.js";
import { CREDENTIALS_EXPIRED } from "../unreachable.js";
import type { HttpClient } from "./http-client.js";
import { FLOOD_MESSAGES, type Link, type Pauses } from "./link.js";
import { beginCall, sendBeside, writeBody } from "./send-move.js";
import type { Throttle } from "./throttle.js";

/** Python's stock server queues five connections, and drops the rest. */
const CONNECTIONS = 4;
/**
 * How long a body that is left open is still read: once its replies have come, and if it is a rate
 * limit's.
 */
const LINGER_MS = { answered: 15, deferred: 500 };
const HELD_POLL_MS = 50;
const FLOOD = `more than ${FLOOD_MESSAGES} events or ${inMebibytes(2 * MESSAGE_BYTES)} that answer nothing`;
/** Errors on our side of the wire, with what to do about each. */
const NOT_THE_AGENTS: [codes: RegExp, advice: string][] = [
  [/^(EMFILE|ENFILE|ENOBUFS|ENOMEM)$/, OUT_OF_RESOURCES],
  [/^(ENOTFOUND|EAI_AGAIN)$/, "Check the host name, and this machine's DNS."],
];

/**
 * What became of one sending of a request. `deferred`: the server asked for it to come later.
 * `deferred-but-ran`: it did so with a reply to the request, so its steps have been paid for.
 */
type Outcome = "taken" | "deferred" | "deferred-but-ran";

/** One sending of a request, while its response is read. */
interface Attempt {
  exchange: Exchange;
  call: HttpCall;
  outcome: Outcome;
  messages: number;
  bytes: number;
  /** Set once the rest of the response matters no more. It hangs up. */
  lingerTimer?: NodeJS.Timeout;
}

export class HttpLink implements Link {
  private readonly inFlight = new Map<Exchange, AbortController>();
  private readonly limit = pLimit(CONNECTIONS);
  /** The connection that `keepAlive` moves share. */
  private keptConnection: Agent | undefined;
  private requestsAtThrottle = 0;
  /** When the last request that was held back was let go. Its wait for a reply counts from then. */
  private heldUntilMs = -Infinity;
  bytesRead = 0;

  constructor(
    private readonly client: HttpClient,
    /** The server, if this run started it. */
    private readonly tree: ProcessTree | undefined,
    private readonly throttle: Throttle,
    private readonly session: Session,
  ) {}

  transmit(burst: Exchange[], pauses: Pauses): Promise<void> {
    for (const exchange of burst) void this.deliver(exchange, pauses);
    return Promise.resolve();
  }

  isWaiting(exchange: Exchange): boolean {
    return this.inFlight.has(exchange);
  }

  extraWaitMs(waitMs: number): number {
    if (this.requestsAtThrottle > 0) return HELD_POLL_MS;
    return this.heldUntilMs + waitMs - this.session.now();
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
    if (!http) return Promise.resolve("");
    return Promise.resolve(
      `: HTTP ${http.status} began, and its body did not end after ${http.bodyBytes} bytes`,
    );
  }

  status(): ReturnType<Link["status"]> {
    return { stderr: this.tree?.stderrTail ?? "", exit: this.tree?.exit };
  }

  stop(): Promise<void> {
    for (const aborter of this.inFlight.values()) aborter.abort();
    this.inFlight.clear();
    this.keptConnection?.destroy();
    return Promise.resolve();
  }

  private async deliver(exchange: Exchange, pauses: Pauses): Promise<void> {
    const aborter = new AbortController();
    this.inFlight.set(exchange, aborter);
    const isBeside = exchange.move.http?.beside !== undefined;
    const send = () => this.send(exchange, pauses.pauseMs, aborter.signal);
    const post = isBeside ? () => sendBeside(this.client, exchange, pauses, send) : send;
    // The wait for its reply begins once the other client has let go.
    if (isBeside) this.heldUntilMs = this.session.now() + pauses.holdMs;
    try {
      // A sentinel must get past requests that hang.
      await (exchange.isSentinel ? post() : this.limit(post));
    } catch (error) {
      if (!aborter.signal.aborted) this.session.fail(error as Error);
    }
    if (this.inFlight.delete(exchange)) this.session.wake();
  }

  /**
   * Sends the request until the server takes it. A step that ran before it was deferred is paid for
   * again.
   */
  private async send(exchange: Exchange, pauseMs: number, signal: AbortSignal): Promise<void> {
    for (;;) {
      await this.passThrottle(exchange, signal);
      signal.throwIfAborted();
      const outcome = await this.attempt(exchange, pauseMs, signal);
      if (outcome === "taken" || signal.aborted) return;
      if (outcome === "deferred-but-ran" && !this.session.payAgain(exchange)) return;
      this.session.log?.sent(exchange);
    }
  }

  private async passThrottle(exchange: Exchange, signal: AbortSignal): Promise<void> {
    this.requestsAtThrottle++;
    try {
      const wasHeld = await this.throttle.takeTurn(signal);
      if (!wasHeld) return;
      this.heldUntilMs = this.session.now();
      exchange.sentMs = this.heldUntilMs;
    } finally {
      this.requestsAtThrottle--;
    }
  }

  private attempt(exchange: Exchange, pauseMs: number, signal: AbortSignal): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      const request = {
        http: exchange.move.http,
        bodyBytes: exchange.message.bytes.length,
        connection: this.connectionFor(exchange),
      };
      const call = beginCall(this.client, request, (event) => {
        try {
          this.follow(event, attempt);
          if (event.event === "closed" || event.event === "gap") {
            if (exchange.http && !signal.aborted) exchange.http.hasEnded = true;
            clearTimeout(attempt.lingerTimer);
            call.giveUp();
            resolve(attempt.outcome);
          } else {
            hangUpWhenDone(attempt);
          }
        } catch (error) {
          reject(error instanceof Error ? error : new Error(String(error)));
          call.request.destroy();
        }
      });
      const attempt: Attempt = { exchange, call, outcome: "taken", messages: 0, bytes: 0 };
      signal.addEventListener("abort", call.giveUp);
      void writeBody(call, exchange, pauseMs);
    });
  }

  /** Puts the event on record, unless the response only asks for the request to come later. */
  private follow(event: WireEvent, attempt: Attempt): void {
    const { exchange, call } = attempt;
    if (event.event === "response" && this.isDeferred(call, exchange)) attempt.outcome = "deferred";
    // Nothing that follows the replies is held against the agent, if it cannot be read.
    const isUnreadableRest = event.event === "gap" && attempt.lingerTimer !== undefined;
    if (attempt.outcome !== "taken") this.session.log?.read(event);
    else if (!isUnreadableRest) this.read(event, exchange);
    if (event.event !== "received") return;
    if (attempt.outcome === "deferred" && holdsReplyTo(exchange, event.bytes)) {
      attempt.outcome = "deferred-but-ran";
    }
    attempt.messages++;
    attempt.bytes += event.bytes.length;
    if (attempt.messages > FLOOD_MESSAGES || attempt.bytes > 2 * MESSAGE_BYTES) {
      if (!attempt.lingerTimer) this.session.end("stalled", FLOOD);
      call.giveUp();
    }
  }

  private isDeferred({ response }: HttpCall, { move, isSentinel }: Exchange): boolean {
    const { statusCode = 0, headers = {} } = response ?? {};
    if (statusCode === 401 && isSentinel) throw new Incomplete(CREDENTIALS_EXPIRED);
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
    if (advice) {
      throw new Incomplete(`This tool could not connect (${closed.error ?? ""}). ${advice}`);
    }
    if (closed.code === "ECONNREFUSED") session.end("died", "the connection was refused");
    else if (session.conversation.isExcused && !exchange.http) {
      session.end("died", describeClose(closed, exchange));
    }
  }

  /**
   * A connection of its own keeps one message's leftovers from the next, and spares a 40 ms delayed
   * ACK.
   */
  private connectionFor({ move }: Exchange): Agent | undefined {
    if (move.http?.keepAlive && move.http.hangUpAt === undefined) {
      this.keptConnection ??= this.client.connect();
    } else {
      // A server with one thread serves nobody else while a connection is open.
      this.keptConnection?.destroy();
      this.keptConnection = undefined;
    }
    return this.keptConnection;
  }
}

/** A server may leave a response open for ever, after all that matters has come. */
function hangUpWhenDone(attempt: Attempt): void {
  const { exchange, call } = attempt;
  if (attempt.outcome !== "taken") {
    attempt.lingerTimer ??= setTimeout(call.giveUp, LINGER_MS.deferred);
  } else if (exchange.move.http?.method === "GET") {
    call.giveUp();
  } else if (exchange.http?.isSse && isAnswered(exchange) && hasReply(exchange)) {
    attempt.lingerTimer ??= setTimeout(call.giveUp, LINGER_MS.answered);
  }
}

function holdsReplyTo({ calls }: Exchange, body: Buffer): boolean {
  return readFrame(body, 0).answers.some(
    ({ id }) => id && id.type !== "null" && calls.some((call) => call.id?.key === id.key),
  );
}
