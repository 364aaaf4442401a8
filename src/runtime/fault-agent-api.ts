// Apart from fault-agent.ts, so that the proxy and the command `fault-agent` do not load zod.
import * as z from "zod";
import { checkArgument, checkOptionNames } from "../core/arguments.js";
import { signalSchema, someText } from "../core/option-schema.js";
import { TRANSPORTS } from "../protocol/ecp.js";
import {
  type FaultAgent,
  type FaultAgentOptions,
  startFaultAgent as start,
} from "./fault-agent.js";

const transportSchema = z.enum(TRANSPORTS, TRANSPORTS.join(" or "));
const portSchema = z.int("a whole number from 0 to 65535").min(0).max(65_535);

/** With no name, the agent is healthy. Over stdio nothing runs until someone starts `target`. */
export async function startFaultAgent(
  name?: string,
  options: FaultAgentOptions = {},
): Promise<FaultAgent> {
  checkArgument("startFaultAgent: name", someText.optional(), name);
  checkOptionNames("startFaultAgent", ["transport", "port", "signal"], options);
  checkArgument("startFaultAgent: transport", transportSchema.optional(), options.transport);
  checkArgument("startFaultAgent: port", portSchema.optional(), options.port);
  checkArgument("startFaultAgent: signal", signalSchema.optional(), options.signal);
  return start(name, options);
}
