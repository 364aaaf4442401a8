import { render } from "../report/render.js";
import type { Report } from "../report/schema.js";
import { renderTerminal } from "../report/terminal.js";
import { isFancy, print } from "./print.js";

export function printReport(report: Report, { out, json, tap }: { out: string; json?: boolean; tap?: boolean }): void {
  if (json || tap) print(render(report, json ? "json" : "tap"));
  else print(renderTerminal(report, { colour: isFancy(process.stdout), out }));
}
