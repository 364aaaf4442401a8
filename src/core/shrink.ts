import type { Violation } from "./check.js";
import type { Context } from "./context.js";

/** Shrinking one finding stops after this long, or after this many launches. */
const LIMITS = { fuzz: { ms: 15_000, attempts: 250 }, suite: { ms: 5_000, attempts: 30 } };
const AT_LIMIT = new Error("Shrinking has reached its limit.");

/** A search for the smallest case that breaks one rule. */
export interface Shrinking<Case> {
  readonly best: Case;
  /** The violation that `best` shows. */
  readonly violation: Violation;
  /** Plays the candidate on a fresh target, and adopts it if it breaks the same rule. Throws to end the search. */
  attempt(candidate: Case): Promise<boolean>;
}

/** Runs a role's search. `play` returns what a candidate shows, if it breaks the same rule. */
export async function shrinkWithinLimits<Case, Shown extends { case: Case; violation: Violation }>(
  start: Shown,
  role: { shrink(shrinking: Shrinking<Case>): Promise<void> },
  { settings, signal }: Context,
  play: (candidate: Case) => Promise<Shown | undefined>,
): Promise<Shown> {
  const limits = LIMITS[settings.mode === "fuzz" ? "fuzz" : "suite"];
  const deadline = performance.now() + limits.ms;
  const tried = new Set([JSON.stringify(start.case)]);
  let best = start;
  const search = role.shrink({
    get best() {
      return best.case;
    },
    get violation() {
      return best.violation;
    },
    async attempt(candidate) {
      if (signal.aborted || tried.size > limits.attempts || performance.now() > deadline) throw AT_LIMIT;
      if (tried.size === tried.add(JSON.stringify(candidate)).size) return false;
      const smaller = await play(candidate);
      best = smaller ?? best;
      return smaller !== undefined;
    },
  });
  await search.catch((error: unknown) => {
    if (error !== AT_LIMIT) throw error;
  });
  return best;
}

/** Drops ever smaller runs of items, for as long as `accepts` takes the rest. Returns what is left. */
export async function dropItems<Item>(
  items: readonly Item[],
  accepts: (rest: Item[]) => Promise<boolean>,
): Promise<Item[]> {
  let kept = [...items];
  for (let size = Math.ceil(kept.length / 2); size > 0; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let end = kept.length; end > 0; end -= size) {
      const rest = [...kept.slice(0, Math.max(0, end - size)), ...kept.slice(end)];
      if (await accepts(rest)) kept = rest;
    }
  }
  return kept;
}

/** The least count in [0, count] that `accepts` takes, supposing that it takes `count` and that more never hurts. */
export async function leastCount(count: number, accepts: (fewer: number) => Promise<boolean>): Promise<number> {
  let [refused, least] = [-1, count];
  while (least - refused > 1) {
    const middle = Math.floor((refused + least) / 2);
    if (await accepts(middle)) least = middle;
    else refused = middle;
  }
  return least;
}
