// Which of the values that a user gave are secret.
import { unescape as percentDecoded } from "node:querystring";

export interface SecretSources {
  headers: Record<string, string>;
  env: Record<string, string>;
  target: string;
  start?: string | undefined;
}

/** Masking a value such as `1` would garble every record, and hide nothing. */
const SHORTEST_SECRET = 4;
const SECRET_NAME =
  /(key|token|secret|pass(word|wd|phrase)?|pwd|auth(orization)?|credential|cookie|signature|dsn)s?([\W_\d]|$)|(^|_)(pat|pw|sig)$/i;
/** How the keys of common services begin. */
const SECRET_PREFIX = /^(sk[-_]|gh[opsu]_|github_pat_|glpat-|xox\w-|hf_|AKIA|AIza|eyJ|Bearer |Basic |-----BEGIN)/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const PATH = /^(\.{0,2}|~)\/[^+=]*$/;
const SWITCH = /^(true|false|none|null)$/i;
const PLAIN_VALUE = /^([a-z]{1,7}|[\d.-]{1,10})$/;
const PUBLIC_HEADER = /^(accept(-\w+)?|content-type|user-agent|origin|host|cache-control)$/i;

export function looksSecret(name: string, value: string): boolean {
  const isRandom = (word: string) => word.length >= 16 && /\d/.test(word) && /[a-z]/i.test(word);
  const looksRandom = UUID.test(value) || value.split(/[^A-Za-z\d+]/).some(isRandom);
  return isNamedSecret(name, value) || (looksRandom && !PATH.test(value));
}

function isNamedSecret(name: string, value: string): boolean {
  const isCount = /tokens/i.test(name) && /^\d+$/.test(value);
  return SECRET_PREFIX.test(value) || (SECRET_NAME.test(name) && !isCount && !SWITCH.test(value) && !PATH.test(value));
}

export const isSecretHeader = (name: string): boolean => !PUBLIC_HEADER.test(name);

/** `inherited` reaches the target too. Much in it is long and random, such as a commit's hash, so there the name decides. */
export function secretsIn({ headers, env, target, start = "" }: SecretSources, inherited = process.env): string[] {
  const valuesOf = (pairs: NodeJS.Dict<string>, test: (name: string, value: string) => boolean) =>
    Object.entries(pairs).flatMap(([name, value = ""]) => (test(name, value) ? [value] : []));
  const headerValues = valuesOf(headers, isSecretHeader);
  const secrets = [
    ...headerValues,
    ...headerValues.flatMap(partsOfHeader),
    ...valuesOf(env, looksSecret),
    ...valuesOf(inherited, isNamedSecret).filter(({ length }) => length >= 2 * SHORTEST_SECRET),
    ...[target, start].flatMap(secretsInCommand),
    ...[target, start, ...headerValues, ...Object.values(env)].flatMap(secretsInUrls),
  ];
  return [...new Set(secrets)].filter(({ length }) => length >= SHORTEST_SECRET);
}

/** The token after a scheme, each cookie's value, and the name and password of Basic credentials. */
function partsOfHeader(value: string): string[] {
  const basic = /^Basic +(\S+)$/i.exec(value)?.[1];
  const tokens = [...value.matchAll(/[ =]([^\s;,=]+)(?=[;,]|$)/g)].map(([, token = ""]) => token);
  return [...tokens, ...(basic ? Buffer.from(basic, "base64").toString().split(":") : [])];
}

/** As in `API_KEY=value agent` or `agent --api-key value`. */
function secretsInCommand(command: string): string[] {
  const pairs = [...command.matchAll(/(?<=^|\s)(\w+=|--[\w-]+[= ])["']?([^\s"'$`{-][^\s"';]*)/g)];
  const isFile = (name: string) => /(file|path|dir|env|mode|type).$/i.test(name);
  return pairs.flatMap(([, name = "", value = ""]) =>
    isNamedSecret(name, value) && !isFile(name) && !PLAIN_VALUE.test(value) ? [value] : [],
  );
}

/** The credentials of each URL in the text, and its query values but the plainest, as written and as sent. */
function secretsInUrls(text: string): string[] {
  const userInfo = [...text.matchAll(/:\/\/([^\s/?#"']+)@/g)].flatMap(([, info = ""]) => [
    info,
    info.slice(info.indexOf(":") + 1),
  ]);
  const pairs = [...text.matchAll(/:\/\/[^\s?"']*\?([^\s#"']+)/g)].flatMap(([, query = ""]) => query.split("&"));
  const values = pairs.flatMap((pair) => {
    const [name = ""] = pair.split("=");
    const value = pair.slice(pair.indexOf("=") + 1);
    return PLAIN_VALUE.test(value) && !SECRET_NAME.test(name) ? [] : [value];
  });
  return [...userInfo, ...values].flatMap((secret) => [secret, percentDecoded(secret)]);
}
