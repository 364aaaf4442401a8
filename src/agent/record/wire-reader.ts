import { shorten } from "../../protocol/json.js";
import { describeExit, type Exit } from "../../system/exit.js";
import { ECHOES, isAnswered, isEchoed } from "./calls.js";
import type { Conversation } from "./conversation.js";
import { readFrame, spellOut } from "./frame.js";
import { isEventStream, tooLarge } from "./framing.js";
import type { Exchange, Loss } from "./record.js";
import { StdoutReader } from "./stdout.js";
import type { EventOf, WireEvent } from "./wire-event.js";

/**
 * Puts an agent's side of the wire into a conversation, whether the events are live or recorded.
 */
export class WireReader {
  readonly stdout: StdoutReader;
  /** What stdout holds after its last newline. */
  unendedLine: Buffer | undefined;
  private readonly unclosedEvents = new WeakMap<Exchange, Buffer>();

  constructor(private readonly conversation: Conversation) {
    this.stdout = new StdoutReader(conversation);
  }

  /**
   * Over HTTP, `exchange` is the call that the event belongs to. Returns a gap if a message could
   * not be read.
   */
  read(event: WireEvent, atMs: number, exchange?: Exchange): EventOf<"gap"> | undefined {
    if (event.event === "gap") return event;
    if (event.event === "received") return this.receive(event, atMs, exchange);
    if (exchange && event.event === "closed") this.close(event, atMs, exchange);
    if (exchange && event.event === "response") {
      const { status, content_type: contentType, content_encoding: coding, location } = event;
      exchange.http = {
        atMs,
        status,
        contentType,
        coding,
        location,
        isSse: isEventStream(contentType),
        bodyBytes: 0,
      };
    }
    return undefined;
  }

  /** Takes a reply that no blank line closed as an SSE event, once it is clear that none will. */
  salvage(exchange: Exchange, atMs: number): void {
    const bytes = isAnswered(exchange) ? undefined : this.unclosedEvents.get(exchange);
    const frame = bytes && readFrame(bytes, atMs);
    if (frame && frame.flaw === undefined) {
      this.conversation.receive({ ...frame, flaw: "unclosed" }, exchange);
    }
  }

  /** How a stdio agent ended, in words. */
  describeEnd(exit: Exit | undefined): string {
    const how = exit ? `the process ${describeExit(exit)}` : "the process closed its stdout";
    return this.unendedLine ? `${how} in mid-line: ${shorten(spellOut(this.unendedLine))}` : how;
  }

  private receive(
    { bytes, partial }: EventOf<"received">,
    atMs: number,
    exchange: Exchange | undefined,
  ) {
    if (partial && !exchange) this.unendedLine = bytes;
    if (partial && exchange?.http?.isSse) this.unclosedEvents.set(exchange, bytes);
    if (partial || exchange?.move.http?.method === "GET") return undefined;
    const frame = exchange ? readFrame(bytes, atMs) : this.stdout.read(bytes, atMs);
    if (exchange) this.conversation.receive(frame, exchange);
    return frame.flaw === "too-complex" ? tooLarge("values", bytes) : undefined;
  }

  private close(closed: EventOf<"closed">, atMs: number, exchange: Exchange): void {
    const { http, move } = exchange;
    exchange.isReused = closed.reused;
    if (http) http.bodyBytes = closed.body_bytes;
    if (closed.by === "runtime" || this.conversation.ending || move.http?.hangUpAt !== undefined) {
      return;
    }
    this.salvage(exchange, atMs);
    if (http && isAnswered(exchange)) return;
    const detail = isEchoed(exchange) ? ECHOES : describeClose(closed, exchange);
    // A server may close an idle connection, and its close may have crossed the request.
    const provisional = closed.reused === true && !http;
    const loss: Loss = { cause: "unanswered", detail, errorCode: closed.code, provisional };
    if (closed.stopped && !this.conversation.isExcused) {
      loss.cause = "died";
      loss.detail = `${detail}, and the server stopped listening`;
      loss.provisional = false;
    }
    this.conversation.lose(exchange, loss);
  }
}

const MISCODED = "the body does not fit its Content-Encoding";

/** What came in place of a reply. */
export function describeClose(
  { error, code = "", reused }: EventOf<"closed">,
  { http, frames }: Exchange,
): string {
  const [frame] = frames;
  if (error !== undefined || !http) {
    const isMiscoded = /^(Z_|ERR__ERROR_)/.test(code);
    const connection = reused ? "the reused connection" : "the connection";
    const what = isMiscoded ? MISCODED : `${connection} failed`;
    const began = http ? `HTTP ${http.status} began, but ` : "";
    return `${began}${what}: ${error ?? ""}`;
  }

  let head = `HTTP ${http.status}`;
  if (http.location !== undefined) {
    head += `, a redirect to ${shorten(http.location)} (never followed)`;
  }
  if (http.coding !== undefined) head += `, Content-Encoding: ${shorten(http.coding)},`;
  if (frame) return `${head} with ${shorten(http.contentType ?? "a body")}: ${shorten(frame.text)}`;
  return `${head} with ${http.isSse ? "a stream that ended without it" : "an empty body"}`;
}
