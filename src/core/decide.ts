// The one place that says what a violation proves. It is pure: test/unit/decide.test.ts is a table of its cases.

import { type Tier, TIERS } from "../report/tiers.js";

/** How often an error must come at one place: the least, and on an agent that is known to err by chance. */
const STEADY = { usually: 4, amongChanceErrors: 7 };
/** A plain step may err by chance too, so it gets this many tries. */
const PLAIN_STEP_TRIES = 3;
/** A case that has missed once must show this often, and is given up after as many misses. */
const UNRELIABLE_TRIES = 3;

/** What to play next, on a fresh target. */
export interface Play {
  /**
   * - `alone`: the one case that showed the violation. `in-company`: with all that the target had been given before.
   * - `shrink`: ever smaller cases. `again`: whichever case has shown it last. `without`: that case less some triggers.
   * - `plain-step`: one plain step for an agent. `healthy-steps`: some hundreds of them for a runtime.
   */
  what: "alone" | "in-company" | "shrink" | "again" | "without" | "plain-step" | "healthy-steps";
  /** The ids of the checks whose triggers are taken out. */
  triggers?: string[];
  /** It only adds certainty, so it may not take steps that other cases need. */
  isOptional?: boolean;
}

export interface Try extends Play {
  /** `doubtful`: it broke the rule, but under a shortened wait. */
  outcome: "broke" | "doubtful" | "held" | "no-room";
}

export interface Observations {
  /** What the first record showed: a firm violation, a doubt about time, or an error reply to a valid step. */
  kind: "firm" | "doubt" | "error";
  /** The tier of the rule that was broken. */
  tier: Tier;
  /** The checks whose trigger stands beside it, the likeliest first. */
  suspects: { id: string; tier: Tier }[];
  /** Whether it may be the work of an earlier case on the same target. */
  needsRerun?: boolean;
  hasCompany?: boolean;
  isGenerated?: boolean;
  /** A runtime timed out on a reply that came promptly. */
  isLostReply?: boolean;
  /** The error is for the very first plain step. */
  isPlainStep?: boolean;
  /** An earlier error of this agent did not come again, or this runtime is known to lose replies. */
  errsByChance?: boolean;
  /** The target has died, and cannot be started again. */
  isGone?: boolean;
  /** How often the case must show it again before a trigger can be blamed. */
  repeats: number;
  tries: Try[];
}

/** `dismissed` is for a doubt that did not hold up, or an error that came by chance. */
export type Decision =
  Play | { verdict: "rule" | "dismissed" | "unsettled" } | { verdict: "trigger"; id: string };

const RULE = { verdict: "rule" } as const;
const DISMISSED = { verdict: "dismissed" } as const;
const UNSETTLED = { verdict: "unsettled" } as const;

export function decide(seen: Observations): Decision {
  const { kind, suspects, needsRerun, isGenerated, tries } = seen;
  if (kind === "firm" && tries.length + suspects.length === 0 && !needsRerun && !isGenerated)
    return RULE;
  return findCase(seen) ?? testSteadiness(seen) ?? shrinkAndRepeat(seen) ?? takeOutTriggers(seen);
}

const showed = ({ outcome }: Try) => outcome === "broke" || outcome === "doubtful";
const missed = ({ outcome }: Try) => outcome === "held";
const hadNoRoom = ({ outcome }: Try) => outcome === "no-room";
const triesOf = (tries: Try[], ...wanted: Play["what"][]) =>
  tries.filter(({ what }) => wanted.includes(what));

/** With no way to find out, a firm violation still fails its rule if no suspect could make it less grave. */
function withoutRoom(
  { kind, tier, errsByChance, isGone }: Observations,
  suspects: Observations["suspects"],
): Decision {
  if (kind === "error" && errsByChance) return DISMISSED;
  // Whichever MUST it died of, a target that is gone has broken one.
  const isAsGrave = (other: Tier) => other === tier || (isGone === true && other !== "hardened");
  return kind === "firm" && suspects.every((suspect) => isAsGrave(suspect.tier)) ? RULE : UNSETTLED;
}

/** Undefined once a case has shown the violation on a fresh target. */
function findCase(seen: Observations): Decision | undefined {
  const { kind, suspects, hasCompany, isLostReply, errsByChance, tries } = seen;
  const [alone, inCompany] = [triesOf(tries, "alone"), triesOf(tries, "in-company")];
  if ([...alone, ...inCompany].some(showed)) return undefined;
  const isLikelyChance = kind !== "firm" && errsByChance === true;
  if (!alone[0]) return { what: "alone", isOptional: isLikelyChance };
  if (hadNoRoom(alone[0])) return withoutRoom(seen, suspects);
  if (isLostReply) {
    const [healthy] = triesOf(tries, "healthy-steps");
    return healthy ? (showed(healthy) ? RULE : DISMISSED) : { what: "healthy-steps" };
  }
  if (hasCompany && inCompany.length === 0 && !isLikelyChance)
    return { what: "in-company", isOptional: true };
  if (kind !== "firm") return DISMISSED;
  // A trigger may cause a race, which one try can miss.
  return suspects.length > 0 && alone.length === 1 ? { what: "alone", isOptional: true } : RULE;
}

