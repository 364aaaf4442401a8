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
  const culprit = exchanges.find(({ at }) => at === violation.at) ?? exchanges.at(-1);
  const place = culprit ? exchanges.indexOf(culprit) : 0;
  const kept = exchanges.filter(
    (_, index) =>
      index < KEPT.first || (index >= place - KEPT.before && index <= place + KEPT.after),
  );
  const events = kept.flatMap((exchange, index) => {
    const skipped =
      exchanges.indexOf(exchange) -
      (index === 0 ? 0 : exchanges.indexOf(kept[index - 1] ?? exchange) + 1);
    const gap =
      skipped > 0
        ? [note(exchange.sentMs, `${skipped} more messages, which are in the saved case`)]
        : [];
    // A sentinel that is lost points at the message before it.
    const isCulprit =
      exchange === (culprit?.isSentinel && place > 0 ? exchanges[place - 1] : culprit);
    const own = eventsOf(
      exchange,
      isCulprit,
      exchange.at === violation.at ? violation.offending : undefined,
    );
    const isAside =
      exchange.at > violation.at || (exchange.at === 0 && exchange.calls.every(isPlainInitialize));
    const isUsual = isAside && !isCulprit && exchange.at !== violation.at && gaveResult(exchange);
    return [...gap, ...own.map((event): Event => (isUsual ? { ...event, usual: true } : event))];
  });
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

const gaveResult = ({ frames, calls: [call] }: Exchange) =>
  frames.length === 1 && call && replyTo(call)?.isError === false;

function eventsOf(exchange: Exchange, isCulprit: boolean, offending: string | undefined): Event[] {
  const { message, sentMs, http, frames, loss } = exchange;
  const text = spellOut(message.bytes);
  const delivery = deliveryOf(exchange);
  const received = frames.slice(0, KEPT.frames).map(({ atMs, text }): Event => {
    const isMarked = offending !== undefined && offending !== "" && text.includes(offending);
    return { at_ms: atMs, direction: "received", text, ...(isMarked ? { offending } : {}) };
  });
  return [
    { at_ms: sentMs, direction: "sent", text, ...(isCulprit ? { offending: text } : {}) },
    ...(delivery.length > 0
      ? [{ ...note(sentMs, `sent ${delivery.join("; ")}`), delivery: true as const }]
      : []),
    ...(http ? [statusOf(http)] : []),
    ...received,
    ...(loss?.cause === "unanswered" && !http ? [note(sentMs, "no reply to this")] : []),
  ];
}

function statusOf({ atMs, status, contentType }: HttpResponse): Event {
  const isUsual =
    status === 200 && /^application\/json(; ?charset=utf-8)?$/i.test(contentType ?? "");
  const text = `HTTP ${status}, ${contentType?.slice(0, 100) ?? "no Content-Type"}`;
  return { ...note(atMs, text), ...(isUsual && { usual: true }) };
}

export function deliveryOf({
  move: { http, cuts, pipelined, crlf, close, idleMs },
  message,
  isReused,
}: Exchange): string[] {
  const headers = Object.entries(http?.headers ?? {}).map(
    ([name, value]) => `with ${name}: ${value}`,
  );
  return [
    idleMs !== undefined && `after ${idleMs / 1000} s of silence`,
    http?.method === "GET" && "as a GET",
    ...headers,
    http?.chunked && "with Transfer-Encoding: chunked",
    http?.keepAlive &&
      (isReused ? "on the connection of the request before" : "on a connection that is kept alive"),
    message.bytes.length > 2000 && `as ${message.bytes.length} bytes`,
    cuts && `in pieces, cut at byte ${cuts.slice(0, 10).join(", ")}`,
    http?.beside &&
      `while another client had ${http.beside === "open-stream" ? "a GET stream" : "half a request"} open`,
    pipelined && "together with the next",
    crlf && "with CR LF at the end",
    close && "and then stdin was closed",
    http?.hangUpAt !== undefined &&
      `by a client that hung up ${http.hangUpAt < message.bytes.length ? `after ${http.hangUpAt} bytes` : "at once"}`,
  ].filter((text) => typeof text === "string");
}

function note(at_ms: number, text: string): Event {
  return { at_ms, direction: "note", text };
}
