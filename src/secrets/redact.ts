import { unicodeEscape } from "../protocol/json.js";
import type { CheckResult, Failure } from "../report/schema.js";
import { type SecretSources, secretsIn } from "./secrets.js";

export const MASK = "[redacted]";
/** Records cut long text, and targets print parts of values, so any piece of a secret this long is masked. */
const PIECE = 8;
/** Members of a record that hold our own fixed words. */
const FIXED = new Set(["kind", "transport", "direction", "allowed", "fault"]);
const PROTOCOL_WORDS = "jsonrpc agent/initialize agent/step agent/reset protocol_version application/json hello";

export interface Redactor {
  /** For what the user typed, which must stay usable: whole secrets only. */
  given: (text: string) => string;
  /** For this tool's own text. It may quote the target, but a secret that is one of our words is no reason to garble it. */
  own: (text: string) => string;
  /** For text from the target. */
  echoed: (text: string) => string;
  record: (record: Failure["record"]) => Failure["record"];
}

/** `checks` tell which words are this tool's own. */
export function redactorFor(
  sources: SecretSources,
  checks: readonly Pick<CheckResult, "id" | "rule" | "fix">[] = [],
): Redactor {
  const secrets = secretsIn(sources);
  const ownWords = [PROTOCOL_WORDS, ...checks.flatMap(({ id, rule, fix }) => [id, rule.text, fix])].join(" ");
  const spellings = new Set(secrets.flatMap(spellingsOf));
  const pieces = [...new Set([...spellings].flatMap(piecesOf))];
  const foreign = [...spellings, ...pieces].filter((piece) => !ownWords.includes(piece));

  const own = masking(foreign);
  const echoed = masking([...new Set([...secrets, ...foreign])]);
  const deep = (value: unknown, mask: (text: string) => string): unknown => {
    if (typeof value === "string") return mask(value);
    if (Array.isArray(value)) return value.map((item) => deep(item, mask));
    if (typeof value !== "object" || value === null) return value;
    const isOwn = "direction" in value && value.direction !== "received";
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => [key, FIXED.has(key) ? member : deep(member, isOwn ? own : mask)]),
    );
  };
  return {
    given: masking(secrets),
    own,
    echoed,
    record: (record) => deep(record, echoed) as Failure["record"],
  };
}

function masking(secrets: string[]): (text: string) => string {
  return (whole) => {
    const text = whole.replace(/(:\/\/)[^\s/?#"']+@/g, `$1${MASK}@`);
    const places = secrets.flatMap((secret) => placesOf(secret, text)).sort(([a], [b]) => a - b);
    let [masked, from] = ["", 0];
    for (const [start, end] of places) {
      if (start > from || masked === "") masked += text.slice(from, start) + MASK;
      from = Math.max(from, end);
    }
    return masked + text.slice(from);
  };
}

/** A short word or number counts only where it stands alone, so that `json` leaves `jsonrpc` as it is. */
function placesOf(secret: string, text: string): [start: number, end: number][] {
  const isWord = secret.length < PIECE && /^([a-z]+|\d+)$/.test(secret);
  const places: [number, number][] = [];
  for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + 1)) {
    const end = start + secret.length;
    const isInside = () =>
      /(?<!\\|%\w)[a-z\d]$/i.test(text.slice(Math.max(0, start - 3), start)) || /[a-z\d]/i.test(text.charAt(end));
    if (!isWord || !isInside()) places.push([start, end]);
  }
  return places;
}

function spellingsOf(secret: string): string[] {
  const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
  const ascii = escaped(secret).replace(/[^ -~]/g, unicodeEscape);
  const inJson = [escaped(secret), ascii, escaped(escaped(secret)), escaped(ascii)];
  return [secret, ...inJson, encodeURIComponent(secret.toWellFormed()), ...base64Of(Buffer.from(secret))];
}

/** Its Base64 depends on where it starts within a longer text. The characters that it shares with its neighbours are left out. */
function base64Of(bytes: Buffer): string[] {
  return [0, 1, 2].flatMap((shift) =>
    (["base64", "base64url"] as const).map((encoding) =>
      Buffer.concat([Buffer.alloc(shift), bytes])
        .toString(encoding)
        .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
    ),
  );
}

function piecesOf(secret: string): string[] {
  return Array.from({ length: secret.length - PIECE + 1 }, (_, at) => secret.slice(at, at + PIECE));
}
