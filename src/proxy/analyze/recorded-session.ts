import { isUtf8 } from "node:buffer";
import type { AgentCase, Move } from "../../agent/case/move.js";
import { toRecord } from "../../agent/record/build.js";
import { isAnswered } from "../../agent/record/calls.js";
import { Conversation } from "../../agent/record/conversation.js";
import { type Message, readMessage } from "../../agent/record/message.js";
import type { AgentRecord, Exchange, Facts } from "../../agent/record/record.js";
import { MESSAGE_BYTES } from "../../protocol/limits.js";
import { INITIALIZE, isEcpMethod, STEP } from "../../protocol/rpc.js";
import type { Exit } from "../../system/exit.js";

/** A long scenario is judged in parts of about this size. */
const PART = { exchanges: 200, bytes: 1024 * 1024 };
/** How much earlier traffic a saved case keeps. */
const HISTORY_BYTES = MESSAGE_BYTES / 4;

/** Puts a recording's messages into a conversation, as a live session would, and hands it out as records. */
export class RecordedSession {
  readonly conversation: Conversation;
  /** Whether the agent has answered anything in the records so far. */
  private hasAnswered = false;
  /** The exchanges that the runtime is still waiting on. */
  private readonly open = new Set<Exchange>();
  /** Those that are due to be judged. */
  private readonly due = new Set<Exchange>();
  private readonly leftOut = new WeakSet<Exchange>();
  private readonly places = new WeakMap<Exchange, string>();
  /** The first move of the scenario, and its latest ones. */
  private history: { at: number; move: Move; bytes: number }[] = [];
  private readonly counts = { moves: 0, scenarios: 0, steps: 0, bytes: 0 };

  constructor(
    private readonly name: string,
    readonly facts: Facts,
    private readonly onRecord: (record: AgentRecord, session: RecordedSession) => void,
  ) {
    this.conversation = new Conversation(facts.transport);
  }

  get hasSpoken(): boolean {
    return this.hasAnswered || [...this.due].some(({ calls }) => calls.some(({ replies }) => replies.length > 0));
  }

  /** The exchanges that still lack a reply. */
  get waiting(): Exchange[] {
    for (const exchange of this.open) if (isAnswered(exchange)) this.open.delete(exchange);
    return [...this.open];
  }

  send(bytes: Buffer, sentMs: number, delivery: Pick<Move, "http"> = {}): Exchange {
    const { conversation, counts, facts } = this;
    const move: Move = { send: isUtf8(bytes) ? bytes.toString() : [{ hex: bytes.toString("hex") }], ...delivery };
    const message = readMessage(move, facts.transport);
    const method = message.items[0]?.method;
    const opensScenario = facts.transport === "http" && method === INITIALIZE;
    const { waiting } = this;
    if (waiting.length === 0) conversation.moveOn();
    if (opensScenario || this.due.size >= PART.exchanges || counts.bytes >= PART.bytes) this.flush();
    if (opensScenario && waiting.length === 0) this.history = [];
    if (opensScenario) [counts.scenarios, counts.steps] = [counts.scenarios + 1, 0];

    // An HTTP response that has begun may only be late in the recording, for being decompressed.
    const overlapped = waiting.filter(({ http }) => !http);
    for (const earlier of overlapped) earlier.isCrowded = true;
    const previous = this.history.at(-1);
    if (previous && overlapped.length > 0) previous.move = { ...previous.move, pipelined: true };

    const at = counts.moves++;
    const where = this.placeOf(method, at);
    const details = { at, sentMs, isSentinel: false, isCrowded: overlapped.length > 0 };
    // A move that names its place is the user's own work, so a failure of it keeps its rule's tier.
    const exchange = isProperCall(message)
      ? conversation.send({ ...move, where }, details, { ...message, hazards: [] })
      : conversation.send(move, details, message);
    this.places.set(exchange, where);
    this.history.push({ at, move: exchange.move, bytes: bytes.length });
    this.open.add(exchange);
    this.due.add(exchange);
    this.count(bytes);
    return exchange;
  }

  /** Counts towards the size of the part. */
  count(bytes: Buffer): void {
    this.counts.bytes += bytes.length;
  }

  /** Nothing more will come of it. If it is not `judged`, no judge sees it. */
  close(exchange: Exchange, { judged }: { judged: boolean }): void {
    this.open.delete(exchange);
    if (!judged) this.leftOut.add(exchange);
    else if (exchange.loss) this.due.add(exchange);
  }

  whereIs(exchange: Exchange): string {
    return this.places.get(exchange) ?? this.name;
  }

  /** The scenario up to this move. */
  caseUpTo({ at, move }: Exchange): AgentCase {
    const moves = this.history.filter((earlier) => earlier.at < at).map((earlier) => earlier.move);
    return { input: this.facts.input, moves: [...moves, move] };
  }

  recordOf(exchanges: Exchange[], exit?: Exit): AgentRecord {
    const { ending } = this.conversation;
    return toRecord(exchanges, { ...this.facts, ending, hasLongWaits: false, stderr: "", exit });
  }

  /** Hands out what has happened since the last time. */
  flush(exit?: Exit): void {
    const all = new Set([...this.due, ...this.conversation.takeNews()]);
    const exchanges = [...all].filter((exchange) => !this.leftOut.has(exchange)).sort((a, b) => a.at - b.at);
    if (exchanges.length > 0) this.onRecord(this.recordOf(exchanges, exit), this);
    this.hasAnswered = this.hasSpoken;
    this.due.clear();
    this.counts.bytes = 0;
    let room = HISTORY_BYTES;
    const newestLost = this.history.findLastIndex(({ bytes }) => (room -= bytes) < 0);
    if (newestLost > 0) this.history.splice(1, newestLost);
  }

  private placeOf(method: string | undefined, at: number): string {
    const { counts } = this;
    if (method === STEP) counts.steps++;
    const scenario = counts.scenarios > 0 ? `, scenario ${counts.scenarios}` : "";
    if (method === STEP) return `${this.name}${scenario}, step ${counts.steps}`;
    return `${this.name}${scenario}, ${method !== undefined && isEcpMethod(method) ? method : `message ${at + 1}`}`;
  }
}

function isProperCall({ isBatch, hazards, items: [item] }: Message): boolean {
  const isOrdinary = !isBatch && hazards.every((hazard) => hazard === "too-large");
  return isOrdinary && item?.kind === "request" && item.params === "good" && isEcpMethod(item.method);
}
