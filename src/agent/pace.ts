import type { Slowing } from "../core/trial.js";

/** The time between two steps, once the run has been slowed down. */
const GAP_MS = { least: 60, most: 2000 };
/** Each step keeps this share of the gap, so that a lone error is soon forgotten. */
const KEPT_SHARE = 0.93;
const NEGLIGIBLE_MS = 10;

/**
 * Spaces the steps of all sessions with an agent. An error that came by chance may be a provider's
 * rate limit, and at full speed the run would spend its steps on more such errors.
 */
export class Pace {
  private gapMs = 0;
  private nextStepMs = 0;

  get isSlowed(): boolean {
    return this.gapMs > NEGLIGIBLE_MS;
  }

  slowDown(how: Slowing): void {
    const doubledMs = Math.max(2 * this.gapMs, GAP_MS.least);
    this.gapMs = how === "fully" ? GAP_MS.most : Math.min(doubledMs, GAP_MS.most);
  }

  /** Reserves the time for so many steps. Gives how long to wait before sending them. */
  takeTurn(steps: number, nowMs = performance.now()): number {
    if (steps === 0) return 0;
    const turnMs = Math.max(nowMs, this.nextStepMs);
    this.nextStepMs = turnMs + steps * this.gapMs;
    this.gapMs *= KEPT_SHARE ** steps;
    return turnMs - nowMs;
  }
}
