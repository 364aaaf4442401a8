import { unicodeEscape } from "../protocol/json.js";
import type { CheckResult } from "../report/schema.js";
import { SECRET_WORD, type SecretSources, secretsIn } from "./secrets.js";
import { type Place, placesByShape } from "./shapes.js";

export const MASK = "[redacted]";
/** Anything shorter may be part of another word by chance. */
const DISTINCT = 8;
/** Members that hold this tool's fixed words, or bytes. */
const FIXED = new Set(
  "type phase tier kind transport direction allowed fault at verdict cause check hex".split(" "),
);
const COMMON_WORDS =
  "jsonrpc agent/initialize agent/step agent/reset protocol_version application/json password postgres";
/** What may be an ordinary word or number. The user's own options deserve more caution than what is lying around. */
const ORDINARY = {
  given: /^([A-Za-z][a-z]{0,6}|[\d.]{1,5})$/,
  found: /^([A-Za-z][a-z]{0,10}|[A-Z]{1,11}|[\d.]{1,7})$/,
};
const AFTER_SECRET_NAME = new RegExp(
  String.raw`(${SECRET_WORD}\\?["']?( ?[=:] ?| (?=\\?["']))|bearer )\\?["']?$`,
  "i",
);

export interface Redactor {
  mask: (text: string) => string;
  /** Masks all the text in a part of a report, a case or an event. */
  maskAll: <Value>(value: Value) => Value;
}

/** `checks` tell which words are this tool's own. */
export function redactorFor(
  sources: SecretSources,
  checks: readonly Pick<CheckResult, "id" | "rule" | "fix">[] = [],
): Redactor {
  const { given, found } = secretsIn(sources);
  const ownWords = [
    COMMON_WORDS,
    ...checks.flatMap(({ id, rule, fix }) => [id, rule.text, fix]),
  ].join(" ");
  const secrets = [...new Set([...given, ...found])];
  const words = secrets.filter(
    (secret) =>
      ORDINARY[given.includes(secret) ? "given" : "found"].test(secret) ||
      ownWords.includes(secret),
  );
  const spellings = [
    ...new Set(secrets.filter((secret) => !words.includes(secret)).flatMap(spellingsOf)),
  ];
  const pieces = new Set(spellings.flatMap(piecesOf));

  const mask = (text: string) => {
    const places = [
      ...placesByShape(text),
      ...spellings.flatMap((spelling) => placesOf(spelling, text, spelling.length < DISTINCT)),
      // A password such as `admin` is masked only where it is shown as one.
      ...words
        .flatMap((word) => placesOf(word, text, true))
        .filter(([start]) => AFTER_SECRET_NAME.test(text.slice(Math.max(0, start - 24), start))),
      ...placesAtCuts(pieces, text),
    ];
    let [masked, from] = ["", 0];
    for (const [start, end] of places.sort(([a], [b]) => a - b)) {
      if (start > from || masked === "") masked += text.slice(from, start) + MASK;
      from = Math.max(from, end);
    }
    return masked + text.slice(from);
  };
  const maskAll = (value: unknown): unknown => {
    if (typeof value === "string") return mask(value);
    if (Array.isArray(value)) return value.map(maskAll);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => [
        key,
        FIXED.has(key) ? member : maskAll(member),
      ]),
    );
  };
  return { mask, maskAll: maskAll as Redactor["maskAll"] };
}

function placesOf(secret: string, text: string, mustStandAlone: boolean): Place[] {
  const places: Place[] = [];
  for (
    let start = text.indexOf(secret);
    start >= 0;
    start = text.indexOf(secret, start + secret.length)
  ) {
    const end = start + secret.length;
    const isInside = () =>
      /(?<!\\|%\w)[a-z\d]$/i.test(text.slice(Math.max(0, start - 3), start)) ||
      /[a-z\d]/i.test(text.charAt(end));
    if (!mustStandAlone || !isInside()) places.push([start, end]);
  }
  return places;
}

/** Records and targets shorten long text, and may cut a secret in two. So a part of one is masked where it meets a cut. */
function* placesAtCuts(pieces: ReadonlySet<string>, text: string): Generator<Place> {
  let maskedTo = 0;
  for (const { 0: cut, index } of text.matchAll(/…|\.{3,}/g)) {
    if (index < maskedTo) continue;
    const after = index + cut.length;
    let [start, end] = [index, after];
    while (start - DISTINCT >= maskedTo && pieces.has(text.slice(start - DISTINCT, start))) start--;
    while (pieces.has(text.slice(end, end + DISTINCT))) end++;
    if (start < index) yield [start + 1 - DISTINCT, index];
    maskedTo = end > after ? end - 1 + DISTINCT : after;
    if (end > after) yield [after, maskedTo];
  }
}

function piecesOf(secret: string): string[] {
  return Array.from({ length: secret.length - DISTINCT + 1 }, (_, at) =>
    secret.slice(at, at + DISTINCT),
  );
}

/** The secret as JSON libraries write it, also inside other JSON, and in URLs and Base64. */
function spellingsOf(secret: string): string[] {
  const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
  const json = escaped(secret);
  const inJson = [
    json,
    json.replace(/[^ -~]/g, unicodeEscape),
    json.replace(/[<>&]/g, unicodeEscape),
    json.replaceAll("/", "\\/"),
  ];
  const percent = encodeURIComponent(secret.toWellFormed());
  const inUrls = [
    percent,
    percent.replaceAll("%2F", "/"),
    new URLSearchParams([["", secret]]).toString().slice(1),
  ];
  return [secret, ...inJson, ...inJson.map(escaped), ...inUrls, ...base64Of(Buffer.from(secret))];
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
