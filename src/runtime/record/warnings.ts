import { grouped } from "../../protocol/lists.js";
import type { Launch } from "./launch.js";

/**
 * The lines that a run printed and its control run did not, and how often each came. The wording of
 * a warning is free, so this is how one is known.
 */
export function warningsIn({
  output,
  earlier,
}: Pick<Launch, "output" | "earlier">): [line: string, times: number][] {
  if (!earlier) return [];
  const usual = new Set(linesOf(earlier.output));
  const unusual = linesOf(output).filter((line) => !usual.has(line));
  return grouped(unusual, (line) => line).map((same) => [same[0], same.length]);
}

/** Words with a digit in them are times, ids and counts, which differ between any two runs. */
function linesOf(output = ""): string[] {
  const masked = output.replace(/[\w.-]+/g, (word) => (/\d/.test(word) ? "#" : word));
  return masked
    .split(/[\r\n]/)
    .map((line) => line.replace(/\s+/g, " ").trim())
    .filter((line) => line !== "");
}
