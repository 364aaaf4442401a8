import type { Context, WaitLength } from "../core/context.js";
import { STEP } from "../protocol/ecp.js";
import { EXIT_WITHIN_MS, MESSAGE_BYTES } from "../protocol/limits.js";
import { addTokens } from "../report/cost.js";
import { Incomplete } from "../system/errors.js";
import { within } from "../system/wait.js";
import type { Move } from "./case/move.js";
import { type Link, STILL_STARTING } from "./client/link.js";
import type { TrafficLog } from "./client/traffic-log.js";
import type { Pace } from "./pace.js";
import { isCrowded, toRecord } from "./record/build.js";
import { ECHOES, hasAnswer, isEchoed, isValidCall, stepsIn } from "./record/calls.js";
import { Conversation } from "./record/conversation.js";
import { type Message, readMessage } from "./record/message.js";
import type { AgentRecord, Call, Exchange, Facts, Loss } from "./record/record.js";
import { tokensOf } from "./record/tokens.js";
import type { WireEvent } from "./record/wire-event.js";
import { WireReader } from "./record/wire-reader.js";
import { type Waits, WAITS } from "./waits.js";

/** Larger messages say little about an agent's latency. */
const TIMED_BYTES = 4096;
/** A target that sends its first message straight back has failed anyway, and is most likely no agent. */
const AFTER_ECHO_MS = 1500;
const NO_STEP_LEFT = "a rate limit, with no step left to try again";
/** Far from the ids of all other messages. */
export const FIRST_SENTINEL_ID = 900_001;

export interface SessionSetup {
  context: Pick<Context, "signal" | "budget" | "cost">;
  facts: Facts;
  waits: Waits;
  /** A request that this agent is known to answer. */
  sentinel: () => Move;
  log?: TrafficLog | undefined;
  pace?: Pace;
  /** Whatever its waits for replies, it pauses within and between messages as long waits do. */
  hasLongPauses?: boolean;
}

export interface PlayOptions {
  deadline?: number;
  /** The moves as they read, if they have been parsed already. */
  messages?: readonly Message[] | undefined;
  /** The later moves are not sent once an exchange is like this. */
  endsAt?: ((exchange: Exchange) => boolean) | undefined;
}

interface Sending {
  isSentinel?: boolean;
  isCrowded?: boolean;
  sentMs?: number | undefined;
  /** The move as it reads, if it has been parsed already. */
  message?: Message | undefined;
}

/** One conversation with one agent: sends moves, and waits as long as each deserves. */
export class Session {
  readonly conversation: Conversation;
  readonly wire: WireReader;
  readonly signal: AbortSignal;
  readonly log: TrafficLog | undefined;
  /** Every move so far, so that playing them to a fresh agent repeats this session. */
  readonly moves: Move[] = [];
  /** Set once the end of the agent is on record. An end that no message has met yet does not count. */
  isOver = false;
  /** Whether the agent has answered anything. */
  hasSpoken = false;
  private readonly link: Link;
  private readonly startedMs = performance.now();
  private afterClose: AgentRecord["afterClose"];
  private endsWithSentinel = false;
  private failure: Error | undefined;
  private onWake: (() => void) | undefined;

  constructor(
    private readonly setup: SessionSetup,
    connect: (session: Session) => Link,
  ) {
    this.conversation = new Conversation(setup.facts.transport, setup.facts.input);
    this.wire = new WireReader(this.conversation);
    this.signal = setup.context.signal;
    this.log = setup.log;
    this.link = connect(this);
  }

  /** Plays until the agent is lost, it has sent more than one record should hold, or the deadline has passed. */
  async play(moves: readonly Move[], wait: WaitLength, options: PlayOptions = {}): Promise<void> {
    const { deadline = Infinity, messages, endsAt } = options;
    const readLimit = this.link.bytesRead + 2 * MESSAGE_BYTES;
    // Pipelined moves are sent together, as one burst.
    let burst: Exchange[] = [];
    for (const [index, move] of moves.entries()) {
      const mustStop =
        this.isOver || this.link.bytesRead > readLimit || performance.now() > deadline;
      if (mustStop && burst.length === 0) return;
      const isReuse = move.http?.keepAlive && this.moves.at(-1)?.http?.keepAlive;
      const silenceMs = move.idleMs ?? (isReuse ? this.pausesOf(wait).reuseMs : 0);
      const delayMs = Math.max(silenceMs, this.msUntilTurnOf(move));
      if (delayMs > 0) await this.until(() => false, delayMs);
      this.moves.push(move);
      const exchange = this.begin(move, {
        isCrowded: isCrowded(moves, index),
        sentMs: burst[0]?.sentMs,
        message: messages?.[index],
      });
      burst.push(exchange);
      if (move.pipelined && !move.close && index < moves.length - 1) continue;
      await this.complete(burst, wait);
      if (endsAt && burst.some(endsAt)) return;
      burst = [];
    }
  }

