import { lines, markup } from "../markup.js";
import { renderMatrixMarkdown } from "../matrix.js";
import type { Report } from "../schema.js";

export function renderMatrixHtml(reports: Report[]): string {
  const table = lines(renderMatrixMarkdown(reports).split("\n"));
  return markup`<!doctype html><meta charset="utf-8"><pre>${table}</pre>`.source;
}
