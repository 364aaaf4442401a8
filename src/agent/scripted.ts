import { blocked, type CheckInfo } from "../core/check.js";
import type { Finding } from "../core/result-store.js";
import type { Triage } from "../core/triage.js";
import { INITIALIZE, isEcpMethod } from "../protocol/rpc.js";
import { sum } from "../protocol/sum.js";
import { within } from "../system/wait.js";
import type { AgentCase } from "./case/move.js";
import { playFirstCases } from "./first-cases.js";
import { whyLost } from "./healthy-run.js";
import type { AgentRecord } from "./record/record.js";
import type { ScriptedCase } from "./script.js";
import { type AgentTrial, SharedSession } from "./shared-session.js";
import type { AgentTarget } from "./target.js";

/** Plays the checks' own cases, to one shared agent for as long as it lasts. */
export class ScriptedRun {
  private readonly played = new Set<string>();
  /** Checks with a case that is still waited for, while the others go on. */
  private readonly pending = new Map<CheckInfo, Promise<void>>();
  private playedAhead = new Map<ScriptedCase, AgentTrial>();
  private isSharedBusy = false;

  constructor(
    private readonly target: AgentTarget,
    private readonly triage: Triage<AgentCase, AgentRecord>,
    private readonly script: ScriptedCase[],
    private shared: SharedSession | undefined,
  ) {
    if (shared) shared.origin = "scripted";
  }

  /** The steps that it will send, apart from confirmations. */
  get steps(): number {
    return sum(this.wanted().map(({ steps }) => steps));
  }

  async play(): Promise<void> {
    const { target, script } = this;
    const { results, emit, budget, settings } = target.context;
    budget.promised = this.steps;
    if (target.facts.transport === "stdio") this.playedAhead = await playFirstCases(this.wanted(), target);

    for (let queue = script; queue.length > 0;) {
      const deferred: ScriptedCase[] = [];
      for (const testCase of queue) {
        emit({
          type: "progress",
          phase: "checking",
          detail: `${script.indexOf(testCase) + 1}/${script.length} ${testCase.own.id}`,
        });
        if (this.pending.has(testCase.own)) deferred.push(testCase);
        else await this.begin(testCase);
      }
      await Promise.all(this.pending.values());
      queue = deferred;
    }
    budget.promised = 0;
    await this.finish();
    // A fault that shows only in a shared session, and that is known by now, can leave a check without evidence.
    for (const check of new Set(script.map(({ own }) => own))) {
      const testCase = script.find((candidate) => candidate.own === check && this.played.has(candidate.key));
      const lacksEvidence =
        results.isOpen(check) && results.exercised(check) === 0 && results.outcome(check).status === "blocked";
      if (!testCase || !lacksEvidence || this.whyNot(testCase) !== undefined) continue;
      if (target.pay(testCase.moves)) await this.playApart(testCase);
      else results.explainIfUnexercised(check, blocked(budgetSpent(settings.maxSteps)));
    }
  }

  /** The cases that are worth playing and can be played, each once. */
  private wanted(): ScriptedCase[] {
    const { results } = this.target.context;
    const open = this.script.filter((testCase) => results.isOpen(testCase.own) && this.whyNot(testCase) === undefined);
    return open.filter((testCase) => open.find(({ key }) => key === testCase.key) === testCase);
  }

  private async begin(testCase: ScriptedCase): Promise<void> {
    const { target } = this;
    const { results, settings, signal, budget } = target.context;
    if (
      !this.isWorthPlaying(testCase) ||
      this.played.has(testCase.key) ||
      (testCase.steps > 0 && settings.maxSteps === 0)
    )
      return;
    const ahead = this.playedAhead.get(testCase);
    const whyNot = ahead
      ? undefined
      : (this.whyNot(testCase) ?? (target.pay(testCase.moves) ? undefined : budgetSpent(settings.maxSteps)));
    if (whyNot !== undefined) {
      results.setStatus(testCase.own, blocked(whyNot));
      return;
    }
    this.played.add(testCase.key);
    budget.promised -= testCase.steps;

    const task = ahead
      ? this.triage.examine(ahead)
      : testCase.isBare || testCase.isFresh
        ? this.playApart(testCase)
        : this.playShared(testCase);
    if (!target.runsInParallel || (await within(target.waits.handOverMs(testCase.steps), task, signal))) return task;
    // Most likely a timeout is being sat out. The task keeps its agent, and the next case gets another.
    if (this.isSharedBusy) this.shared = undefined;
    this.isSharedBusy = false;
    const settled = task.finally(() => this.pending.delete(testCase.own));
    settled.catch(() => undefined);
    this.pending.set(testCase.own, settled);
  }

