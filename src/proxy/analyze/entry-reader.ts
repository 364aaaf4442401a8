import type { Exchange } from "../../agent/record/record.js";
import { MESSAGE_VALUES } from "../../protocol/limits.js";
import type { Entry } from "../recording.js";

/** Turns the entries of one recording into records. */
export interface EntryReader {
  read(entry: Entry): void;
  finish(): void;
}

export const TOO_COMPLEX = `a message has more than ${MESSAGE_VALUES} JSON values, the most that this tool reads`;

/** Only the runtime knows its timeout, so a call that it gave up on is shown, and is no violation. */
export function describeGivingUp({ sentMs }: Exchange, how: string, atMs: number): string {
  return `the runtime gave up on this call: after ${((atMs - sentMs) / 1000).toFixed(1)} s with no reply, ${how}`;
}

export const ENDS_UNANSWERED = "no reply is recorded: the runtime gave up on this call, or the recording stopped first";
