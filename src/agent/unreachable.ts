import { OUT_OF_RESOURCES } from "../system/process-tree.js";
import type { AgentRecord } from "./record/record.js";

const HUNG_UP = ["ECONNRESET", "EPIPE"];

const HINTS: [statuses: RegExp, hint: string][] = [
  [/^40[137]$/, "The agent wants credentials: pass them with --header or --header-env."],
  [/^40[45]$/, "No ECP endpoint is at that URL. Its path is usually /ecp."],
  [/^3/, "Give the final URL as --target."],
  [/^50[234]$/, "The agent is not up behind its proxy."],
];

const CONNECTION_HINTS: [codes: RegExp, hint: string][] = [
  [
    /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|CERT_UNTRUSTED/,
    "To trust its certificate, set NODE_EXTRA_CA_CERTS to a PEM file that holds it, or its authority's.",
  ],
  [/CERT/, "Its certificate must be current, and name the host of the URL."],
  [/^(ERR_SSL_|EPROTO$)/, "If it does not speak TLS, begin the URL with http://."],
];

/** A target inherits our limits, and one that cannot start under them has shown nothing. */
const LACKS_RESOURCES =
  /\bEMFILE\b|too many open files|cannot fork|fork: .*(temporarily unavailable|allocate memory)/i;

/** Why the first exchange did not reach an agent at all. Undefined if it did, however badly that went. */
export function whyUnreachable({
  exchanges,
  replies,
  exit,
  stderr,
  transport,
}: AgentRecord): string | undefined {
  const [first] = exchanges;
  if (!first) return undefined;
  if (transport === "stdio") {
    const status = exit?.code;
    if (exit && replies.length === 0 && LACKS_RESOURCES.test(stderr))
      return `The agent could not be started. ${OUT_OF_RESOURCES}\n${stderr}`.trim();
    if ((status !== 126 && status !== 127) || replies.length > 0) return undefined;
    const cause = status === 127 ? "command not found" : "the command is not executable";
    return `The agent could not be started: ${cause} (exit status ${status}).\n${stderr}`.trim();
  }
  const { http, loss } = first;
  if (!http) {
    // A server that takes the request, and then hangs up or says nothing, has been reached.
    if (!loss || loss.cause === "stalled" || HUNG_UP.includes(loss.errorCode ?? ""))
      return undefined;
    const hint = CONNECTION_HINTS.find(([codes]) => codes.test(loss.errorCode ?? ""))?.[1];
    return `The agent could not be reached: ${loss.detail.trim()}. ${hint ?? "Is it running at that URL? --start can launch it."}`;
  }
  const isWebPage =
    http.status !== 500 && /html/i.test(http.contentType ?? "") && replies.length === 0;
  const hint = HINTS.find(([statuses]) => statuses.test(String(http.status)))?.[1];
  if (!isWebPage && (hint === undefined || replies.some(({ result }) => result !== undefined)))
    return undefined;
  const answer = loss?.detail ?? `HTTP ${http.status} with ${first.frames[0]?.text ?? "no body"}`;
  const advice = [
    isWebPage ? "A web page is at that URL, not an agent." : "",
    hint ?? "The path is usually /ecp.",
  ];
  return `The agent could not be reached. ${advice.join(" ").trim()}\nThe answer was ${answer}`;
}