  /** Asks once more, to see that the agent has survived, and to flush out anything that it still had to say. */
  async sendSentinel(wait: WaitLength): Promise<void> {
    if (this.endsWithSentinel || this.isOver) return;
    const sentinel = this.setup.sentinel();
    this.moves.push(sentinel);
    await this.complete([this.begin(sentinel, { isSentinel: true })], wait);
  }

  /** Sends a sentinel, and reads the agent's output to its end. */
  async drain(wait: WaitLength = "normal"): Promise<void> {
    await this.sendSentinel(wait);
    await this.hangUp(wait);
  }

  /** Closes the agent's input, and reads its output to its end. */
  async hangUp(wait: WaitLength): Promise<void> {
    if (!this.isOver) await this.link.hangUp(this.setup.waits.graceMs(wait, []));
  }

  /** The record of what has happened since it was last taken. */
  take(hasLongWaits = false): AgentRecord {
    const { conversation, afterClose, setup, link } = this;
    const ending = this.isOver ? conversation.ending : undefined;
    return toRecord(conversation.takeNews(), {
      ...setup.facts,
      ...link.status(),
      ending,
      afterClose,
      hasLongWaits,
    });
  }

  stop(): Promise<void> {
    this.end("abandoned", "it was stopped");
    return this.link.stop();
  }

  now(): number {
    return performance.now() - this.startedMs;
  }

  /** Puts the event on record. Over HTTP, it belongs to `exchange`. */
  read(event: WireEvent, exchange?: Exchange): void {
    this.log?.read(event);
    const gap = this.wire.read(event, this.now(), exchange);
    // ECP sets no limit, so a message that may be a reply is no failure.
    if (gap?.may_be_reply) {
      this.fail(
        new Incomplete(`The agent sent ${gap.why}. Test it with smaller replies, or plainer ones.`),
      );
    }
    if (gap) this.end("stalled", gap.why);
  }

  /** Takes the steps of a message from the budget once more. If that does not cover them, the message is given up. */
  payAgain(exchange: Exchange): boolean {
    const { budget, cost } = this.setup.context;
    const steps = stepsIn(exchange.message);
    const isCovered = budget.take(steps);
    if (isCovered) cost.steps += steps;
    else exchange.loss = { cause: "abandoned", detail: NO_STEP_LEFT, provisional: false };
    return isCovered;
  }

  wake(): void {
    this.onWake?.();
  }

  end(cause: Loss["cause"], detail: string, provisional = false): void {
    if (!this.conversation.ending) this.log?.note(detail);
    this.conversation.end({ cause, detail, provisional }, this.now());
    this.wake();
  }

  /** The run cannot go on, through no fault of the agent. */
  fail(error: Error): void {
    this.failure ??= error;
    this.wake();
  }

  private msUntilTurnOf(move: Move): number {
    const { pace, facts } = this.setup;
    return pace?.isSlowed ? pace.takeTurn(stepsIn(readMessage(move, facts.transport))) : 0;
  }

  private pausesOf(wait: WaitLength) {
    return WAITS[this.setup.hasLongPauses ? "long" : wait];
  }

  private begin(move: Move, sending: Sending): Exchange {
    const { isSentinel = false, isCrowded = false, sentMs = this.now(), message } = sending;
    const at = this.moves.length - 1;
    const exchange = this.conversation.send(move, { at, sentMs, isSentinel, isCrowded }, message);
    this.setup.context.cost.messages++;
    this.setup.context.cost.steps += stepsIn(exchange.message);
    this.endsWithSentinel = isSentinel;
    this.log?.sent(exchange);
    return exchange;
  }

