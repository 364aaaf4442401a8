import { PLAIN_INPUT, type Transport } from "../../protocol/ecp.js";
import { PARSE_ERROR, VERSION_UNSUPPORTED } from "../../protocol/error-codes.js";
import type { Move } from "../case/move.js";
import { isAnswered, replyOwedFor } from "./calls.js";
import { Candidates } from "./candidates.js";
import { type Answer, codeOf, type Frame, isErrorAnswer } from "./frame.js";
import { afterReply, afterSending, NO_HISTORY, withEveryday } from "./history.js";
import { readMessage } from "./message.js";
import { extraReading, type Reading } from "./pairing.js";
import type { Call, Ending, Exchange, Loss, Reply } from "./record.js";

/** What is kept of a chatty agent's output, per exchange. */
const KEPT_FRAMES = 40;

/** Pairs what one agent sends with what it was sent, as it happens. No I/O and no clock. */
export class Conversation {
  ending: Ending | undefined;
  hasReplied = false;
  private readonly candidates: Candidates;
  /** Exchanges that are new, or have had more output, since they were last taken. */
  private readonly news = new Set<Exchange>();
  private withoutOwnId: Reply[] = [];
  private latest: Exchange | undefined;
  /** The exchange whose error allows the agent to stop, until it answers a later message. */
  private excuse: Exchange | undefined;
  history = NO_HISTORY;

  /** `plainInput` is the input of a plain step. */
  constructor(
    private readonly transport: Transport,
    private readonly plainInput = PLAIN_INPUT,
  ) {
    this.candidates = new Candidates(transport);
  }

  send(
    move: Move,
    details: Pick<Exchange, "at" | "sentMs" | "isSentinel" | "isCrowded">,
    message = readMessage(move, this.transport),
  ): Exchange {
    const { at, sentMs, isSentinel, isCrowded } = details;
    const exchange: Exchange = {
      at,
      sentMs,
      isSentinel,
      isCrowded,
      move,
      message,
      before: this.history,
      calls: [],
      frames: [],
      strays: [],
    };
    exchange.calls = message.items.map((item) => {
      const { kind, id, method, members, params } = item;
      const owes = replyOwedFor(item, message, move, this.transport);
      return { kind, id, method, members, params, exchange, owes, replies: [] };
    });
    this.candidates.add(exchange);
    for (const item of message.items) {
      this.history = afterSending(this.history, item, move, this.plainInput);
    }
    this.latest = exchange;
    this.news.add(exchange);
    return exchange;
  }

  /**
   * Over HTTP, `within` is the exchange whose response holds the frame. Returns whether the frame
   * is the first reply to a call.
   */
  receive(frame: Frame, within?: Exchange): boolean {
    const latest = within ?? this.latest;
    if (!latest) return false;
    if (frame.flaw === "junk" || frame.answers.length === 0) {
      return this.receiveJunk(frame, within, latest);
    }
    const { reading, isAmbiguous, lacksId, moves } = this.candidates.match(frame, within, latest);
    const isFirstReply = reading.calls.some((call) => call?.replies.length === 0);
    // Earlier frames may now fit other messages better.
    for (const { from } of moves) this.takeBack(from);
    for (const { to } of moves) this.pair(to, true);
    for (const reply of this.pair(reading, isAmbiguous || lacksId)) {
      if (lacksId) this.withoutOwnId.push(reply);
      this.note(reply);
    }
    return isFirstReply;
  }

  /** Takes back frames that turned out to be the lines of one reply. */
  retract(frames: ReadonlySet<Frame>): void {
    for (const exchange of this.news) {
      exchange.frames = exchange.frames.filter((frame) => !frames.has(frame));
    }
  }

  /** The answer to this message will not come, though the agent may go on. */
  lose(exchange: Exchange, loss: Loss): void {
    exchange.loss ??= loss;
    this.history = withEveryday(this.history, false);
    this.news.add(exchange);
  }

  /** Whether a call in flight has only a reply without its id, so that its own may still follow. */
  get mayGetOwnReply(): boolean {
    return this.withoutOwnId.some((reply) => reply.call.replies.includes(reply));
  }

  /** The replies with the right ids have not come, so those that lack the id count. */
  giveUpOwnReplies(): void {
    for (const reply of this.withoutOwnId) reply.isAmbiguous = false;
  }

  /** Nothing that is in flight will be waited for any longer. */
  moveOn(): void {
    this.candidates.moveOn();
    this.withoutOwnId = [];
  }

