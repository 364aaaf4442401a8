import type { Check, Violation } from "./check.js";
import type { Context, Subject } from "./context.js";
import { type Evidence, investigate, type Trial } from "./investigate.js";
import type { Finding } from "./ledger.js";
import { type Breach, ownerOf, provokersOf } from "./oracle.js";

/** How often the fuzzer may shrink its way back to one finding before it takes all that looks alike for known. */
const REDISCOVERIES = 2;

/** Applies every check to every record, and enters in the ledger what held and what is confirmed broken. */
export class Examiner<Case, Seen> {
  private readonly rediscovered = new Map<Finding, number>();

  constructor(
    private readonly subject: Subject<Case, Seen>,
    private readonly context: Context,
  ) {}

  /** Returns the violations that the record shows, known ones too. */
  async examine(trial: Trial<Case, Seen>): Promise<Violation[]> {
    const breaches = this.credit(trial.seen);
    const pursued = new Set<string>();
    for (const breach of breaches) {
      const own = trial.isolate?.(breach.violation).own ?? trial.own;
      const lead = `${breach.rule.id} ${ownerOf(this.subject.checks, breach, own).id} ${own?.id ?? ""}`;
      if (pursued.has(lead) || this.isKnown(breach, trial, own)) continue;
      pursued.add(lead);
      await this.pursue(breach, trial, own);
    }
    return breaches.map(({ violation }) => violation);
  }

  private credit(seen: Seen): Breach<Seen>[] {
    const { ledger } = this.context;
    const breaches: Breach<Seen>[] = [];
    for (const check of this.subject.checks) {
      if (ledger.isSkipped(check)) continue;
      if (!check.judge) ledger.credit(check, check.stimulus?.(seen).filter(({ settled }) => settled).length ?? 0);
      for (const verdict of check.judge?.(seen) ?? []) {
        if (verdict.kind === "held") ledger.credit(check);
        else if (verdict.kind === "violated") breaches.push({ rule: check, violation: verdict, seen });
        else ledger.explainIfUnexercised(check, verdict.kind, verdict.why);
      }
    }
    return breaches;
  }

  private isKnown(breach: Breach<Seen>, trial: Trial<Case, Seen>, own: Check<Seen> | undefined): boolean {
    const { ledger, settings } = this.context;
    const { checks } = this.subject;
    if (settings.mode === "replay" && trial.origin !== "control") return ledger.hasFailed(ownerOf(checks, breach, own));
    if (settings.mode !== "fuzz") {
      if (this.isAnotherManner(breach, own)) return false;
      const explains = (check: Check<Seen>) => ledger.findingsOf(check).some(({ rule }) => rule === breach.rule);
      const isSettled = ledger.hasFailed(breach.rule) || ledger.hasFailed(ownerOf(checks, breach, own));
      return isSettled || provokersOf(checks, breach).some(explains);
    }
    return [breach.rule, ...provokersOf(checks, breach)].some((owner) => {
      const known = this.sameFinding(owner, breach);
      return known && (owner !== breach.rule || known.scripted || (this.rediscovered.get(known) ?? 0) >= REDISCOVERIES);
    });
  }

  private isAnotherManner(breach: Breach<Seen>, own: Check<Seen> | undefined): boolean {
    const isOwn = this.subject.reportsEachManner && own === breach.rule && this.context.ledger.hasFailed(own);
    return isOwn === true && !this.sameFinding(breach.rule, breach);
  }

  private sameFinding(owner: Check<Seen>, { rule, violation }: Breach<Seen>): Finding | undefined {
    const findings = this.context.ledger.findingsOf(owner);
    return findings.find((finding) =>
      violation.symptom === undefined
        ? finding.rule === rule && finding.violation.manner === violation.manner
        : finding.violation.symptom === violation.symptom,
    );
  }

  private async pursue(breach: Breach<Seen>, trial: Trial<Case, Seen>, own: Check<Seen> | undefined): Promise<void> {
    const { ledger, signal } = this.context;
    const matters = [breach.rule, ...provokersOf(this.subject.checks, breach)].some((check) =>
      ledger.isSelected(check),
    );
    if (!matters && trial.origin !== "control") return;
    // With no rerun, the breach could only be blamed on all that the record holds.
    signal.throwIfAborted();
    const { evidence, rerun } = await investigate(breach, trial, this.subject, this.context);
    if (evidence) this.enter(evidence, trial, own);
    signal.throwIfAborted();
    // A rerun that behaved differently is a record like any other.
    if (rerun) await this.examine({ ...trial, ...rerun, own, fresh: true, isolate: undefined });
  }

  private enter(evidence: Evidence<Case, Seen>, { origin, transport }: Trial<Case, Seen>, own?: Check<Seen>): void {
    const { ledger, emit, settings } = this.context;
    const { rule, violation, seen, shown } = evidence;
    const owner = origin === "control" ? rule : ownerOf(this.subject.checks, evidence, own);
    const known = this.sameFinding(owner, evidence);
    if (known) this.rediscovered.set(known, (this.rediscovered.get(known) ?? 0) + 1);
    if (known || (settings.mode === "suite" && ledger.hasFailed(owner) && !this.isAnotherManner(evidence, own))) return;
    const scripted = origin === "control" || (origin === "scripted" && shown === "alone" && owner === own);
    const record = this.subject.view(seen, violation);
    ledger.fail({ owner, rule, violation, shown, record, transport, case: evidence.case, scripted });
    const { expected, actual } = violation;
    if (ledger.isSelected(owner)) emit({ type: "failure", id: owner.id, tier: owner.tier, expected, actual });
  }
}
