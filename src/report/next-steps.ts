// The list that closes a run: what to fix, and what to do now.
import { failedAs } from "./effect.js";
import { errorRepliesOf } from "./error-replies.js";
import { pasteable } from "./pasteable.js";
import { fixSentencesOf, type Problem, problemsOf, sentencesOf, sharedFix } from "./problems.js";
import type { CheckResult, Report } from "./schema.js";
import { gradeWord, hasLostFeature, isGrade } from "./summary.js";
import { counted } from "./text.js";
import { type Tier, TIERS } from "./tiers.js";

/** Between them, `steps` and `later` name every check that failed, once. */
export interface NextSteps {
  /** Undefined if nothing stands in the way. */
  heading: string | undefined;
  steps: Step[];
  later: { title: string; checks: CheckResult[] }[];
  /** What to do now: a command to run, or else a sentence. */
  next: { text: string; isCommand: boolean };
}

/** One fix, and the checks that it is for. */
interface Step {
  text: string;
  checks: CheckResult[];
}

const MAX_STEPS = 8;
const MAX_WHOLE_FIX = 160;

export function nextSteps(report: Report): NextSteps {
  const problems = problemsOf(report);
  const failures = failedAs(report, "failure");
  const goal = nextGrade(report);
  const isUrgent = (check: CheckResult) => (goal ? check.tier === goal : failures.includes(check));
  const steps = problems.flatMap((problem) => stepsFor(problem, problem.checks.filter(isUrgent)));
  const postponed = problems.flatMap(({ checks }) => checks).filter((check) => !isUrgent(check));
  const later = [
    { title: "And also", checks: steps.slice(MAX_STEPS).flatMap(({ checks }) => checks) },
    { title: "Fix later", checks: postponed.filter((check) => failures.includes(check)) },
    { title: "Warnings", checks: postponed.filter((check) => !failures.includes(check)) },
    { title: "Baseline", checks: failedAs(report, "known") },
  ];
  return {
    heading: headingFor(report, goal, steps),
    steps: steps.slice(0, MAX_STEPS),
    later: later.filter(({ checks }) => checks.length > 0),
    next: nextAction(report, problems),
  };
}

/** Undefined for a run that has no grade, or the highest. */
function nextGrade(report: Report): Tier | undefined {
  if (!isGrade(gradeWord(report))) return undefined;
  return TIERS.find((tier) => unmet(report, tier).length > 0);
}

function unmet({ checks }: Report, tier: Tier): CheckResult[] {
  return checks.filter(
    (check) => check.tier === tier && check.status !== "pass" && check.status !== "skip",
  );
}

function headingFor(report: Report, goal: Tier | undefined, steps: Step[]): string | undefined {
  if (!goal) return steps.length > 0 ? "Fix these, in this order" : undefined;
  const checks = unmet(report, goal);
  const unjudged = checks.filter(({ status }) => status !== "fail").length;
  const known = checks.filter((check) => check.status === "fail" && check.known).length;
  const unlisted: string[] = [];
  if (unjudged > 0) unlisted.push(`${unjudged} could not be judged`);
  if (known > 0) unlisted.push(`${known} in the baseline`);
  const heading = `To reach the grade ${goal}, ${counted(checks.length, "more check")} must pass`;
  return unlisted.length > 0 ? `${heading} (${unlisted.join(", ")})` : heading;
}

/** Checks that fail in the same way are one step only as far as they also have the same fix. */
function stepsFor({ symptom }: Problem, checks: CheckResult[]): Step[] {
  const shared = sharedFix({ checks });
  const hasSharedFix = (check: CheckResult) =>
    shared !== "" && sentencesOf(shared).every((part) => fixSentencesOf(check).includes(part));
  const together = checks.filter(hasSharedFix);
  const onItsOwn = (check: CheckResult) => ({ text: briefly(check.fix), checks: [check] });
  if (symptom === undefined || together.length < 2) return checks.map(onItsOwn);
  const text = `${symptom.charAt(0).toUpperCase()}${symptom.slice(1)}. ${briefly(shared)}`;
  const apart = checks.filter((check) => !together.includes(check));
  return [{ text, checks: together }, ...apart.map(onItsOwn)];
}

/** The whole of a long fix is beside its failure. */
function briefly(fix: string): string {
  return fix.length <= MAX_WHOLE_FIX ? fix : (sentencesOf(fix)[0] ?? fix);
}

function nextAction(report: Report, problems: Problem[]): NextSteps["next"] {
  const errorToSee =
    report.exit_code === 0 ? errorRepliesOf(report).find(({ rerun }) => rerun) : undefined;
  const rerun = problems[0]?.first.rerun ?? errorToSee?.rerun;
  if (rerun) return { text: pasteable(rerun), isCommand: true };
  return { text: adviceFor(report), isCommand: false };
}

function adviceFor(report: Report): string {
  if (report.incomplete !== null) {
    return "Remove what kept this run from finishing, and run it again.";
  }
  if (hasLostFeature(report)) {
    return "Restore the feature. If it was removed on purpose, add --update-baseline.";
  }
  if (report.stale_baseline?.length) return "Run the same command with --update-baseline.";
  if (report.mode !== "suite") {
    return "For a grade, run the suite: ecp-conformance with no subcommand.";
  }
  if (report.grade === null) {
    return "For a grade, run the whole suite: no --only, --skip or --max-steps 0.";
  }
  if (report.grade === "hardened") {
    return "To look further, run ecp-conformance fuzz on the same target.";
  }
  if (failedAs(report, "known").length > 0) {
    return "To see how to fix a known failure, run ecp-conformance explain with its id.";
  }
  return "Remove what kept checks from being judged, and run again.";
}
