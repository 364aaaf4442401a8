// How a runtime check is declared.
import {
  type Occurrence,
  type TieredRule,
  unsupported,
  type Verdict,
  type Violation,
} from "../../src/core/check.js";
import { memoize } from "../../src/protocol/memoize.js";
import type { RuntimeCheck } from "../../src/runtime/check.js";
import { wasPlayed } from "../../src/runtime/record/progress.js";
import { callsOf, type RuntimeRecord, type Scenario } from "../../src/runtime/record/record.js";
import type { Received } from "../../src/runtime/record/traffic.js";

/** A violation that may leave out its cause, which is then that of its check. */
export type DraftViolation = Omit<Violation, "cause"> & Partial<Pick<Violation, "cause">>;
export type DraftVerdict = Exclude<Verdict, Violation> | DraftViolation;
export type Judge = (record: RuntimeRecord) => DraftVerdict[];
export type RequestJudge = (received: Received[]) => DraftVerdict[];

export interface Declaration extends Omit<
  RuntimeCheck,
  "tier" | "judge" | "judgeRequests" | "trigger" | "hasTrigger"
> {
  rule: TieredRule;
  judge?: Judge | undefined;
  judgeRequests?: RequestJudge | undefined;
  /** The cause of its violations. */
  cause?: Violation["cause"];
  /**
   * Whether a scenario has the unusual thing that this check sends. Any violation that this causes
   * is the check's.
   */
  trigger?: RuntimeCheck["hasTrigger"];
}

export const NO_AUDIT = unsupported("The runtime writes no audit record.");
export const NOT_NEGOTIATED = unsupported(
  "The runtime offers no protocol version, so it negotiates none.",
);

/** A check with a judge must name a `cause`. */
export function check(
  declaration: Declaration & (Pick<Violation, "cause"> | { judge?: never }),
): RuntimeCheck {
  const { judge, judgeRequests, trigger, cause } = declaration;
  const { tier, ...rule } = declaration.rule;
  const withCause = (draft: DraftVerdict) =>
    (draft.kind === "violated" ? { cause, ...draft } : draft) as Verdict;
  return {
    ...declaration,
    tier,
    rule,
    hasTrigger: trigger,
    judge: judge && ((record) => judge(record).map(withCause)),
    judgeRequests: judgeRequests && ((received) => judgeRequests(received).map(withCause)),
    // It is asked at each violation, and one launch can show hundreds.
    trigger: trigger && memoize((record: RuntimeRecord) => occurrencesOf(trigger, record)),
  };
}

function occurrencesOf(
  trigger: NonNullable<Declaration["trigger"]>,
  record: RuntimeRecord,
): Occurrence[] {
  return record.scenarios
    .filter(({ plan }) => trigger(plan, record.plan))
    .map((scenario) => ({ at: scenario.at, countsAsPass: endedAsAllowed(scenario, record) }));
}

function endedAsAllowed(scenario: Scenario, record: RuntimeRecord): boolean {
  if (record.aborted || scenario.doubt === "slow agent") return false;
  return callsOf({ scenarios: [scenario] }).every(
    (call) => wasPlayed(call, record) && call.allowed.includes(call.reason ?? ""),
  );
}

/** `check`, with defaults for the members that the checks of one file share. */
export function checkWith(shared: Partial<Declaration> & Pick<Violation, "cause">) {
  return (declaration: Omit<Declaration, "cases"> & Partial<Declaration>) =>
    check({ cases: [], ...shared, ...declaration });
}

interface PartDeclaration extends Omit<Declaration, "judge"> {
  /** The id of the general check. */
  explains: string;
  /** The general check's judge. */
  judgeWhole: Judge;
  /** The same judge, for only the steps that this check is about. */
  judgePart: Judge;
}

/**
 * A check that fails in place of a more general one, if the part that it is about breaks that rule
 * every time. So a runtime that breaks the rule by chance fails one check, and not each that it
 * happened to meet.
 */
export function partCheck({
  judgeWhole,
  judgePart,
  ...declaration
}: PartDeclaration): RuntimeCheck {
  const trigger = (record: RuntimeRecord): Occurrence[] => {
    const verdicts = judgePart(record);
    if (verdicts.length === 0) return [];
    if (judgeWhole(record).some(isViolation)) {
      // Where only other parts break the rule, this one is no suspect.
      return verdicts.filter(isViolation).map(({ at }) => ({ at, countsAsPass: false }));
    }
    return verdicts.map(({ kind }) => ({ at: 0, countsAsPass: kind === "held" }));
  };
  return { ...check({ alone: "by-totals", ...declaration }), trigger: memoize(trigger) };
}

export function isViolation(verdict: DraftVerdict): verdict is DraftViolation {
  return verdict.kind === "violated";
}
