import type { HttpClient } from "../../drivers/agent/http-client.js";
import { isListening, portOf, startServer } from "../../drivers/agent/http-server.js";
import { StdioLink } from "../../drivers/agent/stdio-link.js";
import { ProcessTree } from "../../drivers/process-tree.js";
import { stepsIn } from "../../protocol/agent/calls.js";
import { readMessage } from "../../protocol/agent/message.js";
import type { Move } from "../../protocol/agent/move.js";
import { type Messages, messages, UNKNOWN_METHOD } from "../../protocol/agent/moves.js";
import type { Facts } from "../../protocol/agent/record.js";
import { isEcpMethod, RESET } from "../../protocol/rpc.js";
import type { Context } from "../context.js";
import { isUrl } from "../options.js";
import { Session } from "./session.js";
import { Waits } from "./waits.js";

/** Far from the ids of scripted and generated cases. */
const FIRST_MARKER_ID = 900_001;

/** The agent under test: opens sessions with it, remembers what it has shown, and keeps the budget of steps. */
export class AgentTarget {
  readonly facts: Facts;
  readonly waits: Waits;
  /** Methods that got no reply in the control exchange. Sending them again would only sit out timeouts. */
  readonly unanswered = new Set<string>();
  /** Why nothing more can be played, if that is so. */
  lost: string | undefined;
  /** Proven once two of its processes have answered side by side. Some agents hold a port or a lock. */
  runsInParallel = false;
  isLegacy = false;
  stepsLeft: number;
  /** What the scripted cases still to come will need. */
  stepsPromised = 0;

  private readonly sessions = new Set<Session>();
  private readonly stopping = new Set<Promise<void>>();
  private server: { url: URL; client: HttpClient; tree: ProcessTree | undefined } | undefined;
  private mustRestart = false;

  constructor(readonly context: Context) {
    const { target, start, input, timeoutMs, maxSteps } = context.settings;
    this.facts = { transport: start !== undefined || isUrl(target) ? "http" : "stdio", input };
    this.waits = new Waits(timeoutMs);
    this.stepsLeft = maxSteps;
  }

  /** Whether a session can begin on an agent that has had no traffic. */
  get canRestart(): boolean {
    return this.facts.transport === "stdio" || this.context.settings.start !== undefined;
  }

  get url(): URL | undefined {
    return this.server?.url;
  }

  isUnanswered(method: string): boolean {
    return this.unanswered.has(isEcpMethod(method) ? method : UNKNOWN_METHOD);
  }

  /** The control exchange, and the initialize that opens a session. */
  plain(): Messages {
    return messages(1, this.facts.input);
  }

  stepsOf(moves: readonly Move[]): number {
    return moves.reduce((steps, move) => steps + stepsIn(readMessage(move, this.facts.transport)), 0);
  }

  /** Takes the steps of these moves out of the budget, if it covers them. */
  pay(moves: readonly Move[], keepBack = 0): boolean {
    const steps = this.stepsLeft === Infinity ? 0 : this.stepsOf(moves);
    if (steps > 0 && steps > this.stepsLeft - keepBack) return false;
    this.stepsLeft -= steps;
    return true;
  }

  /** Unless the agent runs in parallel, this ends the other sessions. Over HTTP, `restart` asks for a new server. */
  async open({ restart = false, alongside = this.runsInParallel, input = this.facts.input } = {}): Promise<Session> {
    const { context, facts, waits } = this;
    if (!alongside) await this.releaseAll();
    context.signal.throwIfAborted();
    const markers = messages(FIRST_MARKER_ID, input);
    const setup = {
      context,
      facts: { ...facts, input },
      waits,
      marker: () => (this.unanswered.has(RESET) ? markers.unknown() : markers.reset()),
    };
    let session: Session;
    if (facts.transport === "stdio") {
      context.cost.launches++;
      session = new Session(
        setup,
        (listener) => new StdioLink(new ProcessTree(context.settings.target, context.settings), listener),
      );
    } else {
      const [{ HttpLink }, { client, tree }] = await Promise.all([
        import("../../drivers/agent/http-link.js"),
        this.reach(restart),
      ]);
      session = new Session(setup, (listener) => new HttpLink(client, tree, listener));
    }
    this.sessions.add(session);
    return session;
  }

  isOpen(session: Session): boolean {
    return this.sessions.has(session) && !session.isOver;
  }

  /** Stops it in the background. */
  release(session: Session): void {
    if (!this.sessions.delete(session)) return;
    this.mustRestart ||= session.isOver;
    const stopped = session.stop().finally(() => this.stopping.delete(stopped));
    this.stopping.add(stopped);
  }

  /** What only a live HTTP agent can tell. */
  async learnHttpFacts(): Promise<void> {
    if (!this.server) return;
    const { url, client } = this.server;
    const isLocal = /^(127(\.\d+){3}|localhost|\[::1\])$/.test(url.hostname);
    // Linux routes all of 127.0.0.0/8 to this machine, so a second such address shows a wildcard bind.
    const canTell = process.platform === "linux" && isLocal && url.hostname !== "127.0.0.2";
    const listensWidely = canTell ? await isListening("127.0.0.2", portOf(url)) : undefined;
    Object.assign(this.facts, { isLocal, listensWidely, httpVersion: client.httpVersion });
  }

  async close(): Promise<void> {
    await Promise.all([this.releaseAll(), this.closeServer()]);
  }

  async releaseAll(): Promise<void> {
    for (const session of this.sessions) this.release(session);
    await Promise.all(this.stopping);
  }

  private async reach(restart: boolean): Promise<NonNullable<typeof this.server>> {
    const { settings, signal, cost } = this.context;
    if (this.server && !(this.canRestart && (restart || this.mustRestart))) return this.server;
    await this.closeServer();
    this.mustRestart = false;
    if (this.canRestart) cost.launches++;
    const { url, tree } = this.canRestart
      ? await startServer(settings, signal)
      : { url: new URL(settings.target), tree: undefined };
    const { HttpClient } = await import("../../drivers/agent/http-client.js");
    return (this.server = { url, tree, client: new HttpClient(url, settings.headers) });
  }

  private async closeServer(): Promise<void> {
    const { server } = this;
    this.server = undefined;
    await Promise.all([server?.client.close(), server?.tree?.stop()]);
  }
}
