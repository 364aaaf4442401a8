import { MESSAGE_BYTES } from "./limits.js";

const NEWLINE = 0x0a;

/** Cuts a byte stream into lines, wherever the chunks happen to end. */
export class LineSplitter {
  /** Set once a line has passed the limit. Nothing more is read after that. */
  overflowed = false;
  /** The line so far. */
  pieces: Buffer[] = [];
  private length = 0;

  constructor(private readonly limit = MESSAGE_BYTES) {}

  /** Returns the lines that this chunk completes, without their LF. */
  push(chunk: Buffer): Buffer[] {
    const lines: Buffer[] = [];
    let start = 0;
    while (start < chunk.length && !this.overflowed) {
      const end = chunk.indexOf(NEWLINE, start);
      const piece = chunk.subarray(start, end < 0 ? undefined : end);
      this.pieces.push(piece);
      this.length += piece.length;
      this.overflowed = this.length > this.limit;
      if (end < 0 || this.overflowed) break;
      lines.push(this.takeRest());
      start = end + 1;
    }
    return lines;
  }

  /** The line so far, which no LF has ended yet. */
  takeRest(): Buffer {
    const [first] = this.pieces;
    const line = first && this.pieces.length === 1 ? first : Buffer.concat(this.pieces);
    this.pieces = [];
    this.length = 0;
    return line;
  }
}
