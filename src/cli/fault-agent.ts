import { standaloneResponder } from "../../fault-agents/responder.js";
import { serveStdio } from "../../fault-agents/stdio.js";
import { type FaultInfo, listFaults, playableFault, serveFault } from "../runtime/fault-agent.js";
import { UsageError } from "../system/errors.js";
import { print, printList } from "./print.js";

export interface FaultAgentFlags {
  http?: boolean;
  list?: boolean;
  json?: boolean;
  port?: number;
}

/** Lists the faults, or serves one until its input ends, a fault ends it, or it is killed. */
export async function faultAgentCommand(
  name: string | undefined,
  flags: FaultAgentFlags,
): Promise<number> {
  const { http, list, json, port } = flags;
  if (list) {
    const outcomeOf = ({ allowed }: FaultInfo) => (allowed ? ` (${allowed.join(" or ")})` : "");
    printList(listFaults(), json, (fault) => [
      fault.name,
      fault.transports.join(","),
      fault.summary + outcomeOf(fault),
    ]);
    return 0;
  }
  if (json) throw new UsageError("--json needs --list");
  if (port !== undefined && !http) throw new UsageError("--port needs --http");
  if (http) {
    const { url } = await serveFault(playableFault(name, "http"), { port, ownsProcess: true });
    print(`${url}\n`);
  } else {
    serveStdio(standaloneResponder(playableFault(name, "stdio")));
  }
  // The agent ends the process itself, with its own exit code.
  return new Promise(() => undefined);
}
