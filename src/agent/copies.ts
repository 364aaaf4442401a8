import pLimit from "p-limit";
import type { Context } from "../core/context.js";
import { Incomplete } from "../system/errors.js";
import { type RunningAgent, startAgent } from "./running-agent.js";
import type { Session } from "./session.js";

/** A copy of the agent did not start while others ran, perhaps because they hold a port or a lock. */
class NotSideBySide extends Error {}

/** The copies of the agent that are running. They run side by side, unless that turns out to fail. */
export class Copies {
  isSideBySide = false;
  /** Each copy, with its latest session. */
  private readonly running = new Map<RunningAgent, Session | undefined>();
  private readonly stopping = new Map<RunningAgent, Promise<unknown>>();
  /** Copies that have been sent nothing yet. Undefined stands for one that did not start. */
  private readonly startedAhead: Promise<RunningAgent | undefined>[] = [];
  private readonly playsSideBySide = new Set<Promise<unknown>>();
  private readonly oneAtATime = pLimit(1);
  private hasWorkedSideBySide = false;
  private isClosed = false;

  constructor(private readonly context: Context) {}

  /**
   * Everything that starts a copy or talks to one goes through here. If a copy does not start beside
   * the others, the play is begun again once they are idle, and from then on they take turns.
   */
  async use<Result>(play: () => Promise<Result>): Promise<Result> {
    if (this.isSideBySide) {
      const playing = play();
      this.playsSideBySide.add(playing);
      try {
        return await playing;
      } catch (error) {
        if (!(error instanceof NotSideBySide)) throw error;
        this.isSideBySide = false;
      } finally {
        this.playsSideBySide.delete(playing);
      }
    }
    return this.oneAtATime(async () => {
      await this.whenIdle();
      return play();
    });
  }

  /** Waits for the plays that are now running side by side. */
  async whenIdle(): Promise<void> {
    await Promise.allSettled(this.playsSideBySide);
  }

  /** Gives a copy that has had no traffic. */
  async start(): Promise<RunningAgent> {
    const ready = this.isSideBySide ? await this.startedAhead.shift() : undefined;
    if (ready && this.isRunning(ready) && !ready.tree?.exit) return ready;
    return this.startNew();
  }

  /** Keeps so many copies ready for `start`. Most agents take longer to start than to play a case. */
  startAhead(count: number): void {
    const wanted = this.isSideBySide ? Math.min(count, this.context.settings.jobs) : 0;
    while (this.startedAhead.length < wanted) {
      // Whoever takes it starts another, and meets the cause of the failure then.
      this.startedAhead.push(this.startNew().catch(() => undefined));
    }
  }

  /** Unless copies run side by side, this ends the others first. */
  private async startNew(): Promise<RunningAgent> {
    const { settings, signal, cost } = this.context;
    const isBesideOthers = this.isSideBySide;
    if (!isBesideOthers && this.playsSideBySide.size > 0) throw new NotSideBySide();
    if (!isBesideOthers) await this.stopAll();
    this.refuseIfEnded();
    const agent = await startAgent(settings, signal).catch((error: unknown) => {
      throw isBesideOthers && !signal.aborted ? new NotSideBySide() : error;
    });
    if (agent.tree) cost.launches++;
    const sharesPort = this.usesPortOf(agent);
    this.running.set(agent, undefined);
    if (!sharesPort && !this.isClosed) return agent;
    await this.stop(agent);
    this.refuseIfEnded();
    throw new NotSideBySide();
  }

  /** Notes the copy's new session, and ends its earlier one. */
  attach(agent: RunningAgent, session: Session): void {
    void this.running.get(agent)?.stop();
    this.running.set(agent, session);
  }

  isRunning(agent: RunningAgent): boolean {
    return this.running.has(agent);
  }

  /**
   * Throws if a new copy's silence may be for the other copies. After a plain initialize that is
   * always so, as is a timeout, since copies that start at once slow each other down. An exit after
   * other traffic is so until two copies have been seen to work side by side.
   */
  confirmStart(session: Session, { beganPlainly }: { beganPlainly: boolean }): void {
    const { hasReplied, ending, history } = session.conversation;
    if (this.playsSideBySide.size === 0) return;
    if (hasReplied || session.hasSpoken) {
      this.hasWorkedSideBySide ||= this.running.size > 1;
      return;
    }
    const isForItsTraffic =
      this.hasWorkedSideBySide && !beganPlainly && ending?.cause !== "stalled";
    if (ending?.provisional || isForItsTraffic) return;
    // Its steps are sent again, so they are paid for again.
    if (this.context.budget.take(history.steps)) throw new NotSideBySide();
  }

  /** Throws if there are other copies, which may be why this one refused to initialize. */
  confirmRefusal(): void {
    if (this.playsSideBySide.size > 0) throw new NotSideBySide();
  }

  async stop(agent: RunningAgent): Promise<void> {
    if (this.running.has(agent)) {
      const stopped = Promise.all([this.running.get(agent)?.stop(), agent.tree?.stop()]);
      this.running.delete(agent);
      this.stopping.set(
        agent,
        stopped.finally(() => this.stopping.delete(agent)),
      );
    }
    await this.stopping.get(agent);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.stopAll();
    // A server that is still starting is stopped as soon as it is up.
    await this.whenIdle();
    await this.stopAll();
  }

  private async stopAll(): Promise<void> {
    await Promise.all(this.startedAhead.splice(0));
    await Promise.all(this.all().map((agent) => this.stop(agent)));
  }

  private all(): RunningAgent[] {
    return [...this.running.keys(), ...this.stopping.keys()];
  }

  /** A server with a fixed port may print its URL, and only then find that the port is taken. */
  private usesPortOf({ server }: RunningAgent): boolean {
    return server !== undefined && this.all().some((it) => it.server?.url.host === server.url.host);
  }

  /** Workers go on for a moment after one of them has ended the run. */
  private refuseIfEnded(): void {
    this.context.signal.throwIfAborted();
    if (this.isClosed) throw new Incomplete("The run has ended.");
  }
}
