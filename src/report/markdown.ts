import { closingFacts } from "./closing.js";
import { failedAs, unjudgedGroups } from "./effect.js";
import { errorRepliesOf, type ExplainedError, rowsOfError } from "./error-replies.js";
import { explainProblem, plainText } from "./explain.js";
import { knownLine } from "./failures.js";
import { code, fenced, table, text } from "./markdown-text.js";
import { nextSteps } from "./next-steps.js";
import { type Notice, noticesOf } from "./notices.js";
import { type Problem, problemsOf, titleOf } from "./problems.js";
import type { CheckResult, Report } from "./schema.js";
import { gradeLine, nameOf, provenance, STATUSES, subjectLine } from "./summary.js";
import { clip, counted } from "./text.js";
import { TIERS } from "./tiers.js";

/**
 * GitHub drops a job summary of more than 1 MiB. This leaves room for a second report in the same
 * step.
 */
const MAX_BYTES = 500_000;
const MAX_REASON = 8000;

export function renderMarkdown(report: Report): string {
  const problems = problemsOf(report);
  const failures = problems.filter(({ isWarning }) => !isWarning);
  const warnings = problems.filter(({ isWarning }) => isWarning);
  return withinLimit([
    `# ECP ${subjectLine(report)}: ${code(nameOf(report))}`,
    `**Grade: ${gradeLine(report)}**`,
    ...factList(closingFacts(report)),
    ...section("What to do next", whatNext(report)),
    ...section("Notices", noticesOf(report).flatMap(noticeBlocks)),
    ...section("Failures", failures.map(explained)),
    ...section(`Warnings, above ${report.required}`, warnings.map(explained)),
    ...section("Error replies", errorRepliesOf(report).map(errorBlock)),
    ...section("Known failures", list(failedAs(report, "known").map(knownItem))),
    ...section("Not judged", list(unjudgedGroups(report).map(unjudgedItem))),
    ...section("This run", [tierTable(report), ...list(provenanceItems(report))]),
  ]);
}

function section(title: string, blocks: string[]): string[] {
  return blocks.length > 0 ? [`## ${title}`, ...blocks] : [];
}

function list(items: string[]): string[] {
  return items.length > 0 ? [items.map((item) => `- ${item}`).join("\n")] : [];
}

function ids(checks: CheckResult[]): string {
  return checks.map(({ id }) => code(id)).join(", ");
}

function factList(facts: [name: string, lines: string[]][]): string[] {
  return list(facts.flatMap(([name, lines]) => lines.map((line) => `${name}: ${code(line)}`)));
}

function noticeBlocks(notice: Notice): string[] {
  return [`**${notice.title}**`, fenced(clip(notice.text, MAX_REASON))];
}

function errorBlock(error: ExplainedError): string {
  return `### ${text(error.title)}\n\n${fenced(plainText(rowsOfError(error)))}`;
}

function knownItem(check: CheckResult): string {
  return `${code(check.id)}: ${text(knownLine(check) ?? "")}`;
}

function unjudgedItem(checks: [CheckResult, ...CheckResult[]]): string {
  const [{ status, message }] = checks;
  const why = `${counted(checks.length, "check")} (${status}): ${code(message)}`;
  return `${why}\n\n  Not judged: ${ids(checks)}`;
}

/** The cost is at the top already. */
function provenanceItems(report: Report): string[] {
  return provenance(report)
    .filter(([name]) => name !== "Cost")
    .map(([name, value]) => `${name}: ${code(value)}`);
}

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
  const blocks: string[] = [];
  if (heading !== undefined) blocks.push(`${heading}.`);
  if (numbered.length > 0) blocks.push(numbered.join("\n"));
  for (const { title, checks } of later) blocks.push(`${title}: ${ids(checks)}`);
  blocks.push(next.isCommand ? fenced(next.text) : next.text);
  return blocks;
}

function tierTable({ checks }: Report): string {
  const count = (tier: string, status: string) =>
    String(checks.filter((check) => check.tier === tier && check.status === status).length);
  const rows = TIERS.map((tier) => [tier, ...STATUSES.map((status) => count(tier, status))]);
  return table(["tier", ...STATUSES], rows);
}

function withinLimit(blocks: string[]): string {
  const kept: string[] = [];
  let bytes = 0;
  for (const block of blocks) {
    bytes += Buffer.byteLength(`${block}\n\n`);
    if (bytes > MAX_BYTES) {
      kept.push("The rest is left out for size; report.html has all of it.");
      break;
    }
    kept.push(block);
  }
  return `${kept.join("\n\n")}\n`;
}
