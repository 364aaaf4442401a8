import { makeBadge } from "badge-maker";
import { badgeOf } from "./badge.js";
import { renderMatrixHtml } from "./html/matrix.js";
import { renderHtml } from "./html/report.js";
import { jsonInPieces } from "./json.js";
import { renderJunit } from "./junit.js";
import { renderMarkdown } from "./markdown.js";
import { renderMatrixMarkdown } from "./matrix.js";
import type { Report } from "./schema.js";
import { renderTap } from "./tap.js";
import { trimmed } from "./trim.js";

/**
 * The formats that programs read are whole, and come in pieces. Those that people read are trimmed
 * if huge.
 */
const OUTPUTS = {
  json: { file: "report.json", pieces: jsonInPieces },
  tap: { file: "report.tap", pieces: renderTap },
  html: { file: "report.html", pieces: (report: Report) => [renderHtml(trimmed(report))] },
  md: { file: "report.md", pieces: (report: Report) => [renderMarkdown(trimmed(report))] },
  junit: { file: "junit.xml", pieces: renderJunit },
  badge: { file: "badge.svg", pieces: (report: Report) => [`${makeBadge(badgeOf(report))}\n`] },
  "badge-json": {
    file: "badge.json",
    pieces: (report: Report) => jsonInPieces({ schemaVersion: 1, ...badgeOf(report) }),
  },
};

export type Format = keyof typeof OUTPUTS;
export const FORMATS = Object.keys(OUTPUTS) as Format[];
export const fileNameFor = (format: Format): string => OUTPUTS[format].file;

export function render(report: Report, format: Format): string {
  return [...renderInPieces(report, format)].join("");
}

/** For writing to a file or a stream, since report.json can be tens of megabytes. */
export function renderInPieces(report: Report, format: Format): Iterable<string> {
  return OUTPUTS[format].pieces(report);
}

/** A table of check by implementation. */
export function renderMatrix(reports: Report[], format: "html" | "md"): string {
  return format === "html" ? renderMatrixHtml(reports) : renderMatrixMarkdown(reports);
}
