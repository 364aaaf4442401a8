// Turns what the repetitions of a run found into the report's checks and error replies.
import { sum } from "../protocol/lists.js";
import type { CheckResult, ErrorReply, Failure } from "../report/schema.js";
import type { CheckInfo, Violation } from "./check.js";
import { fixFor } from "./fix.js";
import type { ListedError } from "./listed-error.js";
import type { Repetition } from "./repetition.js";
import { rerunCommand, type Run } from "./rerun.js";
import type { Finding, Outcome } from "./result-store.js";
import { fileNameOf, type SavedCase, toSavedCase } from "./saved-case.js";

/** Of several repetitions, the first status in this order stands. */
const GRAVITY: Outcome["status"][] = ["fail", "error", "blocked", "pass", "skip"];

export interface PlayedRun extends Run {
  repetitions: Repetition[];
  isExcused: (failure: { id: string } & Violation) => boolean;
}

/** Everything that it gives has its secrets masked. */
export class CheckResults {
  /** The cases that its results name, by their file. */
  readonly savedCases = new Map<string, SavedCase>();

  constructor(private readonly run: PlayedRun) {}

  resultOf(check: CheckInfo): CheckResult {
    const { repetitions, settings, redact } = this.run;
    const outcomes = repetitions.map((repetition) => repetition.outcomeOf(check));
    const { status, why, unsupported, option } = outcomes.reduce(graver);
    const [failure, ...more] = this.findingsIn(outcomes).map((finding) => this.failureOf(finding));
    const result: CheckResult = {
      id: check.id,
      name: check.id,
      method: check.method ?? "",
      passed: status === "pass",
      message: failure ? `Expected: ${failure.expected}. Got: ${failure.actual}` : redact.mask(why),
      tier: check.tier,
      status,
      rule: check.rule,
      fix: check.fix,
      exercised: sum(outcomes.map(({ exercised }) => exercised)),
      ...withoutUndefined({ feature: check.feature, unsupported, option }),
      ...failure,
    };
    if (more.length > 0) result.more = more;
    if (settings.repeat > 1 && status !== "skip") {
      const passed = outcomes.filter((outcome) => outcome.status === "pass").length;
      result.repeats = { passed, of: outcomes.length, flaky: passed > 0 && status === "fail" };
    }
    return result;
  }

  errorReplyOf({ saved, ...error }: ListedError): ErrorReply {
    const masked = this.run.redact.maskAll(withoutUndefined(error));
    if (!saved) return masked;
    const file = this.save({ ...saved, check: error.check });
    return { ...masked, case: file, rerun: rerunCommand(this.run, {}, file) };
  }

  /** Each finding once. Those that are new since the baseline come first. */
  private findingsIn(outcomes: Outcome[]): Finding[] {
    const findings: Finding[] = [];
    for (const outcome of outcomes) {
      const isNew = (finding: Finding) => !findings.some((earlier) => isSame(finding, earlier));
      findings.push(...outcome.findings.filter(isNew));
    }
    const isExcused = ({ owner, violation }: Finding) =>
      this.run.isExcused({ ...violation, id: owner.id });
    return findings.sort((a, b) => Number(isExcused(a)) - Number(isExcused(b)));
  }

  private failureOf(finding: Finding): Failure {
    const { redact } = this.run;
    const { owner, rule, violation, shown, seen, record, where } = finding;
    const { expected, actual, cause, detail, fault } = violation;
    const ownFix = owner === rule ? fixFor(rule, violation) : owner.fix;
    const fix = finding.advice === undefined ? ownFix : `${ownFix} ${finding.advice}`;
    const masked = redact.maskAll(
      withoutUndefined({ expected, actual, cause, detail, fault, seen, fix, where, record }),
    );
    const broke = { id: rule.id, rule: rule.rule, fix: redact.mask(fixFor(rule, violation)) };
    const file = this.save({ ...finding, check: owner.id });
    return {
      ...masked,
      ...(owner !== rule && { broke }),
      shown,
      case: file,
      rerun: rerunCommand(this.run, finding, file),
    };
  }

  /** Gives the case's file, relative to the report. */
  private save(shown: Parameters<typeof toSavedCase>[1]): string {
    const saved = toSavedCase(this.run.settings, shown, this.run.redact);
    const file = `cases/${fileNameOf(saved)}`;
    if (!this.savedCases.has(file)) this.savedCases.set(file, saved);
    return file;
  }
}

function graver(a: Outcome, b: Outcome): Outcome {
  return GRAVITY.indexOf(b.status) < GRAVITY.indexOf(a.status) ? b : a;
}

/** So that a report is the same before and after it has been through JSON. */
function withoutUndefined<Members extends object>(members: Members): Members {
  const entries = Object.entries(members).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries) as Members;
}

function isSame({ violation: a }: Finding, { violation: b }: Finding): boolean {
  return a.cause === b.cause && a.detail === b.detail && a.fault === b.fault;
}
