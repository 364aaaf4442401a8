import { fileURLToPath } from "node:url";
import { catalogue, faultNamed } from "../../fault-agents/catalogue/index.js";
import type { CallOutcome, Fault } from "../../fault-agents/fault.js";
import { serveHttp } from "../../fault-agents/http.js";
import { standaloneResponder } from "../../fault-agents/responder.js";
import { type Transport, TRANSPORTS } from "../protocol/ecp.js";
import { messageOf, UsageError } from "../system/errors.js";
import { shellWord } from "../system/shell-word.js";

export interface FaultInfo {
  name: string;
  /** Completes "The agent …". */
  summary: string;
  transports: Transport[];
  /**
   * The exit reasons that a runtime may record for it; null if the fault is not one that runtimes
   * are judged on.
   */
  allowed: CallOutcome[] | null;
}

export interface FaultAgent {
  /** A command line or a URL, for a manifest or for `--target`. */
  target: string;
  stop(): Promise<void>;
}

export interface FaultAgentOptions {
  /** By default stdio, unless the fault exists only over HTTP. */
  transport?: Transport | undefined;
  port?: number | undefined;
  /** Stops the agent. */
  signal?: AbortSignal | undefined;
}

export function listFaults(): FaultInfo[] {
  return catalogue.map(({ name, summary, transport, expects }) => ({
    name,
    summary,
    transports: transport ? [transport] : [...TRANSPORTS],
    allowed: expects?.allowed ?? null,
  }));
}

/** With no name, the agent is healthy. Over stdio nothing runs until someone starts `target`. */
export async function startFaultAgent(
  name?: string,
  options: FaultAgentOptions = {},
): Promise<FaultAgent> {
  const { transport = faultNamed(name)?.transport ?? "stdio", port, signal } = options;
  const fault = playableFault(name, transport);
  signal?.throwIfAborted();
  if (transport === "stdio") {
    return {
      target: faultAgentCommandLine(fault ? [fault.name] : []),
      stop: () => Promise.resolve(),
    };
  }
  const { url: target, stop } = await serveFault(fault, { port });
  signal?.addEventListener("abort", () => void stop(), { once: true });
  if (signal?.aborted) await stop();
  return { target, stop };
}

export function playableFault(name: string | undefined, transport: Transport): Fault | undefined {
  const fault = faultNamed(name);
  if (name !== undefined && !fault) {
    throw new UsageError(
      `There is no fault named ${JSON.stringify(name)}; see ecp-conformance fault-agent --list`,
    );
  }
  if (fault?.transport && fault.transport !== transport) {
    throw new UsageError(`The fault ${fault.name} exists only over ${fault.transport}`);
  }
  return fault;
}

export const serveFault = (fault: Fault | undefined, options: Parameters<typeof serveHttp>[1]) =>
  serveHttp(standaloneResponder(fault), options).catch((error: unknown) => {
    throw new UsageError(`The fault agent cannot listen: ${messageOf(error)}`);
  });

const PROGRAM = new URL(
  "dist/fault-agents/fault-agent.cjs",
  import.meta.resolve("ecp-conformance/package.json"),
);

/** The shell line that starts a fault agent. */
export function faultAgentCommandLine(words: string[]): string {
  return [process.execPath, fileURLToPath(PROGRAM), ...words].map(shellWord).join(" ");
}
