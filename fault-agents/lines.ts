import type { Readable } from "node:stream";
import type { Incoming, Responder } from "./responder.js";
import { type Channel, runActions } from "./run-actions.js";

const NEWLINE = 0x0a;
const LONGEST_LINE_BYTES = 64 * 1024 * 1024;

/**
 * Reacts to each line of the input, one after another. `giveUp` is called if a line is too long or a reaction fails.
 * Returns a function that waits for the reactions so far.
 */
export function serveLines(responder: Responder, input: Readable, channel: Channel, giveUp: () => void) {
  let queue = Promise.resolve();
  const receive = (incoming: Incoming) => {
    const reaction = responder.respond(incoming);
    if (reaction) queue = queue.then(() => runActions(reaction, channel)).catch(giveUp);
    return reaction !== undefined;
  };

  let pieces: Buffer[] = [];
  let pending = 0;
  let playedEarly = false;
  input.on("data", (chunk: Buffer) => {
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      if (!playedEarly) receive({ bytes: Buffer.concat([...pieces, chunk.subarray(0, end)]) });
      [chunk, pieces, pending, playedEarly] = [chunk.subarray(end + 1), [], 0, false];
    }
    if (chunk.length === 0) return;
    pieces.push(chunk);
    if ((pending += chunk.length) > LONGEST_LINE_BYTES) giveUp();
    if (pieces.length <= 2) playedEarly ||= receive({ bytes: Buffer.concat(pieces), partial: true });
  });
  return (): Promise<void> => queue;
}
