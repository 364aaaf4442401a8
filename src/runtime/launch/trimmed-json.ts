// A report may echo megabytes of an agent's output, which no check reads, and many reports are held
// at once.
import { inMebibytes } from "../../protocol/limits.js";
import { chunksOf } from "../../system/read-file.js";

const LONGEST_STRING_BYTES = 20_000;
const LONG_STRING = "(a long text)";
const MOST_KEPT_BYTES = 8 * 1024 * 1024;
/** Parsing takes some fifty bytes for each value, however short its text. */
const MOST_VALUES = 300_000;

const [QUOTE, BACKSLASH, SPACE] = Buffer.from('"\\ ');
const BEGINS_VALUE = new Set(Buffer.from(",[{"));

type Trimmed = { bytes: Buffer; problem?: undefined } | { bytes?: undefined; problem: string };

/**
 * The bytes of a JSON file, with each long string replaced by a few words and each run of spaces by
 * one.
 */
export function readTrimmed(file: string, size: number): Trimmed {
  const kept = Buffer.allocUnsafe(Math.min(size, MOST_KEPT_BYTES));
  let length = 0;
  let values = 0;
  let inString = false;
  let isEscaped = false;
  let stringStart = 0;
  let stringBytes = 0;

  /** Follows the syntax of JSON, and says whether the byte is kept. */
  const keeps = (byte: number): boolean => {
    if (inString && (byte !== QUOTE || isEscaped)) {
      isEscaped = byte === BACKSLASH && !isEscaped;
      stringBytes++;
      return stringBytes <= LONGEST_STRING_BYTES;
    }
    if (inString) {
      inString = false;
      const isLong = stringBytes > LONGEST_STRING_BYTES;
      if (isLong) length = stringStart + kept.write(LONG_STRING, stringStart);
    } else if (byte === QUOTE) {
      inString = true;
      stringStart = length + 1;
      stringBytes = 0;
    } else if (BEGINS_VALUE.has(byte)) {
      values++;
    }
    return byte !== SPACE || kept[length - 1] !== SPACE;
  };

  for (const chunk of chunksOf(file)) {
    // An iterator over the bytes takes five times as long.
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] ?? 0;
      if (!keeps(byte)) continue;
      if (length === kept.length) {
        return { problem: `is over ${inMebibytes(MOST_KEPT_BYTES)} without its long texts` };
      }
      kept[length++] = byte;
    }
    if (values > MOST_VALUES) return { problem: `holds more than ${MOST_VALUES} values` };
  }
  return { bytes: kept.subarray(0, length) };
}
