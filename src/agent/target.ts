import type { Context } from "../core/context.js";
import { isUrl } from "../core/target-options.js";
import { isEcpMethod, RESET } from "../protocol/ecp.js";
import { sum } from "../protocol/lists.js";
import { type Messages, messages, UNKNOWN_METHOD } from "./case/messages.js";
import type { Move } from "./case/move.js";
import type { AgentCheck } from "./check.js";
import { Throttle } from "./client/throttle.js";
import { TrafficLog } from "./client/traffic-log.js";
import { Copies } from "./copies.js";
import { Pace } from "./pace.js";
import { stepsIn } from "./record/calls.js";
import { readMessage } from "./record/message.js";
import type { Facts } from "./record/record.js";
import type { RunningAgent } from "./running-agent.js";
import { FIRST_SENTINEL_ID, type Session } from "./session.js";
import { Waits } from "./waits.js";

/** The agent under test: opens sessions with it, and remembers what it has shown. */
export class AgentTarget {
  readonly facts: Facts;
  readonly waits: Waits;
  readonly copies: Copies;
  /** Those that apply to its transport. */
  readonly checks: AgentCheck[];
  /** Methods that got no reply in the healthy run. Sending them again would only sit out timeouts. */
  readonly unanswered = new Set<string>();
  /** Every sentinel that has been sent. */
  readonly sentinels = new WeakSet<Move>();
  /** Why nothing more can be played, if that is so. */
  lost: string | undefined;
  isLegacy = false;
  /** Whether any step has given a result. */
  hasHadResult = false;

  readonly pace = new Pace();
  private readonly throttle: Throttle;
  private sessionsOpened = 0;

  constructor(
    readonly context: Context,
    allChecks: readonly AgentCheck[],
  ) {
    const { target, start, input, idleMs, rateLimit, timeoutMs } = context.settings;
    const transport = start !== undefined || isUrl(target) ? "http" : "stdio";
    this.facts = { transport, input, idleMs, isPaced: rateLimit < Infinity };
    this.waits = new Waits(timeoutMs);
    this.copies = new Copies(context);
    this.throttle = new Throttle(context.settings);
    this.checks = allChecks.filter((check) => (check.transport ?? transport) === transport);
  }

  /** Why nothing more can be played, once it has failed to initialize again. */
  get whyLost(): string {
    if (this.canRestart) return "The agent did not initialize after a restart.";
    return "The agent stopped answering, and only an agent launched with --start can be restarted.";
  }

  /** Whether a session can begin on an agent that has had no traffic. */
  get canRestart(): boolean {
    return this.facts.transport === "stdio" || this.context.settings.start !== undefined;
  }

  /** Whether a second copy could be reached while the first runs. */
  get canHaveCopies(): boolean {
    const { target } = this.context.settings;
    return this.canRestart && (!isUrl(target) || target.includes("{port}"));
  }

  isUnanswered(method: string): boolean {
    return this.unanswered.has(isEcpMethod(method) ? method : UNKNOWN_METHOD);
  }

  /** The healthy run, and the initialize that opens a session. */
  plain(input = this.facts.input): Messages {
    return messages(1, input);
  }

  stepsOf(moves: readonly Move[]): number {
    return sum(moves.map((move) => stepsIn(readMessage(move, this.facts.transport))));
  }

  /** Takes the steps of these moves out of the budget, if it covers them. */
  pay(moves: readonly Move[]): boolean {
    const { budget } = this.context;
    return budget.left === Infinity || budget.take(this.stepsOf(moves));
  }

  /** For moves that were paid for, and then not sent. */
  giveBack(moves: readonly Move[]): void {
    this.context.budget.giveBack(this.stepsOf(moves));
  }

  /** `isRerun`: it plays a case again, and must not miss a fault for want of a longer pause. */
  open(agent: RunningAgent, { input = this.facts.input, isRerun = false } = {}): Session {
    const { context, waits, pace } = this;
    const send = messages(FIRST_SENTINEL_ID, input);
    const sentinel = () => {
      const move = this.unanswered.has(RESET) ? send.unknown() : send.reset();
      this.sentinels.add(move);
      return move;
    };
    const name = `agent ${++this.sessionsOpened}`;
    const log = context.settings.verbose ? new TrafficLog(name, context.emit) : undefined;
    const facts = { ...this.facts, input };
    const setup = { context, facts, waits, pace, sentinel, log, hasLongPauses: isRerun };
    const session = agent.connect(setup, this.throttle);
    this.copies.attach(agent, session);
    return session;
  }
}
