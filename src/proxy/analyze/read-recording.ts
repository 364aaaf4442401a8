import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { parseJson } from "../../protocol/json.js";
import { FILE_BYTES } from "../../protocol/limits.js";
import { LineSplitter } from "../../protocol/lines.js";
import { messageOf, UsageError } from "../../system/errors.js";
import { asFormat } from "../../system/read-file.js";
import { type Entry, entrySchema, type Heading, headingSchema } from "../recording.js";
import type { Remarks } from "./remarks.js";

const CHUNK_BYTES = 64 * 1024;

export interface Recording {
  name: string;
  heading: Heading;
  /** Read from the file as they are needed. They end where nothing more can be trusted. */
  entries: Iterable<Entry>;
}

/** The recordings in a folder, oldest first, or the one file. */
export function recordingsAt(path: string): string[] {
  try {
    if (!statSync(path).isDirectory()) return [path];
    const names = readdirSync(path).filter((name) => /^[^.].*\.jsonl$/i.test(name));
    return names.sort().map((name) => join(path, name));
  } catch (error) {
    throw new UsageError(`${path}: cannot be read: ${messageOf(error)}`);
  }
}

/** Undefined if the file ends before its heading does. */
export function headingOf(file: string): Heading | undefined {
  const [{ text, isWhole } = { text: "", isWhole: false }] = linesOf(file);
  const data = parseJson(text);
  if (data === undefined && !isWhole && '{"recording_version"'.startsWith(text.slice(0, 20))) return undefined;
  return asFormat("recording", headingSchema, data, file);
}

export function openRecording(file: string, remarks: Remarks): Recording | undefined {
  const [name, heading] = [basename(file), headingOf(file)];
  if (!heading?.intact)
    remarks.unjudged(name, "the recording is incomplete, since the proxy could not write all of it");
  return heading && { name, heading, entries: entriesOf(file, remarks) };
}

function* entriesOf(file: string, remarks: Remarks): Generator<Entry> {
  let number = 0;
  for (const { text, isWhole } of linesOf(file)) {
    if (++number === 1 || text === "") continue;
    const { data: entry } = entrySchema.safeParse(parseJson(text));
    const where = `${basename(file)}, line ${number}`;
    if (!entry && !isWhole) {
      remarks.show(where, "the recording was cut short, so this entry is left out");
      return;
    }
    if (!entry) {
      remarks.unjudged(where, "the recording is damaged from here on");
      return;
    }
    if (entry.event === "gap") {
      remarks.unjudged(where, entry.why);
      return;
    }
    yield entry;
  }
}

function* linesOf(file: string): Generator<{ text: string; isWhole: boolean }> {
  const splitter = new LineSplitter(FILE_BYTES);
  let fd: number | undefined;
  try {
    fd = openSync(file, "r");
    for (let size = 1; size > 0 && !splitter.overflowed;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      size = readSync(fd, chunk);
      // Trimming takes a BOM and a CR too.
      for (const line of splitter.push(chunk.subarray(0, size))) yield { text: line.toString().trim(), isWhole: true };
    }
  } catch (error) {
    throw new UsageError(`${file}: cannot be read: ${messageOf(error)}`);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
  if (splitter.overflowed) yield { text: "too long", isWhole: true };
  else yield { text: splitter.takeRest().toString().trim(), isWhole: false };
}
