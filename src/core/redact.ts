import { unescape as percentDecoded } from "node:querystring";
import { unicodeEscape } from "../protocol/json.js";
import type { Failure } from "../report/schema.js";
import type { RunEvent, Settings } from "./context.js";

const MASK = "[redacted]";
/** Masking a value such as `1` would garble every record, and hide nothing. */
const SHORTEST_SECRET = 4;
/** Records cut long text, and targets print parts of values, so any piece of a secret this long is masked. */
const PIECE = 8;
/** Members of a record that hold our own fixed words. */
const FIXED = new Set(["kind", "transport", "direction", "allowed", "fault"]);

export interface Redactor {
  /** For what the user typed, which must stay usable: whole secrets only. */
  given: (text: string) => string;
  /** For whatever may hold text from the target. */
  echoed: (text: string) => string;
  record: (record: Failure["record"]) => Failure["record"];
  event: (event: RunEvent) => RunEvent;
}

export function redactorFor({ headers, env, target, start }: Settings): Redactor {
  const values = [...Object.values(headers), ...Object.values(env)];
  const secrets = [
    ...values,
    ...Object.values(headers).flatMap(partsOfHeader),
    ...[target, start ?? "", ...values].flatMap(credentialsInUrls),
  ].filter((secret) => secret.length >= SHORTEST_SECRET);
  const pieces = new Set(secrets.flatMap(spellingsOf).flatMap(piecesOf));

  const withoutUserInfo = (text: string) => text.replace(/(:\/\/)[^\s/?#"']+@/g, `$1${MASK}@`);
  const given = (text: string) => mask(withoutUserInfo(text), secrets);
  const echoed = (text: string) => (pieces.size > 0 ? mask(withoutUserInfo(text), pieces) : withoutUserInfo(text));
  const deep = (value: unknown): unknown => {
    if (typeof value === "string") return echoed(value);
    if (Array.isArray(value)) return value.map(deep);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => [key, FIXED.has(key) ? member : deep(member)]),
    );
  };
  return {
    given,
    echoed,
    record: (record) => deep(record) as Failure["record"],
    event: (event) => {
      if (event.type === "failure") return { ...event, expected: echoed(event.expected), actual: echoed(event.actual) };
      return event.type === "progress" ? { ...event, detail: echoed(event.detail) } : event;
    },
  };
}

function mask(text: string, secrets: Iterable<string>): string {
  const hidden = new Uint8Array(text.length);
  for (const secret of secrets) {
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1))
      hidden.fill(1, at, at + secret.length);
  }
  return text.replace(/./gs, (char, at: number) => (hidden[at] ? (hidden[at - 1] ? "" : MASK) : char));
}

/** The token after a scheme, each cookie's value, and the name and password of Basic credentials. */
function partsOfHeader(value: string): string[] {
  const basic = /^Basic +(\S+)$/i.exec(value)?.[1];
  const tokens = [...value.matchAll(/[ =]([^\s;,=]+)(?=[;,]|$)/g)].map(([, token = ""]) => token);
  return [...tokens, ...(basic ? Buffer.from(basic, "base64").toString().split(":") : [])];
}

/** The user, the password and every query value of each URL in the text, as written and as sent. */
function credentialsInUrls(text: string): string[] {
  const userInfo = [...text.matchAll(/:\/\/([^\s/?#"']+)@/g)].flatMap(([, info = ""]) => [info, ...info.split(":")]);
  const queries = [...text.matchAll(/:\/\/[^\s?"']*\?([^\s#"']+)/g)].flatMap(([, query = ""]) => query.split("&"));
  const written = [...userInfo, ...queries.map((pair) => pair.slice(pair.indexOf("=") + 1))];
  return written.flatMap((secret) => [secret, percentDecoded(secret)]);
}

function spellingsOf(secret: string): string[] {
  const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
  const ascii = escaped(secret).replace(/[^ -~]/g, unicodeEscape);
  const bytes = Buffer.from(secret);
  const spellings = [secret, escaped(secret), ascii, escaped(escaped(secret)), escaped(ascii)];
  return [...spellings, encodeURIComponent(bytes.toString()), bytes.toString("base64")];
}

function piecesOf(secret: string): string[] {
  return Array.from({ length: Math.max(1, secret.length - PIECE + 1) }, (_, at) => secret.slice(at, at + PIECE));
}
