import { isUtf8 } from "node:buffer";

/** A run of one short unit, such as filler or brackets, that is too long to write out. */
const LONG_RUN = /^([ -~]{1,16}?)\1{150}/;

/** Bytes as the parts that any JSON reader keeps whole. */
export function toParts(bytes) {
  if (!isUtf8(bytes)) return [{ base64: bytes.toString("base64") }];
  const text = bytes.toString();
  const parts = [];
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const run = runAt(text, at);
    if (!run) continue;
    parts.push({ text: text.slice(start, at) }, run);
    start = at + run.text.length * run.times;
    at = start - 1;
  }
  return [...parts, { text: text.slice(start) }].filter(({ text }) => text !== "");
}

export function fromParts(parts) {
  const bytesOf = ({ text, base64, times = 1 }) =>
    text === undefined ? Buffer.from(base64, "base64") : Buffer.from(text.repeat(times));
  return Buffer.concat(parts.map(bytesOf));
}

function runAt(text, at) {
  const unit = LONG_RUN.exec(text.slice(at, at + 16 * 151))?.[1];
  if (unit === undefined) return undefined;
  let times = 0;
  while (text.startsWith(unit, at + times * unit.length)) times++;
  return { text: unit, times };
}
