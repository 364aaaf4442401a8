import { toRecord } from "../../agent/record/build.js";
import { isAnswered } from "../../agent/record/calls.js";
import { Conversation } from "../../agent/record/conversation.js";
import { spellOut } from "../../agent/record/frame.js";
import type { AgentRecord, Exchange } from "../../agent/record/record.js";
import type { EventOf, RequestHead } from "../../agent/record/wire-event.js";
import { WireReader } from "../../agent/record/wire-reader.js";
import type { AgentTrial } from "../../agent/shared-session.js";
import { whyUnreachable } from "../../agent/unreachable.js";
import type { Violation } from "../../core/check.js";
import { shorten } from "../../protocol/json.js";
import type { Exit } from "../../system/exit.js";
import type { Entry, Heading } from "../recording.js";
import { excuseForCall, excuseForEnd } from "./excuses.js";
import { History } from "./history.js";
import type { Remarks } from "./remarks.js";
import type { EntryReader } from "./runner.js";

/** A long scenario is judged in parts of about this size. */
const PART = { exchanges: 200, bytes: 1024 * 1024 };
const EARLY_LINES = 40;

interface Setup {
  /** The recording's file name. */
  name: string;
  heading: Heading;
  /** The input of a plain step. */
  input: string;
  remarks: Remarks;
  examine: (trial: AgentTrial, newExchanges: Exchange[]) => Promise<void>;
}

/**
 * Does for a recording what a `Session` does for a live agent: it turns wire events into records.
 */
export class RecordedSession implements EntryReader {
  private readonly conversation: Conversation;
  private readonly wire: WireReader;
  private readonly history: History;
  private readonly places = new WeakMap<Exchange, string>();
  /** The exchanges that the runtime is still waiting on, and the HTTP calls that are not over. */
  private readonly open = new Set<Exchange>();
  private readonly calls = new Map<
    number | undefined,
    { exchange: Exchange; head: RequestHead | undefined }
  >();
  private readonly leftOut = new WeakSet<Exchange>();
  private part = { exchanges: [] as Exchange[], bytes: 0 };
  /** How many moves ago the runtime sent one that was not a valid call of ECP. */
  private sinceInvalid = Infinity;
  /** Output from before the first request, which is judged with that. */
  private early: Entry[] | undefined = [];
  /** How the runtime showed a stdio agent that it wanted no more. */
  private left: { how: string; isSignal: boolean } | undefined;
  /** Set if that agent closed its stdout or exited first. Only then is it blamed for its end. */
  private ended: { atMs: number; exit?: Exit } | undefined;
  private last: Entry | undefined;

  constructor(private readonly setup: Setup) {
    const { name, heading, input } = setup;
    this.conversation = new Conversation(heading.agent_transport, input);
    this.wire = new WireReader(this.conversation);
    this.history = new History(name, heading.agent_transport);
  }

  async read(entry: Entry): Promise<void> {
    this.last = entry;
    if (entry.event === "sent") await this.send(entry);
    else if (this.setup.heading.agent_transport === "http") this.readHttp(entry);
    else this.readStdio(entry);
  }

  async finish(): Promise<void> {
    this.conversation.giveUpOwnReplies();
    if (this.ended) this.noteAgentEnd(this.ended);
    else this.noteLooseEnds();
    await this.judgePart();
  }

  private noteAgentEnd({ atMs, exit }: { atMs: number; exit?: Exit }): void {
    const { conversation, waiting } = this;
    const detail = this.wire.describeEnd(exit);
    const end = {
      how: detail,
      hasReplied: conversation.hasReplied,
      wasCut: this.last?.event === "stdout-closed",
    };
    const excuse = conversation.isExcused ? undefined : excuseForEnd(this.recordOf(waiting), end);
    if (excuse !== undefined) this.setup.remarks.unjudged(this.whereIs(waiting[0]), excuse);
    const cause = excuse === undefined ? "died" : "abandoned";
    conversation.end({ cause, detail, provisional: false }, atMs);
    if (conversation.ending) conversation.assignLosses(conversation.ending);
  }

