import pLimit from "p-limit";
import { Incomplete } from "../../system/errors.js";

/** How long all workers pause, one time after another, while plain steps draw errors. */
export const PAUSES_MS = [1000, 2000, 4000, 8000];

/** What stands behind an agent, such as its model's provider. It may be down, or limit the rate. */
export class Provider {
  /** How many times plain steps have drawn errors, and then given results again. */
  outages = 0;
  private readonly oneAtATime = pLimit(1);
  private readonly tasks = new Set<Promise<unknown>>();

  /** Runs the task while no worker begins a case, so that no other step uses up a rate limit. */
  whileWorkersWait<Result>(task: () => Promise<Result>): Promise<Result> {
    const running = this.oneAtATime(task).finally(() => this.tasks.delete(running));
    this.tasks.add(running);
    return running;
  }

  /** A worker awaits this before each case. */
  async whenFree(): Promise<void> {
    while (this.tasks.size > 0) await Promise.allSettled(this.tasks);
  }
}

export const WAIT_OR_SLOW_DOWN =
  "If the provider of its model is down or a quota is spent, run again later. If it limits the rate, send less with --rate-limit.";

export function providerIsDown(error: string): Incomplete {
  return new Incomplete(
    `The agent stopped giving results, also for a plain step, and pausing did not help. It answered: ${error}\n${WAIT_OR_SLOW_DOWN}`,
  );
}
