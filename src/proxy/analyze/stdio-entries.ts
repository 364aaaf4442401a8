import { constants } from "node:os";
import { spellOut } from "../../agent/record/frame.js";
import { StdoutReader } from "../../agent/record/stdout.js";
import { whyUnreachable } from "../../agent/unreachable.js";
import { shorten } from "../../protocol/json.js";
import { describeExit, type Exit } from "../../system/exit.js";
import { bytesIn, type Entry, type EntryOf } from "../recording.js";
import { describeGivingUp, ENDS_UNANSWERED, type EntryReader, TOO_COMPLEX } from "./entry-reader.js";
import type { RecordedSession } from "./recorded-session.js";
import type { Remarks } from "./remarks.js";

/** The signals that one process ends another with. */
const KILLING_SIGNALS = ["SIGHUP", "SIGINT", "SIGKILL", "SIGTERM"] as const;
const EARLY_LINES = 40;
const LF = Buffer.from("\n");

/** Reads the entries of a stdio agent. It is blamed for its end only if it ended by itself while the runtime waited. */
export class StdioEntries implements EntryReader {
  private readonly reader: StdoutReader;
  /** Output from before the first request, which is judged with that. */
  private early: EntryOf<"received">[] | undefined = [];
  private unendedLine: string | undefined;
  /** How the runtime showed that it wanted no more, and whether that was by a signal. */
  private left: { how: string; isSignal: boolean } | undefined;
  /** Set if the agent closed its stdout or exited before that. */
  private ended: { atMs: number; exit?: Exit } | undefined;
  private last: Entry | undefined;

  constructor(
    private readonly name: string,
    private readonly session: RecordedSession,
    private readonly remarks: Remarks,
  ) {
    this.reader = new StdoutReader(session.conversation);
  }

  read(entry: Entry): void {
    this.last = entry;
    if (entry.event === "sent") this.send(entry);
    else if (entry.event === "received") this.receive(entry);
    else if (entry.event === "runtime-left") this.leave(`it ${entry.how}`, false, entry.at_ms);
    else if (entry.event === "signal") this.leave(`the proxy got ${entry.name}`, true, entry.at_ms);
    else if (entry.event === "stdout-closed" || entry.event === "exit") {
      if (!this.left) this.ended ??= { atMs: entry.at_ms };
      if (entry.event === "exit" && this.ended && !this.left?.isSignal)
        this.ended.exit = { code: entry.code, signal: entry.signal };
    }
  }

  finish(): void {
    const { session, ended, remarks, unendedLine } = this;
    const { conversation, waiting } = session;
    if (ended) {
      const how = ended.exit ? `the process ${describeExit(ended.exit)}` : "the process closed its stdout";
      const [first] = waiting;
      const doubt = this.doubtAbout(how);
      if (doubt !== undefined) remarks.unjudged(first ? session.whereIs(first) : this.name, doubt);
      const detail = unendedLine === undefined ? how : `${how} in mid-line: ${unendedLine}`;
      conversation.end({ cause: doubt === undefined ? "died" : "abandoned", detail, provisional: false }, ended.atMs);
      if (conversation.ending) conversation.assignLosses(conversation.ending);
      for (const exchange of waiting) session.close(exchange, { judged: true });
    } else {
      if (!this.left) for (const exchange of waiting) remarks.show(session.whereIs(exchange), ENDS_UNANSWERED);
      if (unendedLine !== undefined) remarks.show(this.name, `stdout had text that no newline ends: ${unendedLine}`);
    }
    session.flush(ended?.exit);
  }

  private send(entry: EntryOf<"sent">): void {
    if (this.left?.isSignal) return this.remarks.unjudged(this.name, `a request came after ${this.left.how}`);
    this.left = undefined;
    this.session.send(bytesIn(entry), entry.at_ms);
    const { early = [] } = this;
    this.early = undefined;
    for (const line of early) this.receive(line);
  }

  private receive(entry: EntryOf<"received">): void {
    const bytes = bytesIn(entry);
    if (entry.partial) this.unendedLine = shorten(spellOut(bytes));
    // What an agent writes as it is being stopped is no longer part of the conversation.
    if (entry.partial || this.left?.isSignal) return;
    if (this.early) {
      if (this.early.length < EARLY_LINES) this.early.push(entry);
      return;
    }
    this.session.count(bytes);
    const [frame] = this.reader.push(Buffer.concat([bytes, LF]), entry.at_ms);
    if (frame?.flaw === "too-complex") this.remarks.unjudged(this.name, TOO_COMPLEX);
  }

  private leave(how: string, isSignal: boolean, atMs: number): void {
    const { session, remarks } = this;
    const givenUp = this.left || this.ended ? [] : session.waiting;
    for (const exchange of givenUp) remarks.show(session.whereIs(exchange), describeGivingUp(exchange, how, atMs));
    if (!this.left?.isSignal) this.left = { how, isSignal };
  }

  /** Why the agent's end cannot be held against it, if it cannot. */
  private doubtAbout(how: string): string | undefined {
    const { session, ended: { exit } = {} } = this;
    const { waiting } = session;
    if (session.conversation.isExcused) return undefined;
    const unstarted = session.hasSpoken ? undefined : whyUnreachable(session.recordOf(waiting, exit));
    if (unstarted !== undefined) return unstarted;
    const wasKilled = exit
      ? KILLING_SIGNALS.some((name) => exit.signal === name || exit.code === 128 + constants.signals[name])
      : this.last?.event === "stdout-closed";
    if (waiting.length === 0)
      return wasKilled ? undefined : `${how} with no request in flight, and the runtime may have had more to send`;
    return wasKilled ? `${how} before its reply. The runtime, the system or the agent may have killed it` : undefined;
  }
}
