import type { WaitLength } from "../core/context.js";
import { isolate } from "../core/trial.js";
import type { Settled } from "../core/verdict/engine.js";
import { stepsOfExperiment } from "../core/verdict/experiment.js";
import { isErrorReply } from "../core/verdict/sighting.js";
import { untilEvidence } from "../core/verdict/void-plays.js";
import { INITIALIZE, STEP } from "../protocol/ecp.js";
import { rank, type Tier } from "../report/tiers.js";
import { Incomplete } from "../system/errors.js";
import { pause } from "../system/wait.js";
import type { AgentCase } from "./case/move.js";
import type { AgentExaminer } from "./examiner.js";
import { isGatewayError } from "./record/errors.js";
import { readMessage } from "./record/message.js";
import type { AgentRecord } from "./record/record.js";
import type { RunningAgent } from "./running-agent.js";
import type { PlayOptions } from "./session.js";
import { type AgentTrial, SharedSession, type TestCase } from "./shared-session.js";
import type { AgentTarget } from "./target.js";
import { CREDENTIALS_EXPIRED } from "./unreachable.js";

/** What a case asks of the agent that it is played to. */
export interface Needs extends Pick<TestCase, "start"> {
  /** The methods that it calls. */
  methods: ReadonlySet<string | undefined>;
  tier: Tier;
}

export interface WorkOptions extends PlayOptions {
  wait?: WaitLength;
  /** The worker's process is not used again for a case of a lower tier. */
  tier?: Tier;
  /** Its conversation goes on in the next case, so no sentinel resets the agent after it. */
  hasMore?: boolean;
  /** Told of each trial in which the case was sent. */
  onTrial?: (trial: AgentTrial) => void;
}

interface Attempt {
  trial: AgentTrial;
  /** False if the agent did not initialize, so that the case was never sent. */
  wasSent: boolean;
}

/** Owns one process of the agent, and plays one case after another to it. */
export class Worker {
  agent: RunningAgent | undefined;
  private shared: SharedSession | undefined;
  /** The highest tier among the cases of its process. */
  private tier: Tier = "core";

  constructor(
    private readonly target: AgentTarget,
    private readonly examiner: AgentExaminer,
  ) {}

  /**
   * Whether its process can take the case. Lower tiers never follow higher ones, so that what a
   * case leaves behind cannot break a graver rule.
   */
  canTake(needs: Needs): boolean {
    if (!this.target.canRestart) return true;
    const shared = this.openSession();
    if (!shared || rank(needs.tier) < rank(this.tier)) return false;
    const { initializes, isInitialized, isReady, steps } = shared.session.conversation.history;
    if (this.target.facts.transport === "http") return !needsNewProcess(needs, this.target);
    if (needs.start === "as-is") return true;
    if (needs.start === "bare") return initializes === 0;
    if (needs.start !== "reset" && steps > 0) return false;
    if (isReady || initializes === 0) return true;
    // After an unusual initialize, no step is owed a result.
    return isInitialized && !needs.methods.has(STEP);
  }

  /** Plays a case that has been paid for. Undefined if the agent can no longer be initialized. */
  async play(testCase: TestCase, options: WorkOptions = {}): Promise<AgentTrial | undefined> {
    const { target, examiner } = this;
    await examiner.engine.provider.whenFree();
    if (testCase.start !== "as-is" && !this.canTake(this.needsOf(testCase, options))) {
      await this.close();
    }
    const mayRecover = ({ trial: { record } }: Attempt) =>
      record.exchanges.some(isGatewayError) ||
      (target.canRestart && record.ending?.cause !== "stalled");
    const attempt = await untilEvidence<Attempt>({
      play: async () => {
        const tried = await target.copies.use(() => this.attempt(testCase, options));
        if (tried.wasSent) return tried;
        this.release();
        // A server that cannot be restarted may suffer from an earlier case, which has been blamed.
        if (target.canRestart || mayRecover(tried)) await examiner.examine(tried.trial);
        return tried;
      },
      isVoid: (tried) => !tried.wasSent && mayRecover(tried) && target.lost === undefined,
      pause: (ms) => pause(ms, target.context.signal),
    });
    if (!attempt.wasSent) {
      target.lost ??= target.whyLost;
      return undefined;
    }
    options.onTrial?.(attempt.trial);
    return attempt.trial;
  }

  /**
   * Plays a case that has been paid for, and examines it. If an error that fails no check cuts it
   * short, it is void. It is then played again on a new process, if there is room. Gives the last
   * trial.
   */
  async playToItsEnd(testCase: TestCase, options: WorkOptions): Promise<AgentTrial | undefined> {
    const { target, examiner } = this;
    const { budget, signal } = target.context;
    const steps = target.stepsOf(testCase.moves);
    // The new try may err too, and an error that there is no room to settle blocks a check.
    const room = steps + stepsOfExperiment(steps);
    const last = await untilEvidence({
      play: async (waitOfRetry) => {
        if (waitOfRetry) await this.close();
        const trial = await this.play(testCase, options);
        const settled = trial ? await examiner.examine(trial) : [];
        return { trial, isVoid: trial !== undefined && this.wasCutShort(trial, settled) };
      },
      isVoid: ({ isVoid }) => isVoid && budget.canSpare(room) && budget.take(steps),
      pause: (ms) => pause(ms, signal),
    });
    return last.trial;
  }

