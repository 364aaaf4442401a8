import type { Check, Violation } from "../core/check.js";
import type { Trial } from "../core/trial.js";
import type { WaitLength } from "../core/context.js";
import type { AgentCase, Move } from "./case/move.js";
import { withEvidence } from "./record/evidence.js";
import type { AgentRecord } from "./record/record.js";
import type { PlayOptions, Session } from "./session.js";
import type { AgentTarget } from "./target.js";

export type AgentTrial = Trial<AgentCase, AgentRecord>;

export interface TestCase {
  moves: Move[];
  /** It is played to an agent that has not been initialized. */
  isBare?: boolean;
  /** The checks that it was written for. */
  owners?: Check<AgentRecord>[];
  /** The place in the user's manifest that it comes from. */
  where?: string | undefined;
}

/** Cases that share one agent. It remembers where each began, so that a failure can be played again alone. */
export class SharedSession {
  private readonly testCases: (TestCase & { from: number })[] = [];
  /** How many moves earlier trials have covered. */
  private taken = 0;

  constructor(
    readonly session: Session,
    private readonly target: AgentTarget,
    public origin: AgentTrial["origin"],
    private readonly wait: WaitLength,
    /** Whether the agent had no traffic before this session. */
    private readonly isFresh = target.facts.transport === "stdio",
  ) {}

  get isOpen(): boolean {
    return this.target.isOpen(this.session);
  }

  /** Says whether it gave a result. */
  async initialize(wait = this.wait): Promise<boolean> {
    const moves = [this.target.plain().initialize()];
    this.testCases.push({ moves, isBare: true, from: this.session.moves.length });
    await this.session.play(moves, wait);
    return this.session.conversation.history.isInitialized;
  }

  /** Initializes an agent that has done so before. If it does not now, the target is lost. */
  async resume(wait = this.wait): Promise<boolean> {
    if (await this.initialize(wait)) return true;
    this.target.lost = this.target.whyLost;
    // A server that cannot be restarted is still suffering from an earlier case, which has been blamed already.
    if (this.target.canRestart) await this.target.triage.examine(this.takeTrial());
    return false;
  }

  async play(testCase: TestCase, options?: PlayOptions): Promise<void> {
    this.testCases.push({ ...testCase, from: this.session.moves.length });
    await this.session.play(testCase.moves, this.wait, options);
  }

  /** Ends the agent, and gives what has happened since the last trial. */
  async close(): Promise<AgentTrial> {
    if (this.isOpen) await this.session.drain(this.wait);
    const trial = this.takeTrial();
    this.target.release(this.session);
    return trial;
  }

  /** What has happened since the last trial. */
  takeTrial(): AgentTrial {
    const { session, testCases, origin } = this;
    const { input, transport } = this.target.facts;
    const played = session.moves.length;
    const last = testCases.at(-1);
    const isAlone =
      testCases.length === 1 || (testCases.length === 2 && !last?.isBare && !testCases[0]?.owners);
    const caseOf = (testCase: TestCase | undefined) => ({
      input,
      moves: testCase?.isBare
        ? testCase.moves
        : [this.target.plain().initialize(), ...(testCase?.moves ?? [])],
    });
    const testCaseOf = ({ at }: Violation) => testCases.findLast(({ from }) => from <= at);
    const isolate = (violation: Violation) => {
      const testCase = testCaseOf(violation);
      const at = violation.at - (testCase?.from ?? 0) + (testCase?.isBare ? 0 : 1);
      return { case: caseOf(testCase), owners: testCase?.owners, at };
    };
    const record = session.take();
    const { extras } = this.target.context;
    // An exchange is in a record again if more output came for it.
    const newCalls = record.calls.filter(({ exchange }) => exchange.at >= this.taken);
    extras.evidence &&= withEvidence(extras.evidence, newCalls);
    this.taken = played;
    return {
      record,
      // Copying a long history is left until a failure needs it.
      get case() {
        return isAlone ? caseOf(last) : { input, moves: session.moves.slice(0, played) };
      },
      transport,
      origin,
      fresh: this.isFresh && (isAlone || origin === "healthy"),
      owners: last?.owners,
      where: (violation) => session.moves[violation.at]?.where ?? testCaseOf(violation)?.where,
      isolate: isAlone ? undefined : isolate,
    };
  }
}
