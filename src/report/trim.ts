import { isObject } from "../protocol/json.js";
import type { CheckResult, Report } from "./schema.js";
import { clip } from "./text.js";

/** Each is well above what an ordinary run keeps. */
const MOST = { characters: 20_000, items: 200, checks: 1000 };
/** The lists, by the name of their member, whose limit is not `MOST.items`. */
const MOST_ITEMS_IN = new Map([
  ["checks", MOST.checks],
  ["faults", 1000],
  ["more", 30],
]);
const NOTE =
  "This report is very large, so parts of it are left out here. report.json has all of it.";

/** At most that many items, with the one at `index` in the middle if it can be. */
export function around<Item>(items: Item[], index: number, most: number): Item[] {
  const start = Math.max(0, Math.min(index - most / 2, items.length - most));
  return items.slice(start, start + most);
}

/** Bounds what is shown, so that a huge saved report takes little memory to render. */
export function trimmed(report: Report): Report {
  const checks = checksToShow(report.checks);
  const trimmer = new Trimmer();
  const shown = trimmer.trim({ ...report, checks }) as Report;
  const isWhole = !trimmer.hasCut && checks.length === report.checks.length;
  return isWhole ? report : { ...shown, warnings: [...shown.warnings, NOTE] };
}

/** Failed checks are the last to go. */
function checksToShow(checks: CheckResult[]): CheckResult[] {
  const failed = checks.filter(({ status }) => status === "fail");
  const others = checks.filter(({ status }) => status !== "fail");
  const kept = new Set([...failed, ...others].slice(0, MOST.checks));
  return checks.filter((check) => kept.has(check));
}

/** Copies JSON, with its long texts and lists cut. */
class Trimmer {
  hasCut = false;

  /** `name` is that of the member which holds the value. */
  trim(value: unknown, name = ""): unknown {
    if (typeof value === "string") return this.trimText(value, name);
    if (Array.isArray(value)) return this.trimList(value, name);
    if (!isObject(value)) return value;
    const members = Object.entries(value).map(([key, member]) => [key, this.trim(member, key)]);
    return Object.fromEntries(members);
  }

  private trimText(text: string, name: string): string {
    // A command is of no use once it is cut.
    if (text.length <= MOST.characters || name === "rerun") return text;
    this.hasCut = true;
    return name === "stderr" ? text.slice(-MOST.characters) : clip(text, MOST.characters);
  }

  private trimList(items: unknown[], name: string): unknown[] {
    const most = MOST_ITEMS_IN.get(name) ?? MOST.items;
    if (items.length > most) this.hasCut = true;
    const offender = items.findIndex((item) => isObject(item) && item.offending);
    return around(items, offender, most).map((item) => this.trim(item));
  }
}
