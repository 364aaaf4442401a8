// Which of the values that reach a target are secret.
import { envFileTexts } from "./env-files.js";
import { variablesIn } from "./env-readings.js";
import { secretsInUrls } from "./urls.js";
import {
  beginsLikeKey,
  isNamedSecret,
  isSecretName,
  looksSecret,
  secretsByDefault,
  secretsByName,
} from "./variables.js";

export interface SecretSources {
  headers: Record<string, string>;
  env: Record<string, string>;
  target: string;
  start?: string | undefined;
  cwd?: string | undefined;
}

export interface Secrets {
  /** In the user's options. */
  given: string[];
  /** In the environment and in `.env` files. */
  found: string[];
}

/** Masking a value such as `1` would garble every record, and hide nothing. */
const SHORTEST_SECRET = 4;
const SHORT_WORD_OR_NUMBER = /^([a-z]{1,7}|[\d.-]{1,10})$/;
const PUBLIC_HEADER = /^(accept(-\w+)?|content-type|user-agent|origin|host|cache-control)$/i;
/** A flag before a space, or any name before `=` or `:`. */
const NAME = String.raw`(?<![\w-])(-[\w-]+(?= )|[\w-]+(?=\\?["']?[=:]))`;
const BETWEEN = String.raw`\\?["']?(?:[=:] ?| )`;
/**
 * In double quotes, in single quotes, or bare. It is no variable, no command (\x60 is a backtick)
 * and no flag.
 */
const VALUE = String.raw`\\?"([^"\\$\x60]+)|'([^']+)|([^\s"'\\$\x60{-][^\s"';]*)`;
/**
 * As in `API_KEY=value`, `--api-key value`, `-k value` and `"api_key": "value"`, also inside the
 * quotes of `sh -c`. The value is only looked at, since it may hold further names.
 */
const NAMED_VALUE = new RegExp(`${NAME}(?=${BETWEEN}(?:${VALUE}))`, "g");

export const isSecretHeader = (name: string): boolean => !PUBLIC_HEADER.test(name);

export function secretsIn(sources: SecretSources, inherited = process.env): Secrets {
  const { headers, env, target, start = "", cwd } = sources;
  const headerValues = Object.entries(headers)
    .filter(([name]) => isSecretHeader(name))
    .map(([, value]) => value);
  const textsWithUrls = [target, start, ...headerValues, ...Object.values(env)];
  const given = [
    ...headerValues,
    ...headerValues.flatMap(partsOfHeader),
    ...Object.entries(env).flatMap((variable) => secretsByDefault(variable)),
    ...[target, start].flatMap(secretsInCommand),
    ...textsWithUrls.flatMap((text) => secretsInUrls(text, isSecretInQuery)),
  ];

  const inFiles = envFileTexts(`${target} ${start}`, cwd).flatMap((text) =>
    variablesIn(text, { ...inherited, ...env }),
  );
  const found = [
    ...Object.entries(inherited).flatMap(([name, value = ""]) => secretsByName([name, value])),
    ...inFiles.flatMap((variable) => secretsByDefault(variable)),
  ];
  return { given: worthMasking(given), found: worthMasking(found) };
}

function worthMasking(secrets: string[]): string[] {
  return [...new Set(secrets)].filter((secret) => secret.length >= SHORTEST_SECRET);
}

function isSecretInQuery(name: string, value: string): boolean {
  return isSecretName(name) || !SHORT_WORD_OR_NUMBER.test(value);
}

/**
 * The token after a scheme, each cookie's value, and the name and password of Basic credentials.
 */
function partsOfHeader(value: string): string[] {
  const tokens = [...value.matchAll(/[ =]([^\s;,=]+)(?=[;,]|$)/g)].map(([, token = ""]) => token);
  const basic = /^Basic +(\S+)$/i.exec(value)?.[1];
  const login = basic ? Buffer.from(basic, "base64").toString().split(":") : [];
  return [...tokens, ...login];
}

function secretsInCommand(command: string): string[] {
  const secrets: string[] = [];
  for (const [, name = "", inDouble, inSingle, bare] of command.matchAll(NAMED_VALUE)) {
    const value = inDouble ?? inSingle ?? bare ?? "";
    // A short flag or a variable may have any name, so a single random word after it counts too.
    const nameSaysLittle = /^(-[a-z]|[A-Z_\d]+)$/.test(name) && /^[\w-]+$/.test(value);
    const isSecret = nameSaysLittle ? looksSecret(name, value) : isNamedSecret(name, value);
    if (isSecret && !SHORT_WORD_OR_NUMBER.test(value)) secrets.push(value);
  }
  return [...secrets, ...command.split(/[\s"'\\;=]+/).filter(beginsLikeKey)];
}
