import { isObject } from "../protocol/json.js";
import type { Report } from "./schema.js";
import { clip } from "./text.js";

/** Each is well above what an ordinary run keeps. The map has the lists whose limit is not `items`. */
const MOST = { characters: 20_000, items: 200, checks: 1000 };
const MOST_IN = new Map(Object.entries({ checks: MOST.checks, faults: 1000, more: 30 }));
const NOTE =
  "This report is very large, so parts of it are left out here. report.json has all of it.";

/** At most that many items, with the one at `index` in the middle if it can be. */
export function around<Item>(items: Item[], index: number, most: number): Item[] {
  const start = Math.max(0, Math.min(index - most / 2, items.length - most));
  return items.slice(start, start + most);
}

/** Bounds what is shown, so that a huge saved report takes little memory to render. Failed checks are the last to go. */
export function trimmed(report: Report): Report {
  let isCut = report.checks.length > MOST.checks;
  const trim = (value: unknown, name = ""): unknown => {
    if (typeof value === "string" && name !== "rerun") {
      isCut ||= value.length > MOST.characters;
      return name === "stderr" ? value.slice(-MOST.characters) : clip(value, MOST.characters);
    }
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, it]) => [key, trim(it, key)]));
    if (!Array.isArray(value)) return value;
    const most = MOST_IN.get(name) ?? MOST.items;
    isCut ||= value.length > most;
    const offender = value.findIndex((item) => isObject(item) && item.offending);
    return around(value, offender, most).map((item) => trim(item));
  };
  const failedFirst = report.checks.toSorted(
    (a, b) => Number(b.status === "fail") - Number(a.status === "fail"),
  );
  const kept = new Set(failedFirst.slice(0, MOST.checks));
  const shown = trim({
    ...report,
    checks: report.checks.filter((check) => kept.has(check)),
  }) as Report;
  return isCut ? { ...shown, warnings: [...shown.warnings, NOTE] } : report;
}
