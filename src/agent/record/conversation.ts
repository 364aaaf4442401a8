import { isObject } from "../../protocol/json.js";
import type { Transport } from "../../protocol/roles.js";
import { INITIALIZE, PARSE_ERROR, RESET, STEP, VERSION_UNSUPPORTED } from "../../protocol/rpc.js";
import { parseVersion } from "../../protocol/version.js";
import type { Move } from "../case/move.js";
import { debtOf, isAnswered, isPlainInitialize } from "./calls.js";
import type { Answer, Frame } from "./frame.js";
import { type Message, readMessage } from "./message.js";
import { codeOf, guessCall, hasNoId, isErrorAnswer, likeliestOf } from "./pairing.js";
import type { Call, Ending, Exchange, History, Loss, Reply } from "./record.js";

/** How many passed-over calls still wait for a late answer. */
const REMEMBERED = 8;
/** What is kept of a chatty agent's output, per exchange. */
const KEPT_FRAMES = 40;

/** Pairs what one agent sends with what it was sent, as it happens. No I/O and no clock. */
export class Conversation {
  ending: Ending | undefined;
  /** The calls in flight. */
  private current: Call[] = [];
  private readonly currentById = new Map<string, Call[]>();
  private earlier: Call[] = [];
  private lastAnswered = new Map<string, Call[]>();
  /** Exchanges that are new, or have had more output, since they were last taken. */
  private readonly news = new Set<Exchange>();
  private latest: Exchange | undefined;
  private excuse: Exchange | undefined;
  history: History = { initializes: 0, isInitialized: false, isReady: false, steps: 0, wasReset: false };

