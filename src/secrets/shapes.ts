// Secrets that their form gives away, wherever the target has them from. No pattern here scans any
// text twice.

export type Place = [start: number, end: number];

/** How the keys of common services begin. */
export const KEY_PREFIX = [
  String.raw`(?:sk|glpat|xox\w|xapp|xai|pplx|nvapi|tvly|pypi)-`,
  String.raw`(?:sk|rk_live|gh[oprsu]|github_pat|gsk|lsv2|whsec)_`,
  // These also begin ordinary names, such as `npm_config_cache`.
  String.raw`(?:hf|npm|r8)_(?=[A-Za-z\d]{16}|[A-Za-z\d]*…)`,
  String.raw`(?:AKIA|ASIA)(?=[A-Z\d]{8})`,
  String.raw`AIza`,
  String.raw`ya29\.`,
].join("|");
/** The start of a word, which may follow an escape such as `\n` or `%20`. */
const START = String.raw`(?<![\w-](?<!\\[nrt]|%\w\w))`;
/** What stands in a shortened text for the part that was left out. */
const GAP = String.raw`…\[\d+ more \w+\]…?`;
/** A key that was cut in the middle goes on after the gap. */
const REST = String.raw`(?:${GAP}[\w.-]*)?`;
const PEM_BODY = String.raw`(?:[\w+/=\s:,]|\\{1,4}[nr/]|-(?!-)|${GAP}){0,20000}`;
const PEM_LABEL = "[A-Z\\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----";

const everywhere = (source: string) => new RegExp(source, "g");

/** Mixes letters with digits, or has capitals in its middle. */
export const isRandom = (text: string): boolean =>
  (/\d/.test(text) && /[a-z]/i.test(text)) || /[a-z][A-Z]{2}/.test(text);

interface Shape {
  /** Ends in the group that is masked. */
  pattern: RegExp;
  /** Keeps ordinary text, such as `Bearer authentication`, as it is. */
  isSecret?: (text: string) => boolean;
}

const SERVICE_KEY: Shape = {
  pattern: everywhere(String.raw`${START}((?:${KEY_PREFIX})(?:[\w-]{12,}|[\w-]*(?=…))${REST})`),
  // Not a phrase such as `sk-learn-compatible`.
  isSecret: (key) => /[A-Z\d…]|[a-z]{20}/.test(key),
};
const JWT: Shape = {
  pattern: everywhere(
    String.raw`${START}(eyJ[\w-]{8,}(?=\.[\w…-]|…)(?:\.(?:[\w-]+|(?=…))){0,4}${REST})`,
  ),
};
const BEARER_OR_BASIC: Shape = {
  pattern: everywhere(
    String.raw`(?:[Bb]earer|[Aa]uthorization\W{1,8}Basic)(?: |%20)([\w.~+/-]{8,}=*${REST})`,
  ),
  isSecret: (token) => !/^[A-Za-z][a-z]{0,18}\.?$/.test(token),
};
const PRIVATE_KEY: Shape = {
  pattern: everywhere(String.raw`(-----BEGIN ${PEM_LABEL}${PEM_BODY}(?:-----END ${PEM_LABEL})?)`),
};
const URL_LOGIN: Shape = {
  pattern: everywhere(String.raw`://([^\s/?#"'@]+)(?=@)`),
  isSecret: (login) => login.includes(":") || isRandom(login),
};
const END_OF_CUT_PRIVATE_KEY: Shape = {
  pattern: everywhere(String.raw`…((?:[A-Z\d -]{0,40}-)?[\w+/=\s\\]*-----END ${PEM_LABEL})`),
};
const END_OF_CUT_KEY: Shape = {
  pattern: everywhere(String.raw`(?:^|[\]\n])…([\w.+/-]{8,})`),
  isSecret: isRandom,
};

const SHAPES = [
  SERVICE_KEY,
  JWT,
  BEARER_OR_BASIC,
  PRIVATE_KEY,
  URL_LOGIN,
  END_OF_CUT_PRIVATE_KEY,
  END_OF_CUT_KEY,
];

export function* placesByShape(text: string): Generator<Place> {
  for (const shape of SHAPES) {
    for (const { 0: whole, 1: secret = "", index } of text.matchAll(shape.pattern)) {
      if (shape.isSecret && !shape.isSecret(secret)) continue;
      const end = index + whole.length;
      yield [end - secret.length, end];
    }
  }
}
