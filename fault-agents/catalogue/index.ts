import type { Fault } from "../fault.js";
import { agentFaults } from "./agent-faults.js";
import { handshakeFaults } from "./runtime-handshake.js";
import { httpFaults } from "./runtime-http.js";
import { processFaults } from "./runtime-process.js";
import { replyFaults } from "./runtime-replies.js";
import { timingFaults } from "./runtime-timing.js";

export const catalogue: readonly Fault[] = [
  ...timingFaults,
  ...processFaults,
  ...replyFaults,
  ...httpFaults,
  ...handshakeFaults,
  ...agentFaults,
];

const byName = new Map(catalogue.map((fault) => [fault.name, fault]));

export function faultNamed(name: string | undefined): Fault | undefined {
  return name === undefined ? undefined : byName.get(name);
}
