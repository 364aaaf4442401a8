const TAIL_BYTES = 4096;

/** The last few kilobytes of a stream, however much it writes. */
export class Tail {
  private bytes = Buffer.alloc(0);
  private dropped = false;

  add(chunk: Buffer): void {
    this.dropped ||= this.bytes.length + chunk.length > TAIL_BYTES;
    this.bytes = Buffer.concat([this.bytes, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
  }

  toString(): string {
    return `${this.dropped ? "…" : ""}${this.bytes.toString()}`;
  }
}
