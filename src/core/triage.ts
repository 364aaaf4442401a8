import { attribute, type Blame } from "./attribution.js";
import type { Check } from "./check.js";
import { confirm, type Evidence, type Trial } from "./confirm.js";
import type { Context, Reproducer } from "./context.js";
import { judge, type RuleViolation } from "./judge.js";
import type { Finding } from "./result-store.js";
import { EnoughFailures } from "./run-limits.js";

/** How often the fuzzer may shrink its way back to one finding before it takes all that looks alike for known. */
const REDISCOVERIES = 2;

/** The one path of every record: it is judged, and each new violation is confirmed, attributed and stored. */
export class Triage<Case, Recorded> {
  private readonly rediscovered = new Map<Finding, number>();

  constructor(
    private readonly reproducer: Reproducer<Case, Recorded>,
    private readonly context: Context,
  ) {}

  async examine(trial: Trial<Case, Recorded>): Promise<void> {
    const { results, signal } = this.context;
    const { checks } = this.reproducer;
    const pursued = new Set<string>();
    for (const found of judge(checks, trial.record, results)) {
      const own = trial.isolate?.(found.violation).own ?? trial.own;
      const blame = attribute(checks, found, own);
      const key = `${found.rule.id} ${blame.owner.id} ${own?.id ?? ""}`;
      const matters =
        trial.origin === "healthy" || [found.rule, ...blame.suspects].some((check) => results.isSelected(check));
      if (!matters || pursued.has(key) || this.isKnown(found, blame, trial, own)) continue;
      pursued.add(key);
      const where = trial.where?.(found.violation);
      // With no rerun, the violation could only be blamed on all that the record holds.
      signal.throwIfAborted();
      const { evidence, rerun } = await confirm(found, trial, this.reproducer, this.context);
      if (evidence && !(signal.reason instanceof EnoughFailures)) this.store(evidence, trial, own, where);
      signal.throwIfAborted();
      // A rerun that behaved differently is a record like any other.
      // But a step of the user's scenario may rightly be refused when it is played alone.
      if (rerun && where === undefined)
        await this.examine({ ...trial, ...rerun, own, fresh: true, isolate: undefined });
    }
  }

  private isKnown(
    found: RuleViolation<Recorded>,
    { owner, suspects }: Blame<Recorded>,
    { origin }: Trial<Case, Recorded>,
    own?: Check<Recorded>,
  ): boolean {
    const { results, settings } = this.context;
    if (settings.mode === "replay" && origin !== "healthy") return results.hasFailed(owner);
    if (settings.mode !== "fuzz") {
      if (this.isAnotherSignature(found, own)) return false;
      const explains = (check: Check<Recorded>) => results.findingsOf(check).some(({ rule }) => rule === found.rule);
      return results.hasFailed(found.rule) || results.hasFailed(owner) || suspects.some(explains);
    }
    return [found.rule, ...suspects].some((check) => {
      const known = this.sameFinding(check, found);
      return known && (check !== found.rule || known.scripted || (this.rediscovered.get(known) ?? 0) >= REDISCOVERIES);
    });
  }

  private isAnotherSignature(found: RuleViolation<Recorded>, own: Check<Recorded> | undefined): boolean {
    const isOwn = this.reproducer.reportsEachSignature && own === found.rule && this.context.results.hasFailed(own);
    return isOwn === true && !this.sameFinding(found.rule, found);
  }

  private sameFinding(owner: Check<Recorded>, { rule, violation }: RuleViolation<Recorded>): Finding | undefined {
    const findings = this.context.results.findingsOf(owner);
    return findings.find(
      (finding) =>
        finding.violation.cause === violation.cause &&
        (violation.cause === "abort" || (finding.rule === rule && finding.violation.detail === violation.detail)),
    );
  }

  private store(
    evidence: Evidence<Case, Recorded>,
    { origin, transport }: Trial<Case, Recorded>,
    own: Check<Recorded> | undefined,
    where: string | undefined,
  ): void {
    const { results, emit, settings } = this.context;
    const { rule, violation, shown } = evidence;
    const owner = origin === "healthy" ? rule : attribute(this.reproducer.checks, evidence, own).owner;
    const known = this.sameFinding(owner, evidence);
    if (known) this.rediscovered.set(known, (this.rediscovered.get(known) ?? 0) + 1);
    if (known || (settings.mode === "suite" && results.hasFailed(owner) && !this.isAnotherSignature(evidence, own)))
      return;
    const scripted = origin === "healthy" || (origin === "scripted" && shown === "alone" && owner === own);
    const record = this.reproducer.view(evidence.record, violation);
    results.fail({ owner, rule, violation, shown, record, where, transport, case: evidence.case, scripted });
    const { expected, actual } = violation;
    if (results.isSelected(owner)) emit({ type: "failure", id: owner.id, tier: owner.tier, expected, actual });
  }
}
