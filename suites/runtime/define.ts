// How a runtime check is declared.
import {
  blocked,
  type TieredRule,
  unsupported,
  type Verdict,
  type Violation,
} from "../../src/core/check.js";
import { isOutsideEcp } from "../../src/runtime/case/plan.js";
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
export const SLOW_AGENT = blocked(
  "The fault agent itself was too slow on this machine; raise --runtime-timeout.",
);
const TIMED_OUT = blocked(
  "A call timed out that should not have, so the run shows nothing; raise --runtime-timeout.",
);

export function check(
  declaration: Declaration & (Pick<Violation, "cause"> | { judge?: never }),
): RuntimeCheck {
  const { judge, trigger } = declaration;
  const { tier, ...rule } = declaration.rule;
  const withCause = (ruling: Ruling) =>
    (ruling.kind === "violated" ? { cause: declaration.cause, ...ruling } : ruling) as Verdict;
  return {
    ...{ ...declaration, tier, rule },
    hasTrigger: trigger,
    judge: judge && ((record) => judge(record).map((ruling) => weighed(withCause(ruling), record))),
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

/** What a busy machine could explain must come again, and is never held against the runtime if we were slow. */
function weighed(verdict: Verdict, { all, launch, run }: RuntimeRecord): Verdict {
  const { plan, hasLongWaits } = launch;
  if (verdict.kind !== "violated" && !all.some(({ doubt }) => doubt)) return verdict;
  // The judges of such a launch go by its failures and warnings, which a stray timeout gives too.
  const goesByFailure =
    (isOutsideEcp(plan) || plan.twice) &&
    plan.budget === undefined &&
    !plan.zeroLimit &&
    !plan.replacesShell;
  if (verdict.kind !== "violated") return goesByFailure ? TIMED_OUT : verdict;
  // Scenarios share a budget, so there a delay in one is felt in all.
  const restsOnAll =
    goesByFailure === true || plan.budget !== undefined || (run && verdict.offending === undefined);
  const doubts = all.flatMap(({ at, doubt }) =>
    doubt && (restsOnAll || at === verdict.at) ? [doubt] : [],
  );
  if (hasLongWaits && doubts.includes("slow agent")) return SLOW_AGENT;
  // A request of the control run that is served late takes a reply that was meant for the run itself.
  return doubts.length > 0 || plan.twice ? { ...verdict, provisional: true } : verdict;
}