  private async complete(burst: Exchange[], wait: WaitLength): Promise<void> {
    const { link, conversation } = this;
    const { waits } = this.setup;
    this.signal.throwIfAborted();
    await link.transmit(burst, {
      pauseMs: this.pausesOf(wait).pauseMs,
      holdMs: waits.holdMs(wait),
    });
    if (burst.at(-1)?.move.close) {
      await this.awaitExit(burst);
      conversation.giveUpOwnReplies();
    } else if (burst.every(({ move }) => move.http?.hangUpAt !== undefined)) {
      await this.awaitReplies(burst, burst, wait);
      await this.until(() => false, waits.abandonedMs(wait, burst));
    } else if (burst.every(({ move }) => move.http?.keepAlive)) {
      await this.awaitOnKeptConnection(burst, wait);
    } else {
      const awaited = burst.filter((exchange) => deservesTimeout(exchange, wait));
      await this.awaitReplies(awaited, burst, wait);
      await this.getPast(burst, wait);
      if (conversation.mayGetOwnReply) await this.awaitOwnReplies(burst);
      this.measure(burst);
    }
    for (const { calls } of burst) {
      for (const call of calls) addTokens(this.setup.context.cost, tokensOf(call));
    }
    if (this.failure) throw this.failure;
    if (conversation.ending) {
      conversation.assignLosses(conversation.ending);
      this.isOver = true;
    }
    conversation.moveOn();
  }

  /** Each reply gets the whole wait anew, since an agent may serve pipelined requests one at a time. */
  private async awaitReplies(
    awaited: Exchange[],
    burst: Exchange[],
    wait: WaitLength,
  ): Promise<void> {
    const { link, setup } = this;
    const waitMs = setup.waits.replyMs(wait, burst, !this.hasSpoken);
    while (!this.conversation.ending) {
      const waiting = awaited.filter((exchange) => link.isWaiting(exchange));
      if (waiting.length === 0) return;
      if (!(await this.awaitOneReply(waiting, waitMs))) await this.endAsStalled(waiting, waitMs);
    }
  }

  /** Says whether one of them was answered, or the agent was lost, in time. */
  private async awaitOneReply(waiting: Exchange[], waitMs: number): Promise<boolean> {
    const hasProgressed = () => waiting.some((exchange) => !this.link.isWaiting(exchange));
    const isEcho = () => !this.hasSpoken && waiting.some(isEchoed);
    await this.until(() => hasProgressed() || isEcho(), waitMs);
    if (isEcho() && !(await this.until(hasProgressed, Math.min(waitMs, AFTER_ECHO_MS)))) {
      this.end("stalled", ECHOES);
    }
    return this.until(hasProgressed, 0);
  }

  private async endAsStalled(waiting: Exchange[], waitedMs: number): Promise<void> {
    const { link } = this;
    for (const exchange of waiting) link.giveUp?.(exchange);
    const isShortened = waitedMs < this.setup.waits.timeoutMs;
    this.end("stalled", `nothing within ${seconds(waitedMs)}`, isShortened);
    const { ending } = this.conversation;
    const [first] = waiting;
    if (!ending || !first || isShortened) return;
    const mayBeStarting =
      this.moves.length === 1 && !hasAnswer(first) && link.status().stderr !== "";
    ending.detail += await link.explainSilence(first, Math.min(1000, waitedMs / 2));
    if (mayBeStarting) ending.detail += `. ${STILL_STARTING}`;
  }

  /** Silence proves nothing until a later request is answered. After that, a missing reply soon is overdue. */
  private async getPast(burst: Exchange[], wait: WaitLength): Promise<void> {
    const { link, setup } = this;
    const isWaiting = () => burst.some((exchange) => link.isWaiting(exchange));
    const isPast = () => !isWaiting() && hasAnswer(burst.at(-1));
    if (isPast()) return;
    const mayAnswer = isWaiting() || burst.at(-1)?.calls.some(({ owes }) => owes === "maybe");
    await this.until(isPast, mayAnswer ? setup.waits.headStartMs(wait) : WAITS[wait].pauseMs);
    if (isPast() || (this.conversation.ending && isWaiting())) return;

    const sentinel = this.begin(setup.sentinel(), { isSentinel: true });
    const graceMs = setup.waits.graceMs(wait, burst);
    await link.transmit([sentinel], { pauseMs: 0, holdMs: 0 });
    await this.awaitReplies([sentinel], burst, wait);
    // A run with long waits also waits for a reply that is only a SHOULD.
    const mayYetCome = () =>
      wait === "long" && burst.some((exchange) => isOptional(exchange) && !hasAnswer(exchange));
    // The sentinel may have overtaken a long queue, so the wait goes on for as long as that gets shorter.
    const waiting = () => burst.filter((exchange) => link.isWaiting(exchange));
    let queued = Infinity;
    while (waiting().length < queued) {
      queued = waiting().length;
      if (await this.until(() => !isWaiting() && !mayYetCome(), graceMs)) break;
    }
    if (this.conversation.ending) return;
    const detail = `nothing, though a later request was answered and ${seconds(graceMs)} more went by`;
    for (const exchange of waiting()) {
      link.giveUp?.(exchange);
      exchange.loss = { cause: "unanswered", detail, provisional: wait !== "long" };
    }
  }

