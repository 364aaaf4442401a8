// What `call` prints of one exchange.
import { excerpt, type Row } from "./excerpt.js";
import { failOrWarn, joinSections, type Paint, paintRows } from "./paint.js";
import { ruleLine } from "./rule.js";
import type { CheckResult, Failure } from "./schema.js";

export interface BrokenRule
  extends
    Pick<CheckResult, "id" | "tier" | "rule" | "fix">,
    Pick<Failure, "expected" | "actual" | "record"> {
  isWarning: boolean;
}

export interface CallView {
  /** What came back. The text of a row may have several lines. */
  rows: Row[];
  broken: BrokenRule[];
}

export function renderCall({ rows, broken }: CallView, paint: Paint): string {
  return joinSections([
    paintRows(rows.flatMap(lineByLine), paint),
    ...broken.map((each) => brokenLines(each, paint)),
  ]);
}

function lineByLine({ label, text }: Row): Row[] {
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  return lines.map((line, index) => ({ label: index === 0 ? label : "", text: line }));
}

function brokenLines(broken: BrokenRule, paint: Paint): string[] {
  const word = failOrWarn(broken.isWarning, paint);
  const rows = [
    { label: "rule", text: ruleLine(broken.rule) },
    ...excerpt(broken),
    { label: "expected", text: broken.expected },
    { label: "actual", text: broken.actual },
    { label: "fix", text: broken.fix },
  ];
  return [
    `${word} ${paint(broken.id, "bold")} ${paint(`(${broken.tier})`, "dim")}`,
    ...paintRows(rows, paint),
  ];
}
