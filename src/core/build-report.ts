import { createHash } from "node:crypto";
import { sum } from "../protocol/lists.js";
import { totalCost } from "../report/cost.js";
import { faultRowsOf } from "../report/fault-rows.js";
import type { CheckResult, ErrorReply, Failure } from "../report/schema.js";
import type { Redactor } from "../secrets/redact.js";
import { TOOL_NAME, TOOL_VERSION } from "../system/package.js";
import type { CheckInfo, Violation } from "./check.js";
import type { Settings } from "./context.js";
import { fixFor } from "./fix.js";
import type { Draft } from "./grade.js";
import { type ListedError, mergeErrors } from "./listed-error.js";
import type { RunOptions } from "./options.js";
import type { Repetition } from "./repetition.js";
import { rerunCommand } from "./rerun.js";
import type { Finding, Outcome } from "./result-store.js";
import { fileNameOf, type SavedCase, toSavedCase } from "./saved-case.js";
import type { Selection } from "./selection.js";
import { isUrl } from "./target-options.js";

interface Results {
  settings: Settings;
  options: RunOptions;
  allChecks: readonly CheckInfo[];
  selection: Selection;
  repetitions: Repetition[];
  startedAt: Date;
  redact: Redactor;
  isExcused: (failure: { id: string } & Violation) => boolean;
}

/** Of several repetitions, the first status in this order stands. */
const GRAVITY: Outcome["status"][] = ["fail", "error", "blocked", "pass", "skip"];

const graver = (a: Outcome, b: Outcome) =>
  GRAVITY.indexOf(b.status) < GRAVITY.indexOf(a.status) ? b : a;

export function buildReport(results: Results): {
  draft: Draft;
  savedCases: Map<string, SavedCase>;
} {
  const { settings, options, allChecks, selection, repetitions, startedAt, redact, isExcused } =
    results;
  const savedCases = new Map<string, SavedCase>();

  /** Gives the case's file, relative to the report. */
  const save = (shown: Parameters<typeof toSavedCase>[1]): string => {
    const saved = toSavedCase(settings, shown, redact);
    const file = `cases/${fileNameOf(saved)}`;
    if (!savedCases.has(file)) savedCases.set(file, saved);
    return file;
  };

  const toErrorReply = ({ saved, ...error }: ListedError): ErrorReply => {
    const told = redact.maskAll(present(error));
    if (!saved) return told;
    const file = save({ ...saved, check: error.check });
    return { ...told, case: file, rerun: rerunCommand(results, {}, file) };
  };

  const toFailure = (finding: Finding): Failure => {
    const { owner, rule, violation, shown, seen, record, where } = finding;
    const file = save({ ...finding, check: owner.id });
    const { expected, actual, cause, detail, fault } = violation;
    const ownFix = owner === rule ? fixFor(rule, violation) : owner.fix;
    const fix = finding.advice === undefined ? ownFix : `${ownFix} ${finding.advice}`;
    const told = redact.maskAll(
      present({ expected, actual, cause, detail, fault, seen, fix, where, record }),
    );
    const broke = owner !== rule && {
      broke: { id: rule.id, rule: rule.rule, fix: redact.mask(fixFor(rule, violation)) },
    };
    return {
      ...told,
      ...broke,
      shown,
      case: file,
      rerun: rerunCommand(results, finding, file),
    };
  };

  const toResult = (check: CheckInfo): CheckResult => {
    const outcomes = repetitions.map((repetition) => repetition.outcomeOf(check));
    const { status, why, unsupported, option } = outcomes.reduce(graver);
    const findings = outcomes.flatMap(({ findings: own }, index) => {
      const earlier = outcomes.slice(0, index).flatMap((outcome) => outcome.findings);
      return own.filter((finding) => !earlier.some((other) => isSame(finding, other)));
    });
    // What is new since the baseline is what the reader is after.
    const rank = ({ violation }: Finding) => Number(isExcused({ ...violation, id: check.id }));
    findings.sort((a, b) => rank(a) - rank(b));
    const [failure, ...more] = findings.map(toFailure);
    const passes = outcomes.filter((outcome) => outcome.status === "pass").length;
    const repeats = {
      passed: passes,
      of: repetitions.length,
      flaky: passes > 0 && status === "fail",
    };
    return {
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
      ...present({ feature: check.feature, unsupported, option }),
      ...failure,
      ...(more.length > 0 ? { more } : {}),
      ...((options.repeat ?? 1) > 1 && status !== "skip" ? { repeats } : {}),
    };
  };

  const { target, coverage, faults, extras } = repetitions[0] ?? {};
  const setAside = sum(repetitions.map(({ extras }) => extras.set_aside ?? 0));
  const heldBack = [...new Set(repetitions.flatMap(({ extras }) => extras.held_back ?? []))];
  const cutShort = repetitions.at(-1)?.cutShort;
  const claimed = redact.maskAll({
    name: target?.name ?? null,
    version: target?.protocolVersion ?? null,
  });
  const checks = selection.checks.map(toResult);
  const faultRows = faultRowsOf({ faults: redact.maskAll(faults), checks });
  const errors = mergeErrors(repetitions.map((repetition) => repetition.errors));
  const draft: Draft = {
    report_version: 1,
    tool: { name: TOOL_NAME, version: TOOL_VERSION },
    check_set: checkSetOf(allChecks),
    platform: { os: process.platform, arch: process.arch, node: process.versions.node },
    mode: settings.mode,
    role: settings.role,
    target: redact.mask(settings.target || (settings.start ?? "")),
    label: settings.label ?? claimed.name,
    transport: target?.transport ?? transportOf(settings),
    protocol_version: claimed.version,
    seed: settings.seed,
    required: selection.required,
    started_at: startedAt.toISOString(),
    duration_ms: Date.now() - startedAt.getTime(),
    cost: totalCost(repetitions.map(({ cost }) => cost)),
    ...(coverage && Object.keys(coverage.cases).length > 0 && { coverage }),
    ...redact.maskAll({
      warnings: [...new Set(repetitions.flatMap(({ warnings }) => [...warnings]))],
      ...extras,
      ...(setAside > 0 && { set_aside: setAside }),
      ...(heldBack.length > 0 && { held_back: heldBack }),
    }),
    ...(faultRows.length > 0 && { faults: faultRows }),
    ...(errors.length > 0 && { error_replies: errors.map(toErrorReply) }),
    checks,
    whole:
      settings.mode === "suite" &&
      settings.only.length + settings.skip.length === 0 &&
      settings.maxSteps > 0,
    cutShort: cutShort === undefined ? undefined : redact.mask(cutShort),
  };
  return { draft, savedCases };
}

/** Leaves out the members that are undefined, as report.json does. */
const present = <Members extends object>(members: Members) =>
  Object.fromEntries(Object.entries(members).filter(([, value]) => value !== undefined)) as Members;

function isSame({ violation: a }: Finding, { violation: b }: Finding): boolean {
  return a.cause === b.cause && a.detail === b.detail && a.fault === b.fault;
}

export function transportOf({ role, target, start }: Settings): Draft["transport"] {
  if (role === "runtime") return "both";
  return isUrl(target) || start ? "http" : "stdio";
}

function checkSetOf(checks: readonly CheckInfo[]): string {
  const listing = checks.map(({ id, tier }) => `${id} ${tier}`).sort();
  return createHash("sha256").update(listing.join("\n")).digest("hex").slice(0, 8);
}
