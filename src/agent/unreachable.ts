import type { AgentRecord } from "./record/record.js";

const HUNG_UP = ["UND_ERR_SOCKET", "ECONNRESET"];

const HINTS: [statuses: RegExp, hint: string][] = [
  [/^40[137]$/, "The agent wants credentials: pass them with --header or --header-env."],
  [/^40[45]$/, "No ECP endpoint is at that URL. Its path is usually /ecp."],
  [/^3/, "Give the final URL as --target."],
  [/^429$/, "The agent is limiting the rate of requests."],
  [/^50[234]$/, "The agent is not up behind its proxy."],
];

/** Why the first exchange did not reach an agent at all. Undefined if it did, however badly that went. */
export function whyUnreachable({
  exchanges: [first],
  replies,
  exit,
  stderr,
  transport,
}: AgentRecord): string | undefined {
  if (!first) return undefined;
  if (transport === "stdio") {
    const status = exit?.code;
    if ((status !== 126 && status !== 127) || replies.length > 0) return undefined;
    const cause = status === 127 ? "command not found" : "the command is not executable";
    return `The agent could not be started: ${cause} (exit status ${status}).\n${stderr}`.trim();
  }
  const { http, loss } = first;
  if (!http) {
    // A server that takes the request, and then hangs up or says nothing, has been reached.
    const wasReached = !loss || loss.cause === "stalled" || HUNG_UP.includes(loss.errorCode ?? "");
    return wasReached
      ? undefined
      : `The agent could not be reached: ${loss.detail}. Is it running at that URL? --start can launch it.`;
  }
  const isWebPage = http.status !== 500 && /html/i.test(http.contentType ?? "") && replies.length === 0;
  const hint = HINTS.find(([statuses]) => statuses.test(String(http.status)))?.[1];
  if (!isWebPage && (hint === undefined || replies.some(({ result }) => result !== undefined))) return undefined;
  const answer = loss?.detail ?? `HTTP ${http.status} with ${first.frames[0]?.text ?? "no body"}`;
  const advice = [isWebPage ? "A web page is at that URL, not an agent." : "", hint ?? "The path is usually /ecp."];
  return `The agent could not be reached. ${advice.join(" ").trim()}\nThe answer was ${answer}`;
}
