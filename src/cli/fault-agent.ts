import { standaloneResponder } from "../../fault-agents/responder.js";
import { serveStdio } from "../../fault-agents/stdio.js";
import { listFaults, playableFault, serveFault } from "../runtime/fault-agent.js";
import { UsageError } from "../system/errors.js";
import { print } from "./print.js";

export interface FaultAgentFlags {
  http?: boolean;
  list?: boolean;
  json?: boolean;
  port?: number;
}

/** Lists the faults, or serves one until its input ends, a fault ends it, or it is killed. */
export async function faultAgentCommand(name: string | undefined, flags: FaultAgentFlags): Promise<number> {
  const { http, list, json, port } = flags;
  if (list) {
    print(`${json ? JSON.stringify(listFaults(), null, 2) : faultTable()}\n`);
    return 0;
  }
  if (json) throw new UsageError("--json needs --list");
  if (port !== undefined && !http) throw new UsageError("--port needs --http");
  if (http) print(`${(await serveFault(playableFault(name, "http"), { port, ownsProcess: true })).url}\n`);
  else serveStdio(standaloneResponder(playableFault(name, "stdio")));
  return new Promise(() => undefined);
}

function faultTable(): string {
  const faults = listFaults();
  const width = Math.max(...faults.map(({ name }) => name.length));
  const rows = faults.map(({ name, transports, summary, allowed }) => {
    const outcome = allowed ? ` (${allowed.join(" or ")})` : "";
    return `${name.padEnd(width)}  ${transports.join(",").padEnd(10)}  ${summary}${outcome}`;
  });
  return rows.join("\n");
}
