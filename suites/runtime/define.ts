// How a runtime check is declared.
import {
  type TieredRule,
  unsupported,
  type Verdict,
  type Violation,
} from "../../src/core/check.js";
import type { RuntimeCheck } from "../../src/runtime/check.js";
import { wasPlayed } from "../../src/runtime/record/progress.js";
import { type Call, callsOf, type RuntimeRecord } from "../../src/runtime/record/record.js";

/** A verdict whose cause, if it is a violation and names none, is that of its check. */
export type Ruling = (Exclude<Verdict, Violation> | Breach) & Partial<Pick<Violation, "cause">>;
export type Breach = Omit<Violation, "cause"> & Partial<Pick<Violation, "cause">>;
export type Judge = (record: RuntimeRecord) => Ruling[];

export interface Declaration extends Omit<
  RuntimeCheck,
  "tier" | "judge" | "trigger" | "hasTrigger"
> {
  rule: TieredRule;
  judge?: Judge | undefined;
  /** The cause of its violations. */
  cause?: Violation["cause"];
  /** Whether a scenario has the unusual thing that this check sends. Any violation that this causes is the check's. */
  trigger?: RuntimeCheck["hasTrigger"];
}

export const NO_AUDIT = unsupported("The runtime writes no audit record.");
export const NOT_NEGOTIATED = unsupported(
  "The runtime offers no protocol version, so it negotiates none.",
);

export function check(
  declaration: Declaration & (Pick<Violation, "cause"> | { judge?: never }),
): RuntimeCheck {
  const { judge, trigger } = declaration;
  const { tier, ...rule } = declaration.rule;
  const withCause = (ruling: Ruling) =>
    (ruling.kind === "violated" ? { cause: declaration.cause, ...ruling } : ruling) as Verdict;
  return {
    ...declaration,
    tier,
    rule,
    hasTrigger: trigger,
    judge: judge && ((record) => judge(record).map(withCause)),
    trigger:
      trigger &&
      ((record) =>
        record.scenarios
          .filter(({ plan }) => trigger(plan, record.plan))
          .map((scenario) => {
            const isSettled = (call: Call) =>
              wasPlayed(call, record) && call.allowed.includes(call.reason ?? "");
            const isSound = !record.aborted && scenario.doubt !== "slow agent";
            return {
              at: scenario.at,
              settled: isSound && callsOf({ scenarios: [scenario] }).every(isSettled),
            };
          })),
  };
}

/** `check`, with defaults for the members that the checks of one file share. */
export const checkWith =
  (shared: Partial<Declaration> & Pick<Violation, "cause">) =>
  (declaration: Omit<Declaration, "cases"> & Partial<Declaration>) =>
    check({ cases: [], ...shared, ...declaration });

/**
 * A check that fails in place of a more general one, if the part that it is about breaks that rule every time.
 * So a runtime that breaks the rule by chance fails one check, and not each that it happened to meet.
 */
export function partCheck(
  declaration: Omit<Declaration, "judge"> & { explains: string },
  whole: Judge,
  part: Judge,
) {
  const trigger = (record: RuntimeRecord) => {
    const rulings = part(record);
    const broken = rulings.flatMap((it) =>
      it.kind === "violated" ? { at: it.at, settled: false } : [],
    );
    // Where only other parts break the rule, this one is no suspect.
    if (rulings.length === 0 || whole(record).some(isViolation)) return broken;
    return rulings.map(({ kind }) => ({ at: 0, settled: kind === "held" }));
  };
  return { ...check({ alone: "by-totals", ...declaration }), trigger } satisfies RuntimeCheck;
}

export const isViolation = ({ kind }: Ruling): boolean => kind === "violated";
