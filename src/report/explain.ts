import { aftermath, excerpt, isMarked, type Row } from "./excerpt.js";
import type { CheckResult, Failure } from "./schema.js";
import { counted, failuresOf, flakyLine, SHOWN } from "./standing.js";
import { clip, inert, visible } from "./visible.js";

const MAX_FAILURES = 3;
const MAX_SENTENCE = 600;
export const LABEL_WIDTH = 10;

export function ruleLine({ level, source, text }: CheckResult["rule"]): string {
  return `${text} (${level}, ${source})`;
}

/** All that a reader needs to fix a check that did not pass. `folder` is where the report's files are. */
export function explain(check: CheckResult, folder = ""): Row[] {
  const failures = failuresOf(check);
  const rule = [row("rule", ruleLine(check.rule)), ...optional("flaky", flakyLine(check))];
  if (failures.length === 0) return [...rule, row("why", check.message)];
  const told = failures
    .slice(0, MAX_FAILURES)
    .flatMap((failure, index) => [
      ...(index > 0 ? [row("also", `failure ${index + 1} of ${failures.length}`)] : []),
      ...explainFailure(check, failure, folder),
    ]);
  const isRepeat = ({ label, text }: Row, index: number) =>
    ["fix", "rerun"].includes(label) && told.slice(0, index).some((earlier) => earlier.text === text);
  const untold = failures.length - MAX_FAILURES;
  return [
    ...rule,
    ...told.filter((each, index) => !isRepeat(each, index)),
    ...(untold > 0 ? [row("also", `${counted(untold, "more failure")} in report.html`)] : []),
  ];
}

/** The short form, for a failure that does not fail the run. */
export function explainBriefly(check: CheckResult): Row[] {
  const [failure] = failuresOf(check);
  if (!failure) return explain(check);
  return [
    row("rule", ruleLine(check.rule)),
    ...excerpt(failure.record).filter((each) => each.label === "sent" && isMarked(each)),
    row("expected", failure.expected),
    row("actual", failure.actual),
    ...fixes(check, failure),
  ];
}

export function plainText(rows: Row[]): string {
  return rows.map(({ label, text }) => inert(`${label.padEnd(LABEL_WIDTH - 1)} ${visible(text)}`)).join("\n");
}

function explainFailure(check: CheckResult, failure: Failure, folder: string): Row[] {
  const { broke, record } = failure;
  return [
    ...optional("broke", broke && `${broke.id}: ${ruleLine(broke.rule)}`),
    ...excerpt(record),
    row("expected", failure.expected),
    row("actual", failure.actual),
    ...aftermath(record),
    ...optional("note", SHOWN[failure.shown]),
    ...fixes(check, failure),
    // A path or a command is of no use once it is cut.
    { label: "case", text: folder + failure.case },
    { label: "rerun", text: failure.rerun },
  ];
}

/** The check's own fix, then that of the general rule which its trigger made the target break. */
export function fixesFor(check: CheckResult, { broke }: Failure): string[] {
  return broke && broke.fix !== check.fix ? [check.fix, broke.fix] : [check.fix];
}

const fixes = (check: CheckResult, failure: Failure) => fixesFor(check, failure).map((fix) => row("fix", fix));
const row = (label: string, text: string): Row => ({ label, text: clip(text, MAX_SENTENCE) });
const optional = (label: string, text: string | undefined) => (text === undefined ? [] : [row(label, text)]);
