import { answer } from "./envelope.js";
import { Inbox } from "./inbox.js";

const NEWLINE = 0x0a;
const WHITESPACE = Buffer.from(" \t\r");

/** One message per line. At the end of input, Node exits by itself once the pending replies are written. */
export function serveStdio(): void {
  const inbox = new Inbox();
  // Only LF ends a line. node:readline would also break at a lone CR, which JSON allows between tokens.
  process.stdin.on("data", (chunk: Buffer) => {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
      inbox.add(chunk.subarray(start, end));
      void serveLine(inbox.take());
    }
    inbox.add(chunk.subarray(start));
  });
  process.stdin.on("end", () => void serveLine(inbox.take()));
  // The runtime has gone, so nobody is left to answer.
  process.stdout.on("error", () => process.exit());
}

async function serveLine(line: Buffer): Promise<void> {
  if (line.every((byte) => WHITESPACE.includes(byte))) return;
  const reply = await answer(line);
  if (reply !== undefined) process.stdout.write(`${reply}\n`);
}
