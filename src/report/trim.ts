import { isMarked } from "./excerpt.js";
import type { CheckResult, Failure, Report } from "./schema.js";
import { clip } from "./visible.js";

/** Each is well above what an ordinary run keeps. */
const MOST = { checks: 1000, failures: 30, entries: 200, characters: 20_000 };
const NOTE = "This report is very large, so parts of it are left out here. report.json has all of it.";

/** At most that many items, with the one at `index` in the middle if it can be. */
export function around<Item>(items: Item[], index: number, most: number): Item[] {
  const start = Math.max(0, Math.min(index - most / 2, items.length - most));
  return items.slice(start, start + most);
}

/** Bounds what is shown, so that a huge saved report takes little memory to render. Failed checks are the last to go. */
export function trimmed(report: Report): Report {
  let isCut = false as boolean;
  const text = (whole: string) => {
    isCut ||= whole.length > MOST.characters;
    return clip(whole, MOST.characters);
  };
  const some = <Item>(items: Item[], index = 0, most = MOST.entries) => {
    isCut ||= items.length > most;
    return around(items, index, most);
  };
  const lines = <Line extends { text: string }>(all: Line[], index?: number) =>
    some(all, index).map((line) => ({ ...line, text: text(line.text) }));

  const ofRecord = (record: Failure["record"]): Failure["record"] => {
    isCut ||= record.stderr.length > MOST.characters;
    const stderr = record.stderr.slice(-MOST.characters);
    if (record.kind === "agent")
      return { ...record, stderr, events: lines(record.events, record.events.findIndex(isMarked)) };
    return { ...record, stderr, scenarios: some(record.scenarios), journal: lines(record.journal) };
  };
  const ofFailure = ({ expected, actual, record }: Pick<Failure, "expected" | "actual" | "record">) => ({
    expected: text(expected),
    actual: text(actual),
    record: ofRecord(record),
  });
  const ofCheck = (check: CheckResult): CheckResult => {
    const { expected = "", actual = "", record, more = [] } = check;
    return {
      ...check,
      ...(record && ofFailure({ expected, actual, record })),
      message: text(check.message),
      more: some(more, 0, MOST.failures).map((failure) => ({ ...failure, ...ofFailure(failure) })),
    };
  };

  const failedFirst = report.checks.toSorted((a, b) => Number(b.status === "fail") - Number(a.status === "fail"));
  const kept = new Set(some(failedFirst, 0, MOST.checks));
  const checks = report.checks.filter((check) => kept.has(check)).map(ofCheck);
  const faults = some(report.faults ?? [], 0, MOST.checks);
  return isCut ? { ...report, checks, faults, warnings: [...report.warnings, NOTE] } : report;
}
