import type { Conversation } from "./conversation.js";
import { type Frame, readFrame } from "./frame.js";

/** A reply that is spread over more than this is not put together again. */
const LONGEST_JOIN = { lines: 2000, bytes: 256 * 1024 };

/** Turns the lines of an agent's stdout into frames of a conversation. */
export class StdoutReader {
  /** Output since the last line that was the first reply to a call. */
  idle = { lines: 0, bytes: 0 };
  /** Lines that may be the start of a pretty-printed reply. */
  private opened: { bytes: Buffer[]; frames: Set<Frame> } | undefined;

  constructor(private readonly conversation: Conversation) {}

  read(line: Buffer, atMs: number): Frame {
    const frame = this.joined(line, readFrame(line, atMs));
    const isFirstReply = this.conversation.receive(frame);
    this.idle = isFirstReply
      ? { lines: 0, bytes: 0 }
      : { lines: this.idle.lines + 1, bytes: this.idle.bytes + line.length };
    return frame;
  }

  /**
   * If the line completes a reply that is spread over several, the whole reply. Else its own frame.
   */
  private joined(line: Buffer, frame: Frame): Frame {
    const isTooLong = this.idle.lines > LONGEST_JOIN.lines || this.idle.bytes > LONGEST_JOIN.bytes;
    if (frame.answers.length > 0 || isTooLong) {
      this.opened = undefined;
      return frame;
    }
    if (/^(\{|\[\s*$)/.test(frame.text)) this.opened ??= { bytes: [], frames: new Set() };
    if (!this.opened) return frame;
    this.opened.bytes.push(line, Buffer.from("\n"));
    this.opened.frames.add(frame);
    if (!/[\]}]\s*$/.test(frame.text)) return frame;
    const whole = readFrame(Buffer.concat(this.opened.bytes), frame.atMs);
    if (whole.flaw !== undefined) {
      // A line that opens and closes by itself is a log line, not the start of anything.
      if (this.opened.frames.size === 1) this.opened = undefined;
      return frame;
    }
    this.conversation.retract(this.opened.frames);
    this.opened = undefined;
    return { ...whole, flaw: "multi-line" };
  }
}
