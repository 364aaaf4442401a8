import { createParser } from "eventsource-parser";

const BOM_AS_LATIN1 = "\u00ef\u00bb\u00bf";

/** Reads the `data` of server-sent events as bytes, so that invalid UTF-8 is still there to be judged. */
export class SseReader {
  private events: Buffer[] = [];
  private readonly parser = createParser({
    onEvent: ({ data }) => {
      if (/[^ \t\n]/.test(data)) this.events.push(Buffer.from(data, "latin1"));
    },
  });
  /** The first bytes, held back until it is clear whether they are a BOM. */
  private opening: string | undefined = "";
  private endedInCr = false;

  /** Returns the events that this chunk completes. Those without data are left out. */
  push(chunk: Buffer): Buffer[] {
    let text = chunk.toString("latin1");
    if (this.opening !== undefined) {
      text = this.opening + text;
      this.opening = BOM_AS_LATIN1.startsWith(text) ? text : undefined;
      if (this.opening !== undefined) return [];
      // The parser drops a BOM from its first chunk only, and an empty line before the first event changes nothing.
      text = `\n${text.startsWith(BOM_AS_LATIN1) ? text.slice(BOM_AS_LATIN1.length) : text}`;
    }
    if (text === "") return [];
    // The parser holds a final CR back in case an LF follows, which would stall a stream that is left open.
    const fresh = this.endedInCr && text.startsWith("\n") ? text.slice(1) : text;
    this.endedInCr = text.endsWith("\r");
    return this.feed(fresh.replace(/\r\n?/g, "\n"));
  }

  /** The last event, if no blank line closed it. A client never delivers such an event. */
  takeUnclosed(): Buffer | undefined {
    return this.feed("\n\n")[0];
  }

  private feed(text: string): Buffer[] {
    this.parser.feed(text);
    return this.events.splice(0);
  }
}
