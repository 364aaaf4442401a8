// Which of the values that reach a target are secret.
import { unescape as percentDecoded } from "node:querystring";
import { dotenvVariables } from "./dotenv.js";
import { isRandom, KEY_PREFIX } from "./shapes.js";

export interface SecretSources {
  headers: Record<string, string>;
  env: Record<string, string>;
  target: string;
  start?: string | undefined;
  cwd?: string | undefined;
}

/** Masking a value such as `1` would garble every record, and hide nothing. */
const SHORTEST_SECRET = 4;
export const SECRET_WORD =
  "(key|token|secret|pass(word|wd|phrase)?|pwd|auth(orization)?|credential|cookie|signature|dsn)s?";
const SECRET_NAME = new RegExp(String.raw`${SECRET_WORD}([\W_\d]|$)|(^|_)(pat|pw|sig)$`, "i");
/** Such a name is that of a setting about a secret, as `KEY_FILE` and `AUTH_URL` are. */
const SETTING_NAME =
  /[_-](file|path|dir|env|mode|type|url|uri|host|domain|endpoint|name|model|ttl|timeout)$/i;
const SECRET_VALUE = new RegExp(`^(${KEY_PREFIX}|eyJ|Bearer |Basic |-----BEGIN)`);
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const PATH = /^(\.{0,2}|~)\/[^+=]*$/;
const SWITCH = /^(true|false|none|null)$/i;
const PLAIN_VALUE = /^([a-z]{1,7}|[\d.-]{1,10})$/;
const PUBLIC_HEADER = /^(accept(-\w+)?|content-type|user-agent|origin|host|cache-control)$/i;
const LOGIN = /:\/\/([^\s/?#"']+)@/g;
/** As in `API_KEY=value`, `--api-key value`, `-k value` and `"api_key": "value"`, also inside the quotes of `sh -c`. */
const NAMED_VALUE =
  /(?<![\w-])(-[\w-]+(?= )|[\w-]+(?=\\?["']?[=:]))(?=\\?["']?(?:[=:] ?| )(?:\\?"([^"\\$`]+)|'([^']+)|([^\s"'\\$`{-][^\s"';]*)))/g;

export function looksSecret(name: string, value: string): boolean {
  const hasRandomWord = value
    .split(/[^A-Za-z\d+]/)
    .some((word) => word.length >= 16 && isRandom(word));
  return isNamedSecret(name, value) || ((hasRandomWord || UUID.test(value)) && !PATH.test(value));
}

function isNamedSecret(name: string, value: string): boolean {
  const isSetting =
    SETTING_NAME.test(name) ||
    SWITCH.test(value) ||
    PATH.test(value) ||
    (/tokens/i.test(name) && /^\d+$/.test(value));
  return SECRET_VALUE.test(value) || (SECRET_NAME.test(name) && !isSetting);
}

export const isSecretHeader = (name: string): boolean => !PUBLIC_HEADER.test(name);

/** `given` are the secrets in the user's options, and `found` those in the environment and in `.env` files. */
export function secretsIn(
  { headers, env, target, start = "", cwd }: SecretSources,
  inherited = process.env,
): Record<"given" | "found", string[]> {
  const headerValues = Object.entries(headers).flatMap(([name, value]) =>
    isSecretHeader(name) ? [value] : [],
  );
  const given = [
    ...headerValues,
    ...headerValues.flatMap(partsOfHeader),
    ...secretsInVariables(Object.entries(env), looksSecret),
    ...[target, start].flatMap(secretsInCommand),
    ...[target, start, ...headerValues, ...Object.values(env)].flatMap((text) =>
      secretsInUrls(text, (name, value) => !PLAIN_VALUE.test(value) || SECRET_NAME.test(name)),
    ),
  ];
  const found = [
    // Much in the environment is long and random, such as a commit's hash, so there the name decides.
    ...secretsInVariables(Object.entries(inherited), isNamedSecret),
    ...secretsInVariables(dotenvVariables(`${target} ${start}`, cwd), looksSecret),
  ];
  const distinct = (all: string[]) =>
    [...new Set(all)].filter(({ length }) => length >= SHORTEST_SECRET);
  return { given: distinct(given), found: distinct(found) };
}

/** Of a URL with a login, such as a DSN, only the login is secret. */
function secretsInVariables(
  variables: [string, string | undefined][],
  isSecret: typeof looksSecret,
): string[] {
  return variables.flatMap(([name, value = ""]) => [
    ...(isSecret(name, value) && !/^[\w+]+:\/\/[^/]*@/.test(value) ? [value.trim()] : []),
    ...secretsInUrls(value, isSecret),
  ]);
}

/** The token after a scheme, each cookie's value, and the name and password of Basic credentials. */
function partsOfHeader(value: string): string[] {
  const basic = /^Basic +(\S+)$/i.exec(value)?.[1];
  const tokens = [...value.matchAll(/[ =]([^\s;,=]+)(?=[;,]|$)/g)].map(([, token = ""]) => token);
  return [...tokens, ...(basic ? Buffer.from(basic, "base64").toString().split(":") : [])];
}

function secretsInCommand(command: string): string[] {
  const named = [...command.matchAll(NAMED_VALUE)].flatMap(([, name = "", ...forms]) => {
    const value = forms.join("");
    // A short flag or a variable may have any name, so a single random word after it counts too.
    const isSecret =
      /^(-[a-z]|[A-Z_\d]+)$/.test(name) && /^[\w-]+$/.test(value) ? looksSecret : isNamedSecret;
    return isSecret(name, value) && !PLAIN_VALUE.test(value) ? [value] : [];
  });
  return [...named, ...command.split(/[\s"'\\;=]+/).filter((word) => SECRET_VALUE.test(word))];
}

/** The login of each URL in the text, and the secret values of its query, as written and as sent. */
function secretsInUrls(text: string, isSecret: typeof looksSecret): string[] {
  const logins = [...text.matchAll(LOGIN)].flatMap(([, login = ""]) => [
    login,
    login.slice(login.indexOf(":") + 1),
  ]);
  const pairs = [...text.matchAll(/:\/\/[^\s?"']*\?([^\s#"']+)/g)].flatMap(([, query = ""]) =>
    query.split("&"),
  );
  const values = pairs.flatMap((pair) => {
    const value = pair.slice(pair.indexOf("=") + 1);
    return isSecret(pair.split("=")[0] ?? "", value) ? [value] : [];
  });
  return [...logins, ...values].flatMap((secret) => [secret, percentDecoded(secret)]);
}
