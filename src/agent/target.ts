import type { Context } from "../core/context.js";
import { isUrl } from "../core/target-options.js";
import { Triage } from "../core/triage.js";
import type { Player } from "../core/trial.js";
import { isEcpMethod, RESET } from "../protocol/ecp.js";
import { Incomplete } from "../system/errors.js";
import { ProcessTree } from "../system/process-tree.js";
import { type Messages, messages, UNKNOWN_METHOD } from "./case/messages.js";
import type { AgentCase, Move } from "./case/move.js";
import type { AgentCheck } from "./check.js";
import type { HttpClient } from "./client/http-client.js";
import { knock, startServer } from "./client/http-server.js";
import { StdioLink } from "./client/stdio-link.js";
import { Throttle } from "./client/throttle.js";
import { TrafficLog } from "./client/traffic-log.js";
import { stepsIn } from "./record/calls.js";
import { readMessage } from "./record/message.js";
import type { AgentRecord, Facts } from "./record/record.js";
import { agentPlayer } from "./reproducer.js";
import { Session } from "./session.js";
import { viewOf } from "./view.js";
import { Waits } from "./waits.js";

/** Far from the ids of scripted and generated cases. */
const FIRST_SENTINEL_ID = 900_001;

/** The agent under test: opens sessions with it, and remembers what it has shown. */
export class AgentTarget {
  readonly facts: Facts;
  readonly waits: Waits;
  /** Those that apply to its transport. */
  readonly checks: AgentCheck[];
  readonly player: Player<AgentCase, AgentRecord>;
  readonly triage: Triage<AgentCase, AgentRecord>;
  /** Methods that got no reply in the healthy run. Sending them again would only sit out timeouts. */
  readonly unanswered = new Set<string>();
  /** Why nothing more can be played, if that is so. */
  lost: string | undefined;
  /** Proven once two of its processes have answered side by side. Some agents hold a port or a lock. */
  runsInParallel = false;
  /** Settles once that is known. */
  parallelTest: Promise<unknown> | undefined;
  isLegacy = false;
  /** Set while one more launch is sure to come, so that starting it early costs nothing. */
  keepsSpare = false;

  private readonly throttle: Throttle;
  private readonly sessions = new Set<Session>();
  private readonly stopping = new Set<Promise<void>>();
  server: { url: URL; client: HttpClient; tree: ProcessTree | undefined } | undefined;
  /** A stdio agent that was started ahead, and has had no traffic. */
  private spare: ProcessTree | undefined;
  private mustRestart = false;
  private isClosed = false;
  private sessionsOpened = 0;