  private noteLooseEnds(): void {
    const { remarks } = this.setup;
    const unanswered =
      "no reply is recorded: the runtime gave up on this call, or the recording stopped first";
    if (!this.left) {
      for (const exchange of this.waiting) remarks.note(this.whereIs(exchange), unanswered);
    }
    const rest = this.wire.unendedLine;
    if (rest) {
      remarks.note(
        this.setup.name,
        `stdout had text that no newline ends: ${shorten(spellOut(rest))}`,
      );
    }
  }

  private get waiting(): Exchange[] {
    for (const exchange of this.open) if (isAnswered(exchange)) this.open.delete(exchange);
    return [...this.open];
  }

  private async send(entry: Entry & EventOf<"sent">): Promise<void> {
    const { conversation, part, waiting, early = [] } = this;
    const sent = this.history.read(entry);
    if (this.left?.isSignal || (entry.partial && entry.head)) {
      const why = this.left ? `it was sent after ${this.left.how}` : "only a part of it was sent";
      this.setup.remarks.unjudged(sent.where, why);
      return;
    }
    conversation.giveUpOwnReplies();
    if (waiting.length === 0) conversation.moveOn();
    // An invalid message can explain only what goes wrong with it and the next, so those are judged
    // apart.
    const wasApart = this.sinceInvalid <= 1;
    this.sinceInvalid = sent.move.where === undefined ? 0 : this.sinceInvalid + 1;
    const isApart = this.sinceInvalid <= 1;
    const isFull = part.exchanges.length >= PART.exchanges || part.bytes >= PART.bytes;
    if (sent.opensScenario || isFull || isApart !== wasApart) await this.judgePart();

    // An HTTP response that has begun may only be late in the recording, for being decompressed.
    const overlapped = waiting.filter(({ http }) => !http);
    for (const earlier of overlapped) earlier.isCrowded = true;
    const details = {
      at: sent.at,
      sentMs: entry.at_ms,
      isSentinel: false,
      isCrowded: overlapped.length > 0,
    };
    const exchange = conversation.send(sent.move, details, sent.message);
    this.history.add(sent, exchange.isCrowded);
    this.places.set(exchange, sent.where);
    this.open.add(exchange);
    this.calls.set(entry.request, { exchange, head: entry.head });
    this.part.exchanges.push(exchange);
    this.part.bytes += entry.bytes.length;
    this.left = undefined;
    this.early = undefined;
    for (const line of early) this.toWire(line);
  }

  private readStdio(entry: Entry): void {
    switch (entry.event) {
      case "received":
        return this.readOutput(entry);
      case "runtime-left":
        return this.noteLeaving({ how: `it ${entry.how}`, isSignal: false }, entry.at_ms);
      case "signal":
        return this.noteLeaving(
          { how: `the proxy got ${entry.name}`, isSignal: true },
          entry.at_ms,
        );
      case "stdout-closed":
      case "exit":
        if (!this.left) this.ended ??= { atMs: entry.at_ms };
        if (entry.event === "exit" && this.ended && !this.left?.isSignal) this.ended.exit = entry;
    }
  }

  private readOutput(entry: Entry & EventOf<"received">): void {
    if (this.early) {
      if (this.early.length < EARLY_LINES) this.early.push(entry);
      return;
    }
    // What an agent writes as it is being stopped is no longer part of the conversation.
    if (entry.partial || !this.left?.isSignal) this.toWire(entry);
  }

  private noteLeaving(left: { how: string; isSignal: boolean }, atMs: number): void {
    if (!this.left && !this.ended) {
      for (const exchange of this.waiting) this.noteGivingUp(exchange, left.how, atMs);
    }
    if (!this.left?.isSignal) this.left = left;
  }

