// Text for a terminal.
import { isMarked, type Row, splitAtMark } from "./excerpt.js";
import { LABEL_WIDTH } from "./explain.js";
import { withoutCiCommands, visible } from "./text.js";

const STYLES = { bold: "1", dim: "2", red: "1;31", green: "1;32", yellow: "1;33", mark: "4;31" };
export type Style = keyof typeof STYLES;

/** Makes text visible, and styles it if colour is on. All text goes through it. */
export type Paint = (text: string, style?: Style) => string;

export function painter(colour: boolean): Paint {
  return (text, style) =>
    colour && style && text ? `\x1b[${STYLES[style]}m${visible(text)}\x1b[0m` : visible(text);
}

export function paintRows(rows: Row[], paint: Paint): string[] {
  return rows.map((row) => {
    const [before, mark, after] = splitAtMark(row);
    const pointer = isMarked(row) ? paint(">", "red") : " ";
    const label = paint(row.label.padEnd(LABEL_WIDTH - 1), "dim");
    return `${pointer} ${label} ${paint(before)}${paint(mark, "mark")}${paint(after)}`;
  });
}

export function failOrWarn(isWarning: boolean, paint: Paint): string {
  return isWarning ? paint("WARN", "yellow") : paint("FAIL", "red");
}

/** Puts an empty line between the sections that have any lines. */
export function joinSections(sections: string[][]): string {
  const texts = sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(withoutCiCommands).join("\n"));
  return `${texts.join("\n\n")}\n`;
}
