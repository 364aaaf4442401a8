import { clip, withoutCiCommands, visible, visibleLines } from "./text.js";

const MAX_INLINE = 600;

/**
 * Escapes what is syntax anywhere in a line, bare links included. The text must not start its line.
 */
export function text(raw: string): string {
  return visible(clip(raw, MAX_INLINE)).replace(/[\\`*_~[\]<>|&#$@]|:(?=\S)|(?<=www)\./gi, "\\$&");
}

/**
 * For a target's words outside tables: in a code span GitHub also leaves mentions and emoji alone.
 */
export function code(raw: string): string {
  const content = withoutCiCommands(visible(clip(raw, MAX_INLINE)));
  const ticks = ticksAround(content, 1);
  const pad = /^[` ]|[` ]$|^$/.test(content) ? " " : "";
  return ticks + pad + content + pad + ticks;
}

export function fenced(raw: string): string {
  const content = visibleLines(raw).map(withoutCiCommands).join("\n");
  const fence = ticksAround(content, 3);
  return `${fence}text\n${content}\n${fence}`;
}

/** The cells must be escaped already. */
export function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

/** A run of backticks that is longer than any in the content. */
function ticksAround(content: string, least: number): string {
  const runs = content.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((longest, run) => Math.max(longest, run.length + 1), least));
}
