// The lines of a file and the rows of a CSV, as Python reads them. CSV libraries differ from it on
// stray quotes.
import { UsageError } from "../../system/errors.js";
import { textChunksOf } from "../../system/read-file.js";

const MOST_BYTES = 512 * 1024 * 1024;
const LONGEST_ROW = 16 * 1024 * 1024;

export interface Line {
  /** Counts from 1. */
  number: number;
  text: string;
}

export interface CsvRow {
  /** The number of its first line. */
  line: number;
  /** An empty line has none. Undefined if a quote is never closed. */
  fields: string[] | undefined;
}

/** LF, CRLF and CR all end a line. */
export function* linesOf(file: string): Generator<Line> {
  let number = 1;
  let text = "";
  let endedInCr = false;
  for (const chunk of textChunksOf(file, MOST_BYTES)) {
    const finishesCrLf = endedInCr && chunk.startsWith("\n");
    endedInCr = chunk.endsWith("\r");
    const [first = "", ...others] = chunk.slice(finishesCrLf ? 1 : 0).split(/\r\n?|\n/);
    text += first;
    if (text.length > LONGEST_ROW) {
      throw new UsageError(`${file}, line ${number}: has more than ${LONGEST_ROW} characters`);
    }
    for (const next of others) {
      yield { number, text };
      number++;
      text = next;
    }
  }
  if (text !== "") yield { number, text };
}

interface PartialRow {
  line: number;
  length: number;
  fields: string[];
  /** The start of a field whose quote is still open at the end of a line. */
  openField: string | undefined;
}

export function* csvRowsOf(lines: Iterable<Line>): Generator<CsvRow> {
  let row: PartialRow | undefined;
  for (const { number, text } of lines) {
    row ??= { line: number, length: 0, fields: [], openField: undefined };
    row.length += text.length + 1;
    if (row.openField !== undefined && row.length > LONGEST_ROW) break;
    addFields(row, text);
    if (row.openField !== undefined) continue;
    yield { line: row.line, fields: row.fields };
    row = undefined;
  }
  if (row) yield { line: row.line, fields: undefined };
}

function addFields(row: PartialRow, line: string): void {
  // A field that is open goes on as if its quote began this line.
  const text = row.openField === undefined ? line : `"${line}`;
  if (text === "") return;
  let at = 0;
  while (at <= text.length) {
    let field = row.openField ?? "";
    row.openField = undefined;
    if (text[at] === '"') {
      const closing = closingQuote(text, at);
      field += text.slice(at + 1, closing).replaceAll('""', '"');
      if (closing === text.length) {
        row.openField = `${field}\n`;
        return;
      }
      at = closing + 1;
    }
    // Whatever follows a closing quote is plain text up to the next comma, quotes included.
    const comma = text.indexOf(",", at);
    const end = comma < 0 ? text.length : comma;
    row.fields.push(field + text.slice(at, end));
    at = end + 1;
  }
}

/** The end of the text, if the quote at `start` stays open. */
function closingQuote(text: string, start: number): number {
  let at = text.indexOf('"', start + 1);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at < 0 ? text.length : at;
}
