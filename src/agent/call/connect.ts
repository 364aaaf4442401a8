import type { Context } from "../../core/context.js";
import { StepBudget } from "../../core/step-budget.js";
import { isUrl } from "../../core/target-options.js";
import type { TargetSettings } from "../../core/target-settings.js";
import { ProcessTree } from "../../system/process-tree.js";
import { messages } from "../case/messages.js";
import { StdioLink } from "../client/stdio-link.js";
import { Throttle } from "../client/throttle.js";
import { TrafficLog } from "../client/traffic-log.js";
import type { Facts } from "../record/record.js";
import { Session, type SessionSetup } from "../session.js";
import { Waits } from "../waits.js";

/** Far from the ids of the user's messages. */
const FIRST_SENTINEL_ID = 900_001;

export interface CallContext extends Pick<Context, "signal" | "emit"> {
  settings: TargetSettings;
}

export interface Connection {
  session: Session;
  /** Undefined for a server that the user started. */
  tree: ProcessTree | undefined;
}

/** Starts the agent, unless it is a server that runs already. Nothing is sent yet. */
export async function connect(context: CallContext): Promise<Connection> {
  const { settings, signal } = context;
  const throttle = new Throttle(settings);
  if (settings.start === undefined && !isUrl(settings.target)) {
    const tree = new ProcessTree(settings.target, settings);
    const setup = setupFor("stdio", context);
    return { tree, session: new Session(setup, (own) => new StdioLink(tree, throttle, own)) };
  }
  const [{ HttpClient }, { HttpLink }, { startServer }] = await Promise.all([
    import("../client/http-client.js"),
    import("../client/http-link.js"),
    import("../client/http-server.js"),
  ]);
  const server = settings.start === undefined ? undefined : await startServer(settings, signal);
  const client = new HttpClient(server?.url ?? new URL(settings.target), settings.headers);
  const tree = server?.tree;
  const setup = setupFor("http", context);
  return { tree, session: new Session(setup, (own) => new HttpLink(client, tree, throttle, own)) };
}

function setupFor(transport: Facts["transport"], context: CallContext): SessionSetup {
  const { settings, signal, emit } = context;
  const sentinels = messages(FIRST_SENTINEL_ID, settings.input);
  return {
    context: {
      signal,
      budget: new StepBudget(Infinity),
      cost: { launches: 0, steps: 0, messages: 0 },
    },
    facts: { transport, input: settings.input },
    waits: new Waits(settings.timeoutMs),
    // The suite's sentinel is a reset, which would wipe the user's conversation.
    sentinel: () => sentinels.unknown(),
    log: settings.verbose ? new TrafficLog("agent", emit) : undefined,
  };
}
