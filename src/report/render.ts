import { renderBadge, renderBadgeJson } from "./badge.js";
import { renderMatrixHtml } from "./html/matrix.js";
import { renderHtml } from "./html/report.js";
import { jsonInPieces } from "./json.js";
import { renderJunit } from "./junit.js";
import { renderMarkdown } from "./markdown.js";
import { renderMatrixMarkdown } from "./matrix.js";
import type { Report } from "./schema.js";
import { renderTap } from "./tap.js";
import { trimmed } from "./trim.js";

export const FORMATS = ["json", "tap", "html", "md", "junit", "badge", "badge-json"] as const;
export type Format = (typeof FORMATS)[number];

export const FILE_NAMES: Record<Format, string> = {
  json: "report.json",
  tap: "report.tap",
  html: "report.html",
  md: "report.md",
  junit: "junit.xml",
  badge: "badge.svg",
  "badge-json": "badge.json",
};

/** The formats that programs read are whole, and come in pieces. Those that people read are trimmed if huge. */
const RENDERERS: Record<Format, (report: Report) => Iterable<string>> = {
  json: jsonInPieces,
  tap: renderTap,
  junit: renderJunit,
  html: (report) => [renderHtml(trimmed(report))],
  md: (report) => [renderMarkdown(trimmed(report))],
  badge: (report) => [renderBadge(report)],
  "badge-json": (report) => [renderBadgeJson(report)],
};

export function render(report: Report, format: Format): string {
  return [...renderInPieces(report, format)].join("");
}

/** For writing to a file or a stream, since report.json can be tens of megabytes. */
export function renderInPieces(report: Report, format: Format): Iterable<string> {
  return RENDERERS[format](report);
}

/** A table of check by implementation. */
export function renderMatrix(reports: Report[], format: "html" | "md"): string {
  return format === "html" ? renderMatrixHtml(reports) : renderMatrixMarkdown(reports);
}