/** Undefined once an error has come in every one of several tries, and a plain step has had a result in between. */
function testSteadiness(seen: Observations): Decision | undefined {
  const { kind, isPlainStep, errsByChance = false, tries } = seen;
  if (kind !== "error" || tries.some(({ what }) => what === "shrink")) return undefined;
  const [again, plain] = [triesOf(tries, "again"), triesOf(tries, "plain-step")];
  if (again.some(missed)) return DISMISSED;
  if (!isPlainStep && !plain.some(missed)) {
    if (plain.some(hadNoRoom)) return withoutRoom(seen, []);
    return plain.length < PLAIN_STEP_TRIES
      ? { what: "plain-step", isOptional: errsByChance }
      : UNSETTLED;
  }
  const errors = 2 + again.filter(showed).length;
  const needed = errsByChance ? STEADY.amongChanceErrors : STEADY.usually;
  if (again.some(hadNoRoom))
    return errors >= needed - (isPlainStep ? 1 : 0) ? undefined : withoutRoom(seen, []);
  return errors > needed
    ? undefined
    : { what: "again", isOptional: errsByChance || errors === needed };
}

/** Undefined once the case, made smaller if it is long, has broken the rule often enough to experiment with. */
function shrinkAndRepeat(seen: Observations): Decision | undefined {
  const { kind, suspects, isGenerated, repeats, tries } = seen;
  const [shrunk] = triesOf(tries, "shrink");
  const isLong =
    isGenerated === true || (kind !== "error" && triesOf(tries, "in-company").some(showed));
  if (isLong && !shrunk) return { what: "shrink" };

  const again = triesOf(tries, "again");
  if (kind === "doubt" && !tries.some(({ outcome }) => outcome === "broke"))
    return again[0] ? (missed(again[0]) ? DISMISSED : UNSETTLED) : { what: "again" };
  const isSmaller = shrunk !== undefined && showed(shrunk);
  const since = isSmaller
    ? tries.slice(tries.indexOf(shrunk))
    : tries.filter(({ what }) => what !== "shrink");
  const shows = triesOf(since, "alone", "in-company", "shrink", "again").filter(showed).length;
  const misses = triesOf(since, "again").filter(missed).length + (hasRaced(seen) ? 1 : 0);
  // What shrinking has found is played once more, to see that it was no stroke of luck.
  const wanted = suspects.length === 0 ? 1 : misses > 0 ? UNRELIABLE_TRIES : repeats;
  if (shows >= Math.max(wanted, isSmaller ? 2 : 1)) return undefined;
  if (since.some((each) => each.what === "again" && hadNoRoom(each)))
    return misses > 0 ? RULE : undefined;
  return misses >= (suspects.length > 0 ? UNRELIABLE_TRIES : 1)
    ? RULE
    : { what: "again", isOptional: true };
}

/** Whether the case alone missed at first, and then showed it. */
const hasRaced = ({ tries }: Observations) => triesOf(tries, "alone").slice(1).some(showed);

/** Takes the triggers out a tier at a time, the highest first, until the rule holds. */
function takeOutTriggers(seen: Observations): Decision {
  const { suspects, repeats, tries } = seen;
  const isUnreliable = hasRaced(seen) || triesOf(tries, "again").some(missed);
  const controls = isUnreliable ? UNRELIABLE_TRIES : Math.max(1, repeats - 1);
  const innocent: string[] = [];

  const without = (ids: string[], times: number): Decision | "broke" | "held" => {
    const triggers = [...innocent, ...ids];
    const played = tries.filter((each) => each.triggers?.join() === triggers.join());
    if (played.some(showed)) return "broke";
    if (played[0] && hadNoRoom(played[0])) {
      const left = suspects.filter(({ id }) => !innocent.includes(id));
      return withoutRoom({ ...seen, kind: "firm" }, left);
    }
    if (played.length >= times || played.some(hadNoRoom)) return "held";
    return { what: "without", triggers, isOptional: played.length > 0 };
  };

  for (const tier of TIERS.toReversed()) {
    const ids = suspects.filter((suspect) => suspect.tier === tier).map(({ id }) => id);
    const together = ids.length > 2 ? without(ids, 1) : "held";
    if (typeof together !== "string") return together;
    for (const id of ids) {
      const outcome = together === "broke" ? together : without([id], controls);
      if (outcome === "held") return { verdict: "trigger", id };
      if (outcome !== "broke") return outcome;
      innocent.push(id);
    }
  }
  return RULE;
}
