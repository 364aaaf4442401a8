import type { AgentCase, Move } from "../../protocol/agent/move.js";
import type { Seen } from "../../protocol/agent/record.js";
import type { Check, Violation } from "../check.js";
import type { Trial } from "../investigate.js";
import type { Session } from "./session.js";
import type { AgentTarget } from "./target.js";
import type { Tempo } from "./waits.js";

export type AgentTrial = Trial<AgentCase, Seen>;

export interface Turn {
  moves: Move[];
  /** It is played to an agent that has not been initialized. */
  isBare?: boolean;
  own?: Check<Seen>;
}

/** Cases that share one agent. It remembers where each began, so that a failure can be played again alone. */
export class Company {
  private readonly turns: (Turn & { from: number })[] = [];

  constructor(
    readonly session: Session,
    private readonly target: AgentTarget,
    public origin: AgentTrial["origin"],
    private readonly tempo: Tempo,
    /** Whether the agent had no traffic before this session. */
    private readonly isFresh = target.facts.transport === "stdio",
  ) {}

  get isOpen(): boolean {
    return this.target.isOpen(this.session);
  }

  /** Says whether it gave a result. */
  async initialize(tempo = this.tempo): Promise<boolean> {
    const moves = [this.target.plain().initialize()];
    this.turns.push({ moves, isBare: true, from: this.session.moves.length });
    await this.session.play(moves, tempo);
    return this.session.conversation.history.isInitialized;
  }

  async play(turn: Turn, deadline?: number): Promise<void> {
    this.turns.push({ ...turn, from: this.session.moves.length });
    await this.session.play(turn.moves, this.tempo, deadline);
  }

  /** What has happened since the last trial. */
  takeTrial(): AgentTrial {
    const { session, turns, origin } = this;
    const { input, transport } = this.target.facts;
    const played = session.moves.length;
    const last = turns.at(-1);
    const isAlone = turns.length === 1 || (turns.length === 2 && !last?.isBare && !turns[0]?.own);
    const caseOf = (turn: Turn | undefined) => ({
      input,
      moves: turn?.isBare ? turn.moves : [this.target.plain().initialize(), ...(turn?.moves ?? [])],
    });
    const isolate = ({ at }: Violation) => {
      const turn = turns.findLast(({ from }) => from <= at);
      return { case: caseOf(turn), own: turn?.own };
    };
    return {
      seen: session.take(),
      // Copying a long history is left until a failure needs it.
      get case() {
        return isAlone ? caseOf(last) : { input, moves: session.moves.slice(0, played) };
      },
      transport,
      origin,
      fresh: this.isFresh && (isAlone || origin === "control"),
      own: last?.own,
      isolate: isAlone ? undefined : isolate,
    };
  }
}
