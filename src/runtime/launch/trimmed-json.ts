// A report may echo megabytes of an agent's output, which no check reads, and many reports are held at once.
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

/** The bytes of a JSON file, with each long string replaced by a few words and each run of spaces by one. */
export function readTrimmed(file: string, size: number): Trimmed {
  const kept = Buffer.allocUnsafe(Math.min(size, MOST_KEPT_BYTES));
  let [length, values] = [0, 0];
  let [inString, isEscaped, stringStart, stringBytes] = [false, false, 0, 0];
  for (const chunk of chunksOf(file)) {
    // An iterator over the bytes takes five times as long.
    for (let at = 0, byte; (byte = chunk[at]) !== undefined; at++) {
      if (!inString) {
        if (byte === SPACE && kept[length - 1] === SPACE) continue;
        if (byte === QUOTE) [inString, stringStart, stringBytes] = [true, length + 1, 0];
        else if (BEGINS_VALUE.has(byte)) values++;
      } else if (byte === QUOTE && !isEscaped) {
        inString = false;
        if (stringBytes > LONGEST_STRING_BYTES)
          length = stringStart + kept.write(LONG_STRING, stringStart);
      } else {
        isEscaped = byte === BACKSLASH && !isEscaped;
        if (++stringBytes > LONGEST_STRING_BYTES) continue;
      }
      if (length === kept.length)
        return { problem: `is over ${inMebibytes(MOST_KEPT_BYTES)} without its long texts` };
      kept[length++] = byte;
    }
    if (values > MOST_VALUES) return { problem: `holds more than ${MOST_VALUES} values` };
  }
  return { bytes: kept.subarray(0, length) };
}
