import type { AgentFault } from "../agent-fault.js";
import { envelopeFaults } from "./agent-envelope.js";
import { methodFaults } from "./agent-methods.js";
import { oddities } from "./agent-oddities.js";
import { transportFaults } from "./agent-transports.js";

export const agentFaults: readonly AgentFault[] = [...envelopeFaults, ...methodFaults, ...transportFaults, ...oddities];
