// The log that scripted agents keep of what they receive and send. The judges of runtimes read it.
import { appendFileSync, openSync } from "node:fs";
import { join } from "node:path";

export type JournalEvent =
  | { event: "started" }
  | {
      event: "received";
      text: string;
      head?: string;
      utf8: boolean;
      partial?: boolean;
      key?: string;
      fault?: string;
    }
  // A framed message, or else raw bytes; `text` is how they begin.
  | { event: "replied" | "wrote"; key: string; text?: string };

/** `at` is in milliseconds since the epoch. `agent` is a process id, or 0 for the HTTP agent. */
export type JournalEntry = JournalEvent & { at: number; agent: number };

export const JOURNAL_FILE = "journal.jsonl";

/**
 * Past this an agent stops keeping its journal, so that a runtime in a loop cannot fill the disk.
 */
const JOURNAL_BYTES = 16 * 1024 * 1024;
const NOTED_BYTES = 400;

export const openJournal = (folder: string): number => openSync(join(folder, JOURNAL_FILE), "a");

/** Appends one agent's events to a journal, given by its path or its descriptor. */
export function journalWriter(journal: number | string, agent: number) {
  let room = JOURNAL_BYTES;
  return (event: JournalEvent, at = Date.now()): void => {
    const line = `${JSON.stringify({ at, agent, ...event })}\n`;
    room -= line.length;
    if (room > 0) appendFileSync(journal, line);
  };
}

/** As much of an agent's output as the journal keeps. */
export function beginningOf(bytes: Buffer): string {
  const more = bytes.length - NOTED_BYTES;
  return bytes.toString("utf8", 0, NOTED_BYTES) + (more > 0 ? `…[${more} more bytes]` : "");
}
