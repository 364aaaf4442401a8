// The checks' own cases, as tasks of the queue.

import { blocked, type CheckInfo } from "../core/check.js";
import type { Finding } from "../core/result-store.js";
import { untilEvidence } from "../core/verdict/void-plays.js";
import { isEcpMethod } from "../protocol/ecp.js";
import { STALLED } from "./check.js";
import type { Task, Workers } from "./queue.js";
import { errsWhereOwed } from "./record/errors.js";
import type { ScriptedCase } from "./script.js";
import type { Worker } from "./worker.js";

export class ScriptedRun {
  /** The cases that are to be played, for which steps are set aside. */
  private readonly planned: ScriptedCase[] = [];

  /** `script` has the lower tiers first, and they get their steps first. */
  constructor(
    private readonly workers: Workers,
    script: ScriptedCase[],
  ) {
    const { budget, settings } = workers.target.context;
    for (const testCase of script) {
      if (!this.isWorthPlaying(testCase) || (testCase.steps > 0 && settings.maxSteps === 0)) {
        continue;
      }
      const whyNot = budget.canSpare(testCase.steps) ? this.whyNot(testCase) : this.noSteps();
      if (whyNot !== undefined) {
        this.block(testCase, whyNot);
        continue;
      }
      budget.promised += testCase.steps;
      this.planned.push(testCase);
    }
  }

  tasks(): Task[] {
    return this.planned.map((testCase) => ({
      name: testCase.owners[0].id,
      tier: testCase.owners[0].tier,
      start: testCase.start,
      methods: testCase.methods,
      steps: testCase.steps,
      cases: 1,
      // Nothing can follow the end of input.
      isLast: testCase.moves.some(({ close }) => close),
      play: (worker) => this.play(testCase, worker),
    }));
  }

  /** A fault that is another check's can have left a check without evidence, so its case is void. */
  async playVoidCases(): Promise<void> {
    const { target, examiner, first } = this.workers;
    const { results } = target.context;
    const tried = new Set<CheckInfo>();
    for (const testCase of this.planned) {
      const open = testCase.owners.filter(
        (check) => !tried.has(check) && results.lacksEvidence(check),
      );
      if (open.length === 0) continue;
      for (const check of open) tried.add(check);
      let mayPlay = true;
      await untilEvidence({
        play: async () => {
          mayPlay = this.whyNot(testCase) === undefined && target.pay(testCase.moves);
          if (!mayPlay) return;
          await first.close();
          // If silence has been waited out in full, it need not be again.
          const wait = results.hasFailureOf("no-reply") ? "short" : "normal";
          const trial = await first.play(testCase, { wait });
          if (trial) await examiner.examine(trial);
        },
        isVoid: () => mayPlay && open.some((check) => results.lacksEvidence(check)),
      });
    }
    await first.close();
  }

  private async play(testCase: ScriptedCase, worker: Worker): Promise<void> {
    const { target } = this.workers;
    const { budget } = target.context;
    budget.promised -= testCase.steps;
    if (!this.isWorthPlaying(testCase)) return;
    const whyNot =
      this.whyNot(testCase) ?? (budget.take(testCase.steps) ? undefined : this.noSteps());
    if (whyNot !== undefined) {
      this.block(testCase, whyNot);
      return;
    }
    const { tier } = testCase.owners[0];
    const endsAt = errsWhereOwed(target.facts);
    const trial = await worker.playToItsEnd(testCase, { tier, endsAt });
    if (!trial) this.block(testCase, target.whyLost);
  }

  /** A failed check goes on, since it may fail in another way too, unless each case costs a timeout. */
  private isWorthPlaying({ owners }: ScriptedCase): boolean {
    const { results } = this.workers.target.context;
    const hasStalled = ({ violation }: Finding) =>
      violation.cause === "no-reply" && violation.detail === STALLED;
    return owners.some(
      (check) =>
        results.isSelected(check) &&
        !results.isSkipped(check) &&
        !results.findingsOf(check).some(hasStalled),
    );
  }

  private whyNot({ methods }: ScriptedCase): string | undefined {
    const { target } = this.workers;
    if (target.lost !== undefined) return target.lost;
    const silent = [...methods].find(
      (method) => method !== undefined && target.isUnanswered(method),
    );
    if (silent === undefined) return undefined;
    const what = isEcpMethod(silent) ? silent : "an unknown method";
    return `It needs a reply to ${what}, and the agent gives none.`;
  }

  private noSteps(): string {
    const { maxSteps } = this.workers.target.context.settings;
    return `It needs more steps than --max-steps ${maxSteps} leaves.`;
  }

  private block({ owners }: ScriptedCase, why: string): void {
    for (const check of owners) this.workers.target.context.results.setStatus(check, blocked(why));
  }
}
