import { isUtf8 } from "node:buffer";
import { openSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { redactorFor } from "../../secrets/redact.js";
import { isUrl } from "../../core/target-options.js";
import { inMebibytes, MESSAGE_BYTES } from "../../protocol/limits.js";
import type { Transport } from "../../protocol/roles.js";
import { messageOf } from "../../system/errors.js";
import { makeFolder } from "../../system/write-file.js";
import type { Entry, EntryOf, Heading } from "../recording.js";
import { maskMessage } from "./mask.js";

/** An agent that writes for ever must not fill the disk. */
const RECORDING_BYTES = 1024 * 1024 * 1024;
/** JSON takes six bytes for each of these. */
const CONTROL_CHARACTER = /[^\t\n\r -\uffff]/;

export const TOO_LARGE = `a message is larger than ${inMebibytes(MESSAGE_BYTES)}, the most that this tool reads`;

type Untimed<Each> = Each extends unknown ? Omit<Each, "at_ms"> : never;

interface Options {
  folder: string;
  target: string;
  headers: Record<string, string>;
  runtimeTransport: Transport;
  warn: (message: string) => void;
}

/** Writes one recording. Each entry is in the file before its bytes go on, so a kill loses nothing that was acted on. */
export class Recorder {
  private readonly startedMs = performance.now();
  private readonly file: string;
  private readonly heading: Heading;
  private fd: number | undefined;
  private hasFailed = false;
  private room = RECORDING_BYTES;
  private redactor;

  constructor(private readonly options: Options) {
    const { folder, target, headers, runtimeTransport } = options;
    this.redactor = this.redactorWith({});
    this.heading = {
      recording_version: 1,
      intact: true,
      started_at: new Date().toISOString(),
      target: this.redactor.given(target),
      cwd: process.cwd(),
      header_names: Object.keys(headers),
      agent_transport: isUrl(target) ? "http" : "stdio",
      runtime_transport: runtimeTransport,
    };
    // Names sort by time. Containers that share a folder may share a process id too.
    const stamp = this.heading.started_at.replace(/[-:.]/g, "");
    this.file = join(folder, `${stamp}-${Math.random().toString(36).slice(2, 8)}.jsonl`);
    this.write(() => `${JSON.stringify(this.heading)} `);
  }

  /** From now on, also masks the credentials in these headers, which the runtime sent. */
  alsoMask(headers: Record<string, string>): void {
    this.redactor = this.redactorWith(headers);
  }

  readonly mask = (text: string): string => this.redactor.echoed(text);

  note(entry: Untimed<Entry>): void {
    this.write(() => this.lineOf(entry));
  }

  /** Takes whole messages only, so that no secret is cut in two. */
  noteMessage(entry: Untimed<EntryOf<"sent" | "received">>, bytes: Buffer): void {
    this.write(() => {
      const masked = maskMessage(bytes, this.mask);
      const text = masked.toString();
      const isPlain = isUtf8(masked) && !CONTROL_CHARACTER.test(text);
      return this.lineOf(isPlain ? { ...entry, text } : { ...entry, base64: masked.toString("base64") });
    });
  }

  private lineOf(entry: Untimed<Entry>): string {
    return JSON.stringify({ at_ms: Math.round((performance.now() - this.startedMs) * 10) / 10, ...entry });
  }

  private redactorWith(runtimeHeaders: Record<string, string>) {
    const { target, headers } = this.options;
    return redactorFor({ target, headers: { ...runtimeHeaders, ...headers }, env: {} });
  }

  private write(makeLine: () => string): void {
    if (this.hasFailed) return;
    try {
      const line = `${makeLine()}\n`;
      if ((this.room -= line.length) < 0) throw new Error(`it has reached ${inMebibytes(RECORDING_BYTES)}`);
      if (this.fd === undefined) makeFolder(dirname(this.file));
      writeFileSync((this.fd ??= openSync(this.file, "wx", 0o600)), line);
    } catch (error) {
      this.hasFailed = true;
      this.options.warn(`cannot record to ${this.file}: ${messageOf(error)}. The traffic goes on unrecorded.`);
      this.markIncomplete();
    }
  }

  /** Overwriting needs no more room on a full disk. The heading ends in a space, for the extra letter of `false`. */
  private markIncomplete(): void {
    try {
      if (this.fd !== undefined) writeSync(this.fd, JSON.stringify({ ...this.heading, intact: false }), 0);
    } catch {
      // Then the heading was never written whole, which says the same.
    }
  }
}
