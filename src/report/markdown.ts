import { failedAs, unjudgedGroups } from "./effect.js";
import { coverageOf, evidenceOf } from "./evidence.js";
import { explainProblem, plainText } from "./explain.js";
import { knownLine } from "./failures.js";
import { code, fenced, table, text } from "./markdown-text.js";
import { nextSteps } from "./next-steps.js";
import { noticesOf } from "./notices.js";
import { type Problem, problemsOf, titleOf } from "./problems.js";
import type { CheckResult, Report } from "./schema.js";
import { gradeLine, nameOf, provenance, STATUSES, subjectLine } from "./summary.js";
import { clip, counted } from "./text.js";
import { TIERS } from "./tiers.js";

/** GitHub drops a job summary of more than 1 MiB. This leaves room for a second report in the same step. */
const MAX_BYTES = 500_000;
const MAX_REASON = 8000;

export function renderMarkdown(report: Report): string {
  const problems = problemsOf(report);
  const known = failedAs(report, "known").map(
    (check) => `${code(check.id)}: ${text(knownLine(check) ?? "")}`,
  );
  const notices = noticesOf(report).flatMap((it) => [
    `**${it.title}**`,
    fenced(clip(it.text, MAX_REASON)),
  ]);
  const coverage = coverageOf(report).filter(([, counts]) => counts.length > 0);
  const unjudged = unjudgedGroups(report).map((checks) => {
    const [{ status, message }] = checks;
    return `${counted(checks.length, "check")} (${status}): ${code(message)}\n\n  Not judged: ${ids(checks)}`;
  });
  return withinLimit([
    `# ECP ${subjectLine(report)}: ${code(nameOf(report))}`,
    `**Grade: ${gradeLine(report)}**`,
    ...list(
      evidenceOf(report).flatMap(([name, lines]) => lines.map((line) => `${name}: ${code(line)}`)),
    ),
    tiers(report),
    ...section("What to do next", whatNext(report)),
    ...section("Notices", notices),
    ...section("Failures", problems.filter(({ isWarning }) => !isWarning).map(explained)),
    ...section(
      `Warnings, above ${report.required}`,
      problems.filter(({ isWarning }) => isWarning).map(explained),
    ),
    ...section("Known failures", list(known)),
    ...section("Not judged", list(unjudged)),
    ...section(
      "How often each was tested",
      list(coverage.map(([name, all]) => `${name}: ${codes(all)}`)),
    ),
    ...section(
      "This run",
      list(provenance(report).map(([name, value]) => `${name}: ${code(value)}`)),
    ),
  ]);
}

const section = (title: string, blocks: string[]) =>
  blocks.length > 0 ? [`## ${title}`, ...blocks] : [];
const codes = (texts: string[]) => texts.map(code).join(", ");
const ids = (checks: CheckResult[]) => codes(checks.map(({ id }) => id));
const list = (items: string[]) =>
  items.length > 0 ? [items.map((item) => `- ${item}`).join("\n")] : [];

function explained(problem: Problem): string {
  const title = titleOf(problem, code) + (problem.symptom ? "" : ` (${problem.first.tier})`);
  // There is room here to tell a warning in full.
  return `### ${title}\n\n${fenced(plainText(explainProblem({ ...problem, isWarning: false })))}`;
}

function whatNext(report: Report): string[] {
  const { heading, steps, later, next } = nextSteps(report);
  const numbered = steps.map(
    ({ text, checks }, index) => `${index + 1}. ${ids(checks)}: ${code(text)}`,
  );
  return [
    ...(heading === undefined ? [] : [`${heading}.`]),
    ...(numbered.length > 0 ? [numbered.join("\n")] : []),
    ...later.map(({ title, checks }) => `${title}: ${ids(checks)}`),
    next.isCommand ? fenced(next.text) : next.text,
  ];
}

function tiers({ checks }: Report): string {
  const count = (tier: string, status: string) =>
    String(checks.filter((check) => check.tier === tier && check.status === status).length);
  const rows = TIERS.map((tier) => [tier, ...STATUSES.map((status) => count(tier, status))]);
  return table(["tier", ...STATUSES], rows);
}

function withinLimit(blocks: string[]): string {
  let bytes = 0;
  const kept = blocks.filter((block) => (bytes += Buffer.byteLength(block) + 2) <= MAX_BYTES);
  if (kept.length < blocks.length)
    kept.push("The rest is left out for size; report.html has all of it.");
  return `${kept.join("\n\n")}\n`;
}
