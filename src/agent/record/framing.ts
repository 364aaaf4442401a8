// Cuts streams of bytes into messages, as wire events.
import type { Readable } from "node:stream";
import { inMebibytes, MESSAGE_BYTES, MESSAGE_VALUES } from "../../protocol/limits.js";
import { LineSplitter } from "../../protocol/lines.js";
import type { Emit, EventOf } from "./wire-event.js";

const EXCESS = { bytes: inMebibytes(MESSAGE_BYTES), values: `${MESSAGE_VALUES} JSON values` };

/** It takes a misspelled type too, so that its reply is read and only the header is blamed. */
export const isEventStream = (contentType = ""): boolean =>
  /^\s*text\/event-stream/i.test(contentType);

/** For a message that begins with `opening`, and is past one of this tool's limits. */
export function tooLarge(excess: keyof typeof EXCESS, opening: Buffer | undefined): EventOf<"gap"> {
  const why = `a message of more than ${EXCESS[excess]}, the most that this tool reads`;
  return {
    event: "gap",
    why,
    may_be_reply: /^\s*(\[\s*)?\{/.test(opening?.toString("latin1", 0, 100) ?? ""),
  };
}

/**
 * Emits each line. Returns a function that emits what no newline has ended yet, as the end of the
 * stream does.
 */
export function watchLines(stream: Readable, event: "sent" | "received", emit: Emit): () => void {
  const splitter = new LineSplitter();
  const read = (chunk: Buffer) => {
    for (const bytes of splitter.push(chunk)) emit({ event, bytes });
    if (!splitter.overflowed) return;
    stream.off("data", read);
    emit(tooLarge("bytes", splitter.takeRest()));
  };
  const flush = () => {
    const bytes = splitter.takeRest();
    if (bytes.length > 0) emit({ event, bytes, partial: true });
  };
  stream.on("data", read).on("end", flush);
  return flush;
}
