import { unicodeEscape } from "../protocol/json.js";

/**
 * The secret as JSON libraries and Python write it, also inside other JSON, and in URLs and Base64.
 */
export function spellingsOf(secret: string): string[] {
  const json = escapedForJson(secret);
  const python = json.replace(/\\(.)/g, (escape, char) => (char === '"' ? '"' : escape));
  const inQuotes = [
    json,
    json.replace(/[^ -~]/g, unicodeEscape),
    json.replace(/[<>&]/g, unicodeEscape),
    json.replaceAll("/", "\\/"),
    python,
    python.replaceAll("'", "\\'"),
  ];
  const percent = encodeURIComponent(secret.toWellFormed());
  const inUrls = [
    percent,
    percent.replaceAll("%2F", "/"),
    new URLSearchParams([["", secret]]).toString().slice(1),
  ];
  return [
    secret,
    ...inQuotes,
    ...inQuotes.map(escapedForJson),
    ...inUrls,
    ...inBase64(Buffer.from(secret)),
  ];
}

function escapedForJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/**
 * Its Base64 depends on where it starts within a longer text. The characters that it shares with
 * its neighbours are left out.
 */
function inBase64(bytes: Buffer): string[] {
  return [0, 1, 2].flatMap((shift) => {
    const shifted = Buffer.concat([Buffer.alloc(shift), bytes]);
    const start = Math.ceil((shift * 4) / 3);
    const end = Math.floor((shifted.length * 4) / 3);
    const encodings = [shifted.toString("base64"), shifted.toString("base64url")];
    return encodings.map((encoded) => encoded.slice(start, end));
  });
}