  private readHttp(entry: Entry): void {
    const { exchange, head } = this.calls.get(entry.request) ?? {};
    if (!exchange) return;
    const isGap = this.toWire(entry, exchange);
    if (isGap || entry.event === "closed") {
      this.calls.delete(entry.request);
      this.open.delete(exchange);
    }
    if (entry.event !== "closed") return;
    const { http } = exchange;
    if (entry.by === "runtime" && !(http && isAnswered(exchange))) {
      this.noteGivingUp(exchange, "it closed the connection", entry.at_ms);
    }
    if (http?.status === 429) {
      this.leftOut.add(exchange);
      return this.setup.remarks.note(
        this.whereIs(exchange),
        "a rate limit turned this call away, with HTTP 429",
      );
    }
    const excuse = this.excuseForClose(entry, exchange, head);
    if (excuse !== undefined) this.leaveOut(exchange, excuse);
  }

  private excuseForClose(
    closed: EventOf<"closed">,
    exchange: Exchange,
    head: RequestHead | undefined,
  ) {
    if (closed.by === "network") return `the agent could not be reached: ${closed.error ?? ""}`;
    const excuse = excuseForCall(exchange, head, this.setup.heading.header_names);
    if (excuse !== undefined) return excuse;
    const isFirstAnswer = exchange.http && exchange.loss && !this.conversation.hasReplied;
    return isFirstAnswer ? whyUnreachable(this.recordOf([exchange])) : undefined;
  }

  /** Says whether the event was a gap. */
  private toWire(entry: Entry, exchange?: Exchange): boolean {
    if (entry.event === "received") this.part.bytes += entry.bytes.length;
    const gap = this.wire.read(entry, entry.at_ms, exchange);
    if (gap) this.leaveOut(exchange ?? this.waiting[0], gap.why);
    return gap !== undefined;
  }

  private leaveOut(exchange: Exchange | undefined, why: string): void {
    if (exchange) this.leftOut.add(exchange);
    this.setup.remarks.unjudged(this.whereIs(exchange), why);
  }

  /** Only the runtime knows its timeout, so this is no violation. */
  private noteGivingUp(exchange: Exchange, how: string, atMs: number): void {
    const after = `after ${((atMs - exchange.sentMs) / 1000).toFixed(1)} s with no reply`;
    this.setup.remarks.note(
      this.whereIs(exchange),
      `the runtime gave up on this call: ${after}, ${how}`,
    );
  }

  private whereIs(exchange: Exchange | undefined): string {
    return (exchange && this.places.get(exchange)) ?? this.setup.name;
  }

  private recordOf(exchanges: Exchange[]): AgentRecord {
    const { input, heading } = this.setup;
    return toRecord(exchanges, {
      transport: heading.agent_transport,
      input,
      ending: this.conversation.ending,
      hasLongWaits: false,
      stderr: "",
      exit: this.ended?.exit,
    });
  }

  private async judgePart(): Promise<void> {
    const { history } = this;
    const { input, examine } = this.setup;
    const record = this.recordOf(
      this.conversation.takeNews().filter((exchange) => !this.leftOut.has(exchange)),
    );
    const exchangeOf = ({ at }: Violation) =>
      record.exchanges.find((exchange) => exchange.at === at);
    const isolate = (violation: Violation) => ({
      case: {
        input,
        moves: history.before(violation.at).concat(exchangeOf(violation)?.move ?? []),
      },
      offset: 0,
    });
    const trial: AgentTrial = {
      record,
      transport: record.transport,
      case: { input, moves: history.before(Infinity) },
      isolate,
      where: (violation) => this.whereIs(exchangeOf(violation)),
      origin: "recorded",
      fresh: false,
      newCalls: this.part.exchanges.flatMap(({ calls }) => calls),
    };
    await examine(trial, this.part.exchanges);
    this.part = { exchanges: [], bytes: 0 };
    history.trim();
  }
}
