import { failedAs } from "./effect.js";
import { pasteable } from "./pasteable.js";
import { type Problem, problemsOf, sentencesOf, sharedFix } from "./problems.js";
import type { CheckResult, Report } from "./schema.js";
import { gradeWord, hasLostFeature, isGrade } from "./summary.js";
import { counted } from "./text.js";
import { TIERS } from "./tiers.js";

/** The list that closes a run. Between them, `steps` and `later` name every check that failed. */
export interface NextSteps {
  /** Undefined if nothing stands in the way. */
  heading: string | undefined;
  steps: { text: string; checks: CheckResult[] }[];
  later: { title: string; checks: CheckResult[] }[];
  /** What to do now: a command to run, or else a sentence. */
  next: { text: string; isCommand: boolean };
}

const MAX_STEPS = 8;
const MAX_WHOLE_FIX = 160;

export function nextSteps(report: Report): NextSteps {
  const problems = problemsOf(report);
  const goal = isGrade(gradeWord(report))
    ? TIERS.find((tier) => unmet(report, tier).length > 0)
    : undefined;
  const urgent = problems.filter(({ first, isWarning }) =>
    goal ? first.tier === goal : !isWarning,
  );
  const listed = urgent.slice(0, MAX_STEPS);
  const rest = problems.filter((problem) => !listed.includes(problem));
  const later = [
    {
      title: "Fix later",
      checks: rest.filter(({ isWarning }) => !isWarning).flatMap(({ checks }) => checks),
    },
    {
      title: "Warnings",
      checks: rest.filter(({ isWarning }) => isWarning).flatMap(({ checks }) => checks),
    },
    { title: "Baseline", checks: failedAs(report, "known") },
  ];
  const rerun = problems[0]?.first.rerun;
  const ungraded = listed.length > 0 ? "Fix these, in this order" : undefined;
  return {
    heading: goal ? headingFor(report, goal) : ungraded,
    steps: listed.map((problem) => ({ text: actionFor(problem), checks: problem.checks })),
    later: later.filter(({ checks }) => checks.length > 0),
    next: rerun
      ? { text: pasteable(rerun), isCommand: true }
      : { text: adviceFor(report), isCommand: false },
  };
}

function unmet({ checks }: Report, tier: string): CheckResult[] {
  return checks.filter(
    (check) => check.tier === tier && check.status !== "pass" && check.status !== "skip",
  );
}

function headingFor(report: Report, goal: string): string {
  const checks = unmet(report, goal);
  const unjudged = checks.filter(({ status }) => status !== "fail").length;
  const known = checks.filter((check) => check.status === "fail" && check.known).length;
  const parts = [
    unjudged > 0 && `${unjudged} could not be judged`,
    known > 0 && `${known} in the baseline`,
  ];
  const detail = unjudged + known > 0 ? ` (${parts.filter(Boolean).join(", ")})` : "";
  return `To reach the grade ${goal}, ${counted(checks.length, "more check")} must pass${detail}`;
}

function actionFor(problem: Problem): string {
  const { first, symptom } = problem;
  const fix = (symptom && sharedFix(problem)) || first.fix;
  // The whole of a long fix is beside its failure.
  const brief = fix.length <= MAX_WHOLE_FIX ? fix : (sentencesOf(fix)[0] ?? fix);
  return symptom ? `${symptom.charAt(0).toUpperCase()}${symptom.slice(1)}. ${brief}` : brief;
}

function adviceFor(report: Report): string {
  if (report.incomplete !== null)
    return "Remove what kept this run from finishing, and run it again.";
  if (hasLostFeature(report))
    return "Restore the feature. If it was removed on purpose, add --update-baseline.";
  if (report.stale_baseline?.length) return "Run the same command with --update-baseline.";
  if (report.mode !== "suite")
    return "For a grade, run the suite: ecp-conformance with no subcommand.";
  if (report.grade === null)
    return "For a grade, run the whole suite: no --only, --skip or --max-steps 0.";
  if (report.grade === "hardened")
    return "To look further, run ecp-conformance fuzz on the same target.";
  if (failedAs(report, "known").length > 0)
    return "To see how to fix the known failures, run without --baseline.";
  return "Remove what kept checks from being judged, and run again.";
}
