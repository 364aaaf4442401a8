import type { Violation } from "../core/check.js";
import type { AgentRecordView } from "../report/schema.js";
import { describeExit } from "../system/exit.js";
import { replyTo } from "./record/calls.js";
import { spellOut } from "./record/frame.js";
import { isPlainInitialize } from "./record/initialize.js";
import type { AgentRecord, Exchange, HttpResponse } from "./record/record.js";

/** Of a long record, the report keeps the start and the exchanges around the failure. */
const KEPT = { first: 2, before: 12, after: 3, frames: 6 };

type Event = AgentRecordView["events"][number];

export function viewOf(record: AgentRecord, violation: Violation): AgentRecordView {
  const { exchanges, ending, transport, stderr, exit } = record;
  const violated = exchanges.find(({ at }) => at === violation.at) ?? exchanges.at(-1);
  const place = violated ? exchanges.indexOf(violated) : 0;
  // A sentinel that is lost points at the message before it.
  const culprit = violated?.isSentinel && place > 0 ? exchanges[place - 1] : violated;

  const events: Event[] = [];
  let skipped = 0;
  for (const [index, exchange] of exchanges.entries()) {
    const isNear = index >= place - KEPT.before && index <= place + KEPT.after;
    if (index >= KEPT.first && !isNear) {
      skipped++;
      continue;
    }
    if (skipped > 0) {
      events.push(note(exchange.sentMs, `${skipped} more messages, which are in the saved case`));
      skipped = 0;
    }
    const offending = exchange.at === violation.at ? violation.offending : undefined;
    const own = eventsOf(exchange, exchange === culprit, offending);
    const isUsual = exchange !== culprit && isBesideThePoint(exchange, violation);
    events.push(...(isUsual ? own.map(asUsual) : own));
  }
  if (ending && ending.cause !== "abandoned") events.push(note(ending.atMs, ending.detail));
  events.sort((a, b) => a.at_ms - b.at_ms);
  const rounded = events.map((event) => ({ ...event, at_ms: Math.round(event.at_ms * 10) / 10 }));
  return {
    kind: "agent",
    transport,
    events: rounded,
    stderr,
    exit: exit ? describeExit(exit) : null,
  };
}

/** The opening initialize, or what came after the violation, if it simply gave a result. */
function isBesideThePoint({ at, calls, frames }: Exchange, violation: Violation): boolean {
  if (at === violation.at) return false;
  const isOpening = at === 0 && calls.every(isPlainInitialize);
  const [call] = calls;
  const gaveResult = frames.length === 1 && call !== undefined && replyTo(call)?.isError === false;
  return gaveResult && (isOpening || at > violation.at);
}

/** A short view leaves such an event out. */
function asUsual(event: Event): Event {
  return { ...event, usual: true };
}

function eventsOf(exchange: Exchange, isCulprit: boolean, offending: string | undefined): Event[] {
  const { message, sentMs, http, frames, loss } = exchange;
  const sent: Event = { at_ms: sentMs, direction: "sent", text: spellOut(message.bytes) };
  if (isCulprit) sent.offending = sent.text;
  const events = [sent];

  const delivery = deliveryOf(exchange);
  if (delivery.length > 0) {
    events.push({ ...note(sentMs, `sent ${delivery.join("; ")}`), delivery: true });
  }
  if (http) events.push(statusOf(http));
  for (const { atMs, text } of frames.slice(0, KEPT.frames)) {
    const received: Event = { at_ms: atMs, direction: "received", text };
    if (offending && text.includes(offending)) received.offending = offending;
    events.push(received);
  }
  if (loss?.cause === "unanswered" && !http) events.push(note(sentMs, "no reply to this"));
  return events;
}

function statusOf({ atMs, status, contentType }: HttpResponse): Event {
  const isUsual =
    status === 200 && /^application\/json(; ?charset=utf-8)?$/i.test(contentType ?? "");
  const text = `HTTP ${status}, ${contentType?.slice(0, 100) ?? "no Content-Type"}`;
  return isUsual ? asUsual(note(atMs, text)) : note(atMs, text);
}

/** What is unusual about the way in which the message was sent, in words. */
export function deliveryOf({ move, message, isReused }: Exchange): string[] {
  const { http = {}, cuts, idleMs } = move;
  const size = message.bytes.length;
  const ways: string[] = [];
  if (idleMs !== undefined) ways.push(`after ${idleMs / 1000} s of silence`);
  if (http.method === "GET") ways.push("as a GET");
  for (const [name, value] of Object.entries(http.headers ?? {})) {
    ways.push(`with ${name}: ${value}`);
  }
  if (http.chunked) ways.push("with Transfer-Encoding: chunked");
  if (http.keepAlive) {
    ways.push(
      isReused ? "on the connection of the request before" : "on a connection that is kept alive",
    );
  }
  if (size > 2000) ways.push(`as ${size} bytes`);
  if (cuts) ways.push(`in pieces, cut at byte ${cuts.slice(0, 10).join(", ")}`);
  if (http.beside) {
    const what = http.beside === "open-stream" ? "a GET stream" : "half a request";
    ways.push(`while another client had ${what} open`);
  }
  if (move.pipelined) ways.push("together with the next");
  if (move.crlf) ways.push("with CR LF at the end");
  if (move.close) ways.push("and then stdin was closed");
  if (http.hangUpAt !== undefined) {
    const when = http.hangUpAt < size ? `after ${http.hangUpAt} bytes` : "at once";
    ways.push(`by a client that hung up ${when}`);
  }
  return ways;
}

function note(at_ms: number, text: string): Event {
  return { at_ms, direction: "note", text };
}
