// Why what a recording shows may not be the agent's doing. A live run would find out; a recording
// cannot.
import { constants } from "node:os";
import type { AgentRecord, Exchange } from "../../agent/record/record.js";
import type { RequestHead } from "../../agent/record/wire-event.js";
import { whyUnreachable } from "../../agent/unreachable.js";
import type { Exit } from "../../system/exit.js";
import { GATEWAY_STATUSES } from "../../agent/record/errors.js";
import { acceptsBothTypes, isJsonType } from "../../protocol/media-types.js";

/** With no reply in the body, these come from what stands in front of an agent. */
const INTERMEDIARY_STATUSES = [401, 403, 407, ...GATEWAY_STATUSES];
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
  if (flaw) {
    return `the agent was free to refuse this request, which ${flaw}. Judge the runtime with --role runtime`;
  }
  if (!loss) return undefined;
  const replaced = added.find((name) => /^(accept|content-type|origin|host)$/i.test(name));
  if (replaced && http && http.status >= 400 && http.status < 500) {
    return `the proxy set the header ${replaced}, which may be the cause of ${loss.detail}`;
  }
  const mayNotHaveArrived = loss.provisional || INTERMEDIARY_STATUSES.includes(http?.status ?? 0);
  return mayNotHaveArrived ? `the call may not have reached the agent: ${loss.detail}` : undefined;
}

interface AgentEnd {
  /** How the agent ended, in words. */
  how: string;
  hasReplied: boolean;
  /** The recording ends with it, so the proxy may have been killed too. */
  wasCut: boolean;
}

/** For the end of a stdio agent. The record holds the calls that were in flight. */
export function excuseForEnd(record: AgentRecord, { how, hasReplied, wasCut }: AgentEnd) {
  const { exit, exchanges } = record;
  const unstarted = hasReplied ? undefined : whyUnreachable(record);
  if (unstarted !== undefined) return unstarted;
  const wasKilled = exit ? isByKillingSignal(exit) : wasCut;
  const wasIdle = exchanges.length === 0;
  if (wasIdle && !wasKilled) {
    return `${how} with no request in flight, and the runtime may have had more to send`;
  }
  if (!wasIdle && wasKilled) {
    return `${how} before its reply. The runtime, the system or the agent may have killed it`;
  }
  return undefined;
}

/** A shell reports a signal as a status of 128 plus its number. */
function isByKillingSignal({ code, signal }: Exit): boolean {
  return KILLING_SIGNALS.some((name) => signal === name || code === 128 + constants.signals[name]);
}

/**
 * How the runtime broke ECP's rules for HTTP, if it did. A server may turn such a request away as
 * it likes.
 */
function flawOf({ method, headers }: RequestHead): string | undefined {
  if (method === "GET") return undefined;
  if (method !== "POST") return "is not a POST";
  if (!isJsonType(headers["content-type"])) return "lacks Content-Type: application/json";
  if (acceptsBothTypes(headers.accept)) return undefined;
  return "does not accept both application/json and text/event-stream";
}
