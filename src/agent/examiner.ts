import { isolate } from "../core/trial.js";
import { Engine, type Settled } from "../core/verdict/engine.js";
import { isErrorReply } from "../core/verdict/sighting.js";
import { untilEvidence } from "../core/verdict/void-plays.js";
import type { AgentCase } from "./case/move.js";
import { ErrorList } from "./error-list.js";
import { agentPlayer } from "./player.js";
import { hasStepResult } from "./record/errors.js";
import { withEvidence } from "./record/evidence.js";
import type { AgentRecord } from "./record/record.js";
import type { AgentTrial, TestCase } from "./shared-session.js";
import type { AgentTarget } from "./target.js";
import { viewOf } from "./view.js";

/** Takes each trial of a live agent to the engine, and keeps what the report says of its steps. */
export class AgentExaminer {
  readonly player;
  readonly engine: Engine<AgentCase, AgentRecord>;
  readonly errors: ErrorList;

  constructor(private readonly target: AgentTarget) {
    const { checks, context } = target;
    this.player = agentPlayer(target);
    this.engine = new Engine({ checks, view: viewOf, player: this.player }, context);
    this.errors = new ErrorList(context);
  }

  async examine(trial: AgentTrial): Promise<Settled<AgentCase, AgentRecord>[]> {
    const { engine, errors, target } = this;
    const { extras } = target.context;
    extras.evidence &&= withEvidence(extras.evidence, trial.newCalls);
    target.hasHadResult ||= hasStepResult(trial.record);

    const drawn = errors.count(trial);
    const outages = engine.provider.outages;
    const settled = await engine.examine(trial);
    if (engine.provider.outages === outages) errors.countOwedSteps(trial);
    for (const each of drawn) errors.noteSettlement(each, settled);
    // The suite does this last, with the steps that its checks have left.
    if (target.context.settings.mode === "fuzz") await this.lookForCasesOfErrors();
    return settled;
  }

  async lookForCasesOfErrors(): Promise<void> {
    const { hasHadResult, lost } = this.target;
    if (hasHadResult && lost === undefined) await this.errors.lookForCases(this.engine);
  }

  /**
   * Plays a case that has been paid for, and examines it. If an error that came by chance cuts it
   * short, it is void, and is played again as far as steps can be spared. Gives the last trial.
   */
  async playToItsEnd(
    { moves }: TestCase,
    play: () => Promise<AgentTrial | undefined>,
  ): Promise<AgentTrial | undefined> {
    const { budget } = this.target.context;
    const steps = this.target.stepsOf(moves);
    const { trial } = await untilEvidence({
      play: async () => {
        const trial = await play();
        return {
          trial,
          isVoid: trial !== undefined && this.wasCutShort(trial, await this.examine(trial)),
        };
      },
      isVoid: ({ isVoid }) => isVoid && budget.canSpare(steps) && budget.take(steps),
      pause: (ms) => this.player.pause(ms),
    });
    return trial;
  }

  private wasCutShort(trial: AgentTrial, settled: Settled<AgentCase, AgentRecord>[]): boolean {
    return settled.some(({ found, settlement }) => {
      const failsNoCheck =
        settlement.kind === "chance" || (settlement.kind === "known" && !settlement.check);
      if (!failsNoCheck || !isErrorReply(found)) return false;
      const { case: testCase, offset } = isolate(trial, found);
      return this.target.stepsOf(testCase.moves.slice(found.violation.at - offset + 1)) > 0;
    });
  }
}
