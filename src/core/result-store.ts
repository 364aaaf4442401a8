import type { Transport } from "../protocol/ecp.js";
import { sum, tally } from "../protocol/lists.js";
import type { CheckResult, Failure } from "../report/schema.js";
import { blocked, type CheckInfo, type Untested, type Violation } from "./check.js";

export interface Finding extends Pick<Failure, "shown" | "record" | "where"> {
  owner: CheckInfo;
  rule: CheckInfo;
  violation: Violation;
  /** What the owner advises for this case. It follows the fix. */
  advice: string | undefined;
  /** In how many tries it showed. */
  seen: NonNullable<Failure["seen"]>;
  transport: Transport;
  /** For a recording: the target that it was made of, which the rerun line then names. */
  recorded?: { target: string; cwd: string | undefined; headerNames: string[] } | undefined;
  /** The smallest case known to show it. */
  case: unknown;
  /** Whether `--only <owner>` plays that case. */
  scripted: boolean;
}

export interface Outcome extends Omit<Untested, "kind"> {
  status: CheckResult["status"];
  exercised: number;
  findings: Finding[];
}

interface Entry {
  exercised: number;
  /** How often its judge saw the rule broken, by cause. */
  violations: Record<string, number>;
  /** How often its judge saw nothing to judge. */
  unjudged: number;
  findings: Finding[];
  /** What to say of a pass. */
  note?: string;
  /** Its status unless it fails. */
  override?: Untested;
  /** Its status if nothing exercises it. */
  unexercised?: Untested;
}

const NEVER_EXERCISED = blocked("Never put to the test in this run.");

/** The evidence of one run, check by check. Checks that were not selected are tracked too, to explain the others. */
export class ResultStore {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly selected: ReadonlySet<string>) {}

  isSelected(check: CheckInfo): boolean {
    return this.selected.has(check.id);
  }

  isSkipped(check: CheckInfo): boolean {
    return this.entry(check).override?.kind === "skip";
  }

  hasFailed(check: CheckInfo): boolean {
    return this.findingsOf(check).length > 0;
  }

  /** With no cause given, a failure of any. */
  hasFailureOf(cause?: Violation["cause"]): boolean {
    const findings = [...this.entries.values()].flatMap((entry) => entry.findings);
    return findings.some(({ violation }) => violation.cause === (cause ?? violation.cause));
  }

  /** Whether it is wanted and applies, and yet nothing has passed or failed it. */
  lacksEvidence(check: CheckInfo): boolean {
    const { override } = this.entry(check);
    return this.isSelected(check) && !override && this.outcome(check).status === "blocked";
  }

  findingsOf(check: CheckInfo): readonly Finding[] {
    return this.entry(check).findings;
  }

  credit(check: CheckInfo, times = 1): void {
    this.entry(check).exercised += times;
  }

  countViolation(check: CheckInfo, { cause }: Violation): void {
    tally(this.entry(check).violations, cause);
  }

  notePass(check: CheckInfo, note: string): void {
    this.entry(check).note = note;
  }

  fail(finding: Finding): void {
    this.entry(finding.owner).findings.push(finding);
  }

  /** The check does not apply, or one of its own cases could not be played. Only a failure overrides this. */
  setStatus(check: CheckInfo, untested: Untested): void {
    this.entry(check).override ??= untested;
  }

  /** The status to give if nothing ever exercises the check. */
  explainIfUnexercised(check: CheckInfo, untested: Untested): void {
    const entry = this.entry(check);
    entry.unjudged++;
    entry.unexercised ??= untested;
  }

  /** `unplayed` is the status of a check about which nothing at all is known. */
  outcome(check: CheckInfo, unplayed = NEVER_EXERCISED): Outcome {
    const entry = this.entry(check);
    if (entry.findings.length > 0) return failedOutcomeOf(entry);
    const { exercised, note = "ok" } = entry;
    const passed = exercised > 0 ? ({ kind: "pass", why: note } as const) : undefined;
    const { kind: status, ...rest } = entry.override ?? passed ?? entry.unexercised ?? unplayed;
    return { status, ...rest, exercised, findings: [] };
  }

  private entry({ id }: CheckInfo): Entry {
    const known = this.entries.get(id);
    if (known) return known;
    const entry = { exercised: 0, violations: {}, unjudged: 0, findings: [] };
    this.entries.set(id, entry);
    return entry;
  }
}

function failedOutcomeOf({ exercised, violations, unjudged, findings }: Entry): Outcome {
  const judged = exercised + Math.max(findings.length, sum(Object.values(violations)));
  // Where its case did not show a finding again, the whole run says more about how rare it is.
  const withRate = (finding: Finding): Finding => {
    if (finding.shown !== "once") return finding;
    const times = violations[finding.violation.cause] ?? 1;
    const of = Math.max(judged + unjudged, times + finding.seen.of - 1);
    return { ...finding, seen: { times, of } };
  };
  return { status: "fail", why: "", exercised: judged, findings: findings.map(withRate) };
}
