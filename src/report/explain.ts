import { grouped } from "../protocol/lists.js";
import { excerpt, type Row, sentIn, stderrAndExit } from "./excerpt.js";
import { failuresOf, fixesFor, flakyLine, noteOn, seenLine } from "./failures.js";
import { pasteable } from "./pasteable.js";
import { type Problem, sentencesOf, sharedFix } from "./problems.js";
import { ruleLine } from "./rule.js";
import type { CheckResult, Failure } from "./schema.js";
import { clip, counted, withoutCiCommands, visible } from "./text.js";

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
  return withoutRepeatedRemedies([
    ...rule,
    ...row("broke", broke && `${broke.id}: ${ruleLine(broke.rule)}`),
    ...row("where", failure.where),
    ...excerpt(failure),
    ...row("expected", failure.expected),
    ...row("actual", failure.actual),
    ...stderrAndExit(failure),
    ...row("note", noteOn(failure)),
    ...remedy(failure),
    ...furtherFailures(check, "also", remedy),
  ]);
}

/** A warning is told briefly, and without its rule, which the caller puts in the heading. */
export function explainProblem(problem: Problem): Row[] {
  const { first, symptom, isWarning } = problem;
  const [failure] = failuresOf(first);
  if (failure && symptom) return explainGroup(problem, failure);
  if (failure && isWarning) return explainBriefly(first, failure);
  return explain(first);
}

export function plainText(rows: Row[]): string {
  return rows
    .map(({ label, text }) =>
      withoutCiCommands(`${label.padEnd(LABEL_WIDTH - 1)} ${visible(text)}`),
    )
    .join("\n");
}

export function inOneLine(failure: Failure, withActual = true): string {
  const { where, expected, actual } = failure;
  const sent = sentIn(failure);
  const parts = [
    where,
    sent && `sent \`${sent}\``,
    `expected ${clip(expected, MAX_QUOTE)}`,
    withActual && `got ${clip(actual, MAX_QUOTE)}`,
    seenLine(failure),
  ];
  return parts.filter(Boolean).join("; ");
}

/**
 * Several checks with the same symptom: one failure in full, and then what sets each check apart.
 */
function explainGroup(problem: Problem, failure: Failure): Row[] {
  const shared = sharedFix(problem);
  const rows = [
    ...row("where", failure.where),
    ...excerpt(failure),
    ...row("actual", failure.actual),
    ...stderrAndExit(failure),
    ...row("fix", shared),
  ];
  const sentencesShown = new Set(sentencesOf(shared));
  for (const check of problem.checks.slice(0, MAX_CHECKS)) {
    const newSentences = new Set(sentencesOf(check.fix).filter((it) => !sentencesShown.has(it)));
    for (const sentence of newSentences) sentencesShown.add(sentence);
    rows.push(...asMember(check, [...newSentences].join(" ")));
  }
  const unlisted = problem.checks.slice(MAX_CHECKS).map(({ id }) => id);
  if (unlisted.length > 0) {
    rows.push({ label: "fails", text: `${unlisted.length} more: ${unlisted.join(", ")}` });
  }
  return [...rows, rerun(failure)];
}

function explainBriefly(check: CheckResult, failure: Failure): Row[] {
  return [
    ...row("where", failure.where),
    ...row("sent", sentIn(failure)),
    ...row("expected", failure.expected),
    ...row("actual", failure.actual),
    ...row("note", seenLine(failure) && noteOn(failure)),
    ...row("fix", check.fix),
    ...furtherFailures(check, "also"),
  ];
}

/** One check of several with the same symptom: only what sets it apart. */
function asMember(check: CheckResult, fix: string): Row[] {
  const [failure] = failuresOf(check);
  const gist = failure && `${check.id} (${check.tier}): ${inOneLine(failure, false)}`;
  return [...row("fails", gist), ...row("  fix", fix), ...furtherFailures(check, "  also")];
}

/** The check's failures after its first. Those that differ only in their fault are shown once. */
function furtherFailures(
  check: CheckResult,
  label: string,
  remedy: (failure: Failure) => Row[] = () => [],
): Row[] {
  const kinds = grouped(failuresOf(check), kindOf);
  const rows: Row[] = [];
  for (const [index, [failure, ...alike]] of kinds.slice(0, MAX_FURTHER + 1).entries()) {
    const isShownAbove = index === 0;
    const faults = alike.map(({ fault }) => fault).join(", ");
    if (!isShownAbove) rows.push(...row(label, inOneLine(failure)));
    if (alike.length > 0) {
      rows.push(...row(label, `the same with ${counted(alike.length, "other fault")}: ${faults}`));
    }
    if (!isShownAbove) rows.push(...remedy(failure));
  }
  const unlisted = kinds.slice(MAX_FURTHER + 1).flat().length;
  if (unlisted > 0) {
    rows.push(...row(label, `${counted(unlisted, "more failure")}, which report.html shows`));
  }
  return rows;
}

/**
 * Equal for failures of a runtime that differ only in their fault. Any other is a kind of its own.
 */
function kindOf(failure: Failure): string | Failure {
  const { cause, fault, detail, broke } = failure;
  return cause && fault ? JSON.stringify([cause, detail, broke?.id]) : failure;
}

/** Several failures of a check often have the same fix and the same command. */
function withoutRepeatedRemedies(rows: Row[]): Row[] {
  return rows.filter((each, index) => {
    const isRemedy = each.label === "fix" || each.label === "rerun";
    return !isRemedy || rows.findIndex(({ text }) => text === each.text) === index;
  });
}

/** Never clipped, since a command is of no use once it is cut. */
function rerun(failure: Failure): Row {
  return { label: "rerun", text: pasteable(failure.rerun) };
}

/** One row, or none if there is no text. */
function row(label: string, text: string | undefined): Row[] {
  return text ? [{ label, text: clip(text, MAX_SENTENCE) }] : [];
}
