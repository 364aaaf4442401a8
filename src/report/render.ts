import { renderBadge, renderBadgeJson } from "./badge.js";
import { renderMatrixHtml } from "./html/matrix.js";
import { renderHtml } from "./html/report.js";
import { printableJson } from "./json.js";
import { renderJunit } from "./junit.js";
import { renderMarkdown } from "./markdown.js";
import { renderMatrixMarkdown } from "./matrix.js";
import type { Report } from "./schema.js";
import { renderTap } from "./tap.js";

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

const RENDERERS: Record<Format, (report: Report) => string> = {
  json: (report) => `${printableJson(report, 2)}\n`,
  tap: renderTap,
  html: renderHtml,
  md: renderMarkdown,
  junit: renderJunit,
  badge: renderBadge,
  "badge-json": renderBadgeJson,
};

export function render(report: Report, format: Format): string {
  return RENDERERS[format](report);
}

/** A table of check by implementation. */
export function renderMatrix(reports: Report[], format: "html" | "md"): string {
  return format === "html" ? renderMatrixHtml(reports) : renderMatrixMarkdown(reports);
}
