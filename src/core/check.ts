import type { Transport } from "../protocol/ecp.js";
import type { Cause } from "../report/causes.js";
import type { CheckResult } from "../report/schema.js";
import type { Tier } from "../report/tiers.js";

export type Rule = CheckResult["rule"];

export interface Violation {
  kind: "violated";
  /** Where in the record: the index of a move (agents) or of a scenario (runtimes). */
  at: number;
  /** For a runtime: the index of the step in that scenario. */
  step?: number | undefined;
  expected: string;
  actual: string;
  /** What to mark in the record. */
  offending?: string;
  cause: Cause;
  /** Tells apart violations of one rule with one cause: an error code, a member, an exit reason. */
  detail?: string | undefined;
  /** For a runtime: the name of the fault that it met. */
  fault?: string | undefined;
  /** Its cause is known, so no trigger beside it is tried, except one that `explains` its rule. */
  ignoresTriggers?: boolean;
  /** Follows the rule's fix. It is for advice that is true of this target only, such as of its transport. */
  advice?: string | undefined;
  /** Takes the place of the rule's fix, where that is untrue of this target. */
  fix?: string;
  /** It is only a doubt, as when a shortened wait ran out, until a play with long waits shows it. */
  provisional?: boolean;
  /** The id of a more basic rule that the same event breaks. That fails instead, if it is chance. */
  basicRule?: string | undefined;
  /** Set for an error reply where a result is demanded. Errors that are alike have one pattern. */
  errorPattern?: string | undefined;
  /** Replies differ, or counts rise. It counts only if the same step on a fresh agent does not. */
  isDifference?: boolean;
}

/** Why a check has neither passed nor failed. */
export interface Untested {
  kind: "skip" | "blocked" | "error";
  why: string;
  /** The target showed that it lacks the check's `feature`. */
  unsupported?: true;
  /** The option that would test it, such as `--idle`. */
  option?: string;
}

/** `Untested` gives the check's status only if no record ever exercises it. */
export type Verdict = { kind: "held" } | Violation | Untested;

/** One occurrence of a check's trigger. */
export interface Occurrence {
  at: number;
  /** The target was seen to get past it. */
  countsAsPass: boolean;
}

/** What `list`, `explain` and the reports know of a check. */
export interface CheckInfo {
  id: string;
  tier: Tier;
  rule: Rule;
  fix: string;
  /** The ECP method that the check is about, for upstream's report format. */
  method?: string;
  /** Set if the rule exists on one transport only. */
  transport?: Transport;
  /** The optional feature that it needs of the target, such as `max-duration`. Baselines record these. */
  feature?: string;
}

/** A check has a judge, a trigger, or both. Both are pure, and both are applied to every record. */
export interface Check<Recorded> extends CheckInfo {
  /** Says where the rule held and where it was broken. No verdicts: not exercised. */
  judge?: (record: Recorded) => Verdict[];
  /** Finds the unusual thing that this check sends. If that causes a violation of any rule, the failure is this check's. */
  trigger?: (record: Recorded) => Occurrence[];
  /** For a failure of this check: advice from the shrunk record, which follows the fix. */
  advise?: (record: Recorded, violation: Violation) => string | undefined;
  /** If set, its trigger can explain only a violation of the check with this id. */
  explains?: string | undefined;
  /** The ids of more basic rules. Where one of those is broken, this one follows, and is not blamed. */
  restsOn?: readonly string[] | undefined;
}

export const held: Verdict = { kind: "held" };
export const skip = (why: string): Untested => ({ kind: "skip", why });
export const blocked = (why: string): Untested => ({ kind: "blocked", why });
export const unsupported = (why: string): Untested => ({ ...skip(why), unsupported: true });
export const needsOption = (option: string, why: string): Untested => ({ ...skip(why), option });

/** A rule and its tier. The first two are MUSTs, and need a source that says so. */
export const core = (source: string, text: string) =>
  ({ tier: "core", level: "MUST", source, text }) as const;
export const strict = (source: string, text: string) =>
  ({ tier: "strict", level: "MUST", source, text }) as const;
export const hardened = (source: string, text: string) =>
  ({ tier: "hardened", level: "SHOULD", source, text }) as const;
export type TieredRule = Rule & { tier: Tier };

export const ecp = (section: string): string => `ECP §${section}`;
export const jsonRpc = (section: string): string => `JSON-RPC 2.0 §${section}`;
export { PRACTICE, REFERENCE } from "../report/rule.js";
