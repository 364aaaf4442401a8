// Which variables are secret, and which parts of them.
import { pairsIn, type Variable } from "./pairs.js";
import { isPlainValue, isRootedPath, isSettingName, isShort } from "./plain-values.js";
import { isRandom, KEY_PREFIX } from "./shapes.js";
import { isUrlValue, keysInUrl, secretsInUrls } from "./urls.js";

export const SECRET_WORD =
  "(key|token|secret|pass(word|wd|phrase)?|pwd|auth(orization)?|credential|cookie|signature|dsn)s?";
const SECRET_NAME = new RegExp(String.raw`${SECRET_WORD}([\W_\d]|$)|(^|_)(pat|pw|sig)$`, "i");
const BEGINS_LIKE_KEY = new RegExp(`^(${KEY_PREFIX}|eyJ|Bearer |Basic |-----BEGIN)`);
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const SWITCH = /^(true|false|none|null)$/i;
const URL_WITH_LOGIN = /^[\w+]+:\/\/[^/]*@/;
/**
 * A list within a list is usual, as a URL's query in a connection string. Much deeper ones are
 * noise.
 */
const DEEPEST_LIST = 4;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);
export const beginsLikeKey = (value: string): boolean => BEGINS_LIKE_KEY.test(value);

/** Whether its name, or the way in which it begins, says that it is secret. */
export function isNamedSecret(name: string, value: string): boolean {
  const isSetting =
    isSettingName(name) ||
    SWITCH.test(value) ||
    isRootedPath(value) ||
    (/tokens/i.test(name) && /^\d+$/.test(value));
  return beginsLikeKey(value) || (isSecretName(name) && !isSetting);
}

/** Also counts a long random word. */
export function looksSecret(name: string, value: string): boolean {
  const isLongAndRandom = (word: string) => word.length >= 16 && isRandom(word);
  const isRandomValue = value.split(/[^A-Za-z\d+]/).some(isLongAndRandom) || UUID.test(value);
  return isNamedSecret(name, value) || (isRandomValue && !isRootedPath(value));
}

/** For a variable of `--env` or of a `.env` file, which is secret unless it is plainly not. */
export function secretsByDefault([name, written]: Variable, depth = 0): string[] {
  const value = written.trim();
  const pairs = depth < DEEPEST_LIST ? (pairsIn(value) ?? []) : [];
  const isList = pairs.length > 0 && pairs.every(isWellFormed);
  const isUrl = isUrlValue(value);
  const isWholeSecret = looksSecret(name, value) || !(isUrl || isList || isPlainValue(name, value));
  return [
    ...(isWholeSecret ? secretAndItsParts(value) : []),
    ...secretsInUrls(value, (key, text) => looksSecret(key, text) || !isPlainValue(key, text)),
    ...(isUrl ? keysInUrl(value) : []),
    ...pairs.flatMap((pair) => secretsByDefault(pair, depth + 1)),
  ];
}

/**
 * For an inherited variable. Much in an environment is long and random, such as a commit's hash, so
 * the name decides.
 */
export function secretsByName([name, written]: Variable, depth = 0): string[] {
  const value = written.trim();
  const pairs = depth < DEEPEST_LIST ? (pairsIn(value) ?? []) : [];
  // A header may have any name, as `x-honeycomb-team` in OTEL_EXPORTER_OTLP_HEADERS has.
  const secretsInPair = /headers$/i.test(name) ? secretsByDefault : secretsByName;
  return [
    ...(isNamedSecret(name, value) ? secretAndItsParts(value) : []),
    ...secretsInUrls(value, isNamedSecret),
    ...pairs.flatMap((pair) => secretsInPair(pair, depth + 1)),
  ];
}

/** A password such as `Tiger7blue=a` or `ab=#7x` only seems to be a pair. */
function isWellFormed([name, value]: Variable): boolean {
  const isRandomName = /\d[A-Za-z]|[a-z][A-Z]{2}[a-z]|[A-Z][a-z]+\d/.test(name);
  const isShortAndOdd = isShort(value) && /[^\w.:/-]/.test(value);
  return name !== "" && !isRandomName && !isShortAndOdd;
}

/** A target may print one line of a key, one key of a list, or a token without its `Bearer`. */
function secretAndItsParts(secret: string): string[] {
  // Of a URL with a login, such as a DSN, only the login is secret.
  if (URL_WITH_LOGIN.test(secret)) return [];
  const parts = secret.split(/[\s,;:@|]+/);
  const words = secret.split(/[^A-Za-z\d]+/);
  const mayBeKey = (piece: string) => piece.length >= 8 && isRandom(piece);
  return [secret, ...[...parts, ...words].filter(mayBeKey)];
}
