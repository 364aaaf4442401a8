import { blocked, type CheckInfo } from "../core/check.js";
import type { Finding } from "../core/result-store.js";
import { INITIALIZE, isEcpMethod } from "../protocol/ecp.js";
import { sum } from "../protocol/lists.js";
import { rank } from "../report/tiers.js";
import { within } from "../system/wait.js";
import { STALLED } from "./check.js";
import { playFirstCases } from "./first-cases.js";
import type { ScriptedCase } from "./script.js";
import { type AgentTrial, SharedSession } from "./shared-session.js";
import type { AgentTarget } from "./target.js";

/** How often a case is played again for a check that it has left without evidence. */
const MOST_RETRIES = 3;

/** Plays the checks' own cases, to one shared agent for as long as it lasts. */
export class ScriptedRun {
  private readonly played = new Set<ScriptedCase>();
  /** Checks with a case that is still waited for, while the others go on. */
  private readonly pending = new Map<CheckInfo, Promise<void>>();
  private playedAhead: Promise<Map<ScriptedCase, AgentTrial>> | undefined;
  private isSharedBusy = false;

  constructor(
    private readonly target: AgentTarget,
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
    const { emit, budget } = target.context;
    budget.promised = this.steps;
    if (target.facts.transport === "stdio") {
      this.playedAhead = playFirstCases(this.wanted(), target, (testCase) => this.pay(testCase));
      target.parallelTest = Promise.allSettled([this.playedAhead]);
    }

    for (let queue = script; queue.length > 0;) {
      const deferred: ScriptedCase[] = [];
      for (const testCase of queue) {
        const detail = `${script.indexOf(testCase) + 1}/${script.length} ${testCase.owners[0].id}`;
        emit({ type: "progress", phase: "checking", detail });
        if (this.mustWait(testCase, deferred)) deferred.push(testCase);
        else await this.begin(testCase);
      }
      await Promise.all([this.playedAhead, ...this.pending.values()]);
      queue = deferred;
    }
    budget.promised = 0;
    if (this.shared?.isOpen) await this.target.triage.examine(await this.shared.close());
    for (const testCase of this.played) await this.retry(testCase);
  }

  /** A case waits for those of its own check. Steps go to the lower tiers first, however slow the machine is. */
  private mustWait({ owners: [own], steps }: ScriptedCase, deferred: ScriptedCase[]): boolean {
    const unfinished = [...this.pending.keys(), ...deferred.map(({ owners }) => owners[0])];
    return (
      this.pending.has(own) ||
      (steps > 0 && unfinished.some(({ tier }) => rank(tier) < rank(own.tier)))
    );
  }

  /** An error by chance, or a fault that shows only in a shared session, can leave a check without evidence. */
  private async retry(testCase: ScriptedCase): Promise<void> {
    const { results } = this.target.context;
    const lacksEvidence = (check: CheckInfo, tries: number) => {
      const { status, exercised, mayTryAgain } = results.outcome(check);
      const isOpen = results.isSelected(check) && !results.isSkipped(check) && exercised === 0;
      return isOpen && (mayTryAgain ?? (status === "blocked" && tries === 0));
    };
    for (let tries = 0; tries < MOST_RETRIES && this.whyNot(testCase) === undefined; tries++) {
      if (
        !testCase.owners.some((check) => lacksEvidence(check, tries)) ||
        !this.target.pay(testCase.moves)
      )
        return;
      await this.playApart(testCase);
    }
  }

  /** The cases that are worth playing and can be played. */
  private wanted(): ScriptedCase[] {
    return this.script.filter(
      (testCase) => this.isWorthPlaying(testCase) && this.whyNot(testCase) === undefined,
    );
  }

  private block({ owners }: ScriptedCase, why: string): void {
    for (const check of owners) this.target.context.results.setStatus(check, blocked(why));
  }

  /** Takes the case's steps from the budget, if it covers them. */
  private pay(testCase: ScriptedCase): boolean {
    const { budget } = this.target.context;
    if (!budget.take(testCase.steps)) return false;
    this.played.add(testCase);
    budget.promised = sum(this.wanted().map((each) => (this.played.has(each) ? 0 : each.steps)));
    return true;
  }

