import { randomUUID } from "node:crypto";
import {
  closeSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { Incomplete, isShortage, messageOf, UsageError } from "./errors.js";

export const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });

/** The file is never seen half written. Only its owner may read a private one. */
export function writeAtomically(
  file: string,
  text: string | Iterable<string>,
  isPrivate = false,
): void {
  const pieces = typeof text === "string" ? [text] : text;
  const mode = isPrivate ? 0o600 : 0o666;
  try {
    replace(file, pieces, mode);
  } catch (cause) {
    throw new Incomplete(cannotWrite(file, cause), { cause });
  }
}

function replace(file: string, pieces: Iterable<string>, mode: number): void {
  makeFolder(dirname(file));
  const existing = statOf(file);
  // Renaming would replace a link, or a device such as /dev/stdout, in place of writing to it.
  if (existing && !existing.isFile()) return write(file, pieces);
  const place = existing ? realpathSync(file) : file;
  const temporary = temporaryBeside(place);
  try {
    write(temporary, pieces, mode);
    renameSync(temporary, place);
  } finally {
    rmSync(temporary, { force: true });
  }
}

function write(file: string, pieces: Iterable<string>, mode?: number): void {
  const descriptor = openSync(file, "w", mode);
  try {
    for (const piece of pieces) writeFileSync(descriptor, piece);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Throws if the file cannot be written, so that this is known before any step is paid for. Makes
 * the file's folder.
 */
export function checkWritable(file: string, flag: string): void {
  try {
    const existing = statOf(file);
    if (existing?.isDirectory()) throw new Error("it is a folder");
    if (existing && !existing.isFile()) return;
    makeFolder(dirname(file));
    const probe = temporaryBeside(file);
    writeFileSync(probe, "");
    rmSync(probe);
  } catch (error) {
    if (isShortage(error)) throw new Incomplete(cannotWrite(file, error), { cause: error });
    throw new UsageError(`${flag}: ${cannotWrite(file, error)}`);
  }
}

// Node's recursive mkdir loops for ever under /proc, where a missing parent cannot be made.
export function makeFolder(folder: string): void {
  if (statOf(folder)) return;
  makeFolder(dirname(folder));
  try {
    mkdirSync(folder);
  } catch (error) {
    // Another process may have made it meanwhile.
    if (!statOf(folder)) throw error;
  }
}

function cannotWrite(file: string, error: unknown): string {
  // Node ends its message with the system call and its path, which may be that of the temporary
  // file.
  const cause = messageOf(error).replace(/, \w+( '.*)?$/s, "");
  return `cannot write ${file}: ${cause}`;
}

const temporaryBeside = (file: string) => join(dirname(file), `.ecp-${randomUUID()}.tmp`);
