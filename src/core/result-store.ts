import type { Transport } from "../protocol/roles.js";
import type { CheckResult, Failure } from "../report/schema.js";
import { blocked, type CheckInfo, type Untested, type Violation } from "./check.js";

export interface Finding {
  owner: CheckInfo;
  rule: CheckInfo;
  violation: Violation;
  shown: Failure["shown"];
  record: Failure["record"];
  transport: Transport;
  where: Failure["where"];
  /** For a recording: the target that it was made of, which the rerun line then names. */
  recorded?: { target: string; cwd: string | undefined; headerNames: string[] };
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
  findings: Finding[];
  fixed?: Untested;
  unexercised?: Untested;
}

const NEVER_EXERCISED = blocked("Nothing put this rule to the test.");

/** The evidence of one run, check by check. Checks that were not selected are tracked too, to explain the others. */
export class ResultStore {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly selected: ReadonlySet<string>) {}

  isSelected(check: CheckInfo): boolean {
    return this.selected.has(check.id);
  }

  /** Whether the check's cases are still worth playing. */
  isOpen(check: CheckInfo): boolean {
    return this.isSelected(check) && !this.hasFailed(check) && !this.isSkipped(check);
  }

  isSkipped(check: CheckInfo): boolean {
    return this.entry(check).fixed?.kind === "skip";
  }

  hasFailed(check: CheckInfo): boolean {
    return this.findingsOf(check).length > 0;
  }

  get hasFailures(): boolean {
    return [...this.entries.values()].some(({ findings }) => findings.length > 0);
  }

  findingsOf(check: CheckInfo): readonly Finding[] {
    return this.entry(check).findings;
  }

  exercised(check: CheckInfo): number {
    return this.entry(check).exercised;
  }

  credit(check: CheckInfo, times = 1): void {
    this.entry(check).exercised += times;
  }

  fail(finding: Finding): void {
    this.entry(finding.owner).findings.push(finding);
  }

  /** The check does not apply, or one of its own cases could not be played. Only a failure overrides this. */
  setStatus(check: CheckInfo, untested: Untested): void {
    this.entry(check).fixed ??= untested;
  }

  /** The status to give if nothing ever exercises the check. */
  explainIfUnexercised(check: CheckInfo, untested: Untested): void {
    this.entry(check).unexercised ??= untested;
  }

  /** `unplayed` is the status of a check about which nothing at all is known. */
  outcome(check: CheckInfo, unplayed = NEVER_EXERCISED): Outcome {
    const { exercised, findings, fixed, unexercised } = this.entry(check);
    if (findings.length > 0) return { status: "fail", why: "", exercised: exercised + findings.length, findings };
    const passed = exercised > 0 ? ({ kind: "pass", why: "ok" } as const) : undefined;
    const { kind: status, ...rest } = fixed ?? passed ?? unexercised ?? unplayed;
    return { status, ...rest, exercised, findings };
  }

  private entry({ id }: CheckInfo): Entry {
    let entry = this.entries.get(id);
    if (!entry) this.entries.set(id, (entry = { exercised: 0, findings: [] }));
    return entry;
  }
}
