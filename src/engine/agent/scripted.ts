import { within } from "../../drivers/wait.js";
import type { AgentCase } from "../../protocol/agent/move.js";
import type { Seen } from "../../protocol/agent/record.js";
import { INITIALIZE, isEcpMethod } from "../../protocol/rpc.js";
import type { CheckInfo } from "../check.js";
import type { Examiner } from "../examiner.js";
import type { Finding } from "../ledger.js";
import { type AgentTrial, Company } from "./company.js";
import { whyLost } from "./control.js";
import { playFirstCases } from "./first-cases.js";
import type { ScriptedTurn } from "./script.js";
import type { AgentTarget } from "./target.js";

/** Plays the checks' own cases, to one shared agent for as long as it lasts. */
export class ScriptedRun {
  private readonly played = new Set<string>();
  /** Checks with a case that is still waited for, while the others go on. */
  private readonly pending = new Map<CheckInfo, Promise<void>>();
  private playedAhead = new Map<ScriptedTurn, AgentTrial>();
  private isSharedBusy = false;

  constructor(
    private readonly target: AgentTarget,
    private readonly examiner: Examiner<AgentCase, Seen>,
    private shared: Company | undefined,
  ) {
    if (shared) shared.origin = "scripted";
  }

  async play(script: ScriptedTurn[]): Promise<void> {
    const { target } = this;
    const { ledger, emit } = target.context;
    const wanted = script.filter((turn) => ledger.isOpen(turn.own) && this.whyNot(turn) === undefined);
    target.stepsPromised = [...new Map(wanted.map(({ key, steps }) => [key, steps])).values()].reduce(
      (a, b) => a + b,
      0,
    );
    if (target.facts.transport === "stdio")
      this.playedAhead = await playFirstCases(
        wanted.filter(({ isBare }) => isBare),
        target,
      );

    for (let queue = script; queue.length > 0;) {
      const deferred: ScriptedTurn[] = [];
      for (const turn of queue) {
        emit({
          type: "progress",
          phase: "checking",
          detail: `${script.indexOf(turn) + 1}/${script.length} ${turn.own.id}`,
        });
        if (this.pending.has(turn.own)) deferred.push(turn);
        else await this.begin(turn);
      }
      await Promise.all(this.pending.values());
      queue = deferred;
    }
    target.stepsPromised = 0;
    await this.finish();
    // A fault that only company provokes, and that is known by now, can leave a check without evidence.
    for (const check of new Set(script.map(({ own }) => own))) {
      const turn = script.find((candidate) => candidate.own === check && this.played.has(candidate.key));
      const lacksEvidence =
        ledger.isOpen(check) && ledger.exercised(check) === 0 && ledger.outcome(check).status === "blocked";
      if (turn && lacksEvidence && this.whyNot(turn) === undefined && target.pay(turn.moves))
        await this.playApart(turn);
    }
  }

  private async begin(turn: ScriptedTurn): Promise<void> {
    const { target } = this;
    const { ledger, settings, signal } = target.context;
    if (!this.isWorthPlaying(turn) || this.played.has(turn.key) || (turn.steps > 0 && settings.maxSteps === 0)) return;
    const ahead = this.playedAhead.get(turn);
    const whyNot = ahead
      ? undefined
      : (this.whyNot(turn) ?? (target.pay(turn.moves) ? undefined : budgetSpent(settings.maxSteps)));
    if (whyNot !== undefined) {
      ledger.rule(turn.own, "blocked", whyNot);
      return;
    }
    this.played.add(turn.key);
    target.stepsPromised -= turn.steps;

    const task = ahead ? this.examine(ahead) : turn.isBare ? this.playApart(turn) : this.playShared(turn);
    if (!target.runsInParallel || (await within(target.waits.handOverMs(turn.steps), task, signal))) return task;
    // Most likely a timeout is being sat out. The task keeps its agent, and the next case gets another.
    if (this.isSharedBusy) this.shared = undefined;
    this.isSharedBusy = false;
    const settled = task.finally(() => this.pending.delete(turn.own));
    settled.catch(() => undefined);
    this.pending.set(turn.own, settled);
  }

  /** A failed check goes on only if that is free: no step, and no crash or silence to run into again. */
  private isWorthPlaying({ own, steps }: ScriptedTurn): boolean {
    const { ledger } = this.target.context;
    const wasWrongAnswer = ({ rule, violation: { manner } }: Finding) =>
      rule === own && manner !== undefined && manner !== "no reply";
    return (
      ledger.isOpen(own) ||
      (ledger.isSelected(own) && ledger.hasFailed(own) && steps === 0 && ledger.findingsOf(own).every(wasWrongAnswer))
    );
  }

  private whyNot({ methods, steps }: ScriptedTurn): string | undefined {
    const { lost, context } = this.target;
    const silent = [...methods].find((method) => method !== undefined && this.target.isUnanswered(method));
    if (steps > 0 && context.settings.maxSteps === 0) return budgetSpent(0);
    return (
      lost ??
      (silent && `It needs a reply to ${isEcpMethod(silent) ? silent : "an unknown method"}, and the agent gives none.`)
    );
  }

  private async playShared(turn: ScriptedTurn): Promise<void> {
    const { target } = this;
    this.isSharedBusy = true;
    if (this.shared && !this.shared.isOpen) target.release(this.shared.session);
    const isNew = !this.shared?.isOpen;
    const company = this.shared?.isOpen
      ? this.shared
      : (this.shared = new Company(await target.open(), target, "scripted", "steady"));
    const trial = await this.playTo(company, turn, isNew);
    const isStillShared = this.shared === company;
    if (isStillShared) this.isSharedBusy = false;
    // Over HTTP, another initialize is cheap, and undoes whatever this case's own did.
    if (!isStillShared || (target.facts.transport === "http" && turn.methods.has(INITIALIZE)))
      target.release(company.session);
    if (trial) await this.examine(trial);
  }

  private async playApart(turn: ScriptedTurn): Promise<void> {
    const { target } = this;
    const restart = !turn.isBare || !turn.methods.has(INITIALIZE);
    const company = new Company(await target.open({ restart }), target, "scripted", "steady");
    const trial = await this.playTo(company, turn, !turn.isBare);
    target.release(company.session);
    if (trial) await this.examine(trial);
  }

  private async playTo(company: Company, turn: ScriptedTurn, initialize: boolean): Promise<AgentTrial | undefined> {
    const { target } = this;
    if (initialize && !(await company.initialize())) {
      target.lost = whyLost(target);
      target.context.ledger.rule(turn.own, "blocked", target.lost);
      // A server that cannot be restarted is still suffering from an earlier case, which has been blamed already.
      return target.canRestart ? company.takeTrial() : undefined;
    }
    await company.play(turn);
    await company.session.roundOff("steady");
    return company.takeTrial();
  }

  private async finish(): Promise<void> {
    if (!this.shared?.isOpen) return;
    await this.shared.session.drain();
    this.target.release(this.shared.session);
    await this.examine(this.shared.takeTrial());
  }

  private async examine(trial: AgentTrial): Promise<void> {
    await this.examiner.examine(trial);
  }
}

function budgetSpent(maxSteps: number): string {
  return `It needs more steps than --max-steps ${maxSteps} leaves.`;
}
