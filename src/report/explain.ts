import { grouped } from "../protocol/lists.js";
import { aftermath, excerpt, type Row, sentIn } from "./excerpt.js";
import { failuresOf, fixesFor, flakyLine, noteOn, seenLine } from "./failures.js";
import { pasteable } from "./pasteable.js";
import { type Problem, sentencesOf, sharedFix } from "./problems.js";
import { ruleLine } from "./rule.js";
import type { CheckResult, Failure } from "./schema.js";
import { clip, counted, inert, visible } from "./text.js";

const MAX_FURTHER = 4;
const MAX_CHECKS = 12;
const MAX_SENTENCE = 600;
const MAX_QUOTE = 200;
export const LABEL_WIDTH = 10;

/** All that a reader needs to fix a check that did not pass. */
export function explain(check: CheckResult): Row[] {
  const [failure] = failuresOf(check);
  const rule = [...row("rule", ruleLine(check.rule)), ...row("flaky", flakyLine(check))];
  if (!failure) return [...rule, ...row("why", check.message)];
  const { broke } = failure;
  const remedy = (each: Failure) => [
    ...fixesFor(check, each).flatMap((fix) => row("fix", fix)),
    rerun(each),
  ];
  return withoutRepeats([
    ...rule,
    ...row("broke", broke && `${broke.id}: ${ruleLine(broke.rule)}`),
    ...row("where", failure.where),
    ...excerpt(failure.record),
    ...row("expected", failure.expected),
    ...row("actual", failure.actual),
    ...aftermath(failure),
    ...row("note", noteOn(failure)),
    ...remedy(failure),
    ...further(check, "also", remedy),
  ]);
}

/** A warning gets the short form, which leaves the rule to a heading. */
export function explainProblem(problem: Problem): Row[] {
  const { first, checks, symptom, isWarning } = problem;
  const [failure] = failuresOf(first);
  if (!failure || (!symptom && !isWarning)) return explain(first);
  if (!symptom) return explainBriefly(first, failure);
  const untold = checks.slice(MAX_CHECKS).map(({ id }) => id);
  const shared = sharedFix(problem);
  const said = new Set(sentencesOf(shared));
  const unsaid = (fix: string) =>
    sentencesOf(fix).filter((part) => !said.has(part) && said.add(part));
  return [
    ...row("where", failure.where),
    ...excerpt(failure.record),
    ...row("actual", failure.actual),
    ...aftermath(failure),
    ...row("fix", shared),
    ...checks.slice(0, MAX_CHECKS).flatMap((check) => asMember(check, unsaid(check.fix).join(" "))),
    ...(untold.length > 0
      ? [{ label: "fails", text: `${untold.length} more: ${untold.join(", ")}` }]
      : []),
    rerun(failure),
  ];
}

export function plainText(rows: Row[]): string {
  return rows
    .map(({ label, text }) => inert(`${label.padEnd(LABEL_WIDTH - 1)} ${visible(text)}`))
    .join("\n");
}

export function inOneLine(failure: Failure, withActual = true): string {
  const { where, expected, actual } = failure;
  const sent = sentIn(failure);
  const got = withActual && `got ${clip(actual, MAX_QUOTE)}`;
  const parts = [
    where,
    sent && `sent \`${sent}\``,
    `expected ${clip(expected, MAX_QUOTE)}`,
    got,
    seenLine(failure),
  ];
  return parts.filter(Boolean).join("; ");
}

function explainBriefly(check: CheckResult, failure: Failure): Row[] {
  return [
    ...row("where", failure.where),
    ...row("sent", sentIn(failure)),
    ...row("expected", failure.expected),
    ...row("actual", failure.actual),
    ...row("note", seenLine(failure) && noteOn(failure)),
    ...row("fix", check.fix),
    ...further(check, "also"),
  ];
}

/** One check of several with the same symptom: only what sets it apart. */
function asMember(check: CheckResult, fix: string): Row[] {
  const [failure] = failuresOf(check);
  const gist = failure && `${check.id} (${check.tier}): ${inOneLine(failure, false)}`;
  return [...row("fails", gist), ...row("  fix", fix), ...further(check, "  also")];
}

/** The check's failures after its first. Those that differ only in their fault are told once. */
function further(
  check: CheckResult,
  label: string,
  remedy: (failure: Failure) => Row[] = () => [],
): Row[] {
  const keyOf = (it: Failure) =>
    it.cause && it.fault ? JSON.stringify([it.cause, it.detail, it.broke?.id]) : it;
  const kinds = grouped(failuresOf(check), keyOf);
  const told = kinds.slice(0, MAX_FURTHER + 1).flatMap(([failure, ...alike], index) => {
    const faults = alike.map(({ fault }) => fault).join(", ");
    const same = row(
      label,
      faults && `the same with ${counted(alike.length, "other fault")}: ${faults}`,
    );
    return index === 0 ? same : [...row(label, inOneLine(failure)), ...same, ...remedy(failure)];
  });
  const untold = kinds.slice(MAX_FURTHER + 1).flat().length;
  return [
    ...told,
    ...row(label, untold > 0 ? `${counted(untold, "more failure")}, which report.html shows` : ""),
  ];
}

function withoutRepeats(rows: Row[]): Row[] {
  const mayRepeat = ({ label }: Row) => !["fix", "rerun"].includes(label);
  return rows.filter(
    (each, index) => mayRepeat(each) || rows.findIndex(({ text }) => text === each.text) === index,
  );
}

// A command is of no use once it is cut.
const rerun = (failure: Failure): Row => ({ label: "rerun", text: pasteable(failure.rerun) });
const row = (label: string, text: string | undefined): Row[] =>
  text ? [{ label, text: clip(text, MAX_SENTENCE) }] : [];
