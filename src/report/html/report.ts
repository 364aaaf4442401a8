import { renderMarkdown } from "../markdown.js";
import { lines, markup } from "../markup.js";
import type { Report } from "../schema.js";

export function renderHtml(report: Report): string {
  return markup`<!doctype html><meta charset="utf-8"><pre>${lines(renderMarkdown(report).split("\n"))}</pre>`.source;
}
