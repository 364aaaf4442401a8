import { visible } from "../report/visible.js";

// A reader that has gone, such as `head`, is no reason to lose the run or its files.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

export function print(text: string): void {
  process.stdout.write(text);
}

export function printError(message: string): void {
  process.stderr.write(`ecp-conformance: ${visible(message)}\n`);
}

export function isFancy(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}
