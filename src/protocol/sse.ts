import { createParser } from "eventsource-parser";

const BOM_AS_LATIN1 = "\u00ef\u00bb\u00bf";

/**
 * Reads the `data` of server-sent events as bytes, so that invalid UTF-8 is still there to be
 * judged.
 */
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
    const text = this.withoutBom(chunk.toString("latin1"));
    if (text === "") return [];
    // The parser holds a final CR back in case an LF follows, which would stall a stream that is
    // left open. So every line end is turned into LF first.
    const fresh = this.endedInCr && text.startsWith("\n") ? text.slice(1) : text;
    this.endedInCr = text.endsWith("\r");
    return this.feed(fresh.replace(/\r\n?/g, "\n"));
  }

  /** The last event, if no blank line closed it. A client never delivers such an event. */
  takeUnclosed(): Buffer | undefined {
    return this.feed("\n\n")[0];
  }

  private withoutBom(text: string): string {
    if (this.opening === undefined) return text;
    const opening = this.opening + text;
    if (BOM_AS_LATIN1.startsWith(opening)) {
      this.opening = opening;
      return "";
    }
    this.opening = undefined;
    const rest = opening.startsWith(BOM_AS_LATIN1) ? opening.slice(BOM_AS_LATIN1.length) : opening;
    // The parser strips a leading BOM too. After a blank line it does not, so only one is removed.
    return `\n${rest}`;
  }

  private feed(text: string): Buffer[] {
    this.parser.feed(text);
    return this.events.splice(0);
  }
}
