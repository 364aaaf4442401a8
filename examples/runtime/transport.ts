/** Moves messages as text. It needs no timer: the client's deadline covers the whole call. */
export interface Transport {
  send(request: string): void;
  /** The agent's next message. Rejects if there can be none. */
  receive(): Promise<string>;
  close(): Promise<void>;
}

export const MAX_MESSAGE_LENGTH = 16 * 1024 * 1024;
