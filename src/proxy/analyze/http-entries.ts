import type { Move } from "../../agent/case/move.js";
import { isAnswered } from "../../agent/record/calls.js";
import { readFrame } from "../../agent/record/frame.js";
import type { Exchange } from "../../agent/record/record.js";
import { whyUnreachable } from "../../agent/unreachable.js";
import { shorten } from "../../protocol/json.js";
import { bytesIn, type Entry, type EntryOf, type RequestHead } from "../recording.js";
import { describeGivingUp, ENDS_UNANSWERED, type EntryReader, TOO_COMPLEX } from "./entry-reader.js";
import type { RecordedSession } from "./recorded-session.js";
import type { Remarks } from "./remarks.js";

const TOO_MANY_REQUESTS = 429;
/** With no reply in the body, these come from what stands in front of an agent. */
const GATEWAY_STATUSES = [401, 403, 407, 502, 503, 504];

/** Reads the entries of an HTTP agent. */
export class HttpEntries implements EntryReader {
  private readonly inFlight = new Map<number | undefined, { exchange: Exchange; flaw?: string; rest?: Buffer }>();

  constructor(
    private readonly session: RecordedSession,
    private readonly remarks: Remarks,
  ) {}

  read(entry: Entry): void {
    if (entry.event === "sent") this.send(entry);
    else if (entry.event === "response") this.begin(entry);
    else if (entry.event === "received") this.receive(entry);
    else if (entry.event === "closed") this.close(entry);
  }

  finish(): void {
    const { session } = this;
    for (const exchange of session.waiting) this.remarks.show(session.whereIs(exchange), ENDS_UNANSWERED);
    session.flush();
  }

  private send(entry: EntryOf<"sent">): void {
    const exchange = this.session.send(bytesIn(entry), entry.at_ms, deliveryOf(entry.head));
    this.inFlight.set(entry.request, { exchange, flaw: entry.head && flawOf(entry.head) });
    if (!entry.partial) return;
    this.remarks.unjudged(this.session.whereIs(exchange), "the request was over before all of it had been sent");
    this.session.close(exchange, { judged: false });
    this.inFlight.delete(entry.request);
  }

  private begin({ request, at_ms: atMs, status, content_type: contentType }: EntryOf<"response">): void {
    const { exchange } = this.inFlight.get(request) ?? {};
    const isSse = /^\s*text\/event-stream/i.test(contentType ?? "");
    if (exchange) exchange.http = { atMs, status, contentType, isSse, bodyBytes: 0 };
  }

  private receive(entry: EntryOf<"received">): void {
    const call = this.inFlight.get(entry.request);
    if (!call) return;
    const bytes = bytesIn(entry);
    if (entry.partial) return void (call.rest = bytes);
    const frame = readFrame(bytes, entry.at_ms);
    if (frame.flaw === "too-complex") {
      this.remarks.unjudged(this.session.whereIs(call.exchange), TOO_COMPLEX);
      this.session.close(call.exchange, { judged: false });
    }
    this.session.count(bytes);
    this.session.conversation.receive(frame, call.exchange);
  }

  private close({ request, by, body_bytes: bodyBytes, error, at_ms: atMs }: EntryOf<"closed">): void {
    const { session, remarks } = this;
    const { exchange, flaw, rest } = this.inFlight.get(request) ?? {};
    if (!exchange) return;
    this.inFlight.delete(request);
    const { http } = exchange;
    if (http) http.bodyBytes = bodyBytes;

    const unclosed = rest && http?.isSse && by === "agent" && !isAnswered(exchange) ? readFrame(rest, atMs) : undefined;
    if (unclosed && !unclosed.flaw) session.conversation.receive({ ...unclosed, flaw: "unclosed" }, exchange);
    const isLost = !http || !isAnswered(exchange);
    const detail = error === undefined ? answerTo(exchange) : `the connection failed: ${error}`;
    if (isLost && by === "runtime")
      remarks.show(session.whereIs(exchange), describeGivingUp(exchange, "it closed the connection", atMs));
    else if (isLost) exchange.loss = { cause: "unanswered", detail, provisional: false };

    const isLimited = http?.status === TOO_MANY_REQUESTS;
    const doubt = by === "network" ? `the agent could not be reached: ${error ?? ""}` : this.doubtAbout(exchange, flaw);
    if (isLimited) remarks.show(session.whereIs(exchange), "a rate limit turned this call away, with HTTP 429");
    else if (doubt !== undefined) remarks.unjudged(session.whereIs(exchange), doubt);
    session.close(exchange, { judged: !isLimited && doubt === undefined });
  }

  /** Why a call that gave no result may not be the agent's doing. */
  private doubtAbout(exchange: Exchange, flaw: string | undefined): string | undefined {
    const { http, loss, calls } = exchange;
    if (flaw !== undefined && !calls.some(({ replies }) => replies[0]?.result !== undefined))
      return `the agent was free to refuse this request, which ${flaw}. Judge the runtime with --role runtime`;
    if (!http || !loss) return undefined;
    if (GATEWAY_STATUSES.includes(http.status)) return `the call may not have reached the agent: ${loss.detail}`;
    return this.session.hasSpoken ? undefined : whyUnreachable(this.session.recordOf([exchange]));
  }
}

/** How the runtime broke ECP's rules for HTTP, if it did. A server may turn such a request away as it likes. */
function flawOf({ method, headers: { accept = "", "content-type": type = "" } }: RequestHead): string | undefined {
  if (method === "GET") return undefined;
  if (method !== "POST") return "is not a POST";
  if (!/^application\/json\s*(;|$)/i.test(type)) return "lacks Content-Type: application/json";
  const isComplete = /application\/json/i.test(accept) && /text\/event-stream/i.test(accept);
  return isComplete ? undefined : "does not accept both application/json and text/event-stream";
}

function deliveryOf(head: RequestHead | undefined): Pick<Move, "http"> {
  const { origin } = head?.headers ?? {};
  const headers = origin === undefined ? undefined : { Origin: origin.replace(/[^ -~]/g, "") };
  if (head?.method === "GET") return { http: { method: "GET", headers } };
  return headers ? { http: { headers } } : {};
}

function answerTo({ http, frames: [frame] }: Exchange): string {
  const nothing = http?.isSse ? "a stream that ended without it" : "an empty body";
  return `HTTP ${http?.status ?? ""} with ${frame ? `${http?.contentType ?? "a body"}: ${shorten(frame.text)}` : nothing}`;
}
