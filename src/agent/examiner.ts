import { Engine, type Role, type Settled } from "../core/verdict/engine.js";
import type { AgentCase } from "./case/move.js";
import { ErrorList } from "./error-list.js";
import { agentPlayer } from "./player.js";
import { hasStepResult } from "./record/errors.js";
import { withEvidence } from "./record/evidence.js";
import type { AgentRecord } from "./record/record.js";
import type { AgentTrial } from "./shared-session.js";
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
    this.errors = new ErrorList(context);
    const role: Role<AgentCase, AgentRecord> = {
      checks,
      view: viewOf,
      player: this.player,
      onSettled: (settled, { transport }) => {
        this.errors.noteSettlement(settled, transport);
      },
    };
    this.engine = new Engine(role, context);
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
    for (const each of drawn) errors.noteUntried(each, settled);
    // The suite does this last, with the steps that its checks have left.
    if (target.context.settings.mode === "fuzz") await this.lookForCasesOfErrors();
    return settled;
  }

  async lookForCasesOfErrors(): Promise<void> {
    const { hasHadResult, lost } = this.target;
    if (hasHadResult && lost === undefined) await this.errors.lookForCases(this.engine);
  }
}
