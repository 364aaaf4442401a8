import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { parseJson } from "../../protocol/json.js";
import { FILE_BYTES } from "../../protocol/limits.js";
import { LineSplitter } from "../../protocol/lines.js";
import { messageOf, UsageError } from "../../system/errors.js";
import { asFormat, chunksOf } from "../../system/read-file.js";
import { type Entry, type Heading, headingSchema, toEntry } from "../recording.js";
import type { Remarks } from "./remarks.js";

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
  const [first] = linesOf(file);
  const { text = "", isWhole = false } = first ?? {};
  const data = parseJson(text);
  const beginsLikeHeading = '{"recording_version"'.startsWith(text.slice(0, 20));
  if (data === undefined && !isWhole && beginsLikeHeading) return undefined;
  return asFormat("recording", headingSchema, data, file);
}

/** The entries end where nothing more can be trusted. */
export function* entriesOf(file: string, remarks: Remarks): Generator<Entry> {
  let number = 0;
  for (const { text, isWhole } of linesOf(file)) {
    number++;
    if (number === 1 || text === "") continue;
    const entry = toEntry(parseJson(text));
    const where = `${basename(file)}, line ${number}`;
    if (!entry) {
      if (isWhole) remarks.unjudged(where, "the recording is damaged from here on");
      else remarks.note(where, "the recording was cut short, so this entry is left out");
      return;
    }
    // A gap in one HTTP call spoils only that call. Any other spoils all that follows.
    if (entry.event === "gap" && entry.request === undefined) {
      remarks.unjudged(where, entry.why);
      return;
    }
    yield entry;
  }
}

function* linesOf(file: string): Generator<{ text: string; isWhole: boolean }> {
  const splitter = new LineSplitter(FILE_BYTES);
  for (const chunk of chunksOf(file)) {
    // Trimming takes a BOM and a CR too.
    for (const line of splitter.push(chunk)) yield { text: line.toString().trim(), isWhole: true };
    if (splitter.overflowed) break;
  }
  if (splitter.overflowed) yield { text: "too long", isWhole: true };
  else yield { text: splitter.takeRest().toString().trim(), isWhole: false };
}
