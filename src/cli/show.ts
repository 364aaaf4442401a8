import { renderInPieces } from "../report/render.js";
import type { Report } from "../report/schema.js";
import { renderTerminal } from "../report/terminal.js";
import { isFancy, print } from "./print.js";
import type { OutputFlags } from "./run-flags.js";
import { sdkHint } from "./sdk-hint.js";

export function printReport(report: Report, { out, json, tap }: OutputFlags): void {
  if (json || tap) for (const piece of renderInPieces(report, json ? "json" : "tap")) print(piece);
  else print(renderTerminal(report, { colour: isFancy(process.stdout), out, hint: sdkHint(report) }));
}