  constructor(private readonly transport: Transport) {}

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
      calls: [],
      before: this.history,
      frames: [],
      strays: [],
    };
    for (const item of message.items) {
      const { kind, id, method, members, params } = item;
      const call: Call = {
        kind,
        id,
        method,
        members,
        params,
        exchange,
        owes: debtOf(item, message, move, this.transport),
        replies: [],
      };
      exchange.calls.push(call);
      this.current.push(call);
      if (id && id.type !== "null") this.currentById.set(id.key, [...(this.currentById.get(id.key) ?? []), call]);
    }
    this.remember(message);
    this.news.add((this.latest = exchange));
    return exchange;
  }

  /** Over HTTP, `within` is the exchange whose response holds the frame. Says whether it settled a call. */
  receive(frame: Frame, within?: Exchange): boolean {
    let [owner, settled] = [within, false];
    for (const answer of frame.answers) {
      const call = this.callFor(answer, within);
      // A log line that quotes a message stands in for nothing but the reply to that very request.
      if (frame.flaw === "junk" && (call?.kind !== "request" || call.id?.key !== answer.id?.key)) continue;
      owner ??= call?.exchange;
      settled ||= call?.replies.length === 0;
      if (call && !within && !hasNoId(answer)) this.reconsiderGuess(call);
      if (call) this.pair(answer, call, frame);
      else if (frame.flaw === undefined) keep((within ?? this.latest)?.strays, answer);
    }
    owner ??= this.latest;
    if (owner) this.news.add(owner);
    keep(owner?.frames, frame);
    return settled;
  }

  /** Takes back frames that turned out to be the lines of one reply. */
  retract(frames: ReadonlySet<Frame>): void {
    for (const exchange of this.news) exchange.frames = exchange.frames.filter((frame) => !frames.has(frame));
  }

  /** Nothing that is in flight will be waited for any longer. */
  moveOn(): void {
    const passedOver = this.transport === "stdio" ? this.current.filter(({ replies }) => replies.length === 0) : [];
    if (passedOver.length > 0) this.earlier = [...this.earlier, ...passedOver].slice(-REMEMBERED);
    this.lastAnswered = new Map(this.currentById);
    this.current = [];
    this.currentById.clear();
  }

  /** Whether the agent's last message was an error after which it may stop. */
  get isExcused(): boolean {
    return this.excuse !== undefined;
  }

  end(loss: Loss, atMs: number): void {
    const excuse = loss.cause === "abandoned" ? undefined : this.excuse;
    this.ending ??= excuse ? { ...loss, cause: "excused", excuse, atMs } : { ...loss, atMs };
  }

  /** After the end: the first unanswered message takes the blame, and those behind it never had their chance. */
  assignLosses(ending: Ending): void {
    const inFlight = [...new Set(this.current.map(({ exchange }) => exchange))];
    const lost = inFlight.filter(
      (exchange) => !exchange.loss && (!isAnswered(exchange) || (this.transport === "http" && !exchange.http)),
    );
    for (const exchange of lost) exchange.loss = exchange === lost[0] ? ending : { ...ending, cause: "abandoned" };
    if (this.latest) this.news.add(this.latest);
  }

  takeNews(): Exchange[] {
    const news = [...this.news].sort((a, b) => a.at - b.at || a.sentMs - b.sentMs);
    this.news.clear();
    return news;
  }

  private callFor(answer: Answer, within: Exchange | undefined): Call | undefined {
    const key = hasNoId(answer) ? undefined : answer.id?.key;
    if (key !== undefined) {
      const sameId = within ? within.calls.filter(({ id }) => id?.key === key) : (this.currentById.get(key) ?? []);
      const late = () =>
        within ? undefined : (this.earlier.find(({ id }) => id?.key === key) ?? this.lastAnswered.get(key)?.at(-1));
      const unanswered = sameId.filter(({ replies }) => replies.length === 0);
      const call = likeliestOf(unanswered, answer) ?? sameId.at(-1) ?? late();
      if (call) return call;
    }
    return within
      ? guessCall(answer, within.calls, [], within.at)
      : guessCall(answer, this.current, this.earlier, this.latest?.at ?? 0);
  }

  /** The call is now answered by its id, so an error without one that it was given may have been for another. */
  private reconsiderGuess(call: Call): void {
    const [guessed] = call.replies;
    if (!guessed?.isError || !hasNoId(guessed)) return;
    const mayBeOwed = (other: Call) => other !== call && other.owes === "maybe" && other.replies.length === 0;
    const other = this.current.find(mayBeOwed) ?? this.earlier.findLast(mayBeOwed);
    if (!other) return;
    call.replies.shift();
    this.pair(guessed, other, guessed.frame);
  }

  private pair(answer: Answer, call: Call, frame: Frame): void {
    const { exchange } = call;
    const { members, id, inArray } = answer;
    const isError = isErrorAnswer(answer);
    const reply: Reply = {
      members,
      id,
      inArray,
      call,
      frame,
      isError,
      code: codeOf(answer),
      result: isError ? undefined : members?.result,
    };
    const isRefusal = exchange.message.isBatch && isError && !inArray && hasNoId(answer) && !exchange.refusal;
    if (isRefusal) exchange.refusal = reply;
    else keep(call.replies, reply);
    this.news.add(exchange);
    if (exchange.loss?.provisional && exchange.loss.cause === "unanswered" && isAnswered(exchange))
      delete exchange.loss;

    const allowsExit =
      reply.code === PARSE_ERROR || (isError && call.kind === "unparsable") || reply.code === VERSION_UNSUPPORTED;
    if (allowsExit && exchange.message.hazards.length === 0) this.excuse = exchange;
    else if (this.excuse && exchange.sentMs > this.excuse.sentMs) this.excuse = undefined;
    if (call.method === INITIALIZE) this.noteInitialize(call, reply);
  }

  private remember({ items }: Message): void {
    for (const { method } of items) {
      const { history } = this;
      if (method === INITIALIZE) this.history = { ...history, initializes: history.initializes + 1, isReady: false };
      else if (method === STEP) this.history = { ...history, steps: history.steps + 1 };
      else if (method === RESET && !history.wasReset) this.history = { ...history, wasReset: true };
    }
  }

  private noteInitialize(call: Call, { result, code }: Reply): void {
    const isInitialized = result !== undefined || (this.history.isInitialized && code !== VERSION_UNSUPPORTED);
    const major = parseVersion(isObject(result) ? result.protocol_version : undefined)?.major ?? 1;
    this.history = {
      ...this.history,
      isInitialized,
      isReady: result !== undefined && major === 1 && isPlainInitialize(call),
    };
  }
}

function keep<Item>(items: Item[] | undefined, item: Item): void {
  if (items && items.length < KEPT_FRAMES) items.push(item);
}
