import { inert, visible } from "./visible.js";

/** JSON that is safe to print: the extra escapes all fall inside strings, where they change no value. */
export function printableJson(value: unknown, indent = 0): string {
  const lines = JSON.stringify(value, null, indent).split("\n");
  return lines.map((line) => inert(visible(line))).join("\n");
}
