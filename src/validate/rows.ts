// The lines of a file and the rows of a CSV, as Python reads them. CSV libraries differ from it on stray quotes.
import { UsageError } from "../system/errors.js";
import { textChunksOf } from "../system/read-file.js";

const MOST_BYTES = 512 * 1024 * 1024;
const LONGEST_ROW = 16 * 1024 * 1024;

/** Each line after its number. LF, CRLF and CR all end a line. */
export function* linesOf(file: string): Generator<[number, string]> {
  let [number, rest, endedInCr] = [1, "", false];
  for (const chunk of textChunksOf(file, MOST_BYTES)) {
    const [first = "", ...others] = chunk
      .slice(endedInCr && chunk.startsWith("\n") ? 1 : 0)
      .split(/\r\n?|\n/);
    [rest, endedInCr] = [rest + first, chunk.endsWith("\r")];
    if (rest.length > LONGEST_ROW)
      throw new UsageError(`${file}, line ${number}: has more than ${LONGEST_ROW} characters`);
    for (const next of others) {
      yield [number++, rest];
      rest = next;
    }
  }
  if (rest !== "") yield [number, rest];
}

/** Each row after the number of its first line. An empty line has no fields. Undefined is a quote never closed. */
export function* csvRowsOf(
  lines: Iterable<[number, string]>,
): Generator<[number, string[] | undefined]> {
  let [start, length, fields, open]: [number, number, string[], string] = [0, 0, [], ""];
  for (const [number, line] of lines) {
    if (open === "") [start, length, fields] = [number, 0, []];
    if ((length += line.length + 1) > LONGEST_ROW && open !== "") break;
    const text = open === "" ? line : `"${line}`;
    for (let at = 0; text !== "" && at <= text.length;) {
      const closing = text[at] === '"' ? closingQuote(text, at) : at - 1;
      // Whatever follows the closing quote is plain text up to the next comma, quotes included.
      const comma = text.indexOf(",", closing + 1);
      const end = comma < 0 ? text.length : comma;
      const quoted = closing < at ? "" : text.slice(at + 1, closing).replaceAll('""', '"');
      const field = open + quoted + text.slice(closing + 1, end);
      [open, at] = [closing === text.length ? `${field}\n` : "", end + 1];
      if (open === "") fields.push(field);
    }
    if (open === "") yield [start, fields];
  }
  if (open !== "") yield [start, undefined];
}

/** The end of the text, if the quote at `start` stays open. */
function closingQuote(text: string, start: number): number {
  let at = text.indexOf('"', start + 1);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at < 0 ? text.length : at;
}
