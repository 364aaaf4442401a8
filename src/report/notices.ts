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
  const flaky = checks.filter(flakyLine).map((check) => `${check.id}: ${flakyLine(check) ?? ""}`);
  const all = (title: string, tone: Notice["tone"], texts: string[]) =>
    texts.map((text) => ({ title, tone, text }));
  return [
    ...all("Flaky", "warning", flaky),
    ...all("Note", "warning", warnings),
    ...stale_baseline.flatMap(({ id, feature, why }) =>
      all(feature ? "Lost" : "Stale", "fail", [
        `${feature ? `feature ${feature}` : `baseline entry ${id}`}: ${why}`,
      ]),
    ),
    ...all("Incomplete", "blocked", incomplete === null ? [] : [incomplete]),
  ];
}
