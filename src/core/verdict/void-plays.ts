import type { WaitLength } from "../context.js";

/** Before each new try. They grow, since what spoilt the play may take time to pass. */
const PAUSES_MS = [0, 1000, 2000];

export interface Attempt<Result> {
  /** `wait` is left out for the first try. */
  play(wait?: WaitLength): Promise<Result>;
  isVoid(result: Result): boolean;
  /** Left out if waiting would not help. */
  pause?(ms: number): Promise<void>;
}

/** A void play gave no evidence. It is played again, up to three times, with long waits. */
export async function untilEvidence<Result>(attempt: Attempt<Result>): Promise<Result> {
  let result = await attempt.play();
  for (const ms of PAUSES_MS) {
    if (!attempt.isVoid(result)) break;
    await attempt.pause?.(ms);
    result = await attempt.play("long");
  }
  return result;
}