  /** Sees that the agent has survived, and reads its output to its end. That ends a stdio agent. */
  async drain(): Promise<void> {
    const { target } = this;
    if (!this.openSession()) return;
    const trial = await target.copies.use(async () => {
      const shared = this.openSession();
      await shared?.session.drain();
      return shared?.takeTrial();
    });
    if (target.facts.transport === "stdio") this.release();
    if (trial && target.lost === undefined) await this.examiner.examine(trial);
  }

  async close(): Promise<void> {
    await this.drain();
    this.release();
  }

  private async attempt(testCase: TestCase, options: WorkOptions): Promise<Attempt> {
    const { copies } = this.target;
    const wasRunning = this.openSession() !== undefined;
    const shared = await this.sessionFor(testCase);
    const { session } = shared;
    try {
      const needsInitialize =
        testCase.start !== "bare" && session.conversation.history.initializes === 0;
      const refused = needsInitialize && (await this.initialize(shared, testCase, !wasRunning));
      if (refused) return { trial: refused, wasSent: false };

      const isUsed = wasRunning || !this.target.canRestart;
      if (isUsed && this.startsFromReset(testCase, shared)) await session.sendSentinel("normal");

      const movesBefore = session.moves.length;
      await shared.play(testCase, options.wait ?? "normal", options);
      this.target.giveBack(testCase.moves.slice(session.moves.length - movesBefore));
      if (testCase.origin === "scripted" && !options.hasMore) {
        await session.sendSentinel("normal");
      }
      if (!wasRunning) copies.confirmStart(session, { beganPlainly: false });
    } catch (error) {
      this.release();
      throw error;
    }
    const { tier = "core" } = options;
    if (rank(tier) > rank(this.tier)) this.tier = tier;
    return { trial: shared.takeTrial(), wasSent: true };
  }

  /** Gives the trial if the agent did not initialize. `isNew`: its process has just been started. */
  private async initialize(
    shared: SharedSession,
    { origin }: TestCase,
    isNew: boolean,
  ): Promise<AgentTrial | undefined> {
    const { target } = this;
    const { session } = shared;
    await shared.play({ moves: [target.plain().initialize()], origin, start: "bare" }, "normal");
    if (isNew) target.copies.confirmStart(session, { beganPlainly: true });
    if (session.conversation.history.isInitialized) return undefined;

    const trial = shared.takeTrial();
    const { exchanges } = trial.record;
    if (exchanges.some(({ http }) => http?.status === 401)) {
      throw new Incomplete(CREDENTIALS_EXPIRED);
    }
    if (isNew && !exchanges.some(isGatewayError)) target.copies.confirmRefusal();
    return trial;
  }

  private wasCutShort(trial: AgentTrial, settled: Settled<AgentCase, AgentRecord>[]): boolean {
    return settled.some(({ found, settlement }) => {
      const failsNoCheck =
        settlement.kind === "chance" || (settlement.kind === "known" && !settlement.check);
      if (!failsNoCheck || !isErrorReply(found)) return false;
      const { case: testCase, offset } = isolate(trial, found);
      return found.violation.at - offset < testCase.moves.length - 1;
    });
  }

  private startsFromReset({ start }: TestCase, { session }: SharedSession): boolean {
    if (start === "bare" || start === "as-is") return false;
    const { steps, isEveryday } = session.conversation.history;
    // A server keeps its state from one session to the next.
    return this.target.facts.transport === "http" || steps > 0 || !isEveryday;
  }

  private async sessionFor({ start }: TestCase): Promise<SharedSession> {
    const { target } = this;
    const open = this.openSession();
    if (open && this.agent) {
      // Over HTTP, another initialize is cheap, and undoes whatever an unusual one did.
      const { isReady } = open.session.conversation.history;
      const goesOn = start === "as-is" || (start === "reset" && isReady);
      if (target.facts.transport === "stdio" || goesOn) return open;
      this.shared = new SharedSession(target.open(this.agent), target, false);
      return this.shared;
    }
    this.release();
    this.agent = await target.copies.start();
    this.shared = new SharedSession(target.open(this.agent), target, target.canRestart);
    return this.shared;
  }

  private openSession(): SharedSession | undefined {
    const { agent, shared } = this;
    const isOpen = agent && this.target.copies.isRunning(agent) && !shared?.session.isOver;
    return isOpen ? shared : undefined;
  }

  private release(): void {
    if (this.agent) void this.target.copies.stop(this.agent);
    this.agent = undefined;
    this.shared = undefined;
    this.tier = "core";
  }

  private needsOf({ moves, start }: TestCase, { tier = "hardened" }: WorkOptions): Needs {
    const items = moves.flatMap((move) => readMessage(move, this.target.facts.transport).items);
    return { start, tier, methods: new Set(items.map(({ method }) => method)) };
  }
}

/** Whether the case must come first on a process. */
export function needsNewProcess({ start, methods }: Needs, target: AgentTarget): boolean {
  if (!target.canRestart || start === "reset" || start === "as-is") return false;
  if (target.facts.transport === "stdio" || start === "fresh") return true;
  return start === "bare" && !methods.has(INITIALIZE);
}