  /** Whether the agent's last message was an error after which it may stop. */
  get isExcused(): boolean {
    return this.excuse !== undefined;
  }

  end(loss: Loss, atMs: number): void {
    const excuse = loss.cause === "abandoned" ? undefined : this.excuse;
    this.ending ??= excuse ? { ...loss, cause: "excused", excuse, atMs } : { ...loss, atMs };
  }

  /** After the end, the first unanswered message is blamed for it, and later ones are abandoned. */
  assignLosses(ending: Ending): void {
    const isLostToEnding = (exchange: Exchange) => {
      // A connection that broke just before the server was found dead broke with it.
      const brokeWithServer = exchange.loss?.errorCode && ending.cause === "died";
      if (exchange.loss && !brokeWithServer) return false;
      return !isAnswered(exchange) || (this.transport === "http" && !exchange.http);
    };
    const [first, ...later] = this.candidates.inFlight.filter(isLostToEnding);
    if (first) first.loss = { ...first.loss, ...ending };
    for (const exchange of later) exchange.loss = { ...ending, cause: "abandoned" };
    if (this.latest) this.news.add(this.latest);
  }

  takeNews(): Exchange[] {
    const news = [...this.news].sort((a, b) => a.at - b.at || a.sentMs - b.sentMs);
    this.news.clear();
    return news;
  }

  /** A reply inside a log line counts only for a request with the very same id. */
  private receiveJunk(frame: Frame, within: Exchange | undefined, latest: Exchange): boolean {
    const calls = frame.answers.map((answer) => {
      const requests = this.candidates
        .callsWithIdOf(answer, within)
        .filter(({ kind }) => kind === "request");
      return requests.find(({ replies }) => replies.length === 0) ?? requests.at(-1);
    });
    const isFirstReply = calls.some((call) => call?.replies.length === 0);
    const exchange = calls.find((call) => call !== undefined)?.exchange ?? latest;
    for (const reply of this.pair(extraReading(frame, exchange, calls), false)) this.note(reply);
    return isFirstReply;
  }

  /** Puts the frame on record as the reading has it. */
  private pair({ frame, exchange, calls, isRefusal }: Reading, isAmbiguous: boolean): Reply[] {
    const replies: Reply[] = [];
    for (const [index, answer] of frame.answers.entries()) {
      const call = calls[index];
      if (!call) {
        if (frame.flaw === undefined) keep(exchange.strays, answer);
        continue;
      }
      const reply = toReply(answer, call, frame, isAmbiguous);
      if (isRefusal) exchange.refusal = reply;
      else keep(call.replies, reply);
      replies.push(reply);
    }
    keep(exchange.frames, frame);
    this.news.add(exchange);
    // A reply that was given up on after a short wait has come after all.
    const wasGivenUp = exchange.loss?.provisional && exchange.loss.cause === "unanswered";
    if (wasGivenUp && isAnswered(exchange)) delete exchange.loss;
    return replies;
  }

  private takeBack({ frame, exchange }: Reading): void {
    exchange.frames = exchange.frames.filter((kept) => kept !== frame);
    for (const call of exchange.calls) {
      call.replies = call.replies.filter((reply) => reply.frame !== frame);
    }
    if (exchange.refusal?.frame === frame) delete exchange.refusal;
    this.news.add(exchange);
  }

  private note(reply: Reply): void {
    const { exchange } = reply.call;
    this.hasReplied = true;
    if (allowsExit(reply)) this.excuse = exchange;
    else if (this.excuse && exchange.sentMs > this.excuse.sentMs) this.excuse = undefined;
    this.history = afterReply(this.history, reply, exchange === this.latest);
  }
}

/** An agent may stop after a parse error, or after it has refused a version. */
function allowsExit({ call, isError, code }: Reply): boolean {
  if (call.exchange.message.hazards.length > 0) return false;
  return (
    code === PARSE_ERROR || code === VERSION_UNSUPPORTED || (isError && call.kind === "unparsable")
  );
}

function toReply(answer: Answer, call: Call, frame: Frame, isAmbiguous: boolean): Reply {
  // Spreading the answer would take a good part of the fuzzer's time.
  const { members, id, inArray, writtenUsage } = answer;
  const isError = isErrorAnswer(answer);
  const result = isError ? undefined : members?.result;
  const code = codeOf(answer);
  return { members, id, inArray, writtenUsage, call, frame, isError, code, result, isAmbiguous };
}

function keep<Item>(items: Item[], item: Item): void {
  if (items.length < KEPT_FRAMES) items.push(item);
}
