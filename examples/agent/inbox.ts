import { MAX_MESSAGE_BYTES } from "./json.js";

/**
 * Collects the pieces of one message. Past the limit it keeps only enough for the message to be
 * refused.
 */
export class Inbox {
  #pieces: Buffer[] = [];
  #size = 0;

  add(piece: Buffer): void {
    if (this.#size <= MAX_MESSAGE_BYTES) this.#pieces.push(piece);
    this.#size += piece.length;
  }

  take(): Buffer {
    const message = Buffer.concat(this.#pieces);
    this.#pieces = [];
    this.#size = 0;
    return message;
  }
}