  /** A reply that lacks a call's id is taken for that call's only once no better one has come. */
  private async awaitOwnReplies(burst: Exchange[]): Promise<void> {
    const { link, conversation, setup } = this;
    const readBefore = link.bytesRead;
    if (!setup.waits.givesWrongIds) {
      await this.until(() => !conversation.mayGetOwnReply, setup.waits.graceMs("long", burst));
    }
    // An agent that is still writing may be working through a queue.
    if (!conversation.mayGetOwnReply || link.bytesRead > readBefore) return;
    setup.waits.givesWrongIds = true;
    conversation.giveUpOwnReplies();
  }

  /** No sentinel is sent, since a server with one thread could not serve it. Only a long wait is conclusive. */
  private async awaitOnKeptConnection(burst: Exchange[], wait: WaitLength): Promise<void> {
    const isWorthWaiting = wait === "long" || burst.some((each) => awaitsStep(each, wait));
    await this.awaitReplies(burst, burst, isWorthWaiting ? "long" : "short");
    for (const { loss } of burst) if (loss && wait === "long") loss.provisional = false;
    this.hasSpoken ||= burst.some(hasAnswer);
  }

  private async awaitExit(burst: Exchange[]): Promise<void> {
    const { link, setup } = this;
    const isAnswered = () => !burst.some((exchange) => link.isWaiting(exchange));
    await this.until(isAnswered, EXIT_WITHIN_MS + setup.waits.graceMs("normal", burst));
    this.afterClose = { exited: await link.hangUp(EXIT_WITHIN_MS) };
    this.end("abandoned", "its input was closed");
  }

  private measure([exchange, ...others]: Exchange[]): void {
    const answeredMs = exchange?.frames[0]?.atMs;
    if (!exchange || answeredMs === undefined || !hasAnswer(exchange)) return;
    const isTypical =
      others.length === 0 && !exchange.move.cuts && exchange.message.bytes.length <= TIMED_BYTES;
    if (isTypical) {
      this.setup.waits.observe(exchange, answeredMs - exchange.sentMs, !this.hasSpoken);
    }
    this.hasSpoken = true;
  }

  /** Says whether the condition came true, or the agent was lost, in time. */
  private async until(condition: () => boolean, ms: number): Promise<boolean> {
    const isMet = () =>
      this.failure !== undefined || this.conversation.ending !== undefined || condition();
    if (!isMet()) {
      const met = new Promise<void>((resolve) => {
        this.onWake = () => {
          if (isMet()) resolve();
        };
      });
      let leftMs = ms;
      do {
        await within(leftMs, met, this.signal);
        leftMs = isMet() ? 0 : (this.link.extraWaitMs?.(ms) ?? 0);
      } while (leftMs > 0);
      this.onWake = undefined;
    }
    if (this.failure) throw this.failure;
    return isMet();
  }
}

/** Valid calls of ECP's methods may take as long as the user allows. All else is a dispatcher's quick work. */
function deservesTimeout(exchange: Exchange, wait: WaitLength): boolean {
  if (exchange.isSentinel || awaitsStep(exchange, wait)) return true;
  return (
    !exchange.message.isBatch &&
    exchange.calls.some((call) => call.id?.type !== "null" && isValidCall(call))
  );
}

/** However it is sent, a step is paid for, so its reply is waited for in full. */
function awaitsStep({ calls }: Exchange, wait: WaitLength): boolean {
  const isOwedStep = (call: Call) =>
    call.method === STEP && call.params === "good" && call.owes === "reply";
  return wait !== "short" && calls.some((call) => call.kind === "request" && isOwedStep(call));
}

function isOptional({ calls }: Exchange): boolean {
  return calls.some(
    ({ owes, id, kind }) => owes === "maybe" && id !== undefined && kind !== "response",
  );
}

function seconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(2))} s`;
}
