import { isUtf8 } from "node:buffer";
import { openSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { Emit, WireEvent } from "../../agent/record/wire-event.js";
import { isUrl } from "../../core/target-options.js";
import type { Transport } from "../../protocol/ecp.js";
import { unlessThrown } from "../../protocol/json.js";
import { inMebibytes } from "../../protocol/limits.js";
import { redactorFor } from "../../secrets/redact.js";
import { messageOf } from "../../system/errors.js";
import { makeFolder } from "../../system/write-file.js";
import type { Entry, Heading } from "../recording.js";
import { maskMessage } from "./mask.js";

/** An agent that writes for ever must not fill the disk. */
const RECORDING_BYTES = 1024 * 1024 * 1024;
/**
 * A message of this size is masked and written after a short delay, so that it is relayed first.
 */
const LARGE = { bytes: 128 * 1024, delayMs: 2 };
/** JSON takes six bytes for each of these. */
const CONTROL_CHARACTER = /[^\t\n\r -\uffff]/;
/** The members of an event that can quote the agent. */
const QUOTING = ["content_type", "content_encoding", "location", "error", "why"];

interface Options {
  folder: string;
  target: string;
  headers: Record<string, string>;
  runtimeTransport: Transport;
  warn: (message: string) => void;
}

/** Writes one recording. Whenever it lacks a message that has been relayed, its heading says so. */
export class Recorder {
  private readonly startedMs = performance.now();
  private readonly file: string;
  private readonly heading: Heading;
  private readonly unwritten: Entry[] = [];
  private fd: number | undefined;
  private room = RECORDING_BYTES;
  private calls = 0;
  private credentials: Record<string, string> = {};
  private redactor;

  constructor(private readonly options: Options) {
    const { folder, target, headers, runtimeTransport } = options;
    this.redactor = redactorFor({ target, headers, env: {} });
    this.heading = {
      recording_version: 1,
      intact: true,
      started_at: new Date().toISOString(),
      target: this.redactor.mask(target),
      cwd: process.cwd(),
      header_names: Object.keys(headers),
      agent_transport: isUrl(target) ? "http" : "stdio",
      runtime_transport: runtimeTransport,
    };
    // Names sort by time. Containers that share a folder may share a process id too.
    const stamp = this.heading.started_at.replace(/[-:.]/g, "");
    this.file = join(folder, `${stamp}-${Math.random().toString(36).slice(2, 8)}.jsonl`);
    try {
      makeFolder(folder);
      this.fd = openSync(this.file, "wx", 0o600);
      writeFileSync(this.fd, `${JSON.stringify(this.heading)} \n`);
    } catch (error) {
      this.giveUp(error);
    }
  }

  /** Takes whole messages only, so that no secret is cut in two. */
  readonly note = (event: WireEvent, request?: number): void => {
    const entry = {
      at_ms: Math.round((performance.now() - this.startedMs) * 10) / 10,
      request,
      ...event,
    };
    const isLarge = "bytes" in event && event.bytes.length >= LARGE.bytes;
    if (this.unwritten.length > 0) {
      this.unwritten.push(entry);
    } else if (isLarge) {
      this.unwritten.push(entry);
      this.markIntact(false);
      setTimeout(() => this.flush(), LARGE.delayMs);
    } else {
      this.write(entry);
    }
  };

  /** Takes the events of one HTTP call. */
  nextCall(): Emit {
    const request = ++this.calls;
    return (event) => this.note(event, request);
  }

  /** From now on, also masks the credentials in these headers, which the runtime sent. */
  alsoMask(credentials: Record<string, string>): void {
    if (Object.entries(credentials).every(([name, value]) => this.credentials[name] === value)) {
      return;
    }
    this.flush();
    Object.assign(this.credentials, credentials);
    const headers = { ...this.credentials, ...this.options.headers };
    this.redactor = redactorFor({ target: this.options.target, headers, env: {} });
  }

  warn(message: string): void {
    this.options.warn(this.redactor.mask(message));
  }

  flush(): void {
    if (this.unwritten.length === 0) return;
    for (const entry of this.unwritten.splice(0)) this.write(entry);
    this.markIntact(true);
  }

  private write(entry: Entry): void {
    if (this.fd === undefined) return;
    try {
      const line = `${JSON.stringify(this.masked(entry))}\n`;
      this.room -= line.length;
      if (this.room < 0) throw new Error(`it has reached ${inMebibytes(RECORDING_BYTES)}`);
      writeFileSync(this.fd, line);
    } catch (error) {
      this.giveUp(error);
    }
  }

  /** The entry as it is saved. It is changed in place, since copying would slow each round trip. */
  private masked(entry: Entry): object {
    const saved = entry as Record<string, unknown>;
    const { mask } = this.redactor;
    for (const name of QUOTING) {
      if (typeof saved[name] === "string") saved[name] = mask(saved[name]);
    }
    if (!("bytes" in entry)) return saved;
    const bytes = maskMessage(entry.bytes, mask);
    const text = bytes.toString();
    if (isUtf8(bytes) && !CONTROL_CHARACTER.test(text)) saved.text = text;
    else saved.base64 = bytes.toString("base64");
    saved.bytes = undefined;
    return saved;
  }

  private giveUp(error: unknown): void {
    this.warn(
      `cannot record to ${this.file}: ${messageOf(error)}. The traffic goes on unrecorded.`,
    );
    this.markIntact(false);
    this.fd = undefined;
  }

  /**
   * Overwriting needs no more room on a full disk. The heading ends in a space, for the extra
   * letter of `false`.
   */
  private markIntact(intact: boolean): void {
    const { fd } = this;
    const text = JSON.stringify({ ...this.heading, intact }) + (intact ? " " : "");
    // If this fails, the heading was never written whole, which says that the recording is
    // incomplete.
    if (fd !== undefined) unlessThrown(() => writeSync(fd, text, 0));
  }
}
