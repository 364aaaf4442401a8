import type { CheckResult } from "../report/schema.js";
import { hide, PROTOCOL_WORDS } from "./hide.js";
import { piecesOf, placesAtCuts, placesOfSecret, placesOfSecretWord } from "./places.js";
import { isWord } from "./plain-values.js";
import { type SecretSources, secretsIn } from "./secrets.js";
import { placesByShape } from "./shapes.js";
import { spellingsOf } from "./spellings.js";

export { MASK } from "./hide.js";

/** Members that hold this tool's fixed words, or bytes. */
const UNMASKED_MEMBERS = new Set([
  "type",
  "phase",
  "tier",
  "kind",
  "transport",
  "direction",
  "allowed",
  "fault",
  "at",
  "verdict",
  "cause",
  "check",
  "hex",
  "beside",
]);
const COMMON_WORDS = [
  ...PROTOCOL_WORDS,
  "application/json; charset=utf-8",
  "application/json, text/event-stream",
  "password",
  "postgres",
];
/**
 * A secret up to this length may also occur as an ordinary word or number. One that the user gave
 * is more surely a secret, so its limits are lower.
 */
const LONGEST_ORDINARY = { given: { word: 7, number: 5 }, found: { word: 11, number: 7 } };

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
  const checkTexts = checks.flatMap(({ id, rule, fix }) => [id, rule.text, fix]);
  const ownText = [...COMMON_WORDS, ...checkTexts].join(" ");

  const words: string[] = [];
  const spellingSet = new Set<string>();
  for (const secret of new Set([...given, ...found])) {
    const source = given.includes(secret) ? "given" : "found";
    if (mayBeOrdinary(secret, source) || ownText.includes(secret)) words.push(secret);
    else for (const spelling of spellingsOf(secret)) spellingSet.add(spelling);
  }
  const spellings = [...spellingSet];
  const pieces = new Set(spellings.flatMap(piecesOf));

  const mask = (text: string) =>
    hide(text, [
      ...placesByShape(text),
      ...spellings.flatMap((spelling) => placesOfSecret(spelling, text)),
      ...words.flatMap((word) => placesOfSecretWord(word, text)),
      ...placesAtCuts(pieces, text),
    ]);
  return { mask, maskAll: <Value>(value: Value) => maskTextsIn(value, mask) as Value };
}

function mayBeOrdinary(secret: string, source: keyof typeof LONGEST_ORDINARY): boolean {
  const longest = LONGEST_ORDINARY[source];
  if (/^[\d.]+$/.test(secret)) return secret.length <= longest.number;
  // A token such as `ABCDEF` was not given as a word.
  if (source === "given" && /^[A-Z]+$/.test(secret)) return false;
  return isWord(secret) && secret.length <= longest.word;
}

function maskTextsIn(value: unknown, mask: Redactor["mask"]): unknown {
  if (typeof value === "string") return mask(value);
  if (Array.isArray(value)) return value.map((item) => maskTextsIn(item, mask));
  if (typeof value !== "object" || value === null) return value;
  const members = Object.entries(value).map(([key, member]): [string, unknown] => [
    key,
    UNMASKED_MEMBERS.has(key) ? member : maskTextsIn(member, mask),
  ]);
  return Object.fromEntries(members);
}
