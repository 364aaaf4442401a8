import { visible } from "../report/text.js";
import { redactorFor } from "../secrets/redact.js";
import { describeOwnError, Incomplete } from "../system/errors.js";

export const IS_DEBUG = process.argv.includes("--debug");

process.stderr.on("error", () => undefined);
process.stdout.on("error", (cause: NodeJS.ErrnoException) => {
  // A reader that has gone, such as `head`, is no reason to lose the run or its files.
  if (cause.code !== "EPIPE") {
    failWith(new Incomplete(`cannot write to stdout: ${cause.message}`, { cause }));
  }
});

let hasFailed = false;

/**
 * For an error that is neither the user's nor the target's. Whatever the verdict, the command then
 * exits 3.
 */
export function failWith(error: unknown): void {
  if (hasFailed) return;
  hasFailed = true;
  const [line = "", ...stack] = describeOwnError(error, IS_DEBUG).split("\n");
  printError(line);
  for (const frame of stack) process.stderr.write(`${visible(frame)}\n`);
  process.on("exit", () => (process.exitCode = 3));
}

export function print(text: string): void {
  process.stdout.write(text);
}

/** Prints the items as JSON, or else a row for each, in columns. */
export function printList<Item>(
  items: Item[],
  asJson: boolean | undefined,
  cellsOf: (item: Item) => string[],
): void {
  if (asJson) return print(`${JSON.stringify(items, null, 2)}\n`);
  const rows = items.map(cellsOf);
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  for (const row of rows) {
    const cells = row.map((cell, column) => cell.padEnd(widthOf(column)));
    print(`${cells.join("  ").trimEnd()}\n`);
  }
}

/** For text outside a report that may quote an option or a manifest. */
export const masked = (text: string): string =>
  redactorFor({ target: "", headers: {}, env: {} }).mask(text);

export function printError(message: string): void {
  process.stderr.write(`ecp-conformance: ${visible(masked(message))}\n`);
}

/** Whether to use colour and animation. */
export function takesStyles(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}
