import type { Context } from "../../core/context.js";
import { StepBudget } from "../../core/step-budget.js";
import type { TargetSettings } from "../../core/target-settings.js";
import type { ProcessTree } from "../../system/process-tree.js";
import { messages } from "../case/messages.js";
import { Throttle } from "../client/throttle.js";
import { TrafficLog } from "../client/traffic-log.js";
import type { Facts } from "../record/record.js";
import { startAgent } from "../running-agent.js";
import { FIRST_SENTINEL_ID, type Session, type SessionSetup } from "../session.js";
import { Waits } from "../waits.js";

export interface CallContext extends Pick<Context, "signal" | "emit"> {
  settings: TargetSettings;
}

export interface Connection {
  session: Session;
  /** Undefined for a server that the user started. */
  tree: ProcessTree | undefined;
  /** Undefined on stdio. */
  url: URL | undefined;
}

/** Starts the agent, unless it is a server that runs already. Nothing is sent yet. */
export async function connect(context: CallContext): Promise<Connection> {
  const { settings, signal } = context;
  const agent = await startAgent(settings, signal);
  const setup = setupFor(agent.server ? "http" : "stdio", context);
  const session = agent.connect(setup, new Throttle(settings));
  return { session, tree: agent.tree, url: agent.server?.url };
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
