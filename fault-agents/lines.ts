import type { Readable } from "node:stream";
import { LineSplitter } from "../src/protocol/lines.js";
import type { Incoming, Responder } from "./responder.js";
import { type Channel, runActions } from "./run-actions.js";

const LONGEST_LINE_BYTES = 64 * 1024 * 1024;

/**
 * Reacts to each line of the input, one after another. `giveUp` is called if a line is too long or
 * a reaction fails. Returns a function that waits for the reactions so far.
 */
export function serveLines(
  responder: Responder,
  input: Readable,
  channel: Channel,
  giveUp: () => void,
) {
  let queue = Promise.resolve();
  const receive = (incoming: Incoming) => {
    const reaction = responder.respond(incoming);
    if (reaction) queue = queue.then(() => runActions(reaction, channel)).catch(giveUp);
    return reaction !== undefined;
  };

  const splitter = new LineSplitter(LONGEST_LINE_BYTES);
  let playedEarly = false;
  input.on("data", (chunk: Buffer) => {
    for (const bytes of splitter.push(chunk)) {
      if (!playedEarly) receive({ bytes });
      playedEarly = false;
    }
    if (splitter.overflowed) giveUp();
    // An `early` fault is played as soon as a line begins, and the rest of that line is ignored.
    const { pieces } = splitter;
    const hasJustBegun = pieces.length === 1 || pieces.length === 2;
    if (hasJustBegun && !playedEarly) {
      playedEarly = receive({ bytes: Buffer.concat(pieces), partial: true });
    }
  });
  return (): Promise<void> => queue;
}
