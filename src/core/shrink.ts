import { isArray, isObject } from "../protocol/json.js";
import type { Violation } from "./check.js";
import type { Context } from "./context.js";

/** Shrinking one finding stops after this long, or after this many launches. */
const LIMITS = { fuzz: { ms: 30_000, attempts: 250 }, suite: { ms: 60_000, attempts: 40 } };
/** Of an object or array that cannot lose more, only so many members are made smaller. */
const MOST_MEMBERS = 8;
const AT_LIMIT = new Error("Shrinking has reached its limit.");

/** Says whether something smaller still breaks the rule. */
export type Accepts<Value> = (smaller: Value) => Promise<boolean>;

interface JsonRules {
  /** The names of the members that must stay. */
  keeps?: string[];
  shrinkRest?: (value: unknown, accepts: Accepts<unknown>) => Promise<unknown>;
}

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
  const shrinking = {
    best: start.case,
    violation: start.violation,
    async attempt(candidate: Case) {
      if (signal.aborted || tried.size > limits.attempts || performance.now() > deadline) {
        throw AT_LIMIT;
      }
      const key = JSON.stringify(candidate);
      if (tried.has(key)) return false;
      tried.add(key);
      const smaller = await play(candidate);
      if (!smaller) return false;
      best = smaller;
      shrinking.best = smaller.case;
      shrinking.violation = smaller.violation;
      return true;
    },
  };
  await role.shrink(shrinking).catch((error: unknown) => {
    if (error !== AT_LIMIT) throw error;
  });
  return best;
}

/** Drops ever smaller runs of items, for as long as `accepts` takes the rest. Returns what is left. */
export async function dropItems<Item>(
  items: readonly Item[],
  accepts: Accepts<Item[]>,
): Promise<Item[]> {
  let kept = [...items];
  for (const size of halvings(kept.length)) {
    for (let end = kept.length; end > 0; end -= size) {
      const rest = [...kept.slice(0, Math.max(0, end - size)), ...kept.slice(end)];
      if (await accepts(rest)) kept = rest;
    }
  }
  return kept;
}

/** Half of the count, half of that, and so on down to 1. */
function halvings(count: number): number[] {
  const half = Math.ceil(count / 2);
  return half <= 1 ? [1] : [half, ...halvings(half)];
}

/** Drops a JSON value's members and items, level by level. `shrinkRest` gets each value that holds no others. */
export async function shrinkJson(
  value: unknown,
  accepts: Accepts<unknown>,
  rules: JsonRules = {},
): Promise<unknown> {
  if (!isObject(value) && !isArray(value)) return rules.shrinkRest?.(value, accepts) ?? value;
  const rebuild = (entries: [string, unknown][]) =>
    isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  const all = Object.entries(value);
  const optional = all.filter(([name]) => !rules.keeps?.includes(name));
  const withRequired = (kept: typeof all) =>
    all.filter((entry) => kept.includes(entry) || !optional.includes(entry));
  const needed = await dropItems(optional, (kept) => accepts(rebuild(withRequired(kept))));
  let entries = withRequired(needed);
  for (const [index, [name, member]] of entries.slice(0, MOST_MEMBERS).entries()) {
    const withMember = (smaller: unknown) => entries.with(index, [name, smaller]);
    const acceptsMember = (smaller: unknown) => accepts(rebuild(withMember(smaller)));
    entries = withMember(await shrinkJson(member, acceptsMember, rules));
  }
  return rebuild(entries);
}

/** The least count in [0, count] that `accepts` takes, supposing that it takes `count` and that more never hurts. */
export async function leastCount(count: number, accepts: Accepts<number>): Promise<number> {
  let refused = -1;
  let least = count;
  while (least - refused > 1) {
    const middle = Math.floor((refused + least) / 2);
    if (await accepts(middle)) least = middle;
    else refused = middle;
  }
  return least;
}
