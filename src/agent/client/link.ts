import { inMebibytes, MESSAGE_BYTES, MESSAGE_VALUES } from "../../protocol/limits.js";
import { Incomplete } from "../../system/errors.js";
import type { Conversation } from "../record/conversation.js";
import type { AgentRecord, Exchange, Loss } from "../record/record.js";

/** Carries one conversation's bytes to an agent and back. */
export interface Link {
  readonly bytesRead: number;
  /** Sends the messages without waiting for answers. */
  transmit(burst: Exchange[], pauseMs: number): Promise<void>;
  /** Whether more is expected in answer to this message. */
  isWaiting(exchange: Exchange): boolean;
  /** When a wait of this length is up: how much longer to wait, because a rate limit has held a request back. */
  extraWaitMs?(waitMs: number): number;
  /** Puts on record a reply that is there, but that its framing never delivered. */
  salvage?(exchange: Exchange): void;
  /** Stops waiting for it. On stdio a late line is still read, and paired by the conversation. */
  giveUp?(exchange: Exchange): void;
  /** Closes the agent's input, and waits for its output to end. Says whether it did. */
  hangUp(waitMs: number): Promise<boolean>;
  /** After a timeout: a likely cause, as the end of a sentence. */
  explainSilence(waitMs: number): Promise<string>;
  status(): Pick<AgentRecord, "stderr" | "exit">;
  stop(): Promise<void>;
}

/** What a link reports to. */
export interface Listener {
  conversation: Conversation;
  signal: AbortSignal;
  now(): number;
  /** Something has arrived. */
  wake(): void;
  end(cause: Loss["cause"], detail: string): void;
  /** The run cannot go on, through no fault of the agent. */
  fail(error: Error): void;
}

export const STILL_STARTING = "The agent may still have been starting: if so, give it longer with --timeout";

const EXCESS = { bytes: `more than ${inMebibytes(MESSAGE_BYTES)}`, values: `more than ${MESSAGE_VALUES} JSON values` };

/** Gives up on a message that begins with `opening`. ECP sets no limit, so one that may be a reply is no failure. */
export function refuseOversized(listener: Listener, excess: keyof typeof EXCESS, opening: string): void {
  const detail = `a message of ${EXCESS[excess]}, the most that this tool reads`;
  if (/^\s*(\[\s*)?\{/.test(opening))
    listener.fail(new Incomplete(`The agent sent ${detail}. Test it with smaller replies.`));
  listener.end("stalled", detail);
}
