import { answer } from "./envelope.js";
import { Inbox } from "./inbox.js";

const NEWLINE = 0x0a;
const WHITESPACE = Buffer.from(" \t\r");

/**
 * One message per line. At the end of input, Node exits by itself once the pending replies are
 * written.
 */
export function serveStdio(): void {
  const inbox = new Inbox();
  // Only LF ends a line. node:readline would also break at a lone CR, which JSON allows between
  // tokens.
  process.stdin.on("data", (chunk: Buffer) => {
    let rest = chunk;
    while (rest.includes(NEWLINE)) {
      const end = rest.indexOf(NEWLINE);
      inbox.add(rest.subarray(0, end));
      void serveLine(inbox.take());
      rest = rest.subarray(end + 1);
    }
    inbox.add(rest);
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
