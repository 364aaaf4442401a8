import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { parse as parseYaml } from "yaml";
import type * as z from "zod";
import { isObject } from "../protocol/json.js";
import { FILE_BYTES, inMebibytes } from "../protocol/limits.js";
import { firstLineOf, UsageError } from "./errors.js";

/**
 * The parser takes a hundred times a file's size in memory. A baseline that lists every check is a
 * twentieth of this limit.
 */
const YAML_BYTES = 1024 * 1024;
const CHUNK_BYTES = 64 * 1024;

/** Turns what `read` throws into a UsageError of one line that names the file. */
export function explained<Value>(file: string, what: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw new UsageError(`${file}: ${what}: ${firstLineOf(error)}`);
  }
}

function readWithin<Value>(file: string, limit: number, read: () => Value): Value {
  return explained(file, "cannot be read", () => {
    const stats = statSync(file);
    if (stats.isDirectory()) throw new Error("it is a folder");
    if (stats.size > limit) throw new Error(`it is larger than ${inMebibytes(limit)}`);
    return read();
  });
}

/** The bytes of a file, a piece at a time. */
export function* chunksOf(file: string, limit = Infinity): Generator<Buffer> {
  const descriptor = readWithin(file, limit, () => openSync(file, "r"));
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const size = readSync(descriptor, chunk);
      if (size === 0) return;
      yield chunk.subarray(0, size);
    }
  } finally {
    closeSync(descriptor);
  }
}

/** The text of a file, a piece at a time, without a BOM. */
export function* textChunksOf(file: string, limit: number): Generator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const decode = (bytes?: Buffer) =>
    explained(file, "is not UTF-8", () => decoder.decode(bytes, { stream: bytes !== undefined }));
  for (const chunk of chunksOf(file, limit)) yield decode(chunk);
  // This refuses a file that ends in the middle of a character.
  decode();
}

export function readText(file: string, limit = FILE_BYTES): string {
  const bytes = readWithin(file, limit, () => readFileSync(file));
  return explained(file, "is not UTF-8", () =>
    new TextDecoder("utf-8", { fatal: true }).decode(bytes),
  );
}

export function readJson(file: string): unknown {
  const text = readText(file);
  return explained(file, "is not JSON", (): unknown => JSON.parse(text));
}

export function readYamlText(file: string): string {
  // YAML takes a lone CR for a line break, but the parser does not.
  return readText(file, YAML_BYTES).replace(/\r(?!\n)/g, "\n");
}

export function readYaml(file: string): unknown {
  const text = readYamlText(file);
  try {
    return parseYaml(text, { logLevel: "error" });
  } catch (error) {
    // The parser's first line ends in a colon, before an excerpt.
    const cause = firstLineOf(error).replace(/:$/, "");
    throw new UsageError(`${file}: is not YAML: ${cause}${hintOnSpaces(text)}`);
  }
}

/** The end of a complaint about YAML, for a mistake that cannot be seen in an editor. */
export function hintOnSpaces(text: string): string {
  return /(:|-|^ *)\u00a0/m.test(text)
    ? "; the file has a no-break space where YAML needs an ordinary one"
    : "";
}

/** Checks the content of one of this tool's own files, whose version is in `<kind>_version`. */
export function asFormat<Value>(
  kind: "report" | "baseline" | "case" | "recording",
  schema: z.ZodType<Value>,
  data: unknown,
  file: string,
): Value {
  const version = isObject(data) ? data[`${kind}_version`] : undefined;
  if (version === undefined) {
    throw new UsageError(`${file}: is not a ${kind} of ecp-conformance: it has no ${kind}_version`);
  }
  if (typeof version === "number" && version > 1) {
    throw new UsageError(
      `${file}: has ${kind}_version ${version}, and this release reads 1; upgrade ecp-conformance`,
    );
  }
  const parsed = explained(file, `is not a valid ${kind}`, () => schema.safeParse(data));
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const path = issue?.path.join("/") ?? "";
  throw new UsageError(`${file}: is not a valid ${kind}: /${path}: ${issue?.message ?? ""}`);
}