  constructor(
    readonly context: Context,
    allChecks: readonly AgentCheck[],
  ) {
    const { target, start, input, idleMs, rateLimit, timeoutMs } = context.settings;
    const transport = start !== undefined || isUrl(target) ? "http" : "stdio";
    this.facts = { transport, input, idleMs, isPaced: rateLimit < Infinity };
    this.waits = new Waits(timeoutMs);
    this.throttle = new Throttle(context.settings);
    this.checks = allChecks.filter((check) => (check.transport ?? transport) === transport);
    this.player = agentPlayer(this);
    this.triage = new Triage({ checks: this.checks, view: viewOf, player: this.player }, context);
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

  isUnanswered(method: string): boolean {
    return this.unanswered.has(isEcpMethod(method) ? method : UNKNOWN_METHOD);
  }

  /** The healthy run, and the initialize that opens a session. */
  plain(): Messages {
    return messages(1, this.facts.input);
  }

  stepsOf(moves: readonly Move[]): number {
    return moves.reduce(
      (steps, move) => steps + stepsIn(readMessage(move, this.facts.transport)),
      0,
    );
  }

  /** Takes the steps of these moves out of the budget, if it covers them. */
  pay(moves: readonly Move[]): boolean {
    const { budget } = this.context;
    return budget.left === Infinity || budget.take(this.stepsOf(moves));
  }

  /** Unless the agent runs in parallel, this ends the other sessions. Over HTTP, `restart` asks for a new server. */
  async open({
    restart = false,
    alongside = false,
    input = this.facts.input,
  } = {}): Promise<Session> {
    const { context, facts, waits, throttle } = this;
    if (!alongside) await this.parallelTest;
    if (!alongside && !this.runsInParallel) await this.releaseAll();
    context.signal.throwIfAborted();
    // Cases that run side by side go on for a moment after one of them has ended the run.
    if (this.isClosed) throw new Incomplete("The run has ended.");
    const sentinels = messages(FIRST_SENTINEL_ID, input);
    const sentinel = () => (this.unanswered.has(RESET) ? sentinels.unknown() : sentinels.reset());
    const name = `agent ${++this.sessionsOpened}`;
    const log = context.settings.verbose ? new TrafficLog(name, context.emit) : undefined;
    const setup = { context, facts: { ...facts, input }, waits, sentinel, log };
    let session: Session;
    if (facts.transport === "stdio") {
      if (this.spare?.exit) this.stopSpare();
      const tree = this.spare ?? this.launch();
      this.spare = undefined;
      if (this.keepsSpare) this.startSpare();
      session = new Session(setup, (own) => new StdioLink(tree, throttle, own));
    } else {
      const { HttpLink } = await import("./client/http-link.js");
      const { client, tree } = await this.reach(restart);
      session = new Session(setup, (own) => new HttpLink(client, tree, throttle, own));
    }
    this.sessions.add(session);
    return session;
  }

  /** Starts the agent of the next session now, if that is allowed, so that its start overlaps other work. */
  startSpare(): void {
    if (this.runsInParallel && this.context.settings.jobs > 1 && !this.isClosed)
      this.spare ??= this.launch();
  }

  isOpen(session: Session): boolean {
    return this.sessions.has(session) && !session.isOver;
  }

  /** Stops it in the background. */
  release(session: Session): void {
    if (!this.sessions.delete(session)) return;
    this.mustRestart ||= session.isOver;
    this.track(session.stop());
  }

  /** What only a live HTTP agent can tell. */
  async learnHttpFacts(): Promise<void> {
    if (!this.server) return;
    const { url, client } = this.server;
    const isLocal = /^(127(\.\d+){3}|localhost|\[::1\])$/.test(url.hostname);
    // Linux routes all of 127.0.0.0/8 to this machine, so a second such address shows a wildcard bind.
    const canTell = process.platform === "linux" && isLocal && url.hostname !== "127.0.0.2";
    const listensWidely = canTell ? (await knock(url, "127.0.0.2")) === "open" : undefined;
    Object.assign(this.facts, { isLocal, listensWidely, httpVersion: client.httpVersion });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([this.releaseAll(), this.closeServer()]);
  }

  async releaseAll(): Promise<void> {
    for (const session of this.sessions) this.release(session);
    this.stopSpare();
    await Promise.all(this.stopping);
  }

  private launch(): ProcessTree {
    const { cost, settings } = this.context;
    cost.launches++;
    return new ProcessTree(settings.target, settings);
  }

  private stopSpare(): void {
    this.spare?.stdout.resume();
    if (this.spare) this.track(this.spare.stop());
    this.spare = undefined;
  }

  private track(stopping: Promise<void>): void {
    const stopped = stopping.finally(() => this.stopping.delete(stopped));
    this.stopping.add(stopped);
  }

  private async reach(restart: boolean): Promise<NonNullable<typeof this.server>> {
    const { settings, signal, cost } = this.context;
    if (this.server && !(this.canRestart && (restart || this.mustRestart))) return this.server;
    await this.closeServer();
    this.mustRestart = false;
    if (this.canRestart) cost.launches++;
    const started = this.canRestart ? await startServer(settings, signal) : undefined;
    const { url = new URL(settings.target), tree } = started ?? {};
    const { HttpClient } = await import("./client/http-client.js");
    return (this.server = { url, tree, client: new HttpClient(url, settings.headers) });
  }

  private async closeServer(): Promise<void> {
    const { server } = this;
    this.server = undefined;
    await server?.tree?.stop();
  }
}
