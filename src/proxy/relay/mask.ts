import { isUtf8 } from "node:buffer";
import { isProtocolWord, MASK } from "../../secrets/hide.js";
import { parseJson } from "../../protocol/json.js";

/** A string, or a run of digits longer than any error code and most token counts. */
const STRING_OR_DIGITS = /"[^"\\]*(?:\\.[^"\\]*)*"|\d{6,}/g;

/** Masks the secrets in one whole message, and leaves it as valid or as broken as it was. */
export function maskMessage(bytes: Buffer, mask: (text: string) => string): Buffer {
  const text = bytes.toString();
  const masked = maskText(text, mask);
  if (masked === text) return bytes;
  if (isUtf8(bytes)) return Buffer.from(masked);
  // Decoding gave U+FFFD for each byte that is not UTF-8, so such a byte is put back there.
  const pieces = masked.split("\ufffd").map((piece) => Buffer.from(piece).toString("latin1"));
  return Buffer.from(pieces.join("\xff"), "latin1");
}

function maskText(text: string, mask: (text: string) => string): string {
  const masked = mask(text);
  const hasEscapes = text.includes("\\");
  if (masked === text && !hasEscapes) return text;
  if (parseJson(text) === undefined) return masked;
  if (masked === text && !hasEscapedSecret(text, mask)) return text;
  return text.replace(STRING_OR_DIGITS, (token) => {
    if (!token.startsWith('"')) return mask(token).replaceAll(MASK, "1");
    const value = JSON.parse(token) as string;
    const hidden = mask(value);
    return hidden === value || isProtocolWord(value) ? token : JSON.stringify(hidden);
  });
}

/** An escape can spell a secret in a way that only a parser sees. */
function hasEscapedSecret(json: string, mask: (text: string) => string): boolean {
  const escaped = (json.match(STRING_OR_DIGITS) ?? []).filter((token) => token.includes("\\"));
  // One search of all such strings costs far less than one for each.
  const unescaped = (JSON.parse(`[${escaped.join()}]`) as string[]).join("\n");
  return mask(unescaped) !== unescaped;
}