  private async begin(testCase: ScriptedCase): Promise<void> {
    const { target } = this;
    const { settings, signal } = target.context;
    if (!this.isWorthPlaying(testCase) || (testCase.steps > 0 && settings.maxSteps === 0)) return;
    const spent = budgetSpent(settings.maxSteps);
    const isApart = testCase.isBare || testCase.isFresh;
    const ahead = isApart ? (await this.playedAhead)?.get(testCase) : undefined;
    const whyNot = ahead
      ? undefined
      : (this.whyNot(testCase) ?? (this.pay(testCase) ? undefined : spent));
    if (whyNot !== undefined) {
      this.block(testCase, whyNot);
      return;
    }
    const task = ahead
      ? this.target.triage.examine(ahead)
      : isApart
        ? this.playApart(testCase)
        : this.playShared(testCase);
    if (await within(target.waits.handOverMs(testCase.steps), task, signal)) return task;
    await target.parallelTest;
    if (!target.runsInParallel) return task;
    // Most likely a timeout is being sat out. The task keeps its agent, and the next case gets another.
    if (this.isSharedBusy) this.shared = undefined;
    this.isSharedBusy = false;
    const settled = task.finally(() => this.pending.delete(testCase.owners[0]));
    settled.catch(() => undefined);
    this.pending.set(testCase.owners[0], settled);
  }

  /** A failed check goes on, since it may fail in another way too, unless each of its cases could cost a whole timeout. */
  private isWorthPlaying({ owners }: ScriptedCase): boolean {
    const { results } = this.target.context;
    const hasStalled = ({ violation }: Finding) =>
      violation.cause === "no-reply" && violation.detail === STALLED;
    return owners.some(
      (check) =>
        results.isSelected(check) &&
        !results.isSkipped(check) &&
        !results.findingsOf(check).some(hasStalled),
    );
  }

  private whyNot({ methods, steps }: ScriptedCase): string | undefined {
    const { lost, context } = this.target;
    const silent = [...methods].find(
      (method) => method !== undefined && this.target.isUnanswered(method),
    );
    if (steps > 0 && context.settings.maxSteps === 0) return budgetSpent(0);
    const what = isEcpMethod(silent) ? silent : "an unknown method";
    return lost ?? (silent && `It needs a reply to ${what ?? ""}, and the agent gives none.`);
  }

  private async playShared(testCase: ScriptedCase): Promise<void> {
    const { target } = this;
    this.isSharedBusy = true;
    if (this.shared && !this.shared.isOpen) target.release(this.shared.session);
    const isNew = !this.shared?.isOpen;
    if (isNew || !this.shared)
      this.shared = new SharedSession(await target.open(), target, "scripted", "normal");
    const { shared } = this;
    const trial = await this.playTo(shared, testCase, isNew);
    const isStillShared = this.shared === shared;
    if (isStillShared) this.isSharedBusy = false;
    // Over HTTP, another initialize is cheap, and undoes whatever this case's own did.
    if (!isStillShared || (target.facts.transport === "http" && testCase.methods.has(INITIALIZE)))
      target.release(shared.session);
    if (trial) await this.target.triage.examine(trial);
  }

  private async playApart(testCase: ScriptedCase): Promise<void> {
    const { target } = this;
    const restart = !testCase.isBare || !testCase.methods.has(INITIALIZE);
    const isFresh = target.facts.transport === "stdio" || (restart && target.canRestart);
    const shared = new SharedSession(
      await target.open({ restart }),
      target,
      "scripted",
      "normal",
      isFresh,
    );
    const trial = await this.playTo(shared, testCase, !testCase.isBare);
    target.release(shared.session);
    if (trial) await this.target.triage.examine(trial);
  }

  private async playTo(shared: SharedSession, testCase: ScriptedCase, initialize: boolean) {
    if (initialize && !(await shared.resume())) {
      this.block(testCase, this.target.whyLost);
      return undefined;
    }
    await shared.play(testCase);
    await shared.session.sendSentinel("normal");
    return shared.takeTrial();
  }
}

function budgetSpent(maxSteps: number): string {
  return `It needs more steps than --max-steps ${maxSteps} leaves.`;
}
