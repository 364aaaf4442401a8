import { probePort } from "./client/http-server.js";
import { whyOtherProtocol } from "./other-protocol.js";
import type { AgentRecord } from "./record/record.js";
import { whyUnreachable } from "./unreachable.js";

/** Why a first initialize that gave no result never reached an agent. Undefined if it did. */
export async function whyNotReached(
  record: AgentRecord,
  url: URL | undefined,
): Promise<string | undefined> {
  const isSilent = record.ending?.cause === "stalled" && !record.exchanges[0]?.http;
  if (url && isSilent && (await probePort(url)) !== "open") {
    return `The agent could not be reached: ${url.host} takes no connection.`;
  }
  return (await whyOtherProtocol(url, record)) ?? whyUnreachable(record);
}
