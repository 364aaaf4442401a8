import type { Check, Violation } from "../core/check.js";
import type { WaitLength } from "../core/context.js";
import type { Origin, Trial } from "../core/trial.js";
import type { AgentCase, Move } from "./case/move.js";
import type { AgentRecord, Call } from "./record/record.js";
import type { PlayOptions, Session } from "./session.js";
import type { AgentTarget } from "./target.js";

export interface AgentTrial extends Trial<AgentCase, AgentRecord> {
  /** The calls that no earlier trial had. An exchange is in a record again if more output came. */
  newCalls: Call[];
}

export interface TestCase {
  moves: Move[];
  origin: Origin;
  /**
   * What it needs of the agent.
   * - `bare`: it has not been initialized.
   * - `fresh`: it is initialized, and has had no step, if such an agent can be had.
   * - `scenario`: it is as a runtime gets it: fresh on stdio, and initialized anew over HTTP.
   * - `reset`: it is initialized, and has been reset since its last step.
   * - `as-is`: it is initialized.
   */
  start: "bare" | "fresh" | "scenario" | "reset" | "as-is";
  /** The checks that it was written for. */
  owners?: Check<AgentRecord>[];
  /** The place in the user's manifest that it comes from. */
  where?: string | undefined;
}

/** Cases that share one session. It remembers where each began, so that one can be played alone. */
export class SharedSession {
  private readonly played: { testCase: TestCase; from: number }[] = [];
  /** How many moves earlier trials have covered. */
  private taken = 0;

  constructor(
    readonly session: Session,
    private readonly target: AgentTarget,
    /** Whether the agent had no traffic before this session. */
    private readonly isFresh: boolean,
  ) {}

  async play(testCase: TestCase, wait: WaitLength, options?: PlayOptions): Promise<void> {
    this.played.push({ testCase, from: this.session.moves.length });
    await this.session.play(testCase.moves, wait, options);
  }

  /** What has happened since the last trial. */
  takeTrial(): AgentTrial {
    const { session, played } = this;
    const { input, transport } = this.target.facts;
    const end = session.moves.length;
    const last = played.at(-1)?.testCase;
    const origin = last?.origin ?? "scripted";
    const isAlone = this.hasOneCase() || origin === "healthy";
    const aloneCase = last && origin !== "healthy" && isAlone ? this.alone(last) : undefined;
    const playedAt = ({ at }: Violation) => played.findLast(({ from }) => from <= at);
    const isolate = (violation: Violation) => {
      const { testCase, from = 0 } = playedAt(violation) ?? {};
      if (!testCase) return { case: { input, moves: session.moves.slice(0, end) }, offset: 0 };
      const offset = testCase.start === "bare" ? from : from - 1;
      return { case: this.alone(testCase), owners: testCase.owners, offset };
    };
    const record = session.take();
    const newCalls = record.calls.filter(({ exchange }) => exchange.at >= this.taken);
    this.taken = end;
    return {
      record,
      newCalls,
      // Copying a long history is left until a failure needs it.
      get case() {
        return aloneCase ?? { input, moves: session.moves.slice(0, end) };
      },
      transport,
      origin,
      fresh: isAlone && (this.isFresh || origin === "healthy"),
      owners: last?.owners,
      where: (violation) =>
        session.moves[violation.at]?.where ?? playedAt(violation)?.testCase.where,
      isolate: isAlone ? undefined : isolate,
    };
  }

  /** Whether it has had one case, and before that at most the plain initialize. */
  private hasOneCase(): boolean {
    const last = this.played.at(-1);
    if (!last || last.from === 0) return true;
    const isAfterPlainInitialize =
      last.from === 1 && this.session.moves[0]?.send === this.target.plain().initialize().send;
    return isAfterPlainInitialize && last.testCase.start !== "bare";
  }

  /** The case as it is played to an agent of its own. */
  private alone({ moves, start }: TestCase): AgentCase {
    const { input } = this.target.facts;
    return {
      input,
      moves: start === "bare" ? moves : [this.target.plain().initialize(), ...moves],
    };
  }
}