  /** A failed check goes on only if that is free: no step, and no crash or silence to run into again. */
  private isWorthPlaying({ own, steps }: ScriptedCase): boolean {
    const { results } = this.target.context;
    const wasWrongAnswer = ({ rule, violation: { cause } }: Finding) =>
      rule === own && cause !== "crash" && cause !== "no-reply";
    return (
      results.isOpen(own) ||
      (results.isSelected(own) &&
        results.hasFailed(own) &&
        steps === 0 &&
        results.findingsOf(own).every(wasWrongAnswer))
    );
  }

  private whyNot({ methods, steps }: ScriptedCase): string | undefined {
    const { lost, context } = this.target;
    const silent = [...methods].find((method) => method !== undefined && this.target.isUnanswered(method));
    if (steps > 0 && context.settings.maxSteps === 0) return budgetSpent(0);
    return (
      lost ??
      (silent && `It needs a reply to ${isEcpMethod(silent) ? silent : "an unknown method"}, and the agent gives none.`)
    );
  }

  private async playShared(testCase: ScriptedCase): Promise<void> {
    const { target } = this;
    this.isSharedBusy = true;
    if (this.shared && !this.shared.isOpen) target.release(this.shared.session);
    const isNew = !this.shared?.isOpen;
    const shared = this.shared?.isOpen
      ? this.shared
      : (this.shared = new SharedSession(await target.open(), target, "scripted", "normal"));
    const trial = await this.playTo(shared, testCase, isNew);
    const isStillShared = this.shared === shared;
    if (isStillShared) this.isSharedBusy = false;
    // Over HTTP, another initialize is cheap, and undoes whatever this case's own did.
    if (!isStillShared || (target.facts.transport === "http" && testCase.methods.has(INITIALIZE)))
      target.release(shared.session);
    if (trial) await this.triage.examine(trial);
  }

  private async playApart(testCase: ScriptedCase): Promise<void> {
    const { target } = this;
    const restart = !testCase.isBare || !testCase.methods.has(INITIALIZE);
    const isFresh = target.facts.transport === "stdio" || (restart && target.canRestart);
    const shared = new SharedSession(await target.open({ restart }), target, "scripted", "normal", isFresh);
    const trial = await this.playTo(shared, testCase, !testCase.isBare);
    target.release(shared.session);
    if (trial) await this.triage.examine(trial);
  }

  private async playTo(
    shared: SharedSession,
    testCase: ScriptedCase,
    initialize: boolean,
  ): Promise<AgentTrial | undefined> {
    const { target } = this;
    if (initialize && !(await shared.initialize())) {
      target.lost = whyLost(target);
      target.context.results.setStatus(testCase.own, blocked(target.lost));
      // A server that cannot be restarted is still suffering from an earlier case, which has been blamed already.
      return target.canRestart ? shared.takeTrial() : undefined;
    }
    await shared.play(testCase);
    await shared.session.sendSentinel("normal");
    return shared.takeTrial();
  }

  private async finish(): Promise<void> {
    if (!this.shared?.isOpen) return;
    await this.shared.session.drain();
    this.target.release(this.shared.session);
    await this.triage.examine(this.shared.takeTrial());
  }
}

function budgetSpent(maxSteps: number): string {
  return `It needs more steps than --max-steps ${maxSteps} leaves.`;
}
