import { culpritOf } from "./exchanges.js";
import { aftermath, excerpt, type Row } from "./excerpt.js";
import { distinctFailures, type Problem, sharedFix } from "./problems.js";
import type { CheckResult, Failure } from "./schema.js";
import { counted, flakyLine, SHOWN } from "./summary.js";
import type { Symptom } from "./symptom.js";
import { clip, inert, visible } from "./visible.js";

const MAX_FAILURES = 3;
const MAX_CHECKS = 12;
const MAX_SENTENCE = 600;
const MAX_QUOTE = 100;
export const LABEL_WIDTH = 10;

export function ruleLine({ level, source, text }: CheckResult["rule"]): string {
  return `${text} (${level}, ${source})`;
}

/** All that a reader needs to fix a check that did not pass. */
export function explain(check: CheckResult): Row[] {
  const [failure, ...others] = distinctFailures(check);
  const rule = [row("rule", ruleLine(check.rule)), ...optional("flaky", flakyLine(check))];
  if (!failure) return [...rule, row("why", check.message)];
  const { broke } = failure;
  return withoutRepeats([
    ...rule,
    ...optional("broke", broke && `${broke.id}: ${ruleLine(broke.rule)}`),
    ...optional("where", failure.where),
    ...excerpt(failure.record),
    row("expected", failure.expected),
    row("actual", failure.actual),
    ...aftermath(failure),
    ...optional("note", SHOWN[failure.shown]),
    ...fixes(check, failure),
    ...rerun(failure),
    ...further(check, others),
  ]);
}

/** The short form, for a failure that does not fail the run. It leaves the rule to a heading. */
export function explainBriefly(check: CheckResult): Row[] {
  const [failure] = distinctFailures(check);
  if (!failure) return [row("why", check.message)];
  return [
    ...optional("where", failure.where),
    ...optional("sent", sentIn(failure)),
    row("expected", failure.expected),
    row("actual", failure.actual),
    row("fix", check.fix),
  ];
}

export function explainProblem(problem: Problem): Row[] {
  const { first, checks, symptom, isWarning } = problem;
  const [failure] = distinctFailures(first);
  if (!symptom || !failure) return isWarning ? explainBriefly(first) : explain(first);
  const untold = checks.slice(MAX_CHECKS).map(({ id }) => id);
  const said = new Set<string>();
  const unsaid = (fix: string) => fix.split(/(?<=\.) (?=[A-Z])/).filter((part) => !said.has(part) && said.add(part));
  return withoutRepeats([
    ...optional("where", failure.where),
    ...excerpt(failure.record),
    ...aftermath(failure),
    ...optional("cause", symptom.advice?.cause),
    ...optional("fix", sharedFix(problem)),
    ...checks.slice(0, MAX_CHECKS).flatMap((check) => asMember(check, symptom, unsaid(check.fix).join(" "))),
    ...(untold.length > 0 ? [{ label: "fails", text: `${untold.length} more: ${untold.join(", ")}` }] : []),
    ...rerun(failure),
  ]);
}

export function plainText(rows: Row[]): string {
  return rows.map(({ label, text }) => inert(`${label.padEnd(LABEL_WIDTH - 1)} ${visible(text)}`)).join("\n");
}

/** The check's own fix, then that of the general rule which its trigger made the target break. */
export function fixesFor(check: CheckResult, { broke }: Failure): string[] {
  return broke && broke.fix !== check.fix ? [check.fix, broke.fix] : [check.fix];
}

/** One check of several with the same symptom: only what sets it apart. */
function asMember(check: CheckResult, { isOneExchange }: Symptom, fix: string): Row[] {
  const [failure, ...others] = distinctFailures(check);
  if (!failure) return [];
  const gist = isOneExchange ? [expected(failure), got(failure)] : [failure.where, sent(failure), expected(failure)];
  const rows = [row("fails", `${check.id} (${check.tier}): ${joined(gist)}`), ...optional("  fix", fix || undefined)];
  return [...rows, ...others.slice(0, MAX_FAILURES - 1).map((other) => row("  also", inOneLine(other)))];
}

function further(check: CheckResult, failures: Failure[]): Row[] {
  const told = failures.slice(0, MAX_FAILURES - 1);
  const untold = failures.length - told.length;
  return [
    ...told.flatMap((failure) => [row("also", inOneLine(failure)), ...fixes(check, failure), ...rerun(failure)]),
    ...(untold > 0 ? [row("also", `${counted(untold, "more failure")} in report.html`)] : []),
  ];
}

/** The message that provoked the failure, and how it was delivered. */
function sentIn({ record }: Failure): string | undefined {
  const culprit = record.kind === "agent" ? culpritOf(record) : undefined;
  if (!culprit?.sent) return undefined;
  const notes = culprit.events.filter(({ direction, text }) => direction === "note" && text.startsWith("sent "));
  const message = clip(culprit.sent.text.replace(/(?<=[^\r\n])\n$/, ""), MAX_QUOTE) || "(empty)";
  return [message, ...notes.map(({ text }) => text.slice("sent ".length))].join(", ");
}

function sent(failure: Failure): string | undefined {
  const message = sentIn(failure);
  return message && `sent \`${message}\``;
}

function withoutRepeats(rows: Row[]): Row[] {
  const mayRepeat = ({ label }: Row) => !["fix", "rerun"].includes(label);
  return rows.filter((each, index) => mayRepeat(each) || rows.findIndex(({ text }) => text === each.text) === index);
}

const expected = (failure: Failure) => `expected ${clip(failure.expected, 2 * MAX_QUOTE)}`;
const got = (failure: Failure) => `got ${clip(failure.actual, 2 * MAX_QUOTE)}`;
const joined = (parts: (string | undefined)[]) => parts.filter(Boolean).join("; ");
const inOneLine = (failure: Failure) => joined([failure.where, sent(failure), expected(failure), got(failure)]);

const fixes = (check: CheckResult, failure: Failure) => fixesFor(check, failure).map((fix) => row("fix", fix));
// A command is of no use once it is cut.
const rerun = (failure: Failure): Row[] => [{ label: "rerun", text: failure.rerun }];
const row = (label: string, text: string): Row => ({ label, text: clip(text, MAX_SENTENCE) });
const optional = (label: string, text: string | undefined) => (text === undefined ? [] : [row(label, text)]);
