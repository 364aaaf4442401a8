import type { AgentRecord, Exchange } from "../record/record.js";

/**
 * After this many lines or events that answer nothing, the agent is taken to be writing for ever.
 */
export const FLOOD_MESSAGES = 20_000;
export const STILL_STARTING =
  "The agent may still have been starting: if so, give it longer with --timeout";

export interface Pauses {
  /** Between the pieces of a message. */
  pauseMs: number;
  /** For a move that is sent `beside` something: how long that stays open. */
  holdMs: number;
}

/** Carries one conversation's bytes to an agent and back. */
export interface Link {
  readonly bytesRead: number;
  /** Sends the messages without waiting for answers. What comes back is reported to the session. */
  transmit(burst: Exchange[], pauses: Pauses): Promise<void>;
  /** Whether more is expected in answer to this message. */
  isWaiting(exchange: Exchange): boolean;
  /**
   * When a wait of this length is up: how much longer to wait, because a rate limit has held a
   * request back.
   */
  extraWaitMs?(waitMs: number): number;
  /** Stops waiting for it. On stdio a late line is still read, and paired by the conversation. */
  giveUp?(exchange: Exchange): void;
  /** Closes the agent's input, and waits for its output to end. Says whether it did. */
  hangUp(waitMs: number): Promise<boolean>;
  /** After a timeout: a likely cause, as the end of a sentence. */
  explainSilence(exchange: Exchange, waitMs: number): Promise<string>;
  status(): Pick<AgentRecord, "stderr" | "exit">;
  stop(): Promise<void>;
}
