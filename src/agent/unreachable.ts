import { OUT_OF_RESOURCES } from "../system/process-tree.js";
import type { AgentRecord, Exchange } from "./record/record.js";

export const USE_HTTPS = "Begin the URL with https://.";
export const HTTP_1_ONLY = "This tool speaks HTTP/1.1: let the server accept that too.";

export const CREDENTIALS_EXPIRED =
  "The server no longer takes the credentials: a plain request got HTTP 401.";

const HUNG_UP = ["ECONNRESET", "EPIPE"];

type Hints = [pattern: RegExp, hint: string][];

/** Each pattern is for the status, a space and the body. The first that matches counts. */
const RESPONSE_HINTS: Hints = [
  // Node's HTTP/2 server answers a client of HTTP/1.1 with 403, and names ALPN.
  [/^505|^403 .*\bALPN\b/s, `The server wants another version of HTTP. ${HTTP_1_ONLY}`],
  [/^426/, `The server wants another protocol. If that is TLS, use https://. ${HTTP_1_ONLY}`],
  [/^40[137]/, "The agent wants credentials: pass them with --header or --header-env."],
  [/^40[45]/, "No ECP endpoint is at that URL. Its path is usually /ecp."],
  [/^3/, "Give the final URL as --target."],
  [/^50[234]/, "The agent is not up behind its proxy."],
];

/** Each pattern is for Node's error code. */
const CONNECTION_HINTS: Hints = [
  [
    /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|CERT_UNTRUSTED/,
    "To trust its certificate, set NODE_EXTRA_CA_CERTS to a PEM file that holds it, or its authority's.",
  ],
  [/CERT/, "Its certificate must be current, and name the host of the URL."],
  [/^(ERR_SSL_|EPROTO$)/, "If it does not speak TLS, begin the URL with http://."],
  [/^HPE_INVALID_CONSTANT$/, `It answered in another protocol, perhaps HTTP/2. ${HTTP_1_ONLY}`],
];

/** A target inherits our limits, and one that cannot start under them has shown nothing. */
const LACKS_RESOURCES =
  /\bEMFILE\b|too many open files|cannot fork|fork: .*(temporarily unavailable|allocate memory)/i;

/** What the shell means by these exit statuses. */
const SHELL_FAILURES = new Map<unknown, string>([
  [126, "the command is not executable (exit status 126)"],
  [127, "command not found (exit status 127)"],
]);

/** Why the first exchange did not reach an agent at all. Undefined if it did, however badly that went. */
export function whyUnreachable(record: AgentRecord): string | undefined {
  const [first] = record.exchanges;
  if (!first) return undefined;
  if (record.transport === "stdio") return whyNotStarted(record);
  return first.http ? whyNoAgentAnswered(first, record) : whyNotConnected(first);
}

function whyNotStarted({ exit, replies, stderr }: AgentRecord): string | undefined {
  if (!exit || replies.length > 0) return undefined;
  if (LACKS_RESOURCES.test(stderr)) {
    return `The agent could not be started. ${OUT_OF_RESOURCES}\n${stderr}`.trim();
  }
  const cause = SHELL_FAILURES.get(exit.code);
  if (cause === undefined) return undefined;
  return `The agent could not be started: ${cause}.\n${stderr}`.trim();
}

function whyNotConnected({ loss }: Exchange): string | undefined {
  const code = loss?.errorCode ?? "";
  // A server that takes the request, and then hangs up or says nothing, has been reached.
  if (!loss || loss.cause === "stalled" || HUNG_UP.includes(code)) return undefined;
  const hint =
    hintFor(code, CONNECTION_HINTS) ?? "Is it running at that URL? --start can launch it.";
  return `The agent could not be reached: ${loss.detail.trim()}. ${hint}`;
}

function whyNoAgentAnswered(
  { http, loss, frames }: Exchange,
  { replies }: AgentRecord,
): string | undefined {
  if (!http || replies.some(({ result }) => result !== undefined)) return undefined;
  const body = frames[0]?.text ?? "no body";
  const isWebPage =
    http.status !== 500 && /html/i.test(http.contentType ?? "") && replies.length === 0;
  const hint = hintFor(`${http.status} ${body}`, RESPONSE_HINTS);
  const advice = isWebPage
    ? `A web page is at that URL, not an agent. ${hint ?? "The path is usually /ecp."}`
    : hint;
  if (advice === undefined) return undefined;
  const answer = loss?.detail ?? `HTTP ${http.status} with ${body}`;
  return `The agent could not be reached. ${advice}\nThe answer was ${answer}`;
}

function hintFor(text: string, hints: Hints): string | undefined {
  return hints.find(([pattern]) => pattern.test(text))?.[1];
}
