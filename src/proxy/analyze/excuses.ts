// Why what a recording shows may not be the agent's doing. A live run would find out; a recording cannot.
import { constants } from "node:os";
import type { AgentRecord, Exchange } from "../../agent/record/record.js";
import type { RequestHead } from "../../agent/record/wire-event.js";
import { whyUnreachable } from "../../agent/unreachable.js";

/** With no reply in the body, these come from what stands in front of an agent. */
const GATEWAY_STATUSES = [401, 403, 407, 502, 503, 504];
/** The signals that one process ends another with. */
const KILLING_SIGNALS = ["SIGHUP", "SIGINT", "SIGKILL", "SIGTERM"] as const;

/** For an HTTP call that is over. `added` are the names of the headers that the proxy set. */
export function excuseForCall(
  { http, loss, calls }: Exchange,
  head: RequestHead | undefined,
  added: string[],
) {
  if (calls.some(({ replies }) => replies[0]?.result !== undefined)) return undefined;
  const flaw = head && flawOf(head);
  if (flaw)
    return `the agent was free to refuse this request, which ${flaw}. Judge the runtime with --role runtime`;
  if (!loss) return undefined;
  const replaced = added.find((name) => /^(accept|content-type|origin|host)$/i.test(name));
  if (replaced && http && http.status >= 400 && http.status < 500)
    return `the proxy set the header ${replaced}, which may be the cause of ${loss.detail}`;
  const mayNotHaveArrived = loss.provisional || GATEWAY_STATUSES.includes(http?.status ?? 0);
  return mayNotHaveArrived ? `the call may not have reached the agent: ${loss.detail}` : undefined;
}

/** For the end of a stdio agent. The record holds the calls that were in flight. `wasCut`: the recording ends with it. */
export function excuseForEnd(
  record: AgentRecord,
  how: string,
  { hasReplied, wasCut }: Record<string, boolean>,
) {
  const { exit, exchanges } = record;
  const unstarted = hasReplied ? undefined : whyUnreachable(record);
  if (unstarted !== undefined) return unstarted;
  const wasKilled = exit
    ? KILLING_SIGNALS.some(
        (name) => exit.signal === name || exit.code === 128 + constants.signals[name],
      )
    : wasCut;
  if (exchanges.length === 0)
    return wasKilled
      ? undefined
      : `${how} with no request in flight, and the runtime may have had more to send`;
  return wasKilled
    ? `${how} before its reply. The runtime, the system or the agent may have killed it`
    : undefined;
}

/** How the runtime broke ECP's rules for HTTP, if it did. A server may turn such a request away as it likes. */
function flawOf({
  method,
  headers: { accept = "", "content-type": type = "" },
}: RequestHead): string | undefined {
  if (method === "GET") return undefined;
  if (method !== "POST") return "is not a POST";
  if (!/^application\/json\s*(;|$)/i.test(type)) return "lacks Content-Type: application/json";
  const isComplete = /application\/json/i.test(accept) && /text\/event-stream/i.test(accept);
  return isComplete ? undefined : "does not accept both application/json and text/event-stream";
}
