import { isUrl } from "../core/target-options.js";
import type { TargetSettings } from "../core/target-settings.js";
import { ProcessTree } from "../system/process-tree.js";
import type { HttpClient } from "./client/http-client.js";
import { StdioLink } from "./client/stdio-link.js";
import type { Throttle } from "./client/throttle.js";
import { Session, type SessionSetup } from "./session.js";

/** One process of the agent, or the server that the user started. */
export interface RunningAgent {
  /** Undefined for a server that the user started. */
  tree: ProcessTree | undefined;
  server: { url: URL; client: HttpClient } | undefined;
  /** A process on stdio has one session. A server has one after another. */
  connect(setup: SessionSetup, throttle: Throttle): Session;
}

/** Starts the agent, unless it is a server that runs already. Nothing is sent yet. */
export async function startAgent(
  settings: TargetSettings,
  signal: AbortSignal,
): Promise<RunningAgent> {
  if (settings.start === undefined && !isUrl(settings.target)) {
    const tree = new ProcessTree(settings.target, settings);
    return {
      tree,
      server: undefined,
      connect: (setup, throttle) => new Session(setup, (own) => new StdioLink(tree, throttle, own)),
    };
  }
  const [{ HttpClient }, { HttpLink }, { startServer }] = await Promise.all([
    import("./client/http-client.js"),
    import("./client/http-link.js"),
    import("./client/http-server.js"),
  ]);
  const started = settings.start === undefined ? undefined : await startServer(settings, signal);
  const url = started?.url ?? new URL(settings.target);
  const client = new HttpClient(url, settings.headers);
  const tree = started?.tree;
  return {
    tree,
    server: { url, client },
    connect: (setup, throttle) =>
      new Session(setup, (own) => new HttpLink(client, tree, throttle, own)),
  };
}
