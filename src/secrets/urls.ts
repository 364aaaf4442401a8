import { unescape as percentDecoded } from "node:querystring";
import { isRandom } from "./shapes.js";

/** Says whether a named value is secret. */
export type SecretTest = (name: string, value: string) => boolean;

const LOGIN = /:\/\/([^\s/?#"']+)@/g;
/** People leave `#`, `/` and `?` in a password unescaped, and some database clients take that. */
const UNESCAPED_LOGIN = /^[\w+:.-]+:\/\/([^\s:/]*:(?!\d+\/).+)@[^@]*$/s;
const QUERY = /:\/\/[^\s?"']*\?([^\s#"']+)/g;

/** Whether the whole text is one URL, of any scheme. */
export const isUrlValue = (text: string): boolean => /^[a-z][\w+:.-]*:\/\/\S*$/i.test(text);

/**
 * The login of each URL in the text, and the secret values of its query, as written and as sent.
 */
export function secretsInUrls(text: string, isSecret: SecretTest): string[] {
  const logins = [...text.matchAll(LOGIN)].map(([, login = ""]) => login);
  const unescaped = isUrlValue(text) ? UNESCAPED_LOGIN.exec(text)?.[1] : undefined;
  if (unescaped !== undefined) logins.push(unescaped);
  const passwords = logins.map((login) => login.slice(login.indexOf(":") + 1));

  const values: string[] = [];
  for (const [, query = ""] of text.matchAll(QUERY)) {
    for (const pair of query.split("&")) {
      const [name = ""] = pair.split("=");
      const value = pair.slice(pair.indexOf("=") + 1);
      if (isSecret(name, value)) values.push(value);
    }
  }
  return [...logins, ...passwords, ...values].flatMap((secret) => [secret, percentDecoded(secret)]);
}

/** The words after a URL's host that may be a key, as a webhook's address has one. */
export function keysInUrl(url: string): string[] {
  const afterHost = url.replace(/^.*?:\/\/[^/?#;]*/, "");
  return afterHost.split(/[^A-Za-z\d]/).filter(mayBeKey);
}

function mayBeKey(word: string): boolean {
  // A long key may have no digit, by chance.
  if (word.length >= 20) return true;
  const isApiVersion = /^v\d/.test(word);
  return word.length >= 8 && isRandom(word) && !isApiVersion;
}
