import { flakyLine } from "./failures.js";
import type { Report } from "./schema.js";

export interface Notice {
  /** One word. */
  title: string;
  tone: "warning" | "fail" | "blocked";
  /** It may have several lines, and quote the target. */
  text: string;
}

/** What a reader must know of the run as a whole, the gravest last. */
export function noticesOf({ checks, warnings, stale_baseline = [], incomplete }: Report): Notice[] {
  const notices: Notice[] = [];
  for (const check of checks) {
    const rate = flakyLine(check);
    if (rate) notices.push({ title: "Flaky", tone: "warning", text: `${check.id}: ${rate}` });
  }
  for (const text of warnings) notices.push({ title: "Note", tone: "warning", text });
  for (const { id, feature, why } of stale_baseline) {
    if (feature) notices.push({ title: "Lost", tone: "fail", text: `feature ${feature}: ${why}` });
    else notices.push({ title: "Stale", tone: "fail", text: `baseline entry ${id}: ${why}` });
  }
  if (incomplete !== null) notices.push({ title: "Incomplete", tone: "blocked", text: incomplete });
  return notices;
}
