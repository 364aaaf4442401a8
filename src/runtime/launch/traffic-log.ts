import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { JOURNAL_FILE, type JournalEntry } from "../../../fault-agents/journal.js";
import type { Context } from "../../core/context.js";
import type { Traffic } from "../../core/events.js";
import { parseJson, shorten } from "../../protocol/json.js";
import { journalSize } from "./written.js";

const POLL_MS = 50;
const MAX_MESSAGE = 2000;

/**
 * Tells what passes between one launch of a runtime and its agents as it happens, for --verbose.
 */
export class TrafficLog {
  private readonly timer = setInterval(() => this.readJournal(), POLL_MS).unref();
  /** Process ids, in the order in which the agents first appeared. */
  private readonly agents: number[] = [];
  /** That of the folder, so that --keep saves its files under the same name. */
  private readonly name: string;
  private bytesRead = 0;

  constructor(
    private readonly folder: string,
    private readonly emit: Context["emit"],
  ) {
    this.name = basename(folder);
  }

  note(text: string): void {
    this.emit({ type: "traffic", peer: this.name, direction: "note", text });
  }

  /** Tells the rest of the journal, and then how the launch ended. */
  end(how: string): void {
    clearInterval(this.timer);
    this.readJournal();
    this.note(how);
  }

  private readJournal(): void {
    if (journalSize(this.folder) <= this.bytesRead) return;
    const unread = readFileSync(join(this.folder, JOURNAL_FILE)).subarray(this.bytesRead);
    // An agent may be in the middle of the last line.
    const wholeLines = unread.subarray(0, unread.lastIndexOf("\n") + 1);
    this.bytesRead += wholeLines.length;
    for (const line of wholeLines.toString().split("\n")) {
      const entry = parseJson(line) as JournalEntry | undefined;
      if (entry) this.tellEntry(entry);
    }
  }

  private tellEntry(entry: JournalEntry): void {
    if (!this.agents.includes(entry.agent)) this.agents.push(entry.agent);
    const peer = `agent ${this.agents.indexOf(entry.agent) + 1} of ${this.name}`;
    const tell = (direction: Traffic["direction"], text: string) =>
      this.emit({ type: "traffic", peer, direction, text: shorten(text, MAX_MESSAGE) });
    if (entry.event === "started") return tell("note", "started");
    if (entry.event !== "received") return tell("received", entry.text ?? "");
    tell("sent", entry.text);
    if (entry.fault !== undefined) tell("note", `plays the fault ${entry.fault}`);
  }
}
